//! Gemini CLI's hidden skills, their copies, and restricted requests.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::user::*;

const TRANSCRIPT: &str = ".gemini/tmp/project/chats/session.jsonl";

fn user_with(flags: &[&str], prepare: impl Fn(&User)) -> User {
    let user = User::with_skills(".gemini");
    user.write(".gemini/trustedFolders.json", json!({user.project().to_str().unwrap(): "TRUST_FOLDER"}).to_string());
    user.write(TRANSCRIPT, "");
    prepare(&user);
    user.ok(&[&["install", "gemini"], flags].concat());
    user
}

fn ask(user: &User, prompt: &str) -> String {
    context(&user.send("gemini", "BeforeAgent", json!({"prompt": prompt, "transcript_path": user.path(TRANSCRIPT)})))
}

fn path_in(hint: &str) -> PathBuf {
    let rest = hint.split_once("read ").unwrap().1;
    PathBuf::from(&rest[..rest.find("SKILL.md").unwrap() + "SKILL.md".len()])
}

fn disabled(user: &User) -> Value {
    crate::ownership::disabled(&user.read(".gemini/settings.json")).into()
}

#[test]
fn off_a_terminal_auto_hides_nothing() {
    let user =
        user_with(&[], |user| (0..40).for_each(|at| _ = user.described(&format!(".gemini/skills/s{at}"), "More")));
    assert!(!user.path(".gemini/settings.json").exists());
    assert_has(&ask(&user, LEDGER), "- books (load it by this name with activate_skill)");
    assert_eq!(user.start("gemini"), "");
}

