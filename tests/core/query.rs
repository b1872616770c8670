//! The flags and the output of `asf query`.

use serde_json::{Value, json};

use crate::support::{Home, REPOSITORY, ids};
use crate::{ingest, with_manifests};

#[test]
fn the_starter_catalog_shows_a_bundle_and_a_plan() {
    let task = "scan this repo for hardcoded secrets and generate a SARIF report";
    let run = Home::new().asf(&["query", task, "--sources", &format!("{REPOSITORY}/manifests")]).exits(0);
    assert_eq!(run.stderr, "");
    run.prints("secret-scan")
        .prints("(match)")
        .prints("Plan\n  1. ")
        .prints("findings:list from ")
        .prints(" ms: recall ");
}

#[test]
fn json_has_every_key_of_the_contract() {
    let home = with_manifests(json!([{"id": "a", "description": "Reconcile ledgers"}]));
    let answer = crate::search(&home, "ledger", &[]);
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(keys(&answer), "ranking bundle plan tokens warnings timings");
    assert_eq!(keys(&answer["ranking"][0]), "id score confidence");
    assert_eq!(keys(&answer["bundle"][0]), "id description path reason confidence");
    assert_eq!(keys(&answer["timings"]), "recall rerank graph plan total");
}

#[test]
fn batch_answers_each_line_even_a_bad_one() {
    let home = with_manifests(json!([{"id": "a", "description": "Reconcile ledgers"}]));
    ingest(&home).exits(0);
    let input = "\u{FEFF}{\"query\": \"ledger\"}\r\n\nnonsense\n{\"query\": \"\"}";
    let run =
        home.asf_with_input(&["query", "--batch", "--search", "--index-dir", "index"], input).exits(1).says("line 3");
    let answers: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.iter().map(|answer| ids(answer, "bundle")).collect::<Vec<_>>(), [vec!["a"], vec![], vec![]]);
    assert!(answers[1]["error"].is_string());
}

#[test]
fn batch_takes_a_file_as_people_save_it() {
    let home = with_manifests(json!([{"id": "a", "description": "Print café menus"}]));
    let clean = "{\"query\": \"café\"}\n".repeat(2);
    for input in [
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        format!("// mine\n{}", clean.replace("query", "Query").replace('}', ",},")).into(),
    ] {
        let run = home.asf_with_input(&["query", "--batch", "--search", "--sources", "skills"], &input).exits(0);
        assert_eq!(run.stdout.matches(r#""bundle":[{"id":"a""#).count(), 2, "{input:?}");
    }
}

#[test]
fn explain_shows_the_words_and_the_verdict() {
    let home = with_manifests(json!([{"id": "books", "description": "Reconcile ledgers and fix files"}]));
    let explain = |task| home.asf(&["query", task, "--sources", "skills", "--explain"]).exits(0);
    explain("reconcile the ledger").prints("\"ledger\" ").prints("(description)").prints("Verdict: suggested");
    explain("ok fix it").prints("Verdict: silent: confidence").prints("No suggestion.");
    explain("/books").prints("silent: the prompt is a /command");
}

#[test]
fn misuse_exits_with_two() {
    let home = Home::new();
    for args in
        [&["query"][..], &["query", "x", "--json", "--explain"], &["query", "x", "--budget", "many"], &["nonsense"]]
    {
        home.asf(args).exits(2);
    }
    home.asf(&["query", "x", "--index-dir", "nowhere"]).exits(1).says("asf ingest");
}
