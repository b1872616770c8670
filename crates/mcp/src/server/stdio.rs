//! The transport to a client on stdin and stdout.

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, ErrorData, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;

use crate::wire::{UNREADABLE_REQUEST, checked_lines};

/// Answers the lines that are not JSON, which rmcp ignores.
struct Answering<T>(T);

pub fn transport() -> impl Transport<RoleServer> + 'static {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    Answering(AsyncRwTransport::new_server(checked_lines::<RoleServer>(input), output))
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Answering<T> {
    type Error = T::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = self.0.receive().await?;
            let Some(error) = error_in(&message) else { return Some(message) };
            // rmcp may drop this call at any await, which would lose the answer.
            tokio::spawn(self.0.send(JsonRpcMessage::error(error, None)));
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.0.close().await
    }
}

fn error_in(message: &ClientJsonRpcMessage) -> Option<ErrorData> {
    let JsonRpcMessage::Notification(message) = message else { return None };
    let ClientNotification::CustomNotification(notice) = &message.notification else { return None };
    serde_json::from_value(notice.params.clone().filter(|_| notice.method == UNREADABLE_REQUEST)?).ok()
}
