//! Input past a limit is refused within a cap on memory and processor time, and the rest is still indexed.

use std::fs::File;
use std::process::Command;

use serde_json::json;

use crate::support::{ASF, Home, Run, ids, run};
use crate::with_manifests;

/// Runs asf with 256 MiB of data and 20 seconds of processor time, which no load on the machine uses up.
fn capped(home: &Home, args: &[&str], input: &str) -> Run {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"ulimit -d 262144 && ulimit -t 20 && exec "$0" "$@""#, ASF]).args(args);
    shell.env_clear().env("HOME", home.root()).env("RAYON_NUM_THREADS", "2").current_dir(home.root());
    run(&mut shell, input.as_bytes()).exits(0)
}

fn ingest(home: &Home) -> Run {
    capped(home, &["ingest", "skills", "--out", "index", "--verbose"], "")
}

fn with_one_skill() -> Home {
    with_manifests(json!([{"id": "a", "description": "ledger"}]))
}

#[test]
fn yaml_that_would_explode_is_read_key_by_key() {
    let home = Home::new();
    let levels = (1..30).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}, *a{0}, *a{0}]\n", level - 1));
    home.skill("skills/aliases", &format!("description: Laughs\nk0: &a0 x\n{}", levels.collect::<String>()), "");
    home.skill("skills/nested", &format!("description: Depth\nk: {}", "[".repeat(100_000)), "");
    ingest(&home)
        .prints("Indexed 2 skills")
        .says("aliases/SKILL.md:4: invalid YAML")
        .says("nested/SKILL.md:3: invalid");
}

#[test]
fn a_file_that_is_too_large_is_not_read() {
    let home = with_one_skill();
    for file in ["skills/huge/SKILL.md", "skills/huge.json"] {
        File::create(home.write(file, "").path(file)).unwrap().set_len(1 << 32).unwrap();
    }
    ingest(&home).prints("Indexed 1 skill").says("the limit of 8 MiB; split it").says("the limit of 256 MiB; split it");
}

#[test]
fn json_that_is_too_deep_or_holds_too_much_is_skipped() {
    let home = with_one_skill();
    home.write("skills/deep.json", "[".repeat(100_000));
    home.write("skills/many.jsonl", "{\"id\":\"b\"}\n".repeat(1_100_000));
    home.write("skills/long.json", format!("[{}0]", "0,".repeat(11_000_000)));
    let run = ingest(&home).prints("Indexed 1 skill").says("deep.json: invalid");
    run.says("many.jsonl: invalid: over 1000000 objects").says("long.json: invalid: over");
}

