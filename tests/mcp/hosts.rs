//! A server is started only if its host would start it, and with the environment that its host would give it.

use serde_json::{Value, json};

use crate::support::{Home, run};

/// Writes its environment to the file `$0`, and ends.
const RECORD: &str = "env > \"$HOME/$0\"";

fn server(name: &str) -> Value {
    json!({"command": "/bin/sh", "args": ["-c", RECORD, name]})
}

fn ingest(home: &Home, file: &str) {
    let variables = [
        ("LANG", "C"),
        ("EDITOR", "vi"),
        ("FORGE_API_KEY", "made-up"),
        ("NAMED_TOKEN", "made-up"),
        ("MIRROR", "https://me:made-up@mirror.invalid"),
    ];
    // No server answers, so the command fails.
    run(home.command(&["ingest", "--mcp", file]).envs(variables), b"").exits(1).says("no server gave");
}

#[test]
fn a_project_server_that_the_user_rejected_in_claude_code_is_not_started() {
    let rejected = json!({"disabledMcpjsonServers": ["no"]});
    let command_line = json!(["/bin/sh", "-c", RECORD, "no"]);
    let cases = [
        ("app/.claude/settings.local.json", rejected.clone()),
        ("app/.claude/settings.json", rejected.clone()),
        (".claude/settings.json", rejected.clone()),
        (".claude.json", json!({"projects": {"PROJECT": rejected}})),
        (".claude.json", json!({"projects": {"PROJECT": {"disabledMcpServers": ["no"]}}})),
        (".claude/settings.json", json!({"deniedMcpServers": [{"serverName": "no"}]})),
        (".claude/settings.json", json!({"deniedMcpServers": [{"serverCommand": command_line}]})),
        (".claude/settings.json", json!({"allowedMcpServers": [{"serverName": "yes"}]})),
    ];
    for (file, settings) in cases {
        let home = Home::new();
        home.write("app/.mcp.json", json!({"mcpServers": {"yes": server("yes"), "no": server("no")}}).to_string());
        let project = home.path("app").canonicalize().unwrap();
        home.write(file, settings.to_string().replace("PROJECT", project.to_str().unwrap()));
        ingest(&home, "app/.mcp.json");
        assert_eq!(["yes", "no"].map(|name| home.path(name).exists()), [true, false], "{file}: {settings}");
    }
}

#[test]
fn no_server_is_started_while_the_settings_that_might_reject_it_are_broken() {
    let home = Home::new();
    home.write(".mcp.json", json!({"mcpServers": {"no": server("no")}}).to_string());
    home.write(".claude/settings.local.json", r#"{"disabledMcpjsonServers": ["no"]"#);
    home.asf(&["ingest", "--mcp", ".mcp.json"]).exits(1).says("settings.local.json").says("fix the JSON");
    assert!(!home.path("no").exists());
}

#[test]
fn claude_codes_rules_match_a_remote_server_by_its_url() {
    let home = Home::new();
    let servers = json!({"denied": {"url": "ftp://a.corp.invalid/mcp"}, "other": {"url": "ftp://corp.invalid/mcp"}});
    home.write(".claude.json", json!({"mcpServers": servers}).to_string());
    home.write(".claude/settings.json", r#"{"deniedMcpServers": [{"serverUrl": "*://*.corp.invalid/*"}]}"#);
    let run = home.asf(&["ingest", "--mcp", ".claude.json"]).says("`other`");
    assert!(!run.stderr.contains("`denied`"), "{run:?}");
}

#[test]
fn a_server_gets_the_environment_that_its_host_would_give_it() {
    let mut entry = server("seen");
    entry["env"] = json!({"OWN": "1"});
    let json = json!({"mcpServers": {"a": entry}}).to_string();
    let toml = format!(
        "[mcp_servers.a]\ncommand = '/bin/sh'\nargs = ['-c', '{RECORD}', 'seen']\nenv = {{ OWN = '1' }}\n\
         env_vars = ['NAMED_TOKEN']\n"
    );
    let all = ["EDITOR", "FORGE_API_KEY", "LANG", "MIRROR", "NAMED_TOKEN", "OWN"];
    let cases = [
        (".codex/config.toml", &toml, &["LANG", "NAMED_TOKEN", "OWN"][..]),
        (".gemini/settings.json", &json, &["EDITOR", "LANG", "OWN"]),
        (".claude.json", &json, &all),
    ];
    for (file, text, expected) in cases {
        let home = Home::new();
        home.write(file, text);
        ingest(&home, file);
        let seen = home.read("seen");
        let is_seen = |name: &&str| seen.lines().any(|line| line.starts_with(&format!("{name}=")));
        assert_eq!(all.into_iter().filter(is_seen).collect::<Vec<_>>(), expected, "{file}");
    }
}

/// A repository `main` with the linked worktree `tree`. Gives the real path of the first.
fn with_worktree(home: &Home) -> String {
    home.write("main/.git/worktrees/tree/commondir", "../..").write("tree/.git", "gitdir: ../main/.git/worktrees/tree");
    home.path("main").canonicalize().unwrap().display().to_string()
}

/// Which of the servers `yes` and `no` are started from the worktree.
fn started(home: &Home, file: &str) -> [bool; 2] {
    run(home.command(&["ingest", "--mcp", file]).current_dir(home.path("tree")), b"").exits(1).says("no server gave");
    ["yes", "no"].map(|name| std::fs::remove_file(home.path(name)).is_ok())
}

#[test]
fn claude_codes_choices_for_a_project_hold_in_its_worktree_and_through_a_link() {
    let home = Home::new();
    let project = json!({"disabledMcpjsonServers": ["no"], "mcpServers": {"yes": server("yes")}});
    home.write(".claude.json", json!({"projects": {with_worktree(&home): project}}).to_string());
    home.write("tree/.mcp.json", json!({"mcpServers": {"yes": server("yes"), "no": server("no")}}).to_string());
    std::os::unix::fs::symlink("tree/.mcp.json", home.path("servers.json")).unwrap();
    for file in [".mcp.json", "../servers.json", "../.claude.json"] {
        assert_eq!(started(&home, file), [true, false], "{file}");
    }
}

#[test]
fn only_a_trusted_project_turns_a_codex_server_off() {
    for (level, is_started) in [("trusted", false), ("untrusted", true)] {
        let home = Home::new();
        let servers = ["yes", "no"]
            .map(|name| format!("[mcp_servers.{name}]\ncommand = '/bin/sh'\nargs = ['-c', '{RECORD}', '{name}']\n"));
        let trust = format!("[projects.'{}']\ntrust_level = '{level}'\n", with_worktree(&home));
        home.write(".codex/config.toml", servers.concat() + &trust);
        home.write("tree/.codex/config.toml", "[mcp_servers.no]\nenabled = false\n");
        assert_eq!(started(&home, "../.codex/config.toml"), [true, is_started]);
    }
}

#[test]
fn a_server_that_the_project_turns_off_in_opencode_is_not_started() {
    let home = Home::new();
    let server = |name| json!({"type": "local", "command": ["/bin/sh", "-c", RECORD, name]});
    let file = ".config/opencode/opencode.json";
    home.write(file, json!({"mcp": {"yes": server("yes"), "no": server("no")}}).to_string());
    home.write("opencode.json", r#"{"mcp": {"no": {"enabled": false}}}"#);
    ingest(&home, file);
    assert_eq!(["yes", "no"].map(|name| home.path(name).exists()), [true, false]);
}