#[test]
fn what_the_user_disabled_stays_off_and_stays_theirs() {
    let user = user_with(&["--listing", "names"], |user| {
        _ = user.write(".gemini/settings.json", r#"{"skills": {"disabled": ["Books"]}}"#)
    });
    assert_eq!(disabled(&user), json!(["Books", "slides", "weather"]));
    let notice = user.start("gemini");
    assert!(notice.ends_with("Their names: slides, weather"), "{notice}");
    assert_has(&notice, "query --host gemini");
    assert_eq!([ask(&user, LEDGER), ask(&user, "/books")], ["", ""]);
    user.write(
        ".gemini/settings.json",
        user.read(".gemini/settings.json").replace("\"weather\"", "\"weather\", \"later\""),
    );
    user.ok(&["uninstall", "gemini"]);
    assert_eq!(disabled(&user), json!(["Books", "later"]));
}

#[test]
fn a_hidden_skill_comes_as_a_bounded_copy_that_is_cleaned_up() {
    let user = user_with(&["--listing", "none"], |user| {
        user.write(".gemini/skills/books/scripts/run.sh", "echo").write("private", "mine");
        user.write(".gemini/skills/books/large.bin", vec![0; 11 << 20]);
        for (target, link) in
            [("private", "outside"), ("project", "folder"), (".gemini/skills/books/scripts/run.sh", "inside")]
        {
            symlink(user.path(target), user.path(".gemini/skills/books").join(link)).unwrap();
        }
    });
    assert!(!user.start("gemini").contains("books"));
    let copy = path_in(&ask(&user, &format!("<hook_context>slides</hook_context>\n\n{LEDGER}")));
    assert!(copy.starts_with(user.path(".gemini/tmp/project")));
    let mut files = Default::default();
    walk(copy.parent().unwrap(), &mut files);
    let names: Vec<_> = files.keys().map(|path| path.strip_prefix(copy.parent().unwrap()).unwrap()).collect();
    assert_eq!(names, ["SKILL.md", "inside", "scripts", "scripts/run.sh"].map(Path::new));
    assert_has(&fs::read_to_string(path_in(&ask(&user, "/slides for Monday"))).unwrap(), "Design presentation slides");
    user.ok(&["uninstall", "gemini"]);
    assert!(!user.path(".gemini/tmp/project/asf-skills").exists());
}

#[test]
fn no_copy_is_written_outside_the_hosts_folder() {
    let user = user_with(&["--listing", "names"], |user| _ = user.write("elsewhere/chats/session.jsonl", ""));
    let before = user.snapshot();
    let transcript = user.path(".gemini/tmp/../../elsewhere/chats/session.jsonl");
    let hint = context(&user.send("gemini", "BeforeAgent", json!({"prompt": LEDGER, "transcript_path": transcript})));
    assert_eq!(path_in(&hint), user.path(".gemini/skills/books/SKILL.md"));
    assert_eq!(user.snapshot(), before);
}

#[test]
fn a_name_that_a_project_has_is_not_hidden() {
    let user = user_with(&["--listing", "names"], |user| _ = user.described("project/.gemini/skills/Slides", "Ours"));
    assert_eq!(disabled(&user), json!(["books", "weather"]));
    user.described("project/.agents/skills/books", KILN_DESCRIPTION);
    user.start("gemini");
    assert_eq!(disabled(&user), json!(["weather"]));
    assert_eq!(path_in(&ask(&user, KILN)), user.project().join(".agents/skills/books/SKILL.md"));
    user.ok(&["uninstall", "gemini"]);
    assert!(!user.path(".gemini/settings.json").exists());
}

#[test]
fn an_untrusted_folders_skills_are_left_alone() {
    let user = user_with(&[], |user| _ = user.described("project/.gemini/skills/kiln", KILN_DESCRIPTION));
    assert_eq!(named(&user.hint("gemini", KILN)), ["kiln"]);
    user.write(".gemini/trustedFolders.json", "{}").write("project/.asf.toml", "sources = ['.gemini']");
    user.start("gemini");
    assert_eq!(user.hint("gemini", KILN), "");
}

#[test]
fn a_skill_that_the_host_cannot_load_comes_as_a_copy() {
    for frontmatter in ["", "---\nname: kiln\n---\n", "---\ndescription: Kiln firing\n---\n"] {
        let text = format!("{frontmatter}{KILN_DESCRIPTION}");
        let user = user_with(&[], |user| _ = user.write(".gemini/skills/kiln/SKILL.md", &text));
        assert!(path_in(&ask(&user, KILN)).starts_with(user.path(".gemini/tmp")), "{text}");
    }
}

#[test]
fn a_copy_follows_the_temporary_folder_into_the_macos_sandbox() {
    let mut user = user_with(&["--listing", "none"], |user| _ = user.write(".cache/.gemini/tmp/p/chats/a.jsonl", ""));
    user.env.push(("SANDBOX", "sandbox-exec".to_owned()));
    let event = json!({"prompt": LEDGER, "transcript_path": user.path(".cache/.gemini/tmp/p/chats/a.jsonl")});
    assert!(path_in(&context(&user.send("gemini", "BeforeAgent", event))).starts_with(user.path(".cache")));
}

#[test]
fn a_server_whose_name_has_the_prefix_gets_no_second_one() {
    let tools = json!([{"name": "fire", "server": "mcp_studio", "description": KILN_DESCRIPTION}]).to_string();
    let user = user_with(&[], |user| {
        user.write("tools.json", &tools);
        user.ok(&["ingest", "--sources", "../tools.json"]);
    });
    assert_has(&ask(&user, KILN), "the MCP tool mcp_studio_fire");
}

#[test]
fn only_a_real_compression_makes_the_hook_forget() {
    let user = user_with(&[], |_| {});
    let speaks_after = |trigger: &str, tokens: u32| {
        user.write(TRANSCRIPT, format!("{}\n", json!({"tokens": {"input": tokens, "output": 1}})));
        user.send("gemini", "PreCompress", json!({"trigger": trigger, "transcript_path": user.path(TRANSCRIPT)}));
        !ask(&user, LEDGER).is_empty()
    };
    ask(&user, LEDGER);
    assert_eq!(
        [speaks_after("auto", 9000), speaks_after("auto", 600_000), speaks_after("manual", 9000)],
        [false, true, true]
    );
}

#[test]
fn one_request_is_restricted_and_only_to_an_enabled_servers_tools() {
    let user = user_with(&["--restrict-tools"], |user| {
        user.write(
            "tools.json",
            json!([{"name": "fire kiln", "server": "studio", "description": KILN_DESCRIPTION}]).to_string(),
        );
        user.write(".gemini/settings.json", r#"{"mcpServers": {"studio": {"command": "unused"}}}"#);
        user.ok(&["ingest", "--sources", "../tools.json"]);
    });
    let select = || user.send("gemini", "BeforeToolSelection", json!({}));
    assert_has(&ask(&user, KILN), "the MCP tool mcp_studio_fire_kiln");
    assert_eq!(
        select()["hookSpecificOutput"]["toolConfig"],
        json!({"mode": "ANY", "allowedFunctionNames": ["mcp_studio_fire_kiln"]})
    );
    assert_eq!(select(), json!({}));
    ask(&user, KILN);
    ask(&user, LEDGER);
    assert_eq!(select(), json!({}));
    user.write(".gemini/mcp-server-enablement.json", r#"{"studio": {"enabled": false}}"#);
    user.start("gemini");
    ask(&user, KILN);
    assert_eq!(select(), json!({}));
}

#[test]
fn the_hidden_names_come_again_after_a_compression_or_a_clear() {
    let user = user_with(&["--listing", "names"], |_| {});
    for (event, fields) in [("PreCompress", json!({"trigger": "manual"})), ("SessionStart", json!({"source": "clear"}))]
    {
        assert!(user.send("gemini", event, fields).is_null());
        assert_has(&ask(&user, "thanks"), "Their names: books, slides, weather");
        assert_eq!(ask(&user, "thanks"), "");
    }
}

#[test]
fn a_skill_file_that_links_elsewhere_is_copied_only_from_its_namesake() {
    for (target, is_copied) in [("dotfiles/SKILL.md", true), ("dotfiles/private", false)] {
        let user = user_with(&[], |user| {
            user.write(target, format!("---\ndescription: {KILN_DESCRIPTION}\n---\n"));
            user.write(".gemini/skills/kiln/notes", "");
            symlink(user.path(target), user.path(".gemini/skills/kiln/SKILL.md")).unwrap();
        });
        assert_eq!(path_in(&ask(&user, KILN)).starts_with(user.path(".gemini/tmp")), is_copied);
    }
}

#[test]
fn the_model_is_told_how_to_load_a_hidden_skill_that_it_found_itself() {
    let user = User::with_skills(".gemini");
    user.ok(&["install", "gemini", "--listing", "none"]);
    assert_has(&user.start("gemini"), " show --host gemini --body NAME");
    user.ok(&["show", "--host", "gemini", "--body", "books"]).prints("Steps.");
}

#[test]
fn a_hidden_skill_that_is_muted_can_still_be_typed() {
    let user = user_with(&["--listing", "names"], |_| {});
    user.ok(&["mute", "books"]);
    assert!(!ask(&user, LEDGER).contains("- books"));
    assert_has(&fs::read_to_string(path_in(&ask(&user, "/books for March"))).unwrap(), LEDGER_DESCRIPTION);
}
