//! What is suggested and what is not, among the starter catalog and in a catalog of three.

use std::fs;

use crate::route;
use crate::support::{Home, REPOSITORY, ids};

/// Runs `check` on a catalog of `skills` alone, and again with the starter catalog around them.
fn in_catalogs(skills: &[(&str, &str)], check: impl Fn(&Home)) {
    let home = Home::new();
    for (id, frontmatter) in skills {
        home.skill(&format!("skills/{id}"), frontmatter, "Follow the steps in order.");
    }
    home.skill("skills/aardvark", "description: Identify burrowing animals from photos", "Look closely.");
    home.skill("skills/abacus", "description: Teach mental arithmetic with beads", "Start slowly.");
    check(&home);
    for file in fs::read_dir(format!("{REPOSITORY}/manifests")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), home.path("skills").join(file.file_name())).unwrap();
    }
    check(&home);
}

#[track_caller]
fn leads(skill: (&str, &str), task: &str) {
    in_catalogs(&[skill], |home| assert_eq!(ids(&route(home, task), "bundle").first(), Some(&skill.0), "{task}"));
}

#[track_caller]
fn is_silent(skill: (&str, &str), task: &str) {
    in_catalogs(&[skill], |home| assert_eq!(ids(&route(home, task), "bundle"), [""; 0], "{task}"));
}

#[test]
fn short_real_requests_route() {
    leads(("lintbot-replies", "description: Handle LintBot review feedback"), "address lintbot's comments");
    leads(("pptx", "description: Create and edit PowerPoint slide decks (.pptx)"), "make a pptx");
    leads(("weekly", "description: 生成每周工作周报"), "帮我写周报");
}

#[test]
fn the_last_of_three_hundred_is_found() {
    let home = Home::new();
    let filler =
        "Inspect, convert and repair project files. Use when asked to review, migrate or document them. ".repeat(8);
    for n in 0..299 {
        home.skill(&format!("skills/a{n}"), &format!("description: {filler}{n}"), "Follow the steps in order.");
    }
    home.skill("skills/zz", &format!("description: {filler}Also closes ledgers."), "Follow the steps in order.");
    let answer = route(&home, "reconcile the ledger");
    assert_eq!(ids(&answer, "bundle"), ["zz"]);
    assert!(answer["bundle"][0]["description"].as_str().unwrap().ends_with("closes ledgers."));
}

#[test]
fn a_ranking_is_never_padded() {
    let home = Home::new();
    for id in ["aardvark", "abacus", "docx"] {
        home.skill(&format!("skills/{id}"), &format!("description: Work with {id}"), "");
    }
    assert_eq!(ids(&route(&home, "docx report"), "ranking"), ["docx"]);
    assert_eq!(ids(&route(&home, "qwrtz"), "ranking"), [""; 0]);
}

#[test]
fn one_ordinary_word_is_no_reason_to_speak() {
    // The starter catalog's profiler may answer "is slow".
    in_catalogs(&[("workflow", "description: Build durable functions with the Vercel Workflow SDK")], |home| {
        assert!(!ids(&route(home, "my workflow is slow, rename this variable"), "bundle").contains(&"workflow"));
    });
    is_silent(("linear", "description: Manage Linear tickets"), "the linear model returns a wrong matrix");
    is_silent(("fixer", "description: Fix failing tests and continue the work"), "yes, fix it and continue");
}

#[test]
fn excluded_words_earn_no_score() {
    in_catalogs(&[("slides", "description: Edit slides. Not for spreadsheets.")], |home| {
        assert!(!ids(&route(home, "fix my spreadsheet"), "ranking").contains(&"slides"));
    });
}

#[test]
fn machine_messages_and_commands_get_nothing() {
    let docker = ("docker", "description: Debug a docker build and its Dockerfile");
    is_silent(docker, "<task-notification>docker build finished</task-notification>");
    is_silent(docker, "/docker debug the docker build");
    leads(docker, "<ide_opened_file>a.rs</ide_opened_file> debug the docker build");
    leads(docker, "/srv/app/Dockerfile: debug the docker build");
}

#[test]
fn a_manual_only_skill_is_never_volunteered_and_gets_no_lookalike() {
    let skills = [
        ("ship", "description: Ship it to production\ndisable-model-invocation: true"),
        ("shipping-notes", "description: Write notes on what we ship"),
    ];
    in_catalogs(&skills, |home| {
        for task in ["ship it", "/ship", "use the ship skill"] {
            let answer = route(home, task);
            assert_eq!(ids(&answer, "bundle"), [""; 0], "{task}");
            assert!(
                answer["warnings"][0].as_str().unwrap().contains("`ship` matches best but is manual-only"),
                "{task}"
            );
        }
    });
}

#[test]
fn a_named_skill_leads_unless_it_is_refused() {
    let skills = [
        ("research", "name: deep-dive\ndescription: Gather sources"),
        ("pdf-merge", "description: Merge PDF files and reorder their pages"),
        ("pdf-tools", "description: Split or merge PDF files"),
    ];
    in_catalogs(&skills, |home| {
        let bundle = |task: &str| {
            ids(&route(home, &format!("merge the pdf files and reorder pages, {task}")), "bundle").join(" ")
        };
        for naming in
            ["/research", "$research", "`research`", "with the research skill", "with deep-dive", "with Deep_Dive"]
        {
            assert!(bundle(naming).starts_with("research pdf-merge"), "{naming}: {}", bundle(naming));
        }
        assert!(bundle("for my research").starts_with("pdf-merge"));
        for request in [
            "why don't you use deep-dive",
            "I can't run deep-dive",
            "not pdf-tools, deep-dive is better",
            "skip pdf-tools and use deep-dive",
            "not pdf-tools, use deep-dive",
        ] {
            assert!(bundle(request).starts_with("research"), "{request}: {}", bundle(request));
        }
        for refusal in [
            "but don't use pdf-merge",
            "without the pdf-merge skill",
            "instead of `pdf-merge`",
            "no need for pdf-merge",
            "stop using pdf-merge",
            "without the research skill or the pdf-merge skill",
            "I don't want you to use pdf-merge",
            "you shouldn't ever use the skill called pdf-merge",
            "we can't use pdf-merge",
            "with anything but pdf-merge",
            "neither deep-dive nor pdf-merge",
            "without deep-dive and pdf-merge",
            "don't use deep-dive, pdf-merge or others",
        ] {
            assert!(
                bundle(refusal).contains("pdf-tools") && bundle(refusal).split(' ').all(|id| id != "pdf-merge"),
                "{refusal}: {}",
                bundle(refusal)
            );
        }
    });
}

#[test]
fn backticks_name_any_id() {
    for id in ["周报助手", "résumé-writer", "@acme/lint", "My Cool Tool"] {
        let skills =
            [("odd", &*format!("id: \"{id}\"\ndescription: Moor a zeppelin")), ("writer", "description: Write")];
        in_catalogs(&skills, |home| {
            assert_eq!(ids(&route(home, &format!("use `{id}`")), "bundle")[0], id);
            assert!(!ids(&route(home, &format!("moor the zeppelin, but don't use `{id}`")), "ranking").contains(&id));
        });
    }
}

#[test]
fn symbols_tell_languages_apart() {
    let skills = [
        ("one", "description: Review C++ code"),
        ("two", "description: Review C# code"),
        ("three", "description: Review C code"),
    ];
    in_catalogs(&skills, |home| {
        for (task, id) in [("review my C++ code", "one"), ("review my c# code", "two"), ("review my C code", "three")] {
            assert_eq!(ids(&route(home, task), "ranking")[0], id);
        }
    });
}
