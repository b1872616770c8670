//! What an install does with these hosts' settings, and what `asf doctor` finds in them.

use serde_json::json;

use super::HOSTS;
use crate::crowd::crowd;
use crate::user::*;

const SETTINGS: &str = ".copilot/settings.json";

#[test]
fn a_bare_install_finds_each_host_and_its_mcp_servers() {
    let user = User::with_skills(".agents");
    let servers = json!({"mcpServers": {"notes": {"command": "notes"}}}).to_string();
    let files = [".config/opencode/opencode.json", ".copilot/mcp-config.json", ".pi/agent/mcp.json"];
    user.write(files[0], json!({"mcp": {"notes": {"type": "local", "command": ["notes"]}}}).to_string());
    user.write(files[1], &servers).write(files[2], &servers);
    let before = user.snapshot();
    let install = user.ok(&["install", "--yes"]).prints("Found OpenCode, Copilot CLI and Pi.");
    files
        .iter()
        .for_each(|file| assert_has(&install.stdout, &format!("asf ingest --mcp {}", user.path(file).display())));
    assert_eq!(user.ok(&["doctor"]).stdout.matches("the installed command answers a prompt").count(), HOSTS.len());
    user.ok(&["uninstall"]);
    assert_eq!(user.snapshot(), before);
}

#[test]
fn each_hosts_mcp_servers_are_started_as_it_would_start_them() {
    let script = r#"echo "$0 $GREETING" > started; exit 1"#;
    let usual = json!({"mcpServers": {"s": {"command": "/bin/sh", "args": ["-c", format!("/bin/sleep 0.2; {script}"), "one"], "env": {"GREETING": "${WORD}"}, "timeout": 60}}});
    let server = json!({"type": "local", "command": ["/bin/sh", "-c", script, "one"], "environment": {"GREETING": "{env:WORD}"}});
    for (file, settings) in [("opencode.json", json!({"mcp": {"s": server}})), (".pi/mcp.json", usual)] {
        let mut user = User::new();
        user.env.push(("WORD", "hello".to_owned()));
        user.write(&format!("project/{file}"), settings.to_string());
        user.asf(&["ingest", "--mcp", file]).exits(1);
        assert_has(&user.read("project/started"), "hello");
    }
}

#[test]
fn copilots_extensions_are_turned_on_only_where_the_listing_needs_it() {
    let user = User::with_skills(".copilot");
    user.ok(&["install", "copilot"]);
    assert!(!user.path(SETTINGS).exists());
    crowd(&user, ".copilot", 150);
    user.ok(&["doctor"]).prints("extensions are off");

    let own = "{\n  // Mine.\n  \"theme\": \"dark\",\n}\n";
    user.write(SETTINGS, own);
    user.ok(&["install", "copilot"]).prints("turns on that experimental feature");
    assert_has(&user.read(SETTINGS), "\"EXTENSIONS\": true");
    user.ok(&["install", "copilot"]).prints("nothing changed");
    assert!(!user.ok(&["doctor"]).stdout.contains("extensions are off"));
    user.ok(&["install", "copilot", "--listing", "full"]);
    assert!(user.read(SETTINGS) == own && !user.path(".copilot/extensions/asf/extension.mjs").exists());

    user.ok(&["install", "copilot", "--project"]).prints("The listing stays");
    assert_eq!(user.read(SETTINGS), own);
    for own in [json!({"experimental": true}), json!({"enabledFeatureFlags": {"EXTENSIONS": false}})] {
        user.write(SETTINGS, own.to_string());
        let install = user.ok(&["install", "copilot"]);
        assert_eq!(install.stdout.contains("The listing stays"), own["experimental"].is_null());
        assert_eq!(user.json(SETTINGS), own);
    }
}

