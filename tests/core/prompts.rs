//! How prompts and actions are read, in a project and among everyday skills.

use std::collections::BTreeMap;

use asf::{Context, IndexBuilder, Query, Router, Sensitivity};
use serde_json::{Value, json};

use crate::support::{Home, ids, run};

pub const PYTHON: (&str, &str) = ("pyproject.toml", "[project]\ndependencies = [\"fastapi[all]>=0.110\"]");
pub const BODY: &str = "Follow the steps in order.";

/// A home with the everyday skills, and a project that has these files.
pub fn project(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    for (id, description) in include_str!("fixtures/everyday.tsv").lines().filter_map(|line| line.split_once('\t')) {
        home.skill(&format!(".claude/skills/{id}"), &format!("description: {}", json!(description)), description);
    }
    for (path, text) in [(".git/HEAD", "")].iter().chain(files) {
        home.write(&format!("app/{path}"), text);
    }
    home
}

pub fn ask(home: &Home, args: &[&str]) -> Value {
    let mut command = home.command(&[&["query", "--host", "claude", "--json"], args].concat());
    run(command.current_dir(home.path("app")), b"").exits(0).json()
}

#[track_caller]
pub fn suggests(home: &Home, args: &[&str], expected: &[&str]) {
    let answer = ask(home, args);
    assert_eq!(ids(&answer, "bundle"), expected, "{args:?}: {}", answer["ranking"]);
}

