//! Keeps a server's environment values, headers and credentials out of whatever asf stores or prints, even
//! where the server repeats them.

use asf_hosts::mcp::{Server, Transport};
use reqwest::Url;
use serde_json::Value;

const SECRET_WORDS: &[&str] = &["auth", "cookie", "credential", "key", "pass", "secret", "token"];
const MASK: &str = "[redacted]";
/// A value of this many bytes is not an ordinary word.
const LONG: usize = 16;

/// The longest first, so that no part of one is left.
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(server: &Server) -> Self {
        let mut secrets = Self(Vec::new());
        match &server.transport {
            Ok(Transport::Stdio(launch)) => {
                launch.env.iter().for_each(|(name, value)| secrets.add(name, value));
                secrets.add_arguments(&launch.args);
                secrets.add_inherited();
            }
            Ok(Transport::Http { url, headers }) => {
                headers.iter().for_each(|(name, value)| secrets.add(name, value));
                secrets.add("url", url);
            }
            Err(_) => {}
        }
        secrets.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets
    }

    fn add(&mut self, name: &str, value: &str) {
        // The last word is the token of `Bearer token`.
        let parts = [value].into_iter().chain(value.split_whitespace().next_back());
        self.0.extend(parts.filter(|part| may_be_secret(name, part)).map(str::to_owned));
        self.add_url_parts(value);
    }

    /// A server may repeat the password or the key of a URL without the rest.
    fn add_url_parts(&mut self, text: &str) {
        let Ok(url) = Url::parse(text) else { return };
        let password = url.password().map(|password| ("password".into(), password.into()));
        let parts = url.query_pairs().chain(password).filter(|(name, _)| is_secret_name(name));
        self.0.extend(parts.filter(|(name, value)| may_be_secret(name, value)).map(|(_, value)| value.into_owned()));
    }

    /// `--api-key VALUE`, `--token=VALUE`, `-e API_KEY=VALUE`, `--header "Authorization: VALUE"` and URLs.
    fn add_arguments(&mut self, args: &[String]) {
        let flagged = args.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
        let flagged =
            flagged.filter(|(flag, value)| flag.starts_with('-') && !flag.contains('=') && !value.starts_with('-'));
        for (name, value) in flagged.chain(args.iter().filter_map(|arg| arg.split_once(['=', ':']))) {
            // The stricter test for unnamed values applies, or `--auth-type token` would mask every `token`.
            if is_secret_name(name) { self.add("", value.trim()) } else { self.add_url_parts(value) }
        }
        args.iter().for_each(|arg| self.add_url_parts(arg));
    }

    /// A server may also get asf's own environment, most of which is not secret.
    fn add_inherited(&mut self) {
        for (name, value) in std::env::vars_os() {
            let Some((name, value)) = name.to_str().zip(value.to_str()) else { continue };
            if is_secret_name(name) && value.len() >= LONG && !value.contains(' ') {
                self.add(name, value);
            }
            self.add_url_parts(value);
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| mask(&text, secret))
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

/// A short word within a longer name stays: with the password `neo4j`, a tool `read_[redacted]_cypher` could
/// not be called, and would give the password away.
fn mask(text: &str, secret: &str) -> String {
    if secret.len() >= LONG || !secret.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.replace(secret, MASK);
    }
    let is_break = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-');
    let pieces = text.split_inclusive(is_break);
    let masked = |piece: &str| match piece.strip_prefix(secret) {
        Some(rest) if rest.chars().all(is_break) => format!("{MASK}{rest}"),
        _ => piece.to_owned(),
    };
    pieces.map(masked).collect()
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// Masking `true`, `8080` or `production` would garble every schema that has the same word.
fn may_be_secret(name: &str, value: &str) -> bool {
    let is_plain_word = value.len() < LONG && value.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_secret_name(name) {
        value.len() >= 4 && !matches!(value, "true" | "false" | "none")
    } else {
        value.len() >= 8 && !is_plain_word
    }
}