#[test]
fn doctor_finds_what_keeps_a_host_from_running_asf() {
    let mut user = User::with_skills(".agents");
    user.ok(&["install", "pi", "--project"]).prints("trust the project");
    user.ok(&["doctor"]).prints("Pi has not been told to trust");
    user.write(".pi/agent/settings.json", r#"{"defaultProjectTrust": "always"}"#);
    assert!(!user.ok(&["doctor"]).stdout.contains("told to trust"));

    ["copilot", "opencode"].iter().for_each(|host| _ = user.ok(&["install", host]));
    user.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    user.env.push(("OPENCODE_PURE", "1".to_owned()));
    user.asf(&["doctor"]).exits(1).prints("remove `disableAllHooks`").prints("OpenCode loads no plugin");
}

#[test]
fn the_forecast_of_a_huge_listing_is_readable() {
    let user = User::new();
    (0..1000).for_each(|at| _ = user.described(&format!(".agents/skills/s{at}"), &format!("{at:0>850}")));
    user.ok(&["install", "pi"]).prints("1000 of 1000 skills described, in about 1,003,900 characters");
}

#[test]
fn opencodes_settings_count_wherever_it_reads_them_and_in_its_order() {
    let verdict = |verdict| json!({"permission": {"skill": {"books": verdict}}}).to_string();
    let mut user = User::with_skills(".agents");
    let has_books =
        |user: &User| user.ok(&["list", "--json", "--host", "opencode"]).stdout.contains(LEDGER_DESCRIPTION);
    user.env.push(("OPENCODE_CONFIG", user.path("custom.json").display().to_string()));
    user.env.push(("OPENCODE_CONFIG_DIR", user.path("more").display().to_string()));
    for all in [json!({"tools": {"skill": false}}), json!({"permission": "deny"})] {
        user.write(".config/opencode/config.json", all.to_string());
        assert!(!has_books(&user), "{all}");
    }
    let weakest_first = [
        ".config/opencode/opencode.json",
        "custom.json",
        "project/opencode.json",
        "project/.opencode/opencode.json",
        ".opencode/opencode.json",
        "more/opencode.json",
    ];
    for (file, action) in weakest_first.into_iter().zip(["allow", "deny"].into_iter().cycle()) {
        user.write(file, verdict(action));
        assert_eq!(has_books(&user), action == "allow", "{file}");
    }
    user.env.push(("OPENCODE_CONFIG_CONTENT", verdict("allow")));
    assert!(has_books(&user));
    user.env.push(("OPENCODE_PERMISSION", json!({"skill": {"books": "deny"}}).to_string()));
    assert!(!has_books(&user));
}

#[test]
fn a_project_counts_for_nothing_if_opencode_ignores_it() {
    let mut user = User::with_skills(".agents");
    user.described("project/.opencode/skills/kiln", KILN_DESCRIPTION).ok(&["install", "opencode", "--project"]);
    user.write("project/opencode.json", json!({"permission": {"skill": {"books": "deny"}}}).to_string());
    user.env.push(("OPENCODE_DISABLE_PROJECT_CONFIG", "1".to_owned()));
    assert!(!user.ok(&["list", "--host", "opencode"]).prints("books").stdout.contains("kiln"));
    user.asf(&["doctor"]).exits(1).prints("loads no plugin of a project's");
}

#[test]
fn the_user_is_told_of_the_download_that_opencode_waits_for() {
    let mut user = User::with_skills(".agents");
    let are_told = |user: &User| {
        [&["install", "opencode"][..], &["doctor"]].map(|args| user.ok(args).stdout.contains("npm_config_offline=true"))
    };
    assert_eq!(are_told(&user), [true; 2]);
    user.write(".config/opencode/node_modules/.package-lock.json", "{}");
    assert_eq!(are_told(&user), [false; 2]);
    user.ok(&["install", "opencode", "--project"]).prints(&format!("into {}/.opencode:", user.project().display()));
    user.env.push(("npm_config_offline", "true".to_owned()));
    assert_eq!(are_told(&user), [false; 2]);
}

#[test]
fn doctor_finds_an_extension_that_was_turned_off_in_pi() {
    let user = User::with_skills(".agents");
    user.ok(&["install", "pi"]);
    for (patterns, is_off) in [(json!(["-extensions/asf.js"]), true), (json!(["!*", "+extensions/asf.js"]), false)] {
        user.write(".pi/agent/settings.json", json!({"extensions": patterns}).to_string());
        assert_eq!(user.asf(&["doctor"]).exits(is_off.into()).stdout.contains("`pi config`"), is_off);
    }
}

#[test]
fn pis_transcripts_are_read_in_the_folder_that_the_user_chose() {
    let mut user = User::with_skills(".agents");
    for (file, project) in [("set/a", user.project()), ("set/b", user.path("other")), ("variable/c", user.project())] {
        let prompt = json!({"type": "message", "message": {"role": "user", "content": [{"text": file}]}});
        user.write(&format!("{file}.jsonl"), format!("{}\n{prompt}\n", json!({"type": "session", "cwd": project})));
    }
    user.write(".pi/agent/settings.json", r#"{"sessionDir": "~/set"}"#);
    assert!(!user.ok(&["why"]).prints("set/a").stdout.contains("set/b"));
    assert_eq!(user.ok(&["stats", "--json"]).json()["replay"]["prompts"], 2);
    user.env.push(("PI_CODING_AGENT_SESSION_DIR", "../variable".to_owned()));
    user.ok(&["why"]).prints("variable/c");
}

#[test]
fn an_extension_that_was_turned_off_in_copilot_cli_is_not_counted_on() {
    let user = User::new();
    crowd(&user, ".copilot", 150);
    for choice in [json!({"mode": "disabled"}), json!({"disabledExtensions": ["user:asf"]})] {
        for own in [json!({"extensions": choice}), json!({"experimental": true, "extensions": choice})] {
            user.write(SETTINGS, own.to_string());
            user.ok(&["install", "copilot"]).prints("the same, untouched").prints("under `extensions`");
            user.ok(&["doctor"]).prints("under `extensions`");
            assert_eq!(user.json(SETTINGS), own);
        }
    }
}

#[test]
fn copilots_variable_adds_folders_of_skills() {
    let mut user = User::new();
    user.described("one/books", LEDGER_DESCRIPTION).described("two/kiln", KILN_DESCRIPTION);
    user.env.push(("COPILOT_SKILLS_DIRS", format!("{},{}", user.path("one").display(), user.path("two").display())));
    user.ok(&["install", "copilot"]).prints("Indexed 2 skills");
}
