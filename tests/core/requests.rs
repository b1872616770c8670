//! What a prompt asks for, and what it merely holds.

use std::time::{Duration, Instant};

use asf::{IndexBuilder, Router};
use serde_json::json;

use crate::prompts::{BODY, PYTHON, ask, first_suggestions, project, suggests};
use crate::support::{Home, ids};

const OFFER: &str = "The tests pass. Shall I open the pull request?";

#[test]
fn a_refusal_or_thanks_accepts_no_offer() {
    let home = project(&[]);
    for prompt in [
        "please don't",
        "ok no",
        "ok, not yet",
        "go back",
        "ok fix the typo",
        "yeah no",
        "sure, but not now",
        "ok thanks",
    ] {
        suggests(&home, &[prompt, "--last-reply", OFFER], &[]);
    }
    for prompt in ["great, thanks", "perfect", "continue"] {
        suggests(&home, &[prompt, "--last-reply", "I opened the pull request. Anything else?"], &[]);
    }
}

#[test]
fn an_assent_finds_the_offer() {
    let home = project(&[]);
    let prompts = ["ok", "ok, go ahead", "yes, thanks", "sure, why not", "please do", "of course", "👍🏽", "+1"]
        .map(|prompt| (prompt, OFFER));
    let replies = [
        "Shall I open the pull request? Let me know!",
        "Shall I open the pull request?\n\nLet me know if you need any changes.",
        "I can open the pull request. Sound good?",
        "Let me know if a pull request would help, and I'll open the pull request.",
        "Want me to:\n- open a pull request\n\nThe rest is done.",
        "**Next steps:**\n\n1. Open a pull request",
    ];
    for (prompt, reply) in prompts.into_iter().chain(replies.map(|reply| ("yes", reply))) {
        let answer = ask(&home, &[prompt, "--last-reply", reply]);
        assert_eq!(ids(&answer, "bundle").first(), Some(&"create-pr"), "{prompt} after {reply}");
    }
}

#[test]
fn a_second_line_does_not_make_a_request_pasted() {
    first_suggestions(
        &project(&[]),
        &[
            ("summarize @report.pdf\nkeep it short", Some("pdf")),
            ("commit @src/a.py @src/b.py\nthanks", Some("git-commit")),
            ("security-review src/auth.py\nthanks", Some("security-review")),
            ("two things:\n1. commit\n2. relax", Some("git-commit")),
            ("$ ls\nsecurity-review src/auth.py\n\nthanks", None),
        ],
    );
}

#[test]
fn many_headings_are_read_in_linear_time() {
    let router = Router::new(IndexBuilder::new().manifest(json!({"id": "a", "description": "Sort"})).build().unwrap());
    let (prompt, started) = (format!("#{}:", "\n#a".repeat(300_000)), Instant::now());
    assert!(router.find(prompt.as_str()).bundle.is_empty());
    assert!(started.elapsed() < Duration::from_secs(10));
}

#[test]
fn what_is_forbidden_is_not_asked_for() {
    let home = project(&[]);
    first_suggestions(
        &home,
        &[
            ("don't open a pull request", None),
            ("please do not write a helm chart", None),
            ("no need for a security review", None),
            ("I don't want a security review", None),
            ("let's not make slides", None),
            ("stop suggesting git-commit", None),
            ("never touch the docker-helper files", None),
            ("don't forget to open a pull request", Some("create-pr")),
            ("why not open a pull request", Some("create-pr")),
            ("don't wait, open a pull request", Some("create-pr")),
            ("stop skipping security-review", Some("security-review")),
        ],
    );
    suggests(&home, &["commit this but don't open a pull request"], &["git-commit"]);
    for report in ["the helm charts don't deploy", "it doesn't deploy the helm chart", "never deploys the helm chart"] {
        assert!(ask(&home, &[report])["ranking"][0]["confidence"].as_f64() > Some(0.5), "{report}");
    }
}

#[test]
fn a_quotation_is_not_the_request() {
    first_suggestions(
        &project(&[]),
        &[
            ("he wrote \"make 5 slides out of this\", what does he mean?", None),
            ("translate to German: \"create a helm chart for the api\"", None),
            ("do this: \"create a helm chart for the api\"", Some("helm-chart-scaffolding")),
            ("is “run security-review first” polite?", None),
            ("\"make 5 slides out of this\"", Some("pptx")),
            ("for the 13\" screen, make 5 slides, and for the 15\" too", Some("pptx")),
        ],
    );
}

