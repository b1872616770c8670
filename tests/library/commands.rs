use serde_json::json;

use crate::support::{Home, ids, run};

const MANIFESTS: &str = r#"[{"id": "ledger", "description": "Reconcile a ledger", "risk": "safe"}]"#;

#[test]
fn a_format_is_a_search_that_charges_for_schemas() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "string", "description": "word ".repeat(300)}}});
    let tools = ["one", "two"].map(|name| json!({"name": name, "description": "Say hooray", "inputSchema": schema}));
    let home = Home::new();
    home.write("tools.json", json!(tools).to_string());
    let query = |args: &[&str]| home.asf(&[&["query", "hooray", "--sources", "tools.json"], args].concat()).exits(0);
    assert_eq!(query(&["--format=mcp"]).json(), json!(tools));
    assert_eq!(ids(&query(&["--budget=100", "--search", "--json"]).json(), "bundle"), ["one", "two"]);
    assert_eq!(query(&["--budget=100", "--format=mcp"]).says("over the budget").json(), json!([tools[0]]));
}

#[test]
fn the_node_tools_index_is_read_where_it_lies() {
    let home = Home::new();
    let query = ["query", "reconcile the ledger", "--search", "--json"];
    home.write("old/_index.json", MANIFESTS);
    let by_flag = home.asf(&[&query[..], &["--index-dir", "old"]].concat());
    let by_variable = run(home.command(&query).env("ASF_INDEX_DIR", "~/old"), b"");
    let by_default = home.write(".asf/_index.json", MANIFESTS).asf(&query);
    for answer in [by_flag, by_variable, by_default] {
        assert_eq!(ids(&answer.exits(0).json(), "bundle"), ["ledger"]);
    }
    assert_eq!(home.read("old/_index.json"), MANIFESTS);
}

#[test]
fn reindex_still_works() {
    let home = Home::new();
    home.write("skills/all.json", MANIFESTS);
    home.asf(&["reindex", "skills", "--out", "index", "--force"]).exits(0).prints("Indexed 1 skill");
    home.asf(&["reindex", "--out", "index"]).exits(0).prints("Indexed 1 skill");
    home.asf(&["query", "ledger", "--search", "--index-dir", "index"]).exits(0).prints("Reconcile a ledger");
}

#[test]
fn what_is_gone_says_what_to_do_now() {
    let home = Home::new();
    home.asf(&["pull", "--out", "skills", "--cdn", "x"]).exits(1).says("asf ingest --sources");
    home.asf(&["install", "claude", "--claude-md", "x"]).exits(2).says("registers a hook");
    home.asf(&["install", "claude", "--hook-script=x"]).exits(2).says("the asf executable itself");
    home.asf(&["install", "gemini", "--settings", "x"]).exits(2).says("finds the settings file");
    home.asf(&["install", "gemini", "--settings=x"]).exits(2).says("finds the settings file");
}

/// The commands that `asf --help` lists.
pub fn commands(home: &Home) -> Vec<String> {
    let help = home.asf(&["--help"]).exits(0).prints("Examples:\n  asf ").stdout;
    let listing = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listing.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(str::to_owned).collect()
}

#[test]
fn every_command_has_examples_and_a_man_page() {
    let home = Home::new();
    home.asf(&["man"]).exits(0).prints(".TH asf 1").prints("asf\\-query(1)");
    home.asf(&["man", "--out", "man1"]).exits(0);
    let commands = commands(&home);
    assert!(commands.contains(&"query".to_owned()));
    for command in commands {
        home.asf(&[&command, "--help"]).exits(0).prints("\nExample");
        assert!(home.read(&format!("man1/asf-{command}.1")).contains("Example"), "{command}");
    }
}

#[test]
fn every_shell_has_completions_without_the_hidden_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(!Home::new().asf(&["completions", shell]).exits(0).prints("max-skills").stdout.contains("reindex"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_format() {
    let script = Home::new().asf(&["completions", "bash"]).stdout
        + "COMP_WORDS=(asf query --format o); COMP_CWORD=3; _asf asf o --format; echo ${COMPREPLY[*]}";
    assert_eq!(run(std::process::Command::new("/bin/bash").env_clear(), script.as_bytes()).stdout, "openai\n");
}
