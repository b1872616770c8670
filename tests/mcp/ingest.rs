use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, run};

/// Answers `initialize` and `tools/list` with the files of those names.
const SERVER: &str = r#"while read -r line; do
    case $line in *'"initialize"'*) file=hello ;; *tools/list*) file=list ;; *) continue ;; esac
    id=${line#*'"id":'}
    read -r result < $file
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[,\}]*}" "$result"
done"#;

/// What `ingest --mcp` stores of a server with these settings and this one tool.
fn stored(args: &[&str], env: Value, name: &str, description: &str) -> Value {
    let home = Home::new();
    let server = json!({"command": "/bin/sh", "args": ([&["server.sh"], args].concat()), "env": env});
    let tool = json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
    ingest(&home, &json!({"mcpServers": {"db": server}}), &[tool]).remove(0)
}

/// The tools that are stored of those that the server offers.
fn ingest(home: &Home, settings: &Value, tools: &[Value]) -> Vec<Value> {
    let about = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about});
    let list = json!({"tools": tools});
    home.write("server.sh", SERVER)
        .write("hello", format!("{hello}\n"))
        .write("list", format!("{list}\n"))
        .write("servers.json", settings.to_string());
    let mut ingest = home.command(&["ingest", "--mcp", "servers.json", "--out", "index"]);
    ingest.envs([("FORGE_TOKEN", "made-up-inherited"), ("ASF_UPSTREAM_SET", "x"), ("ASF_UPSTREAM_UNSET", "")]);
    run(&mut ingest, b"").exits(0);
    let file = fs::read_dir(home.path("index/mcp")).unwrap().next().unwrap().unwrap().path();
    serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()["tools"].as_array().unwrap().clone()
}

fn tools(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| json!({"name": name, "inputSchema": {"type": "object"}})).collect()
}

#[test]
fn a_filter_may_spell_a_tool_as_its_host_does() {
    let server = json!({"command": "/bin/sh", "args": ["server.sh"]});
    let settings = json!({"mcpServers": {"my db": server}, "tools": {"exclude": ["mcp_my_db_drop"]}});
    let kept = ingest(&Home::new(), &settings, &tools(&["drop", "query"]));
    assert_eq!(kept.iter().map(|tool| &tool["name"]).collect::<Vec<_>>(), ["query"]);
}

#[test]
fn an_argument_keeps_a_variable_that_the_host_did_not_have() {
    let home = Home::new();
    home.write("start.sh", r#"echo "$1" > argument; . ./server.sh"#);
    let server = json!({"command": "/bin/sh", "args": ["start.sh", "${SET}:${UNSET}"]});
    ingest(&home, &json!({"mcpServers": {"db": server}}), &tools(&["query"]));
    assert_eq!(home.read("argument"), "x:${UNSET}\n");
}

#[test]
fn credentials_in_arguments_urls_and_the_inherited_environment_are_not_stored() {
    let args = [
        "--api-key",
        "made-up-1",
        "--token=made-up-2",
        "--header",
        "Authorization: Bearer made-up-3",
        "postgres://app:made-up-4@db.invalid/shop",
        "--url=https://db.invalid/?region=west&key=made-up-5",
        "--table",
        "invoices",
    ];
    let env = json!({"DATABASE_URL": "mysql://app:made-up-6@db.invalid"});
    let said = "west invoices made-up-1 made-up-2 made-up-3 made-up-4 made-up-5 made-up-6 made-up-inherited";
    assert_eq!(stored(&args, env, "query", said)["description"], format!("west invoices{}", " [redacted]".repeat(7)));
}

#[test]
fn a_password_that_is_part_of_a_tools_name_leaves_it_callable() {
    let tool = stored(&[], json!({"DB_PASSWORD": "neo4j"}), "read_neo4j_cypher", "Signs in as app:neo4j.");
    assert_eq!([&tool["name"], &tool["description"]], ["read_neo4j_cypher", "Signs in as app:[redacted]."]);
}

#[test]
fn a_server_that_is_turned_off_loses_its_tools_under_any_spelling_of_its_file() {
    let home = Home::new();
    let mut settings = json!({"mcpServers": {"db": {"command": "/bin/sh", "args": ["server.sh"]}}});
    ingest(&home, &settings, &tools(&["vacuum"]));
    home.skill("skills/brew", "description: Make coffee", "");
    home.asf(&["ingest", "--add", "skills", "--out", "index"]).exits(0).prints("Indexed 2 skills");

    settings["mcpServers"]["db"]["disabled"] = true.into();
    home.write("servers.json", settings.to_string());
    let again = home.asf(&["ingest", "--mcp", "skills/../servers.json", "--out", "index"]);
    again.exits(0).says("every server in it is turned off").prints("Indexed 1 skill");
    home.asf(&["ingest", "--out", "index"]).exits(0).prints("Indexed 1 skill");
}
