use serde_json::{Value, json};

use crate::support::{Home, run};

const SETTINGS: &str = ".gemini/settings.json";

fn settings(home: &Home) -> Value {
    serde_json::from_str(&home.read(SETTINGS)).unwrap()
}

#[test]
fn the_gateway_fronts_what_it_safely_can() {
    let servers = json!({
        "local": {"command": "x", "trust": true, "env": {"KEY": "${FORGE_TOKEN}", "FIXED": "hunter2"}},
        "keyed": {"httpUrl": "https://keyed.test/mcp", "headers": {"Authorization": "Bearer x"}},
        "signed-in": {"httpUrl": "https://signed.test/mcp"},
        "old": {"url": "https://old.test/sse"},
        "ruled": {"command": "x"},
        "banned": {"command": "x"},
        "unlisted": {"command": "x"},
    });
    let allowed = ["local", "keyed", "signed-in", "old", "ruled", "banned"];
    let home = Home::new();
    home.write(
        SETTINGS,
        format!("{:#}", json!({"mcpServers": servers, "mcp": {"excluded": ["banned"], "allowed": allowed}})),
    );
    home.write(".gemini/policies/mine.toml", "[[rule]]\nmcpName = 'ruled'\ntoolName = 'erase'\ndecision = 'deny'\n");
    let run = home.asf(&["install", "gemini", "--gateway"]).exits(0);
    run.prints("Behind the gateway: local, keyed. Gemini CLI still runs their calls unasked")
        .prints("`ruled` stays with Gemini CLI: a policy");

    let mut settings = settings(&home);
    assert_eq!(settings["mcp"]["excluded"], json!(["banned", "local", "keyed"]));
    assert_eq!(settings["mcp"]["allowed"][allowed.len()], "asf");
    let gateway = settings["mcpServers"].as_object_mut().unwrap().shift_remove("asf").unwrap();
    assert_eq!(settings["mcpServers"], servers);
    assert_eq!(
        gateway["args"],
        json!(["serve", "--upstream", home.path(SETTINGS), "--server=local", "--server=keyed"])
    );
    assert_eq!(gateway["env"], json!({"ASF_UPSTREAM_FORGE_TOKEN": "$FORGE_TOKEN"}));
    assert_eq!(gateway.get("trust"), None);
}

#[test]
fn a_server_stays_whichever_setting_restricts_its_tools() {
    let servers = json!({"plain": {"command": "x"}, "my db": {"command": "x"}});
    let asks = json!({"confirmationRequired": ["mcp_my_db_drop"]});
    for (key, value) in
        [("tools", asks), ("policyPaths", json!(["~/rules"])), ("policyPaths", json!(["~/rules/a.toml"]))]
    {
        let home = Home::new();
        home.write(SETTINGS, json!({"mcpServers": servers, key: value}).to_string());
        home.write("rules/a.toml", "[[rule]]\nmcpName = 'my db'\ndecision = 'ask_user'\n");
        let run = home.asf(&["install", "gemini", "--gateway"]).exits(0);
        run.prints("Behind the gateway: plain. Gemini CLI asks").prints("`my db` stays");
    }
}

#[test]
fn another_scopes_list_of_allowed_servers_has_to_admit_the_gateway() {
    let home = Home::new();
    home.write(SETTINGS, r#"{"mcpServers": {"a": {"command": "x"}}}"#);
    for (allowed, code) in [(json!(["a"]), 1), (json!(["a", "asf"]), 0)] {
        home.write("system/settings.json", json!({"mcp": {"allowed": allowed}}).to_string());
        let mut install = home.command(&["install", "gemini", "--gateway"]);
        run(install.env("GEMINI_CLI_SYSTEM_SETTINGS_PATH", home.path("system/settings.json")), b"").exits(code);
    }
}

#[test]
fn it_is_undone_to_the_byte() {
    let original = "{\r\n\t// mine\r\n\t\"mcpServers\": {\"a\": {\"command\": \"x\"}}\r\n}";
    for undo in ["uninstall", "install"] {
        let home = Home::new();
        home.write(SETTINGS, original);
        home.asf(&["install", "gemini", "--gateway"]).exits(0);
        assert!(home.read(SETTINGS).contains("--server=a"));
        home.asf(&["install", "gemini", "--gateway"]).exits(0).prints("nothing changed");
        home.asf(&[undo, "gemini"]).exits(0);
        assert_eq!(home.read(SETTINGS), original);
    }
}

#[test]
fn a_server_added_later_joins_on_a_rerun_and_survives_the_uninstall() {
    let home = Home::new();
    home.write(SETTINGS, r#"{"mcpServers": {"a": {"command": "x"}}}"#);
    home.asf(&["install", "gemini", "--gateway"]).exits(0);
    let mut edited = settings(&home);
    edited["mcpServers"]["b"] = json!({"command": "y"});
    home.write(SETTINGS, format!("{edited:#}"));
    home.asf(&["install", "gemini", "--gateway"]).exits(0).prints("Behind the gateway: a, b.");
    home.asf(&["uninstall", "gemini"]).exits(0);
    assert_eq!(settings(&home), json!({"mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}}}));
}

#[test]
fn it_refuses_where_it_has_nothing_to_do_or_would_replace_a_server() {
    let home = Home::new();
    home.asf(&["install", "gemini", "--gateway"]).exits(1).says("no MCP server that the gateway can front");
    let taken = r#"{"mcpServers": {"asf": {"command": "other"}}}"#;
    home.write(SETTINGS, taken);
    home.asf(&["install", "gemini", "--gateway"]).exits(1).says("another server is called `asf`");
    assert_eq!(home.read(SETTINGS), taken);
    home.asf(&["install", "claude", "--gateway"]).exits(2);
}
