//! Which languages a project and a prompt are taken to be about.

use crate::prompts::{BODY, PYTHON, ask, project, suggests};
use crate::support::{Home, ids, run};

#[track_caller]
fn has_stack(home: &Home, folder: &str, stack: &str) {
    run(home.command(&["query", "x", "--host", "claude", "--explain"]).current_dir(home.path(folder)), b"")
        .prints(&format!("Project's stack: {stack}\n"));
}

#[test]
fn a_subfolder_has_the_stack_of_its_package() {
    let home = project(&[
        ("api/requirements.txt", "django"),
        ("api/src/app/views.py", ""),
        ("cli/go.mod", ""),
        ("docs/package.json", ""),
        ("docs/guide/index.md", ""),
        ("packages/backend/queue/Cargo.toml", ""),
    ]);
    has_stack(&home, "app/api/src/app", "django, python");
    has_stack(&home, "app/docs/guide", "django, golang, javascript, python, rust");
}

#[test]
fn a_scan_that_was_cut_short_rules_out_no_language() {
    let home = project(&[("package.json", "{}"), ("services/api/Cargo.toml", "")]);
    for n in 0..100 {
        home.write(&format!("app/packages/p{n}/package.json"), "{}");
    }
    has_stack(&home, "app", "javascript, …");
    assert!(ids(&ask(&home, &["write a unit test"]), "bundle").contains(&"rust-testing"));
}

#[test]
fn a_file_or_a_word_asks_for_its_language() {
    let home = project(&[PYTHON]);
    suggests(&home, &["write a unit test for lib.rs"], &["rust-testing"]);
    suggests(&home, &["write a unit test for src/main.py"], &["python-testing"]);
    let leader = |prompt| ask(&home, &[prompt])["ranking"][0]["id"].clone();
    assert_eq!(leader("write go"), "golang-patterns");
    for prompt in ["give it a go", "go back", "let it go"] {
        assert_ne!(leader(prompt), "golang-patterns", "{prompt}");
    }
}

#[test]
fn a_tool_stands_for_its_language() {
    let home = project(&[PYTHON]);
    for name in ["phpunit", "xunit"] {
        home.skill(&format!(".claude/skills/{name}"), "description: Write unit tests with mocks", BODY);
    }
    suggests(&home, &["write a unit test"], &["python-testing"]);
}

#[test]
fn a_subfolders_skill_keeps_to_its_subfolder() {
    let home = project(&[]);
    for app in ["admin", "web"] {
        home.skill(&format!("app/apps/{app}/.claude/skills/add-route"), "description: Add an HTTP route", BODY);
    }
    suggests(&home, &["add a route in apps/admin/src/index.ts"], &["add-route"]);
    suggests(&home, &["add a route to apps/web"], &["apps/web:add-route"]);
    suggests(&home, &["bump the version of apps/web"], &[]);

    home.skill("app/apps/web/.claude/skills/powershell-scripting", "description: Our way", BODY);
    suggests(&home, &["--path", "apps/web/build.ps1"], &["powershell-scripting"]);
    suggests(&home, &["--path", "apps/admin/build.ps1"], &["powershell"]);
}
