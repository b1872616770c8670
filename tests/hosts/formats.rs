//! Files that format 1 wrote, which every later release must still read. The fixtures never change.

use crate::user::*;

#[test]
fn a_config_of_format_1_is_read() {
    let user = User::installed("claude");
    user.described("team/kiln", KILN_DESCRIPTION).write(".asf/config.toml", include_str!("fixtures/config-1.toml"));
    user.ok(&["doctor"]);
    assert_eq!(named(&user.hint("claude", KILN)), ["kiln", "weather"]);
}

#[test]
fn an_install_record_of_format_1_is_undone() {
    let user = User::new();
    let record = include_str!("fixtures/install-record-1.json").replace("/home/user", user.root().to_str().unwrap());
    user.write(".gemini/asf-install.json", &record);
    user.write(".gemini/settings.json", r#"{"theme": "light", "skills": {"disabled": ["books"]}}"#);
    user.write(".gemini/extensions/asf/gemini-extension.json", "{}");
    user.ok(&["uninstall", "gemini"]);
    assert_eq!(user.json(".gemini/settings.json"), serde_json::json!({"theme": "light"}));
    assert!(!user.path(".gemini/extensions").exists());

    user.write(".gemini/asf-install.json", record.replace("\"format\": 1", "\"format\": 99"));
    user.asf(&["uninstall", "gemini"]).exits(1).says("upgrade asf");
}
