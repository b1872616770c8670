//! The transport to a remote server.

use std::collections::HashMap;

use anyhow::{Context, bail};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
};

const MAX_REDIRECTS: usize = 5;

pub fn transport(
    url: &str,
    headers: &[(String, String)],
) -> anyhow::Result<StreamableHttpClientTransport<reqwest::Client>> {
    let url = reqwest::Url::parse(url).context("its address is not a URL")?;
    let mut client = reqwest::Client::builder().redirect(Policy::custom(|attempt| {
        // Headers hold secrets, so they never follow a redirect to another origin.
        let is_near = attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin());
        if is_near && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
    }));
    match url.scheme() {
        "https" => {}
        // Loading the system's certificates is slow, and fails where there are none.
        "http" => client = client.tls_certs_only([]),
        _ => bail!("its address should start with http:// or https://"),
    }
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        client = client.no_proxy();
    }
    let header = |(name, value): &(String, String)| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        parsed.with_context(|| format!("its header `{name}` has a character that HTTP forbids"))
    };
    let headers: HashMap<_, _> = headers.iter().map(header).collect::<Result<_, _>>()?;
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
    Ok(StreamableHttpClientTransport::with_client(
        client.build().context("cannot set up TLS; install the system's CA certificates")?,
        config,
    ))
}

/// A transport's error with its causes, which rmcp hides, and without the URL, which may hold a key.
pub fn cause(error: DynamicTransportError) -> anyhow::Error {
    match error.error.downcast::<StreamableHttpError<reqwest::Error>>().map(|error| *error) {
        Ok(StreamableHttpError::Client(error)) => error.without_url().into(),
        Ok(other) => other.into(),
        Err(other) => anyhow::Error::from_boxed(other),
    }
}
