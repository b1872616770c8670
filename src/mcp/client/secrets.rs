//! Keeps a server's environment values and headers out of whatever asf stores or prints, even where the
//! server repeats them.

use serde_json::Value;

use super::config::{Server, Transport};

const SECRET_WORDS: &[&str] = &["auth", "cookie", "credential", "key", "pass", "secret", "token"];
const MASK: &str = "[redacted]";

/// The longest first, so that no part of one is left.
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(server: &Server) -> Self {
        let (pairs, url) = match &server.transport {
            Ok(Transport::Stdio(launch)) => (&launch.env[..], None),
            Ok(Transport::Http { url, headers }) => (&headers[..], Some(url.clone())),
            Err(_) => (&[][..], None),
        };
        let mut secrets = Vec::from_iter(url);
        for (name, value) in pairs {
            // The last word is the token of `Bearer token`.
            let parts = [value.as_str()].into_iter().chain(value.split_whitespace().next_back());
            secrets.extend(parts.filter(|part| may_be_secret(name, part)).map(str::to_owned));
        }
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    pub fn redact_json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.redact(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.redact_json(item)).collect(),
            Value::Object(pairs) => {
                pairs.into_iter().map(|(key, it)| (self.redact(&key), self.redact_json(it))).collect()
            }
            other => other,
        }
    }
}

/// Masking `true`, `8080` or `production` would garble every schema that has the same word.
fn may_be_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_plain_word = value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    if SECRET_WORDS.iter().any(|word| name.contains(word)) {
        value.len() >= 4 && !matches!(value, "true" | "false" | "none")
    } else {
        value.len() >= 8 && !is_plain_word
    }
}
