use serde_json::{Value, json};

use crate::support::{Home, ids};

/// The results of these tool calls, made over stdio.
fn call(home: &Home, args: &[&str], calls: &[(&str, Value)]) -> Vec<Value> {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client});
    let mut input = format!("{}\n", json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}));
    input += "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\nnot JSON\n";
    for (id, (name, arguments)) in (1..).zip(calls) {
        let params = json!({"name": name, "arguments": arguments});
        input += &format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
    }
    let run = home.asf_with_input(&[&["serve"], args].concat(), input).exits(0);
    let mut replies: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    let text = |reply: &Value| serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    replies[1..].iter().map(text).collect()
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
#[cfg(unix)]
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