#[test]
fn a_skills_own_phrase_counts_as_far_as_it_is_the_prompt() {
    let home = project(&[]);
    home.skill(".claude/skills/standup", "description: Daily report. Use when the user says \"catch me up\".", BODY);
    home.skill(".claude/skills/terse", "description: Short answers\ntriggers: [\"don't ramble\"]", BODY);
    first_suggestions(
        &home,
        &[
            ("catch me up", Some("standup")),
            ("ok, can you catch me up please?", Some("standup")),
            ("don't ramble", Some("terse")),
            ("don't catch me up", None),
            ("my sister said she would catch me up later at the station, so I left early", None),
        ],
    );
}

/// The everyday skills, among others that share many words with a traceback or a complaint.
fn crowded() -> Home {
    let home = project(&[PYTHON]);
    let details = "Routing calls await the endpoint function, which returns a raw response for the app to read users.";
    home.skill(".claude/skills/fastapi-patterns", "description: Build FastAPI services and their responses", details);
    for n in 0..40 {
        home.skill(&format!(".claude/skills/widget-{n}"), &format!("description: Fix issues in widget {n}"), BODY);
        home.skill(&format!(".claude/skills/gadget-{n}"), &format!("description: Calibrate gadget {n}"), BODY);
    }
    home
}

#[test]
fn a_situation_is_not_buried_by_the_words_around_it() {
    let python = "Traceback (most recent call last):\n  File \"/app/site-packages/fastapi/routing.py\", line 301, in app\n    \
        raw_response = await run_endpoint_function(\n  File \"/app/main.py\", line 12, in read_user\n    \
        return users[user_id]\nKeyError: 42";
    let rust = "error[E0382]: borrow of moved value: `v`\n --> src/main.rs:4:20\n  |\n2 |     let v = vec![1];\n  \
        |         - move occurs because `v` does not implement the `Copy` trait";
    let home = crowded();
    for prompt in [python, rust, &format!("can you look at this\n{python}")] {
        suggests(&home, &[prompt], &["systematic-debugging"]);
    }
    assert_eq!(ids(&ask(&home, &["fix the a11y issues"]), "ranking")[0], "accessibility-audit");
}

#[test]
fn an_offer_of_one_word_is_enough() {
    let home = project(&[]);
    for reply in ["Shall I commit?", "All green. Do you want me to commit this?"] {
        suggests(&home, &["yes", "--last-reply", reply], &["git-commit"]);
    }
}

#[test]
fn a_failure_is_recognised_however_much_english_it_has() {
    let failures = [
        "thread 'main' panicked at src/main.rs:4:5:\nthe slides for the presentation are out of bounds",
        "Exception in thread \"main\" java.lang.IllegalStateException: no PDF\n\tat com.a.Main.run(Main.java:10)",
        "app.rb:3:in `pay': undefined method `stripe' for nil (NoMethodError)\n\tfrom app.rb:7:in `<main>'",
        "Segmentation fault (core dumped)",
        "[2026-01-01 10:00:00] ERROR: failed to open the PDF file for the invoice\nwhy?",
        "ERROR 10:00 the Stripe webhook was dropped by the queue\nwhat happened?",
    ];
    let home = project(&[]);
    first_suggestions(&home, &failures.map(|prompt| (prompt, Some("systematic-debugging"))));
    first_suggestions(
        &home,
        &[
            ("Jan 1 10:00:00 app: the slides of the presentation were made\nanything odd?", None),
            ("at 10:30:00 make 5 slides out of this\nthanks", Some("pptx")),
        ],
    );
    let query = ask(&home, &["this is slow\nSELECT id, total\nFROM orders\nWHERE status = 'open';"]);
    assert_eq!(ids(&query, "ranking")[0], "postgres-tuning");
}

#[test]
fn a_skill_that_is_named_comes_without_its_rivals() {
    let home = project(&[]);
    let body = "Commit with git, and give each commit a message.";
    home.skill(".claude/skills/commit-story", "description: Write a git commit message that tells a story", body);
    suggests(&home, &["use git-commit"], &["git-commit"]);
    suggests(&home, &["use git-commit, then make slides for the presentation"], &["git-commit", "pptx"]);
}
