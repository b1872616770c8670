use serde_json::{Value, json};

use crate::client::{StdioClient, content};
use crate::support::{Home, ids, run};

/// The results of these tool calls, made over stdio.
fn call(home: &Home, args: &[&str], calls: &[(&str, Value)]) -> Vec<Value> {
    let mut client = StdioClient::start(home, args);
    client.send("not JSON");
    assert_eq!(client.reply()["error"]["code"], -32700);
    calls.iter().map(|(name, arguments)| content(&client.call(name, arguments.clone()))).collect()
}

#[test]
fn the_tools_give_what_the_commands_print() {
    let home = Home::new();
    home.skill("skills/pdf", "description: Fill forms", "# Steps\nFill.");
    let calls = [("get_skill", json!({"skillId": "pdf"})), ("list_tools", json!({}))];
    let printed = [&["show", "pdf"][..], &["list"]]
        .map(|args| home.asf(&[args, &["--json", "--sources", "skills"]].concat()).json());
    assert_eq!(call(&home, &["--sources", "skills"], &calls), printed);
}

#[test]
fn http_needs_a_token_off_loopback_and_for_a_gateway() {
    let home = Home::new();
    home.write("servers.json", r#"{"mcpServers": {"a": {"command": "a"}}}"#);
    home.asf(&["serve", "--http", "0.0.0.0:0"]).exits(1).says("needs a bearer token; set ASF_TOKEN");
    home.asf(&["serve", "--http", "0", "--upstream", "servers.json"])
        .exits(1)
        .says("a gateway over HTTP needs a bearer");
    home.asf(&["serve", "--http", "eighty"]).exits(1).says("write PORT or HOST:PORT");
}

#[test]
fn settings_are_read_as_people_save_them() {
    let json = "// mine\r\n{\"MCPServers\": {\"a\": {\"Command\": \"x\", \"args\": \"one\", \"env\": null,},\r\n\
        \"off\": {\"command\": \"x\", \"disabled\": \"True\"}}}";
    let utf16: Vec<u8> = format!("\u{FEFF}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let toml = "\u{FEFF}mcp_servers = { a = { command = 'x' }, off = { command = 'x', enabled = false } }\r\n";
    for (file, bytes) in [("a.json", json.as_bytes()), ("b.json", &utf16), ("c.TOML", toml.as_bytes())] {
        let home = Home::new();
        home.write(file, bytes);
        let status = call(&home, &["--upstream", file], &[("status", json!({}))]);
        assert_eq!(status[0]["servers"], json!([{"name": "a", "running": false, "tools": null}]), "{file}");
    }
}

#[test]
fn claude_codes_servers_include_those_of_this_project() {
    let (home, server) = (Home::new(), json!({"command": "x"}));
    let here = json!({"mcpServers": {"local": server}, "disabledMcpServers": ["off"]});
    let root = home.root().canonicalize().unwrap().display().to_string();
    let projects = json!({root: here, "/elsewhere": {"mcpServers": {"far": server}}});
    home.write(
        ".claude.json",
        json!({"mcpServers": {"user": server, "off": server}, "projects": projects}).to_string(),
    );
    let status = call(&home, &["--upstream", ".claude.json"], &[("status", json!({}))]);
    let names: Vec<_> = status[0]["servers"].as_array().unwrap().iter().map(|server| &server["name"]).collect();
    assert_eq!(names, ["user", "local"]);
}

#[test]
fn a_search_obeys_the_config_and_its_own_limits() {
    let home = Home::new();
    for id in ["kiwi", "lime", "pear"] {
        home.skill(&format!("skills/{id}"), "description: Fill forms", id);
    }
    home.write(".asf/config.toml", "mute = ['kiwi']\nmax_skills = 1").asf(&["ingest", "skills"]).exits(0);
    let asked = [json!({}), json!({"maxSkills": 5}), json!({"maxSkills": 5, "tokenBudget": 1})].map(|mut arguments| {
        arguments["task"] = "fill forms".into();
        ("query_skills", arguments)
    });
    let answers = call(&home, &[], &asked);
    assert_eq!(
        answers.iter().map(|answer| ids(answer, "bundle")).collect::<Vec<_>>(),
        [&["lime"][..], &["lime", "pear"], &["lime"]]
    );
}

#[test]
fn broken_settings_are_named_and_never_quoted() {
    let cases = [
        ("a.toml", "[mcp_servers.a]\nenv = { KEY = hunter2 }", "a.toml: invalid TOML on line 2"),
        ("b.json", "{\"mcpServers\": {\"a\": {\"env\": {\"KEY\": hunter2}}}}", "on line 1"),
        ("c.json", "{\"theme\": \"dark\"}", "c.json: no MCP servers"),
        ("d.json", "[]", "d.json: not a settings file"),
    ];
    for (file, text, problem) in cases {
        let home = Home::new();
        home.write(file, text);
        for command in [["ingest", "--mcp", file], ["serve", "--upstream", file]] {
            assert!(!home.asf(&command).exits(1).says(problem).stderr.contains("hunter2"));
        }
    }
}

/// Claude Code alone, with a skill of each origin that it has and one that is turned off.
fn claude_home() -> Home {
    let home = Home::new();
    for folder in
        [".claude/skills/books", ".claude/skills/ledger", "kit/skills/audit", "mine/taxes", "app/.claude/skills/local"]
    {
        let name = folder.rsplit('/').next().unwrap();
        home.skill(folder, &format!("name: {name}\ndescription: Balance the accounts"), "Add up.");
    }
    let plugins = json!({"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": home.path("kit")}]}});
    let settings = json!({"skillOverrides": {"books": "off"}, "enabledPlugins": {"kit@shop": true}});
    home.write(".claude/plugins/installed_plugins.json", plugins.to_string());
    home.write(".claude/settings.json", settings.to_string());
    home.asf(&["ingest", "--add", "mine"]).exits(0);
    home.asf(&["install", "claude"]).exits(0);
    home
}