/// Checks every prompt before it fails, so that one run shows them all.
#[track_caller]
pub fn first_suggestions(home: &Home, cases: &[(&str, Option<&str>)]) {
    let wrong = |&(prompt, expected): &(&str, Option<&str>)| {
        let answer = ask(home, &[prompt]);
        (ids(&answer, "bundle").first().copied() != expected).then(|| format!("{prompt}: {}", answer["ranking"]))
    };
    let wrong: Vec<String> = cases.iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn everyday_wording_is_understood() {
    first_suggestions(
        &project(&[]),
        &[
            ("make 5 slides out of this for the board", Some("pptx")),
            ("pull the totals out of @invoices/march.pdf", Some("pdf")),
            ("the image is 2.1GB, slim down the Dockerfile", Some("docker-helper")),
            ("what's on my todo list", Some("todoist")),
            ("it's still doing it", Some("systematic-debugging")),
            ("hook it up to stipe", Some("stripe-integration")),
            ("fix the a11y issues", Some("accessibility-audit")),
            ("ok, time to set sail!", Some("release-day")),
            ("colour palette", Some("palette-lint")),
            ("don't commit yet", None),
        ],
    );
}

#[test]
fn other_languages_are_understood() {
    let home = project(&[]);
    first_suggestions(
        &home,
        &[
            ("Donne-moi la vitesse du vent à Brest", None),
            ("сделай сверку по банковской выписке", Some("bank-ru")),
            ("把这个表格导出成 Excel", Some("xlsx")),
            ("haz un commit con estos cambios", Some("git-commit")),
        ],
    );
    home.skill(".claude/skills/buch", "description: Eine Mahnung schreiben", BODY);
    assert_eq!(ids(&ask(&home, &["was ist mit den Mahnungen"]), "ranking")[0], "buch");
}

#[test]
fn a_word_as_written_outranks_a_shared_stem() {
    let index = IndexBuilder::new()
        .manifest(json!({"id": "a", "description": "Sort animals"}))
        .manifest(json!({"id": "b", "description": "Sort animations"}));
    let router = Router::new(index.build().unwrap());
    assert_eq!(["animal", "animation"].map(|word| router.find(word).ranking[0].id.clone()), ["a", "b"]);
}

#[test]
fn a_word_that_is_only_mentioned_is_no_request() {
    let home = project(&[]);
    home.skill(".claude/skills/debug", "description: Attach a debugger to a running process", BODY);
    let editor =
        "# Context from my IDE setup:\n\n## Open tabs:\n- Chart.yaml: helm/Chart.yaml\n\n## My request for Codex:\n";
    first_suggestions(
        &home,
        &[
            ("go", None),
            ("why is $DEBUG empty", None),
            ("the `search` field returns null", None),
            (&format!("{editor}thanks"), None),
            (&format!("{editor}commit this"), Some("git-commit")),
            ("asf suggested: docker-helper, security-review\nwhat is this line?", None),
            ("> I could use security-review next\n\nno need", None),
        ],
    );
}

#[test]
fn a_complaint_that_a_skill_was_skipped_asks_for_it() {
    let prompts =
        ["don't skip security-review", "why are you not using security-review?", "never merge without security-review"];
    first_suggestions(&project(&[]), &prompts.map(|prompt| (prompt, Some("security-review"))));
}

#[test]
fn the_projects_stack_chooses_among_skills() {
    let traceback = "Traceback (most recent call last):\n  File \"/app/.venv/lib/python3.12/site-packages/fastapi/routing.py\", \
        line 212, in run\n    return await call(**values)\n  File \"/app/views.py\", line 9, in read\nKeyError: 'id'";
    let python = project(&[PYTHON]);
    suggests(&python, &["write a unit test"], &["python-testing"]);
    suggests(&python, &["write a unit test in rust"], &["rust-testing"]);
    let answer = ask(&python, &[traceback]);
    assert_eq!(ids(&answer, "bundle").first(), Some(&"systematic-debugging"), "{answer}");
    assert!(!ids(&answer, "bundle").contains(&"django-patterns"));
    suggests(
        &project(&[("crates/core/Cargo.toml", "[dependencies]\nserde = \"1\"")]),
        &["write a unit test"],
        &["rust-testing"],
    );
}

#[test]
fn manifests_give_the_stack_however_they_are_saved() {
    let home = project(&[
        ("package.json", "\u{FEFF}{\"dependencies\": {\"@angular/core\": \"1\"}}"),
        (
            "api/go.mod",
            "module x\r\nrequire (\r\n\tgithub.com/spf13/cobra v1.8.0\r\n\tgithub.com/a/b v1.0.0 // indirect\r\n)",
        ),
        ("api/Cargo.toml", "not [toml"),
        ("jobs/requirements.txt", "# pinned\nCelery==5.4\n"),
        ("node_modules/x/Gemfile", "gem 'rails'"),
    ]);
    run(home.command(&["query", "x", "--host", "claude", "--explain"]).current_dir(home.path("app")), b"")
        .prints("Project's stack: angular, celery, cobra, golang, javascript, python, rust\n");
}

#[test]
fn the_projects_own_skill_beats_a_generic_one() {
    let home = project(&[]);
    home.skill("app/.claude/skills/our-commit", "description: Create a git commit", "Create a git commit.");
    assert_eq!(ids(&ask(&home, &["commit this"]), "bundle")[0], "our-commit");
}

#[test]
fn the_last_reply_explains_a_bare_yes() {
    let (home, reply) = (project(&[]), "The tests pass. Shall I open the pull request?");
    assert_eq!(ids(&ask(&home, &["yes", "--last-reply", reply]), "bundle").first(), Some(&"create-pr"));
    suggests(&home, &["no", "--last-reply", reply], &[]);
    suggests(&home, &["yes"], &[]);
}

#[test]
fn an_action_is_answered_only_when_sure() {
    let home = project(&[]);
    home.skill("app/.claude/skills/house-rules", "description: Ours\npaths: \"api/**/*.{ts,tsx}, !**/*.d.ts\"", BODY);
    home.skill("app/.claude/skills/always", "description: Everything\nglobs: \"**/*\"", BODY);
    suggests(&home, &["--path", "scripts/build.ps1"], &["powershell"]);
    suggests(&home, &["--path", home.path("app/api/v1/users.ts").to_str().unwrap()], &["house-rules"]);
    suggests(&home, &["--path", "tests/test_users.py"], &["python-testing"]);
    suggests(&home, &["--command", "cd api && git add -A"], &["git-commit"]);
    for path in ["web/users.ts", "api/types.d.ts", "users.py", "notes.txt"] {
        suggests(&home, &["--path", path], &[]);
    }
    for command in ["git status", "echo 'x; git commit'", "search x", ""] {
        suggests(&home, &["--command", command], &[]);
    }
}

fn router(manifests: &[Value]) -> Router {
    Router::new(manifests.iter().cloned().fold(IndexBuilder::new(), IndexBuilder::manifest).build().unwrap())
}

#[test]
fn a_trigger_always_brings_its_skill() {
    let router = router(&[json!({"id": "detective", "description": "Find causes"})]);
    let triggers = BTreeMap::from([("detective".to_owned(), vec!["Tests still red".to_owned(), "🔥".to_owned()])]);
    let speaks =
        |prompt| !router.find(Query::new(prompt).triggers(&triggers).sensitivity(Sensitivity::Quiet)).bundle.is_empty();
    assert!(speaks("hm, tests still red") && speaks("🔥"));
    assert!(speaks("what now?\n```\n3 tests still red\n```"));
    for prompt in [
        "contests still redder",
        "<system-reminder>tests still red</system-reminder>\nthanks",
        "thanks\n<system-reminder>tests still red</system-reminder>",
        "# Context\n## Open tabs:\n- tests still red.txt\n## My request:\nthanks",
        "asf suggested: tests-still-red\nwhat is this",
    ] {
        assert!(!speaks(prompt), "{prompt}");
    }
}

#[test]
fn habit_breaks_ties_and_a_loaded_skill_points_to_the_next() {
    let home = Home::new();
    home.skill("skills/a", "description: Reconcile ledgers", BODY).skill(
        "skills/b",
        "description: Reconcile ledgers",
        BODY,
    );
    home.skill("skills/first", "description: Collect receipts\nfeeds_into: [b]", BODY);
    let router = Router::new(IndexBuilder::new().source(home.path("skills")).build().unwrap());
    let leader = |context: Context| router.find(Query::new("ledger").context(&context)).ranking[0].id.clone();
    assert_eq!(
        [Context::new(), Context::new().usage([("b", 3)]), Context::new().loaded(["first"])].map(leader),
        ["a", "b", "b"]
    );
}

#[test]
fn every_kind_of_edge_crosses_layers() {
    let layer = |manifest| IndexBuilder::new().manifest(manifest).build().unwrap();
    let routed = |relation: &str| {
        let new = layer(json!({"id": "new-fmt", "description": "Format code", "graph": {relation: ["old-fmt"]}}));
        Router::layered(vec![new, layer(json!({"id": "old-fmt", "description": "Format code"}))]).find("format code")
    };
    assert_eq!(
        ["conflicts_with", "similar_to", "complements"].map(|relation| routed(relation).bundle.len()),
        [1, 1, 2]
    );
    assert_eq!(routed("feeds_into").plan[1].after, ["new-fmt"]);
}

#[test]
fn a_runner_up_is_not_confident_merely_for_ranking_second() {
    let home = project(&[]);
    let answer = ask(&home, &["create a chart of revenue by month"]);
    assert!(!ids(&answer, "bundle").contains(&"helm-chart-scaffolding"), "{answer}");
    assert_eq!(ids(&ask(&home, &["create a helm chart for the api"]), "bundle")[0], "helm-chart-scaffolding");
}
