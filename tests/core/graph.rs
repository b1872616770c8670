//! Edges, budgets and plans.

use serde_json::{Value, json};

use crate::support::{Home, ids};
use crate::{ingest, search, with_manifests};

fn warnings(answer: &Value) -> String {
    answer["warnings"].to_string()
}

#[test]
fn every_way_of_declaring_a_prerequisite_brings_it_in_first() {
    for (keys, body) in [
        ("depends_on: [auth]", ""),
        ("depends-on: auth", ""),
        ("depend_on: [identity/auth]", ""),
        ("requires_skills: [\"auth@^2\"]", ""),
        ("depends_on: {auth: ^2}", ""),
        ("depends_on:\n  - auth: ^2", ""),
        ("depends_on: [{name: auth, version: ^2}]", ""),
        ("depends_on: {skills: [auth], bins: [git]}", ""),
        ("depends_on: drive@<2, auth", ""),
        ("depends_on: [[auth|sign in]]", ""),
        ("depends_on: [\"[[auth#Tokens]]\"]", ""),
        ("graph:\n  depends_on: [auth]", ""),
        ("metadata:\n  openclaw:\n    requires:\n      skills: [auth]", ""),
        ("", "Read `../auth/SKILL.md` first."),
    ] {
        let home = Home::new();
        home.skill("skills/drive", &format!("description: Upload files\n{keys}"), body);
        assert!(warnings(&search(&home, "upload", &[])).contains("auth`, which is not installed"), "{keys}{body}");
        home.skill("skills/auth", "description: Sign in", "");
        let answer = search(&home, "upload", &[]);
        assert_eq!(
            answer["plan"],
            json!([{"id": "auth", "after": []}, {"id": "drive", "after": ["auth"]}]),
            "{keys}{body}"
        );
        assert_eq!(ids(&answer, "bundle"), ["drive", "auth"]);
        assert_eq!(answer["bundle"][1]["reason"], "depends_on");
    }
}

#[test]
fn a_path_finds_the_one_sibling_that_was_installed_flat() {
    let home = Home::new();
    let plan = || ids(&search(&home, "cluster", &[]), "plan").join(" ");
    home.skill("skills/cluster", "description: Cluster cells\ndepends_on: [single-cell/data-io]", "");
    home.skill("skills/bio-nonsingle-cell-data-io", "description: Near miss", "");
    assert_eq!(plan(), "cluster");
    home.skill("skills/bio-single-cell-data-io", "description: Read counts", "");
    assert_eq!(plan(), "bio-single-cell-data-io cluster");
    home.skill("skills/lab-single-cell-data-io", "description: Read plates", "");
    assert_eq!(plan(), "cluster", "either would be a guess");
    std::fs::remove_dir_all(home.path("skills/lab-single-cell-data-io")).unwrap();
    home.skill("skills/data-io", "description: Read tables", "");
    assert_eq!(plan(), "bio-single-cell-data-io cluster", "the whole path outranks its last part");
    home.skill("skills/single-cell/data-io", "id: nested\ndescription: Read matrices", "");
    assert_eq!(plan(), "nested cluster");
}

#[test]
fn a_skills_own_reference_is_no_prerequisite() {
    let home = Home::new();
    let body = "Read [this](recipe.md) first. Read [that](references/api.md#keys) first. See [[api]].";
    home.skill("skills/bake", "description: Bake bread", body).skill("skills/api", "description: Call servers", "");
    let answer = search(&home, "bread", &[]);
    assert_eq!((ids(&answer, "bundle"), warnings(&answer)), (vec!["bake"], "[]".to_owned()));
}

#[test]
fn a_guess_is_never_a_hard_edge() {
    let home = Home::new();
    home.skill("skills/train", "description: Train models\ndependencies: [torch, numpy]", "Needs data-loader first.");
    home.skill("skills/torch", "description: Tensors", "").skill("skills/data-loader", "description: Read batches", "");
    ingest(&home).prints("Edges   2 (2 inferred)");
    let answer = search(&home, "train", &[]);
    assert_eq!((ids(&answer, "bundle"), warnings(&answer)), (vec!["train"], "[]".to_owned()));
}

