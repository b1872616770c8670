use asf::{Error, Index, IndexBuilder, Query, Reranker, Router, ToolFormat};
use serde_json::{Value, json};

use crate::support::{Home, REPOSITORY};

const TASK: &str = "scan this repo for hardcoded secrets and generate a SARIF report";

fn starter() -> Index {
    IndexBuilder::new().source(format!("{REPOSITORY}/manifests")).build().unwrap()
}

#[test]
fn the_library_answers_as_the_command_line_does() {
    let (home, index) = (Home::new(), starter());
    index.save(home.path("index")).unwrap();
    let router = Router::new(index);
    let query = |args: &[&str]| home.asf(&[&["query", TASK, "--index-dir", "index"], args].concat()).exits(0).json();

    let (ours, theirs): (Value, Value) =
        (serde_json::to_string(&router.find(TASK)).unwrap().parse().unwrap(), query(&["--search", "--json"]));
    for key in ["ranking", "bundle", "plan", "tokens", "warnings"] {
        assert_eq!(ours[key], theirs[key]);
    }
    let answer = router.find(Query::new(TASK).counting_schemas());
    let formats = [ToolFormat::Anthropic, ToolFormat::OpenAi, ToolFormat::Gemini, ToolFormat::Mcp];
    for (name, format) in ["anthropic", "openai", "gemini", "mcp"].into_iter().zip(formats) {
        assert_eq!(query(&["--format", name]), json!(router.tools(&answer, format)));
    }
}

#[test]
fn threads_share_a_router() {
    let router = Router::new(starter());
    let theirs = std::thread::scope(|scope| scope.spawn(|| router.find(TASK)).join().unwrap());
    assert_eq!(theirs.bundle, std::thread::spawn(move || router.find(TASK)).join().unwrap().bundle);
}

#[test]
fn errors_can_be_told_apart() {
    let home = Home::new();
    assert!(matches!(Index::open(home.root()), Err(Error::NoIndex { .. })));
    assert!(matches!(IndexBuilder::new().source(home.root()).build(), Err(Error::EmptySource { .. })));
    assert!(matches!(IndexBuilder::new().source(home.path("x")).build(), Err(Error::MissingSource { .. })));
    assert!(matches!(IndexBuilder::new().manifest(json!({})).build(), Err(Error::BadManifest { position: 0, .. })));
    home.write("index.asf", "not an index");
    assert!(matches!(Index::open(home.root()), Err(Error::BadIndex { .. })));

    struct OneScore;
    impl Reranker for OneScore {
        fn rerank(&self, _: &str, _: &[String]) -> Result<Vec<f32>, Box<dyn std::error::Error + Send + Sync>> {
            Ok(vec![1.0])
        }
    }
    assert!(matches!(Router::new(starter()).find_with(TASK, &OneScore), Err(Error::Reranker(_))));
}

#[test]
fn a_build_accounts_for_what_it_left_out_and_keeps_unknown_keys() {
    let home = Home::new();
    home.write("good.json", r#"{"id": "ledger", "description": "Reconcile a ledger", "owner": "finance"}"#);
    home.write("broken.json", "[{");
    let index = IndexBuilder::new().source(home.root()).build().unwrap();
    assert!(matches!(&index.problems()[..], [problem] if problem.contains("broken.json")));
    let router = Router::new(index);
    assert_eq!(router.manifest("ledger").unwrap()["owner"], "finance");
    assert_eq!(router.manifest("other"), None);
}