#[test]
fn nested_json_takes_memory_in_proportion_or_is_refused() {
    let home = with_one_skill();
    let numbers = format!("[{}0]", "0,".repeat(100_000));
    home.write("wrapped.json", format!("{}{numbers}{}", r#"{"skills":"#.repeat(120), "}".repeat(120)));
    let arrays = format!("[{}0]", format!("{}{},", "[".repeat(100), "]".repeat(100)).repeat(10_000));
    home.write("skills/wrapped.json", home.read("wrapped.json")).write("skills/arrays.json", &arrays);
    home.write("skills/lines.jsonl", format!("{{\"id\":\"b\"}}\n{}", "x\n".repeat(100_000)));
    home.skill("skills/c", "description: Examples", "").write("skills/c/evals/arrays.json", &arrays);
    let run = ingest(&home).prints("Indexed 3 skills").says("wrapped.json: not a skill");
    run.says("arrays.json: invalid: over 200000 brackets").says("lines.jsonl: invalid: 99900 more entries");
}

#[test]
fn yaml_aliases_and_keys_do_not_multiply() {
    let home = Home::new();
    let bomb = |n| format!("k{n}: [&a [{}], &b [{}], {}]\n", "x,".repeat(20), "*a,".repeat(20), "*b,".repeat(40));
    home.skill("skills/aliases", &format!("description: Laughs\n{}", (0..900).map(bomb).collect::<String>()), "");
    home.skill("skills/keys", &format!("description: Keys\n{}", "k: 1\n".repeat(200_000)), "");
    let run = ingest(&home).prints("Indexed 2 skills").says("more warnings");
    assert!(run.stderr.lines().count() < 300);
}

#[test]
fn links_past_the_limit_are_left_out() {
    let home = with_one_skill();
    home.skill("skills/map", "description: Lists", &(0..100_000).map(|n| format!("[[s{n}]] ")).collect::<String>());
    ingest(&home).prints("Indexed 2 skills").says("over 10000 links");
    assert!(home.path("index/index.asf").metadata().unwrap().len() < 10 << 20);
}

#[test]
fn namesakes_and_ports_are_not_all_compared() {
    let many = |prefix: &str| (0..10_000).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>();
    let mut skills: Vec<_> =
        many("t").iter().map(|tag| json!({"id": "a", "description": "x", "tags": [tag]})).collect();
    skills.push(json!({"id": "giver", "description": "x", "outputs": many("out")}));
    skills.push(json!({"id": "taker", "description": "x", "inputs": many("in"), "depends_on": ["giver"]}));
    let answer = capped(&with_manifests(json!(skills)), &["query", "`taker`", "--json", "--sources", "skills"], "");
    assert_eq!(ids(&answer.json(), "plan"), ["giver", "taker"]);
}

#[test]
fn a_binary_file_is_skipped() {
    let home = with_one_skill();
    home.write("skills/binary/SKILL.md", (0..16).cycle().take(4000).collect::<Vec<u8>>());
    ingest(&home).prints("Indexed 1 skill").says("a binary file");
}

#[test]
fn a_huge_prompt_is_routed_on_its_opening_and_its_close() {
    let skills = ["ledger", "zeppelin", "walrus"].map(|word| json!({"id": &word[..1], "description": word}));
    let filler = "lorem ipsum ".repeat(1_000_000);
    let line = json!({"query": format!("ledger {filler} walrus {filler} zeppelin")}).to_string();
    let query = ["query", "--batch", "--search", "--sources", "skills"];
    let answer = capped(&with_manifests(json!(skills)), &query, &line).json();
    let mut found = ids(&answer, "ranking");
    found.sort_unstable();
    assert_eq!(found, ["l", "z"]);
}

#[test]
fn a_skill_with_many_faults_is_audited_in_proportion() {
    let many = |prefix: &str| (0..20_000).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>();
    let home = with_manifests(json!([
        {"id": "giver", "description": "x", "outputs": many("out")},
        {"id": "taker", "description": "x", "inputs": many("in"), "depends_on": ["giver"]},
    ]));
    let needs = format!("description: Needs much\ndepends_on: {}", many("gone").join(","));
    home.skill("skills/needy", &needs, &"Some words. ".repeat(20_000));
    let report = capped(&home, &["measure", "skills", "--json"], "").json();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.iter().filter(|finding| finding["rule"] == "missing-prerequisite").count(), 50);
}

#[test]
fn source_code_whose_constants_multiply_is_named_and_not_counted() {
    let home = with_one_skill();
    let tools = |arguments: &str| (0..1500).map(|n| format!("s.tool('t{n}', {arguments}, f);\n")).collect::<String>();
    home.write("skills/text.js", format!("const D = '{}';\n{}", "word ".repeat(100_000), tools("D")));
    let keys: String = (0..10_000).map(|n| format!("k{n}: z,")).collect();
    home.write("skills/shape.js", format!("const S = {{{keys}}};\n{}", tools("'x', S")));
    home.write("skills/deep.js", format!("t = {}1{}", "{name: 'a', inputSchema: {k: ".repeat(5000), "}}".repeat(5000)));
    let not_read = capped(&home, &["measure", "skills", "--json"], "").json()["not_read"].to_string();
    assert!(
        ["text.js", "shape.js"].iter().all(|file| not_read.contains(&format!("{file}: its constants"))),
        "{not_read}"
    );
}
