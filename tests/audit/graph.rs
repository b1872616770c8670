use serde_json::{Value, json};

use crate::support::{Home, Run};

fn graph(manifests: &Value, args: &[&str]) -> Run {
    Home::new().write("all.json", manifests.to_string()).asf(&[&["graph"], args, &["--sources", "all.json"]].concat())
}

fn catalog() -> Value {
    json!([
        {"id": "login", "depends_on": ["vpn"]},
        {"id": "auth", "depends_on": ["login"], "outputs": ["token:string"]},
        {"id": "review", "depends_on": ["auth"]},
        {"id": "release", "depends_on": ["review"]},
        {"id": "guide", "complements": ["auth"]},
        {"id": "course", "depends_on": ["guide"]},
        {"id": "upload", "inputs": ["token:string"]},
    ])
}

#[test]
fn a_tree_shows_prerequisites_and_what_a_change_affects() {
    let expected = "\
Prerequisites
auth
└── login  (missing: vpn)

A change would affect
auth
├── review  (depends on it)
│   └── release  (depends on it)
├── upload  (can take its output)
└── guide  (points to it)
";
    assert_eq!(graph(&catalog(), &["auth"]).exits(0).stdout, expected);
    graph(&catalog(), &[]).prints("release\n└── review\n    └── auth\n        └── login");
    graph(&catalog(), &["upload"]).prints("Prerequisites: nothing");
    graph(&catalog(), &["nobody"]).exits(1).says("no skill is called `nobody`");
}

#[test]
fn a_cycle_ends_and_a_long_chain_prints_in_linear_space() {
    let link =
        |number: usize| json!({"id": format!("s{number}"), "depends_on": [format!("s{}", (number + 1) % 10_000)]});
    let run = graph(&(0..10_000).map(link).collect(), &["s0"]).exits(0).prints("[10000] └── s0  (see above)");
    assert!(run.stdout.len() < 1 << 20);
}

#[test]
fn ids_stay_labels_in_dot_and_mermaid() {
    let id = r#"a"]; b -> <c>\"#;
    let manifests = json!([{"id": id}, {"id": "end", "depends_on": [id, "gone"]}]);
    let dot = graph(&manifests, &["--format", "dot"]).prints(r#"n0 [label="a\"]; b -> <c>\\"];"#);
    dot.prints("n1 -> n0 [label=\"depends on\"];").prints("n2 [label=\"gone (missing)\"];");
    let mermaid = graph(&manifests, &["end", "--format", "mermaid"]);
    mermaid.prints(r#"n0["a#34;#93;#59; b -#62; #60;c#62;#92;"]"#).prints("n1 -->|depends on| n0");
}
