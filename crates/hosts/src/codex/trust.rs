//! Asks Codex whether it trusts asf's hooks. Its record of that is a hash that only it can check, and
//! asf never writes it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::Places;
use crate::child::Child;
use crate::install::{is_asf_hook, on_path};

#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Given,
    Withheld,
    Unknown,
}

/// The trust in asf's hooks in the file `hooks`.
pub fn ask(places: &Places, hooks: &Path) -> Trust {
    let Some(reply) = list_hooks(places) else { return Trust::Unknown };
    let Some(listed) = reply["result"]["data"][0]["hooks"].as_array() else { return Trust::Unknown };
    let runs_asf = |hook: &&Value| {
        let source = hook["sourcePath"].as_str().and_then(|path| Path::new(path).canonicalize().ok());
        hook["command"].as_str().is_some_and(is_asf_hook) && source == hooks.canonicalize().ok()
    };
    let runs = |hook: &Value| hook["trustStatus"] == "trusted" && hook["enabled"] != false;
    let asf_hooks: Vec<&Value> = listed.iter().filter(runs_asf).collect();
    if !asf_hooks.is_empty() && asf_hooks.into_iter().all(runs) { Trust::Given } else { Trust::Withheld }
}

fn list_hooks(places: &Places) -> Option<Value> {
    let mut server = Child::spawn(Command::new(on_path("codex")?).arg("app-server")).ok()?;
    let client = json!({"name": "asf", "version": env!("CARGO_PKG_VERSION")});
    server.send(&json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}}))?;
    server.receive(|reply| reply["id"] == 1)?;
    server.send(&json!({"method": "initialized"}))?;
    let folder = places.project_or_home().to_string_lossy();
    server.send(&json!({"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}}))?;
    server.receive(|reply| reply["id"] == 2)
}
