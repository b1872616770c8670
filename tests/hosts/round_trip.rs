//! Install and uninstall, over generated settings files.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::user::*;

const MEMBERS: [&str; 7] = [
    r#""big": 123456789012345678901234567890"#,
    r#""exact": 1.10"#,
    r#""text": "caf\u00e9 \\ // é""#,
    r#""empty": {}"#,
    r#""list": [ 1,2 , [ ] ]"#,
    r#""env": {"A": "b"}"#,
    r#""version": 1"#,
];
const HOOKS: [&str; 4] = [
    r#""hooks": {}"#,
    r#""hooks": {"SessionStart": []}"#,
    r#""hooks": {"Stop": [{"hooks": [{"command": "theirs"}]}]}"#,
    r#""hooks": {"SessionStart": [{"hooks": [{"command": "theirs"}]}], "sessionStart": [{"command": "theirs"}]}"#,
];
const SKILLS: [&str; 3] =
    [r#""skills": {}"#, r#""skills": {"disabled": []}"#, r#""skills": {"disabled": ["books", "x"]}"#];
const TARGETS: [(&[&str], &str); 5] = [
    (&["claude", "--settings", "--listing", "names"], ".claude/settings.json"),
    (&["gemini", "--listing", "names"], ".gemini/settings.json"),
    (&["gemini", "--project", "--listing", "names"], "project/.gemini/settings.json"),
    (&["codex"], ".codex/hooks.json"),
    (&["cursor"], ".cursor/hooks.json"),
];

fn members() -> impl Strategy<Value = Vec<&'static str>> {
    let parts = (subsequence(&MEMBERS, 0..=7), subsequence(&HOOKS, 0..=1), subsequence(&SKILLS, 0..=1));
    parts.prop_map(|(plain, hooks, skills)| [plain, hooks, skills].concat()).prop_shuffle()
}

fn parsed(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{FEFF}'), &Default::default()).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn uninstall_undoes_install(
        (flags, file) in select(&TARGETS),
        members in members(),
        gap in select(&["", " ", "\n  ", "\r\n\t", "\n    "]),
        bom in select(&["", "\u{FEFF}"]),
        end in select(&["", "\n"]),
        is_changed_since: bool,
    ) {
        let user = User::with_skills(".agents");
        let comment = if flags[0] == "gemini" { "/* kept */" } else { "" };
        let (close, end) = (gap.trim_end_matches([' ', '\t']), end.replace('\n', if gap.contains('\r') { "\r\n" } else { "\n" }));
        let before = format!("{bom}{{{comment}{gap}{}{close}}}{end}", members.join(&format!(",{gap}")));
        user.write(file, &before);
        let install = [&["install"], flags].concat();
        user.ok(&install);
        let installed = user.read(file);
        prop_assert!(installed != before && installed.starts_with(bom) && installed.contains(comment));
        prop_assert!(members.iter().filter(|member| MEMBERS[..5].contains(member)).all(|member| installed.contains(member)));
        prop_assert!(!gap.contains('\r') || !installed.replace("\r\n", "").contains('\n'), "{installed:?}");
        user.ok(&install);
        prop_assert_eq!(&user.read(file), &installed);

        if is_changed_since {
            user.write(file, installed.replacen('{', r#"{"later": true,"#, 1));
        }
        user.ok(&[&["uninstall"], &flags[..if flags.contains(&"--project") { 2 } else { 1 }]].concat());
        let after = user.read(file);
        if is_changed_since {
            let mut expected = parsed(&before);
            expected["later"] = true.into();
            if flags[0] == "cursor" {
                expected["version"] = 1.into();
            }
            prop_assert_eq!(parsed(&after), expected);
            prop_assert!(after.starts_with(bom) && after.contains(comment));
        } else {
            prop_assert_eq!(after, before);
        }
    }
}
