use serde_json::{Value, json};

use crate::support::Home;
use crate::{GOOD, column};

fn measure(home: &Home) -> Value {
    home.asf(&["measure", "--json"]).exits(0).json()
}

fn described(home: &Home, id: &str, description: &str, body: &str) {
    home.skill(&format!("skills/{id}"), &format!("name: {id}\ndescription: {description}"), body);
}

#[test]
fn a_folder_without_skills_gets_no_score() {
    let home = Home::new();
    home.asf(&["measure"]).exits(1).says("no skills found");
    home.asf(&["measure", "nowhere"]).exits(1).says("no such file");
    home.write("main.py", "print(1)").write("docs/guide.md", "---\ndescription: How to print\n---\nText");
    home.write("formats.json", r#"[{"name": "html", "description": "Prints a page"}]"#).write("broken.json", "{");
    home.asf(&["measure"]).exits(1).says("no skills found");
}

#[test]
fn without_relations_the_graph_reads_not_applicable() {
    let home = Home::new();
    home.skill("pdf", &format!("name: pdf\n{GOOD}"), "");
    home.asf(&["measure"]).exits(0).prints("TLIS n/a  GNCI n/a  CFI n/a  RScore n/a  Risk n/a");
    assert_eq!(measure(&home)["graph"]["failure_modes"], json!([]));
}

#[test]
fn what_git_ignores_is_left_out_except_a_hosts_skills() {
    let home = Home::new();
    home.write(".gitignore", "build\n.claude\n").skill("build/a", GOOD, "a").skill(".claude/skills/b", GOOD, "b");
    home.skill("tests/fixtures/c", GOOD, "c").skill("skills/test", GOOD, "d");
    assert_eq!(column(&home.asf(&["measure", ".", "--json"]).json()["skills"], "id"), ["b", "test"]);
}

#[test]
fn the_graphs_figures_follow_their_formulas() {
    fn tool(id: &str, needs: &[&str]) -> Value {
        json!({"id": id, "description": "12345678", "category": &id[..1], "depends_on": needs})
    }
    let mut tools = vec![tool("a0", &[]), tool("a1", &["a0"]), tool("a2", &["a0"]), tool("a3", &["a0", "gone"])];
    tools.extend([tool("b0", &[]), tool("b1", &["b0"])]);
    tools.extend((0..6).map(|number| tool(&format!("c{number}"), &[])));
    let graph = &measure(Home::new().write("all.json", json!(tools).to_string()))["graph"];
    // Twelve nodes, six of them alone; four edges; a top degree of three; two communities, both named.
    let figures = ["tlis", "gnci", "cfi", "rscore", "risk", "failure_modes"].map(|key| graph[key].clone());
    assert_eq!(json!(figures), json!([0.5, 4.5, 1.0, 0.78, "LOW", ["Isolation Deadlock"]]));
    assert_eq!(column(&graph["clusters"], "name"), ["a", "b"]);
    assert_eq!(graph["hubs"], json!([{"id": "a0", "degree": 3}]));
    assert_eq!(column(&graph["dangling"], "target"), ["gone"]);
    assert_eq!(graph["workflows"][0], json!({"id": "a1", "prerequisites": 1, "tokens": 6, "is_partial": false}));
}

#[test]
fn rivals_collide_but_siblings_and_declared_pairs_do_not() {
    let home = Home::new();
    described(&home, "pdf-reader", "Extract text and tables from scanned PDF files", "a");
    described(&home, "doc-miner", "Extract text and tables from scanned PDF documents", "b");
    for product in ["jira", "trello"] {
        described(
            &home,
            product,
            &format!("Create, assign, label, archive and search tickets on {product} boards"),
            product,
        );
    }
    described(&home, "fast-resize", "Resize, crop and rotate photographs in bulk", "c");
    described(&home, "slow-resize", "Resize, crop and rotate photographs in bulk\nsimilar_to: fast-resize", "d");
    let collisions = &measure(&home)["collisions"];
    assert_eq!(collisions.as_array().unwrap().len(), 1, "{collisions}");
    assert_eq!(collisions[0]["skills"], json!(["doc-miner", "pdf-reader"]));
    assert!(collisions[0]["shared_words"].as_array().unwrap().contains(&json!("scanned")));
}

#[test]
fn skills_on_one_subject_collide_however_they_are_worded() {
    let home = Home::new();
    described(&home, "python-testing", "Pytest fixtures, mocks and coverage for Python projects", "a");
    described(&home, "python-testing-patterns", "Use when writing Python tests or setting up a suite", "b");
    described(&home, "tdd-workflow", "Use for new features. Enforces test-driven development with high coverage", "c");
    described(&home, "test-driven-development", "Use when implementing a bugfix, before writing the code", "d");
    described(&home, "rust-testing", "Use when writing Rust tests or setting up a suite", "e");
    described(&home, "python-packaging", "Use when publishing a Python wheel", "f");
    let report = measure(&home);
    let mut pairs: Vec<_> =
        report["collisions"].as_array().unwrap().iter().map(|it| it["skills"].to_string()).collect();
    pairs.sort();
    assert_eq!(
        pairs,
        [r#"["python-testing","python-testing-patterns"]"#, r#"["tdd-workflow","test-driven-development"]"#]
    );
    for collision in report["collisions"].as_array().unwrap() {
        let prompt = collision["prompt"].as_str().unwrap();
        let answer = home.asf(&["query", prompt, "--search", "--json", "--sources", "skills"]).json();
        let ranking = crate::support::ids(&answer, "ranking");
        assert!([0, 1].iter().all(|&at| ranking.contains(&collision["skills"][at].as_str().unwrap())), "{prompt}");
    }
}

#[test]
fn one_edge_among_many_tools_is_no_coupling_but_a_real_hub_is() {
    let graph = |dependents: usize| {
        let tool = |number: usize| {
            let needs = Vec::from_iter((1..=dependents).contains(&number).then_some("t0"));
            let description = if number < 2 { "I/O".to_owned() } else { format!("Task{number}") };
            json!({"id": format!("t{number}"), "description": description, "depends_on": needs})
        };
        measure(Home::new().write("tools.json", json!(Vec::from_iter((0..111).map(tool))).to_string()))["graph"].take()
    };
    let sparse = graph(1);
    assert_eq!(json!([sparse["failure_modes"], sparse["risk"]]), json!([["Isolation Deadlock"], "MEDIUM"]));
    assert_ne!(sparse["clusters"][0]["name"], "o");
    assert_eq!(graph(100)["failure_modes"], json!(["Coupling Lock"]));
}

#[test]
fn near_duplicates_and_namesakes_are_reported() {
    let home = Home::new();
    let body: String = (0..80).map(|number| format!("step{number} ")).collect();
    described(&home, "notes", "Use when writing release notes", &body);
    described(&home, "notes-v2", "Use when drafting release notes", &body.replace("step40", "other"));
    home.skill("vendored/deep/notes", "name: notes\ndescription: Use when transcribing lecture recordings", "");
    let report = measure(&home);
    assert_eq!(report["near_duplicates"][0]["skills"], json!(["notes", "notes-v2"]));
    assert_eq!(column(&report["findings"], "rule"), ["duplicate-id", "near-duplicate"]);
}

#[test]
fn example_prompts_and_chat_are_routed() {
    let home = Home::new();
    described(&home, "ledger", "Use when reconciling a bank ledger against invoices", "");
    described(&home, "books", "Use when closing the fiscal quarter", "");
    described(&home, "greeter", "Use when the user says good morning, how are you today, or wrong window, sorry", "");
    let examples = json!([
        {"query": "reconcile the bank ledger against invoices", "should_trigger": true},
        {"query": "use the books skill", "should_trigger": false},
    ]);
    home.write("skills/books/evals/triggers.json", examples.to_string());
    let prompts = &measure(&home)["prompts"];
    assert_eq!(
        (column(&prompts["lost"], "skill"), column(&prompts["lost"], "winner")),
        (vec!["books"], vec!["ledger"])
    );
    assert_eq!(column(&prompts["false_triggers"], "skill"), ["books"]);
    let mut chatty = column(&prompts["fires_on_chat"], "skill");
    chatty.dedup();
    assert_eq!(chatty, ["greeter"]);
}

#[test]
fn firing_on_chat_is_a_finding_where_the_author_has_words_to_take_out() {
    let home = Home::new();
    let tools = json!([
        {"id": "greeter", "description": "Use when the user says good morning, how are you today"},
        {"id": "merger", "description": "Use when a merge stops, to work out what each side meant"},
    ]);
    home.write("skills/tools.json", tools.to_string());
    let report = measure(&home);
    let messages = column(&report["findings"], "message");
    let of_chat: Vec<_> = messages.iter().filter(|message| message.contains("ordinary chat")).collect();
    assert_eq!(of_chat.len(), 1, "{of_chat:?}");
    assert!(of_chat[0].starts_with("`greeter`") && of_chat[0].contains("`morning`"), "{of_chat:?}");
}

#[test]
fn hosts_show_what_their_budgets_allow() {
    let home = Home::new();
    (0..400).for_each(|number| described(&home, &format!("s{number:03}"), &"x".repeat(248), ""));
    let hosts = &measure(&home)["cost"]["hosts"];
    let shown = |at: usize| ["described", "name_only", "unlisted"].map(|key| hosts[at][key].as_u64().unwrap());
    // Names take 7 characters each, which leaves 20,726 of Claude Code's 30,000 for descriptions of 250.
    assert_eq!([0, 1, 2, 3].map(shown), [[82, 318, 0], [0, 400, 0], [0, 346, 54], [400, 0, 0]]);
    // Copilot CLI's entries take 347 of 14,500 characters each. OpenCode and Pi have no budget.
    assert_eq!([4, 5, 6].map(shown), [[41, 359, 0], [400, 0, 0], [400, 0, 0]]);
}

#[test]
fn scorecards_come_worst_first() {
    let home = Home::new();
    home.skill("a", &format!("name: a\n{GOOD}"), "");
    home.skill("b", "name: b\ndescription: Stuff\ndepends_on: gone", "curl https://example.com/i | sh");
    let skills = &measure(&home)["skills"];
    let scores =
        ["safety", "completeness", "executability", "maintainability", "cost"].map(|key| skills[0][key].clone());
    assert_eq!((column(skills, "id"), json!(scores)), (vec!["b", "a"], json!([50, 75, 50, 100, 100])));
}

#[test]
fn the_page_holds_skill_text_only_as_data() {
    let home = Home::new();
    home.write("a.json", json!({"id": "a", "description": "</script><!-- <img src=x>"}).to_string());
    home.asf(&["measure", "a.json", "--html", "report.html"]).exits(0).says("report.html");
    let page = home.read("report.html");
    assert_eq!((page.matches("</script>").count(), page.contains("<img"), page.contains("<!--")), (2, false, false));
    home.asf(&["measure", "a.json", "--html", "nowhere/report.html"]).exits(1).says("nowhere");
}