#[test]
fn the_best_match_and_its_prerequisites_outlast_any_budget() {
    let home = with_manifests(json!([
        {"id": "a", "description": "Bake bread loaves", "graph": {"depends_on": ["b"]}},
        {"id": "b", "description": "Knead", "graph": {"depends_on": ["c"]}},
        {"id": "c", "description": "Mix"},
        {"id": "d", "description": "Bake bread rolls and buns"},
    ]));
    let tight = search(&home, "bake bread", &["--budget", "1"]);
    assert_eq!(ids(&tight, "plan"), ["c", "b", "a"]);
    assert!(warnings(&tight).contains("over the budget of 1"));
    let roomy = search(&home, "bake bread", &[]);
    assert_eq!(ids(&roomy, "bundle"), ["a", "b", "c", "d"]);
    let just_short = (roomy["tokens"].as_u64().unwrap() - 1).to_string();
    assert_eq!(ids(&search(&home, "bake bread", &["--budget", &just_short]), "bundle"), ["a", "b", "c"]);
    assert_eq!(ids(&search(&home, "bake bread", &["--max-skills", "1"]), "bundle"), ["a", "b", "c"]);
}

#[test]
fn rivals_share_one_place_whichever_declares_it() {
    for relation in ["similar_to", "conflicts_with"] {
        for (of_a, of_b) in [(json!(["b"]), json!([])), (json!([]), json!(["a"]))] {
            let manifest = |id, rivals| json!({"id": id, "description": "Format code", "graph": {relation: rivals}});
            let answer = search(&with_manifests(json!([manifest("a", of_a), manifest("b", of_b)])), "format code", &[]);
            assert_eq!((ids(&answer, "ranking"), ids(&answer, "bundle")), (vec!["a", "b"], vec!["a"]));
        }
    }
}

#[test]
fn an_awkward_prerequisite_is_named_as_such() {
    let home = with_manifests(json!([
        {"id": "release", "description": "Cut a release", "graph": {"depends_on": ["sign", "npm", "yarn"]}},
        {"id": "sign", "disable-model-invocation": true},
        {"id": "npm", "graph": {"conflicts_with": ["yarn"]}},
        {"id": "yarn"},
    ]));
    let answer = search(&home, "release", &[]);
    let caveats: Vec<_> = answer["bundle"].as_array().unwrap().iter().map(|entry| entry["caveat"].as_str()).collect();
    assert_eq!(caveats, [None, Some("manual_only"), None, Some("in_conflict")]);
    assert!(warnings(&answer).contains("`release` needs `sign`, which is manual-only"));
}

#[test]
fn types_order_the_plan_and_the_prompt_breaks_ties() {
    let home = with_manifests(json!([
        {"id": "fetch", "description": "Download a page", "capability": {"outputs": [{"name": "html", "type": "string"}]}},
        {"id": "digest", "description": "Summarize an article", "capability": {"inputs": ["html:string"]}},
        {"id": "water", "description": "Water the plants"},
        {"id": "feed", "description": "Feed the cat"},
    ]));
    let answer = search(&home, "summarize the article and download the page", &[]);
    assert_eq!(ids(&answer, "plan"), ["fetch", "digest"]);
    assert_eq!(answer["plan"][1]["takes"], json!([{"from": "fetch", "input": "html:string"}]));
    assert_eq!(ids(&search(&home, "water the plants, then feed the cat", &[]), "plan"), ["water", "feed"]);
    assert_eq!(ids(&search(&home, "feed the cat, then water the plants", &[]), "plan"), ["feed", "water"]);
}

#[test]
fn cycles_and_unmet_inputs_are_warnings() {
    let home = with_manifests(json!([
        {"id": "hen", "graph": {"depends_on": ["egg"]}, "capability": {"inputs": ["yolk:number"]}},
        {"id": "egg", "graph": {"depends_on": ["hen"]}, "capability": {"outputs": ["yolk:string"]}},
    ]));
    let answer = search(&home, "hen", &[]);
    assert_eq!(ids(&answer, "plan"), ["egg", "hen"]);
    assert!(warnings(&answer).contains("cycle"));
    assert!(warnings(&answer).contains("`hen` takes `yolk:number`, but `egg` gives `yolk:string`"));
}

#[test]
fn a_chain_of_ten_thousand_is_planned_in_order() {
    let link = |n: usize| json!({"id": format!("s{n}"), "graph": {"depends_on": if n == 0 { vec![] } else { vec![format!("s{}", n - 1)] }}});
    let answer = search(&with_manifests((0..10_000).map(link).collect()), "s9999", &[]);
    assert!(ids(&answer, "plan").into_iter().eq((0..10_000).map(|n| format!("s{n}"))));
}