#[test]
fn list_gives_each_skills_origin() {
    let home = claude_home();
    let in_project = |args: &[&str]| run(home.command(args).current_dir(home.path("app")), b"").exits(0);
    let expected = "uncategorized\n  kit:audit  plugin   Balance the accounts\n  ledger     host     Balance the accounts\n  \
        local      project  Balance the accounts\n  taxes      user     Balance the accounts\n";
    assert_eq!(in_project(&["list"]).stdout, expected);
    let first = &in_project(&["list", "--json"]).json()["skills"][0];
    assert_eq!([&first["origin"], &first["from"]], ["plugin", "kit"]);
    in_project(&["show", "kit:audit"]).prints("Origin    plugin kit\n");
}

#[test]
fn what_the_host_has_turned_off_or_bundles_is_not_served() {
    let home = claude_home();
    let served = ["kit:audit", "ledger", "taxes"];
    assert_eq!(ids(&home.asf(&["list", "--json"]).json(), "skills"), served);
    home.asf(&["show", "books"]).exits(1).says("turned off");
    home.asf(&["show", "dataviz"]).exits(1).says("no skill");

    let mut client = StdioClient::start(&home, &[]);
    assert_eq!(ids(&content(&client.call("list_tools", json!({}))), "skills"), served);
    assert_eq!(content(&client.call("status", json!({})))["catalog"]["skills"], served.len());
    let found = content(&client.call("query_skills", json!({"task": "books: balance the accounts"})));
    assert!(!found["bundle"].to_string().contains("books") && found["bundle"][0]["confidence"].is_number(), "{found}");
    assert_eq!(client.call("read_skill", json!({"skillId": "books"}))["result"]["isError"], true);
    let offered = client.ask("skills/list", json!({}))["result"]["skills"].take();
    let uris: Vec<_> = offered.as_array().unwrap().iter().map(|skill| &skill["uri"]).collect();
    assert_eq!(uris, ["skill://kit%3Aaudit/audit/SKILL.md", "skill://ledger/SKILL.md", "skill://taxes/SKILL.md"]);
    assert!(client.ask("resources/read", json!({"uri": uris[0]}))["result"].is_object());
    assert!(client.ask("resources/read", json!({"uri": "skill://books/SKILL.md"}))["error"].is_object());
}
