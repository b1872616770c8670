//! What asf wrote is recognised wherever it is moved or copied, and nothing else is taken for it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Run, run};
use crate::user::*;

const SETTINGS: &str = ".gemini/settings.json";
const HIDE: [&str; 4] = ["install", "gemini", "--listing", "names"];

/// The skills in `skills.disabled` of a settings file, without asf's marks.
pub fn disabled(settings: &str) -> Vec<String> {
    let settings: Value = jsonc_parser::parse_to_serde_value(settings, &Default::default()).unwrap();
    let entries = settings["skills"]["disabled"].as_array().into_iter().flatten().filter_map(Value::as_str);
    entries.filter(|entry| !entry.starts_with("asf: ")).map(str::to_owned).collect()
}

pub fn copy(from: &Path, to: &Path) {
    run(Command::new("cp").arg("-a").arg(from).arg(to), b"").exits(0);
}

/// Rewrites the whole file, as Gemini CLI does.
fn edit_list(user: &User, edit: impl Fn(&mut Vec<Value>)) {
    let mut settings = user.json(SETTINGS);
    edit(settings["skills"]["disabled"].as_array_mut().unwrap());
    user.write(SETTINGS, format!("{settings:#}"));
}

fn asf_in(user: &User, folder: &str, args: &[&str]) -> Run {
    run(user.command(args).current_dir(user.path(folder)), b"")
}

fn hint_in(user: &User, folder: &str) -> String {
    let cwd = user.path(folder).canonicalize().unwrap();
    user.send("gemini", "SessionStart", json!({"source": "startup", "cwd": cwd}));
    context(&user.send("gemini", "BeforeAgent", json!({"prompt": LEDGER, "cwd": cwd, "session_id": null})))
}

fn gemini_user() -> User {
    let mut user = User::with_skills(".gemini");
    user.env.push(("GEMINI_CLI_TRUST_WORKSPACE", "true".to_owned()));
    user
}

#[test]
fn a_worktree_and_a_renamed_project_get_hints_and_their_skills_back() {
    let user = gemini_user();
    let original = "{\n  // ours\n  \"skills\": {\"disabled\": [\"slides\"]}\n}\n";
    user.write("project/.gemini/settings.json", original);
    user.ok(&[&HIDE[..], &["--project"]].concat());
    copy(&user.project(), &user.path("worktree"));
    fs::rename(user.project(), user.path("renamed")).unwrap();
    fs::create_dir(user.path("project")).unwrap();
    for folder in ["worktree", "renamed"] {
        assert_has(&hint_in(&user, folder), "- books (read ");
        asf_in(&user, folder, &["doctor"]).exits(0).prints("the installed command answers");
        assert_eq!(disabled(&user.read("renamed/.gemini/settings.json")), ["slides", "books", "weather"]);
        asf_in(&user, folder, &["uninstall", "gemini", "--project"]).exits(0);
        assert_eq!(user.read(&format!("{folder}/.gemini/settings.json")), original);
    }
}

#[test]
fn settings_copied_to_a_second_machine_fail_doctor_and_either_remedy_works() {
    let first = gemini_user();
    let own = json!({"skills": {"disabled": ["slides"]}, "mcpServers": {"notes": {"command": "notes"}}});
    first.write(SETTINGS, own.to_string());
    first.ok(&[&HIDE[..], &["--gateway"]].concat());
    for remedy in ["install", "uninstall"] {
        let second = gemini_user();
        second.write(SETTINGS, first.read(SETTINGS));
        second.asf(&["doctor"]).exits(1).prints(&format!("`asf {remedy} gemini`"));
        second.ok(&[remedy, "gemini"]);
        second.ok(&["doctor"]);
        assert_eq!(second.json(SETTINGS), own);
    }
}

#[test]
fn names_hidden_by_another_machine_are_offered_by_this_ones_hook() {
    let (first, second) = (gemini_user(), gemini_user());
    first.ok(&HIDE);
    second.ok(&["install", "gemini"]);
    second.write(SETTINGS, first.read(SETTINGS));
    assert_has(&hint_in(&second, "project"), "- books (read ");
    second.ok(&["doctor"]);
    second.ok(&["uninstall", "gemini"]);
    assert_eq!(second.json(SETTINGS), json!({}));
}

