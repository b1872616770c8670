//! Which skills a file or a shell command brings.

use std::time::{Duration, Instant};

use crate::prompts::{BODY, project, suggests};

#[test]
fn a_name_may_say_how_the_action_is_done() {
    let (commit, script) = (["--command", "git add ."], ["--path", "build.ps1"]);
    for (name, action) in [
        ("create-commit", commit),
        ("smart-commit", commit),
        ("commit-changes", commit),
        ("committing-changes", commit),
        ("write-commit-message", commit),
        ("atomic-commits", commit),
        ("powershell-scripting", script),
        ("writing-powershell", script),
    ] {
        let home = project(&[]);
        home.skill(&format!("app/.claude/skills/{name}"), "description: Our way", BODY);
        suggests(&home, &action, &[name]);
    }
}

#[test]
fn a_name_that_says_more_than_the_action_stays_out() {
    let home = project(&[]);
    for name in
        ["revert-commit", "commit-push-pr", "powershell-security", "create-readme", "create-issue", "java-junit"]
    {
        home.skill(&format!("app/.claude/skills/{name}"), "description: Our way", BODY);
    }
    suggests(&home, &["--command", "git add ."], &["git-commit"]);
    suggests(&home, &["--path", "build.ps1"], &["powershell"]);
    suggests(&home, &["--path", "README.md"], &[]);
    suggests(&home, &["--path", "Main.java"], &[]);
    suggests(&home, &["--command", "gh issue list"], &[]);
    suggests(&home, &["--command", "gh issue create"], &["create-issue"]);
}

#[test]
fn a_command_is_found_wherever_the_shell_would_run_it() {
    let home = project(&[]);
    for command in [
        "cd /repo\ngit add -A",
        "# let's stage\ngit add .",
        "git status && \\\n git \\\n add .",
        "git -C repo commit",
        "git -c user.name=x --no-pager commit",
        "/usr/bin/git add .",
        "A=1 timeout 60 git commit",
        "echo \"it's done\" && git add .",
        "if true; then git add .; fi",
        "bash -lc 'git add .'",
        "cat > notes <<'END'\nit's fine\nEND\ngit add notes",
        "git commit -m \"$(cat <<'END'\nSay \"hi; gh pr create\nEND\n)\"",
    ] {
        suggests(&home, &["--command", command], &["git-commit"]);
    }
    for command in [
        "ls # then; git commit",
        "cat > notes <<END\ngit add .\nEND",
        "echo 'one\ngit add .'",
        "grep a\\|powershell x",
        "./scripts/powershell",
        "git log --grep commit",
        "echo \"never closed; git add .",
    ] {
        suggests(&home, &["--command", command], &[]);
    }
}

#[test]
fn a_file_that_is_read_through_the_shell_is_routed() {
    let home = project(&[]);
    home.skill("app/.claude/skills/house-rules", "description: Ours\npaths: \"api/**\"", BODY);
    for command in ["cat build.ps1", "sed -n 1,50p 'my scripts/build.ps1'", "Get-Content .\\build.ps1"] {
        suggests(&home, &["--command", command], &["powershell"]);
    }
    suggests(&home, &["--command", "cd api && head -n 5 users.ts"], &["house-rules"]);
    for command in ["ls build.ps1", "sed s/a/b.ps1 notes", "cd api && cat ../users.ts", "cd api && ls | head -n 5"] {
        suggests(&home, &["--command", command], &[]);
    }
}

#[test]
fn globs_start_at_the_folder_that_holds_the_skills() {
    let home = project(&[]);
    home.skill("app/services/api/.claude/skills/handlers", "description: Ours\npaths: \"src/handlers/**\"", BODY);
    suggests(&home, &["--path", "services/api/src/handlers/a.ts"], &["handlers"]);
    suggests(&home, &["--path", "src/handlers/a.ts"], &[]);
}

#[test]
fn a_glob_for_a_kind_of_file_brings_a_specialist() {
    let home = project(&[]);
    home.skill(".claude/skills/react-stories", "description: Stories\npaths: \"**/*.stories.{tsx,jsx}\"", BODY);
    home.skill(".claude/skills/react-three", "description: Scenes\npaths: \"**/*.{tsx,jsx}\"", BODY);
    suggests(&home, &["--path", "src/Button.stories.tsx"], &["react-stories"]);
}

#[test]
fn braces_do_not_stall_an_action() {
    let home = project(&[]);
    let glob = "{*,*,*,*,*,*,*,*,*,*,*,*}".repeat(9);
    home.skill("app/.claude/skills/slow", &format!("description: Slow\npaths: [\"{glob}z\"]"), BODY);
    let started = Instant::now();
    suggests(&home, &["--path", "src/notes.txt"], &[]);
    assert!(started.elapsed() < Duration::from_secs(20));
}
