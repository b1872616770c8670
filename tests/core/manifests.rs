//! The shapes of JSON that hold manifests, and those that do not.

use serde_json::json;

use crate::support::{Home, REPOSITORY, ids};
use crate::{ingest, search, with_manifests};

#[test]
fn every_container_gives_the_same_skill() {
    let one = r#"{"id": "ledger", "description": "Reconcile ledgers"}"#;
    let tool = r#"{"name": "ledger", "description": "Reconcile ledgers", "inputSchema": {"type": "object"}}"#;
    for (name, text) in [
        ("a.json", one.to_owned()),
        ("_index.json", format!("[{one}]")),
        ("a.json", format!(r#"{{"name": "pack", "skills": [{one}]}}"#)),
        ("a.jsonl", format!("// first\n{one}\n\n{{\"id\": \"other\", \"description\": \"Sort socks\"}}\n")),
        ("A.JSONC", format!("/* c */ [\n{one}, // c\n]")),
        ("a.json", format!(r#"{{"tools": [{tool}], "nextCursor": null}}"#)),
        ("a.json", format!(r#"{{"jsonrpc": "2.0", "id": 1, "result": {{"tools": [{tool}]}}}}"#)),
        ("a.json", r#"{"ID": "ledger", "Description": "Reconcile ledgers", "tags": null, "graph": null}"#.to_owned()),
    ] {
        let home = Home::new();
        home.write(&format!("skills/{name}"), &text);
        let answer = search(&home, "reconcile", &[]);
        assert_eq!(ids(&answer, "bundle"), ["ledger"], "{text}");
        assert_eq!(answer["bundle"][0]["description"], "Reconcile ledgers");
    }
}

#[test]
fn a_scan_takes_no_other_json_for_a_manifest() {
    let home = with_manifests(json!([{"id": "real", "description": "widget"}]));
    let lookalike = r#"{"name": "fake", "description": "widget"}"#;
    for file in [
        "package.json",
        "p/.claude-plugin/plugin.json",
        "p/data.json",
        "s/data.json",
        "s/deep/x.json",
        "node_modules/x/a.json",
    ] {
        home.write(&format!("skills/{file}"), lookalike);
    }
    home.write("skills/renamed.json", r#"{"name": "fake", "description": "widget", "scripts": {}}"#);
    home.write("skills/people.json", r#"[{"id": 1, "name": "widget", "age": 3}]"#);
    home.skill("skills/s", "description: Sort socks", "");
    assert_eq!(ids(&search(&home, "widget", &[]), "ranking"), ["real"]);
    ingest(&home)
        .exits(0)
        .prints("Indexed 2 skills")
        .says("package.json: not a skill")
        .says("people.json: not a skill");
}

#[test]
fn a_bad_entry_or_file_is_named_and_stops_nothing() {
    let home = with_manifests(json!([{"description": "nameless"}, {"name": "Only Name"}]));
    home.write("skills/cut.json", "[\n{\"id\": \"a\"},\n{\"id\": ")
        .write("skills/b.jsonl", "{\"id\": \"b\"}\n{oops\n{\"id\": \"c\"}");
    let run = ingest(&home).exits(0).prints("Indexed 3 skills").prints("Skipped 3 (3 invalid)");
    run.says("manifests.json: invalid: entry 1 has neither").says("b.jsonl: invalid: line 2").says("line 3");
}

#[test]
fn a_tool_is_found_by_its_parameters() {
    let schema = json!({"properties": {"unit": {"enum": ["celsius"]}, "at": {"items": {"description": "A latitude"}}}});
    let home = with_manifests(json!([{"name": "getForecast", "inputSchema": schema}, {"name": "other"}]));
    for task in ["celsius", "latitude", "forecast"] {
        assert_eq!(ids(&search(&home, task, &[]), "ranking"), ["getForecast"]);
    }
    assert!(ids(&search(&home, "properties enum", &[]), "ranking").is_empty());
}

#[test]
fn the_published_schema_is_current() {
    let published = std::fs::read_to_string(format!("{REPOSITORY}/manifests/manifest.schema.json")).unwrap();
    let printed = Home::new().asf(&["schema"]).exits(0).stdout;
    assert!(printed == published, "run `cargo run -- schema > manifests/manifest.schema.json`");
}

#[test]
fn the_parts_of_a_cut_off_manifest_are_not_skills() {
    let home = with_manifests(json!([{"id": "whole"}]));
    let port = r#"{"name": "url", "description": "A port"}"#;
    home.write("skills/cut.json", format!("{{\"id\": \"a\",\n  \"inputs\": [\n    {port},\n"));
    ingest(&home).exits(0).prints("Indexed 1 skill").prints("Skipped 1 (1 invalid)");
}

#[test]
fn a_manifest_that_names_its_tools_is_no_list_and_every_list_is_read() {
    let found = |file: serde_json::Value| {
        let answer = search(&with_manifests(file), "widget", &[]);
        let mut found: Vec<String> = ids(&answer, "ranking").into_iter().map(str::to_owned).collect();
        found.sort_unstable();
        found
    };
    let described = |name: &str| json!({"name": name, "description": "A widget"});
    for key in ["id", "name"] {
        assert_eq!(found(json!({key: "deploy", "description": "A widget", "tools": [{"name": "widget"}]})), ["deploy"]);
    }
    assert_eq!(found(json!({"skills": [described("a")], "tools": [described("b")]})), ["a", "b"]);
    assert_eq!(found(json!({"id": "a", "description": "A widget", "tools": [described("b")]})), ["a", "b"]);
    assert_eq!(found(json!({"name": "server", "description": "A widget", "tools": [described("b")]})), ["b"]);
}

#[test]
fn half_an_emoji_does_not_cost_a_file() {
    let home = Home::new();
    home.write("skills/a.json", r#"{"id": "a", "description": "A widget \ud83d"}"#);
    assert_eq!(search(&home, "widget", &[])["bundle"][0]["description"], "A widget \u{FFFD}");
}

#[test]
fn an_object_beside_its_tools_is_indexed_or_named_in_a_warning() {
    let (named, defined) = (json!([{"name": "kubectl"}]), json!([{"name": "kubectl", "description": "A CLI"}]));
    let function = json!([{"type": "function", "function": {"name": "kubectl"}}]);
    for (file, expected) in [
        (json!({"id": "deploy", "summary": "Ship", "tools": named}), &["deploy"][..]),
        (json!({"id": "deploy", "tools": named}), &["deploy"]),
        (json!({"name": "deploy", "description": "Ship", "tools": function}), &["deploy"]),
        (json!({"name": "deploy", "description": "Ship", "tools": defined}), &["kubectl"]),
        (json!({"id": "deploy", "tools": defined}), &["kubectl"]),
        (
            json!({"name": "deploy", "description": "Ship", "skills": [{"name": "s"}], "tools": defined}),
            &["kubectl", "s"],
        ),
    ] {
        let home = Home::new();
        home.write("m.json", file.to_string());
        assert_eq!(ids(&home.asf(&["list", "--json", "--sources", "m.json"]).json(), "skills"), expected, "{file}");
        let warnings = home.asf(&["ingest", "m.json"]).exits(0).stderr;
        assert_eq!(warnings.contains("`deploy` is read as a list"), expected != ["deploy"], "{file}: {warnings}");
    }
}

#[test]
fn a_tools_arguments_are_read_under_each_providers_key() {
    let schema = serde_json::json!({"type": "object", "properties": {"city": {"type": "string"}}});
    for key in ["inputSchema", "parameters", "parametersJsonSchema"] {
        let tool = serde_json::json!({"name": "weather", "description": "Get a forecast", key: schema});
        let router = asf::Router::new(asf::IndexBuilder::new().manifest(tool).build().unwrap());
        assert_eq!(router.manifest("weather").unwrap()["inputSchema"], schema, "{key}");
    }
}