#[test]
fn codexs_config_copied_without_its_record_gets_its_listing_back() {
    let (mut first, second) = (User::installed("codex"), User::with_skills(".codex"));
    first.write(".codex/config.toml", "model = 'x'\n");
    crate::codex::reports(&mut first, "trusted");
    first.ok(&["install", "codex", "--listing", "none"]);
    second.write(".codex/config.toml", first.read(".codex/config.toml"));
    second.asf(&["doctor"]).exits(1).prints("config.toml holds entries of asf's");
    second.ok(&["uninstall", "codex"]);
    assert_eq!(second.read(".codex/config.toml"), "model = 'x'\n");
}

#[test]
fn claude_codes_settings_copied_without_their_record_do_not_get_a_second_hook() {
    let (first, second, file) = (User::with_skills(".claude"), User::with_skills(".claude"), ".claude/settings.json");
    first.ok(&["install", "claude", "--settings", "--listing", "names"]);
    assert_has(&first.read(".claude/skills/asf-search/SKILL.md"), "description: Search all installed skills");
    second.write(file, first.read(file));
    second.asf(&["doctor"]).exits(1).prints("`asf install claude`");
    second.ok(&["install", "claude"]).says("SLASH_COMMAND_TOOL_CHAR_BUDGET");
    assert_eq!(second.json(file)["hooks"], json!({}));
    second.ok(&["doctor"]).prints("cannot tell whether it set that");
}

#[test]
fn a_hidden_skill_that_the_user_enables_and_then_disables_stays_off() {
    for skill in ["books", "weather"] {
        let user = gemini_user();
        user.ok(&HIDE);
        edit_list(&user, |list| list.retain(|name| name != skill));
        assert!(!user.ok(&["doctor"]).stdout.contains("warning"));
        edit_list(&user, |list| list.push(skill.into()));
        user.start("gemini");
        assert_eq!(user.hint("gemini", &format!("use the `{skill}` skill")), "");
        user.ok(&HIDE);
        user.ok(&["uninstall", "gemini"]);
        assert_eq!(disabled(&user.read(SETTINGS)), [skill]);
    }
}

