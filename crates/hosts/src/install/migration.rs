//! Reads the install records of earlier releases.

use std::path::Path;

use serde_json::{Value, json};

use super::record::FORMAT;

/// Format 1 had a key for each flag, kept every file's original text, and did not name the host's folder.
pub fn from_format_1(record: &mut Value) -> Option<()> {
    let keys = [("restrict_tools", "restrict-tools"), ("in_settings", "settings"), ("gateway", "gateway")];
    let flags: Value = keys.iter().filter(|(key, _)| record["options"][key] == true).map(|(_, flag)| *flag).collect();
    record["options"].as_object_mut()?.insert("flags".to_owned(), flags);
    for file in record["files"].as_array_mut()? {
        let existed = file["original"].is_string();
        file.as_object_mut()?.insert("existed".to_owned(), existed.into());
    }
    if record["options"]["project"].is_null() {
        record["config"] = json!(host_folder(record));
    }
    record["format"] = FORMAT.into();
    Some(())
}

/// The first file that can be undone holds the hooks. It lay either directly in the host's folder, or in a plugin's
/// `*/asf/hooks` there.
fn host_folder(record: &Value) -> Option<&Path> {
    let hooks = record["files"].as_array()?.iter().find(|file| file["undo"].get(0).is_some())?;
    let folder = Path::new(hooks["path"].as_str()?).parent()?;
    if folder.ends_with("asf/hooks") { folder.ancestors().nth(3) } else { Some(folder) }
}
