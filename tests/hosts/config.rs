//! The config file, and the limits on a project's.

use std::os::unix::fs::symlink;

use crate::support::ids;
use crate::user::*;

fn hint_with(user: &User, file: &str, config: impl AsRef<[u8]>, prompt: &str) -> String {
    user.write(file, config);
    user.start("claude");
    user.hint("claude", prompt)
}

#[test]
fn sources_pins_mutes_and_triggers_reach_the_hook_and_the_query() {
    let user = User::installed("claude");
    user.described("team/kiln", KILN_DESCRIPTION);
    let config = "sources = ['~/team']\nmute = ['Books']\npin = ['weather']\n[triggers]\nslides = ['quarterly boardroom keynote']";
    let hint = hint_with(&user, ".asf/config.toml", config, KILN);
    assert_eq!(named(&hint), ["kiln", "weather"]);
    assert_has(&hint, "team/kiln/SKILL.md");
    for (prompt, expected) in [
        (KILN, &["kiln", "weather"][..]),
        (LEDGER, &["weather"]),
        ("quarterly boardroom keynote", &["slides", "weather"]),
    ] {
        assert_eq!(named(&user.hint("claude", prompt)), expected);
        assert_eq!(ids(&user.ok(&["query", prompt, "--json"]).json(), "bundle"), expected);
    }
}

#[test]
fn a_project_may_mute_tune_and_name_its_own_folders_and_no_more() {
    let user = User::installed("claude");
    user.described("project/tools/kiln", KILN_DESCRIPTION)
        .described("private/diary", "Summarise my private diary entries");
    symlink(user.path("private"), user.path("project/tools/linked")).unwrap();
    let config =
        "sources = ['../private', 'tools/linked', 'tools']\nmute = 'books'\nhint_chars = 120\npin = ['weather']";
    assert!(hint_with(&user, "project/.asf.toml", config, KILN).ends_with("\n- kiln"));
    assert_eq!([user.hint("claude", LEDGER), user.hint("claude", "use the `diary` skill")], ["", ""]);
    user.asf(&["doctor"])
        .exits(1)
        .prints(".asf.toml:1: `sources`")
        .prints("outside the project")
        .prints(".asf.toml:4: `pin`");
}

#[test]
fn a_config_is_read_however_it_was_saved() {
    let user = User::installed("claude");
    let utf16: Vec<u8> = "\u{FEFF}mute = ['books']\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [&[u8]; 4] =
        [&utf16, b"\xEF\xBB\xBF\r\n\tMute = 'books'", b"# caf\xE9\nmute = ['books',]", b"budget = -1\nmute = 'books'"];
    for config in variants {
        assert_eq!(hint_with(&user, ".asf/config.toml", config, LEDGER), "");
    }
    user.ok(&["query", "x"]).says("config.toml:1: `budget` must be a whole number");
    assert_eq!(named(&hint_with(&user, ".asf/config.toml", "\nmute = [", LEDGER)), ["books"]);
    user.asf(&["doctor"]).exits(1).prints("config.toml:2: ");
}

#[test]
fn a_variable_turns_the_hook_off() {
    let mut user = User::installed("claude");
    user.env.push(("ASF_DISABLE", "1".to_owned()));
    assert_eq!(user.hint("claude", LEDGER), "");
    user.asf(&["doctor"]).exits(1).prints("ASF_DISABLE");
}