#[test]
fn a_sorted_list_is_read_by_the_record_and_without_one_asf_says_that_it_cannot_tell() {
    let (first, second) = (gemini_user(), gemini_user());
    first.write(SETTINGS, r#"{"skills": {"disabled": ["slides"]}}"#);
    first.ok(&HIDE);
    edit_list(&first, |list| list.sort_by_key(Value::to_string));
    second.write(SETTINGS, first.read(SETTINGS));
    assert_has(&hint_in(&first, "project"), "- books");
    first.ok(&["uninstall", "gemini"]);
    assert_eq!(first.json(SETTINGS), json!({"skills": {"disabled": ["slides"]}}));

    second.ok(&["uninstall", "gemini"]).says("cannot tell which skills it hid");
    second.asf(&["doctor"]).exits(1).prints("delete every entry but the skills that you turned off");
}

#[test]
fn deleted_marks_do_not_leave_skills_off_unnoticed() {
    let user = gemini_user();
    user.ok(&HIDE);
    edit_list(&user, |list| list.retain(|name| !name.as_str().unwrap().starts_with("asf: ")));
    assert_has(&hint_in(&user, "project"), "- books");
    edit_list(&user, |list| list.retain(|name| name != "slides"));
    user.asf(&["doctor"]).exits(1).prints("marks in");
}

#[test]
fn an_install_or_uninstall_in_a_copied_profile_leaves_the_original_alone() {
    for (flags, variable, folder) in [
        (&["claude"][..], "CLAUDE_CONFIG_DIR", "copy/.claude"),
        (&["claude", "--settings"], "CLAUDE_CONFIG_DIR", "copy/.claude"),
        (&["codex"], "CODEX_HOME", "copy/.codex"),
        (&["gemini", "--listing", "names"], "GEMINI_CLI_HOME", "copy"),
    ] {
        let (host, mut user) = (flags[0], User::with_skills(&format!(".{}", flags[0])));
        user.write("project/AGENTS.md", "## ASF Routing (agentskillfinder)\n");
        user.ok(&[&["install"], flags].concat());
        let original = user.snapshot();
        fs::create_dir(user.path("copy")).unwrap();
        copy(&user.path(&format!(".{host}")), &user.path("copy"));
        user.env.push((variable, user.path(folder).display().to_string()));
        for step in [&["install", host][..], &["doctor"], &["uninstall", host]] {
            user.ok(step);
            let mut now = user.snapshot();
            now.retain(|path, _| !path.starts_with(user.path("copy")));
            assert_eq!(now, original, "{flags:?} {step:?}");
        }
        let mut left = user.snapshot().into_iter().filter(|(path, _)| path.starts_with(user.path("copy")));
        assert_eq!(left.find(|(_, text)| text.contains("asf")), None);
    }
}

#[test]
fn a_projects_link_to_outside_its_files_is_refused_with_nothing_written() {
    for (link, target, install) in [
        ("AGENTS.md", "../.bashrc", &["codex", "--project"][..]),
        ("AGENTS.md", "../not-yet/there", &["codex", "--project"]),
        ("AGENTS.md", "missing/../../.bashrc", &["codex", "--project"]),
        ("AGENTS.md", ".git/hooks/pre-commit", &["codex", "--project"]),
        (".claude", "../elsewhere", &["claude", "--project"]),
        (".cursor", "../elsewhere", &["cursor"]),
    ] {
        let user = User::new();
        user.write(".bashrc", "mine\n").write("elsewhere/file", "").write("project/.git/hooks/pre-commit", "mine\n");
        symlink(target, user.project().join(link)).unwrap();
        let before = user.snapshot();
        user.asf(&[&["install"], install].concat()).exits(1).says("outside the project").says(link);
        assert_eq!(user.snapshot(), before, "{link} -> {target}");
    }
}

#[test]
fn a_link_within_the_project_is_followed_and_a_later_one_deletes_nothing() {
    let user = User::new();
    user.write("project/CLAUDE.md", "# Ours\n").write(".bashrc", "mine\n");
    symlink("CLAUDE.md", user.path("project/AGENTS.md")).unwrap();
    user.ok(&["install", "codex", "--project"]);
    assert_has(&user.read("project/CLAUDE.md"), "asf:start");

    user.ok(&["install", "cursor", "--project"]);
    fs::remove_file(user.path("project/.cursor/rules/asf.mdc")).unwrap();
    symlink(user.path(".bashrc"), user.path("project/.cursor/rules/asf.mdc")).unwrap();
    user.ok(&["uninstall"]);
    assert_eq!([user.read(".bashrc"), user.read("project/CLAUDE.md")], ["mine\n", "# Ours\n"]);
}

#[test]
fn the_record_holds_no_copy_of_settings_that_its_edits_can_restore() {
    let user = gemini_user();
    user.write(SETTINGS, "{\n  \"apiKey\": \"made-up-secret\"\n}\n");
    user.ok(&HIDE);
    assert!(!user.read(".gemini/asf-install.json").contains("made-up-secret"));
}

#[test]
fn a_lone_surrogate_in_the_settings_is_kept_as_written() {
    for (install, file) in [(&HIDE[..], SETTINGS), (&["install", "claude", "--settings"], ".claude/settings.json")] {
        let user = gemini_user();
        let member = r#""note": "cut \uD83D, whole \ud83d\ude00, C:\\ud83d, \udc00""#;
        user.write(file, format!("{{{member}}}"));
        user.ok(install);
        assert_has(&user.read(file), member);
        user.ok(&["doctor"]);
        user.write(file, user.read(file) + "\n");
        user.ok(&["uninstall"]);
        assert_eq!(user.read(file).split_whitespace().collect::<String>(), format!("{{{member}}}").replace(' ', ""));
    }
}

#[test]
fn marks_that_the_user_quotes_are_not_asfs_block() {
    let (start, end, file) = ("<!-- asf:start -->", "<!-- asf:end -->", "project/AGENTS.md");
    for own in [
        format!("Leave `{start}` alone.\nNever deploy on Friday.\nIt ends at `{end}`.\n"),
        format!("Do not edit from {start} on.\n"),
        format!("````md\n```\n{start}\nAn example.\n{end}\n```\n````\n"),
        format!("~~~\n{start}\n{end}\n~~~\n\n    {start}\n    {end}\n"),
        "```sh\nnever closed\n".to_owned(),
    ] {
        let user = User::new();
        user.write(file, &own);
        user.ok(&["install", "codex", "--project"]);
        user.ok(&["install", "codex", "--project"]);
        let installed = user.read(file);
        assert!(installed.starts_with(&own) && installed.matches("## Finding skills").count() == 1, "{installed}");
        let stray = format!("{start}\nMine.\n");
        user.write(file, format!("{installed}Later.\n"));
        user.ok(&["uninstall"]);
        assert_eq!(user.read(file), format!("{own}Later.\n"));

        user.write(file, format!("{stray}{installed}"));
        // What is left is a start without an end, so asf may refuse.
        user.asf(&["uninstall"]);
        assert!(user.read(file).starts_with(&format!("{stray}{own}")));
    }
}

#[test]
fn a_profile_that_shares_files_through_links_leaves_the_other_ones_install_alone() {
    for (shared, first, second) in [("skills", &[][..], &["--settings"][..]), ("settings.json", &["--settings"], &[])] {
        for is_copy in [true, false] {
            let mut user = User::with_skills("dotfiles");
            user.write("dotfiles/settings.json", "{}").write(".claude/other", "");
            let link = |folder: &str| symlink(user.path("dotfiles").join(shared), user.path(folder).join(shared));
            link(".claude").unwrap();
            user.ok(&[&["install", "claude"], first].concat());
            if is_copy {
                copy(&user.path(".claude"), &user.path("work"));
            } else {
                fs::create_dir(user.path("work")).and_then(|()| link("work")).unwrap();
            }
            let outside = |user: &User| {
                Vec::from_iter(user.snapshot().into_iter().filter(|(path, _)| !path.starts_with(user.path("work"))))
            };
            let before = outside(&user);
            user.env.push(("CLAUDE_CONFIG_DIR", user.path("work").display().to_string()));
            if is_copy {
                user.asf(&[&["install", "claude"], second].concat()).exits(1).says(shared).says("a link shares it");
            }
            user.ok(&[&["install", "claude"], first].concat());
            user.ok(&["uninstall", "claude"]).says(shared).says("so it stays");
            assert_eq!(outside(&user), before);
            user.env.clear();
            user.ok(&["doctor"]);
            user.ok(&["uninstall", "claude"]);
            assert_eq!(user.read("dotfiles/settings.json"), "{}");
            assert!(!user.path("dotfiles/skills/asf").exists());
        }
    }
}

#[test]
fn uninstall_removes_the_links_that_took_the_place_of_asfs_files() {
    let user = User::installed("claude");
    fs::rename(user.path(".claude"), user.path("stowed")).unwrap();
    let mut files = Default::default();
    walk(&user.path("stowed"), &mut files);
    for file in files.keys().filter(|path| path.is_file()) {
        let link = user.path(".claude").join(file.strip_prefix(user.path("stowed")).unwrap());
        fs::create_dir_all(link.parent().unwrap()).and_then(|()| symlink(file, link)).unwrap();
    }
    user.ok(&["uninstall"]);
    assert_eq!(user.snapshot().into_keys().find(|path| !path.exists()), None);
    assert!(!user.path(".claude/skills/asf").exists());
}

#[test]
fn uninstall_in_a_moved_home_finds_its_projects_or_says_that_they_are_gone() {
    for project in ["project", "renamed"] {
        let (old, new) = (gemini_user(), gemini_user());
        old.ok(&[&HIDE[..], &["--project"]].concat());
        [".gemini", "project"].iter().for_each(|folder| fs::remove_dir_all(new.path(folder)).unwrap());
        fs::rename(old.path(".gemini"), new.path(".gemini")).unwrap();
        fs::rename(old.path("project"), new.path(project)).unwrap();
        let uninstall = Home::asf(&new, &["uninstall"]).exits(0);
        if project == "renamed" {
            uninstall.says("if it was moved, run `asf uninstall` there");
        }
        assert_eq!(new.path(project).join(SETTINGS).exists(), project == "renamed");
    }
}
