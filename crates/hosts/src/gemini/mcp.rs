//! Where Gemini CLI keeps MCP servers, what turns them off, and the environment that it gives them.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Gemini, settings};
use crate::Places;
use crate::lookup::{self, read_json};
use crate::mcp::{Object, Rules, read_existing, strings};

const SETTINGS: &str = ".gemini/settings.json";
/// What `gemini mcp disable` writes.
const ENABLEMENT: &str = "mcp-server-enablement.json";

/// Gemini CLI withholds from its servers the variables with these names, these words in their names, or these
/// marks in their values.
const SECRET_NAMES: &[&str] = &[
    "AWS_DEFAULT_REGION",
    "AZURE_CLIENT_ID",
    "AZURE_TENANT_ID",
    "CLIENT_ID",
    "CONNECTION_STRING",
    "DATABASE_URL",
    "DB_URI",
    "FIREBASE_PROJECT_ID",
    "GOOGLE_CLOUD_ACCOUNT",
    "GOOGLE_CLOUD_PROJECT",
    "SLACK_WEBHOOK_URL",
    "TWILIO_ACCOUNT_SID",
];
const SECRET_WORDS: &[&str] =
    &["AUTH", "CERT", "CREDENTIAL", "CREDS", "KEY", "PASSWD", "PASSWORD", "PRIVATE", "SECRET", "TOKEN"];
const SECRET_PREFIXES: &[&str] = &[
    "-----BEGIN ",
    "AIzaSy",
    "AKIA",
    "eyJ",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "rk_live_",
    "rk_test_",
    "sk_live_",
    "sk_test_",
    "xoxa-",
    "xoxb-",
    "xoxp-",
    "xoxr-",
];

pub fn files(places: &Places) -> Vec<PathBuf> {
    let extensions = settings::extensions(places).into_iter().map(|folder| folder.join("gemini-extension.json"));
    settings::files(places).into_iter().chain(extensions).collect()
}

pub fn rules(file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
    if !file.ends_with(SETTINGS) && !file.ends_with("gemini-extension.json") {
        return Ok(None);
    }
    let places = Places::new(&Gemini, None)?;
    let mut files = settings::files(&places);
    // Trusted or not, a project can only take tools away here.
    files.push(env::current_dir()?.join(SETTINGS));
    files.retain(|other| other.canonicalize().ok() != file.canonicalize().ok());
    let mut other_scopes = read_existing(files)?;
    let switches = read_existing([places.config.join(ENABLEMENT), file.with_file_name(ENABLEMENT)])?;
    other_scopes.extend(switches.into_iter().map(|servers| Object::from_iter([("mcpServers".into(), servers.into())])));

    let redaction = |key: &str| -> Vec<String> {
        let lists = other_scopes.iter().chain([contents]).filter_map(|scope| scope.get("security"));
        lists.flat_map(|security| strings(security["environmentVariableRedaction"].get(key))).collect()
    };
    let (allowed, blocked) = (redaction("allowed"), redaction("blocked"));
    let inherits = move |_: &Object, name: &str, value: &str| {
        let is_in = |list: &[String]| list.iter().any(|other| other.eq_ignore_ascii_case(name));
        name.starts_with("GEMINI_CLI_")
            || !is_secret_value(value) && (is_in(&allowed) || !is_in(&blocked) && !is_secret_name(name))
    };
    Ok(Some(Rules { other_scopes, inherits: Box::new(inherits), ..Rules::default() }))
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    !name.starts_with("GIT_CONFIG_")
        && (SECRET_NAMES.contains(&&*name) || SECRET_WORDS.iter().any(|word| name.contains(word)))
}

fn is_secret_value(value: &str) -> bool {
    let user_info = value.split_once("://").and_then(|(_, rest)| rest.split_once('@'));
    user_info.is_some_and(|(user_info, _)| user_info.contains(':'))
        || SECRET_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
}

/// The servers that run in a project, for the hook. A file that cannot be read counts as empty.
pub struct Servers {
    files: Vec<Value>,
    enablement: Value,
}

impl Servers {
    pub fn new(places: &Places) -> Self {
        // In an untrusted folder no server runs.
        let files = if settings::is_trusted(places) { files(places) } else { Vec::new() };
        let enablement = read_json(&places.config.join(ENABLEMENT));
        Self { files: files.iter().map(|file| read_json(file)).collect(), enablement }
    }

    /// Whether the host declares this tool to its model.
    pub fn offers(&self, server: &str, tool: &str) -> bool {
        let Some(entry) = self.files.iter().find_map(|file| file["mcpServers"].get(server)) else { return false };
        let permits = |allowed: &Value, excluded: &Value, name: &str| {
            let is_in = |list| lookup::strings(list).any(|other| other == name);
            (allowed.is_null() || is_in(allowed)) && !is_in(excluded)
        };
        self.enablement[server.to_lowercase()]["enabled"] != false
            && self.files.iter().all(|file| permits(&file["mcp"]["allowed"], &file["mcp"]["excluded"], server))
            && permits(&entry["includeTools"], &entry["excludeTools"], tool)
    }
}
