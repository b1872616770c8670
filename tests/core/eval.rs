//! `asf eval`.

use serde_json::json;

use crate::support::{Home, REPOSITORY};

fn catalog() -> Home {
    let home = Home::new();
    home.skill("skills/books", "description: Reconcile ledgers", "").skill(
        "skills/blimp",
        "description: Moor a zeppelin",
        "",
    );
    home
}

#[test]
fn scores_a_file_and_lists_the_misses() {
    let home = catalog();
    let rows = [
        json!({"query": "reconcile the ledger", "gold": ["books"]}),
        json!({"query": "close the month", "gold": "books"}),
        json!({"query": "thanks", "gold": []}),
    ];
    home.write("q.jsonl", rows.map(|row| format!("{row}\r\n")).concat());
    let eval = |flags: &[&str]| home.asf(&[&["eval", "q.jsonl", "--sources", "skills"], flags].concat());
    let scores = eval(&["--json"]).exits(0).json();
    for (metric, share) in [("hit@1", 50.0), ("recall@5", 50.0), ("delivered", 50.0), ("silent", 100.0)] {
        assert_eq!(scores[metric], share, "{metric}");
    }
    assert_eq!(
        scores["misses"],
        json!([{"query": "close the month", "missing": ["books"], "unwanted": [], "bundle": []}])
    );
    eval(&["--min", "50", "--min", "silent=100"])
        .exits(0)
        .prints("missing: books; got: silence")
        .prints("p99")
        .prints("to list every skill");
    eval(&["--min", "51"]).exits(1).says("hit@1 is 50.0, under the minimum of 51");
    eval(&["--min", "kept_out=50"]).exits(1).says("no prompt tests kept_out");
    eval(&["--min", "0.9"]).exits(2);
}

#[test]
fn gold_may_be_a_string_and_hold_nulls_or_repeats() {
    let home = catalog();
    for gold in [json!("books, blimp"), json!(["books", null]), json!(["books", "books"])] {
        home.write("q.jsonl", json!({"query": "reconcile the zeppelin ledger", "gold": gold}).to_string());
        home.asf(&["eval", "q.jsonl", "--sources", "skills", "--min", "recall@5=100"]).exits(0);
    }
}

#[test]
fn the_config_applies_as_it_does_to_a_hook() {
    let home = catalog();
    home.write("q.jsonl", r#"{"query": "reconcile the ledger", "gold": ["books"]}"#).write(".asf/config.toml", "");
    home.asf(&["ingest", "skills"]).exits(0);
    let delivered = || home.asf(&["eval", "q.jsonl", "--json"]).exits(0).json()["delivered"].take();
    assert_eq!(delivered(), 100.0);
    home.write(".asf/config.toml", "mute = ['books']");
    assert_eq!(delivered(), 0.0);
}

#[test]
fn scores_shipped_examples_but_never_a_description() {
    let home = catalog();
    home.asf(&["eval", "--sources", "skills"]).exits(1).says("no prompts to score");
    let examples = json!({"evals": [
        {"query": "reconcile my ledger", "should_trigger": true},
        {"prompt": "reconcile ledgers.", "should_trigger": true},
        {"query": "moor the zeppelin", "should_trigger": false},
    ]});
    home.write("skills/books/evals/triggers.json", examples.to_string()).write("skills/books/evals/cut.json", "[{");
    for args in [&["eval", "--json", "--sources", "skills"][..], &["eval", "books", "--json", "--sources", "skills"]] {
        let scores = home.asf(args).exits(0).says("cut.json").json();
        assert_eq!(
            [&scores["prompts"], &scores["delivered"], &scores["kept_out"]],
            [&json!(2), &json!(100.0), &json!(100.0)]
        );
    }
}

#[test]
fn a_row_that_cannot_be_scored_names_its_line() {
    let home = catalog();
    for (row, complaint) in [
        (r#"{"query": "x", "gold": ["gone"]}"#, "no skill \"gone\""),
        (r#"{"query": "Reconcile ledgers", "gold": ["books"]}"#, "proves nothing"),
        (r#"{"query": "x"}"#, "no \"gold\""),
        ("{", "not JSON"),
    ] {
        home.write("q.jsonl", format!("\n{row}\n"));
        home.asf(&["eval", "q.jsonl", "--sources", "skills"]).exits(1).says("q.jsonl:2").says(complaint);
    }
}

#[test]
fn the_starter_catalog_keeps_its_scores() {
    let (queries, manifests) = (format!("{REPOSITORY}/eval/starter.jsonl"), format!("{REPOSITORY}/manifests"));
    Home::new()
        .asf(&["eval", &queries, "--sources", &manifests, "--min", "80", "--min", "delivered=85", "--min", "silent=95"])
        .exits(0);
}
