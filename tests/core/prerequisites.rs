//! Prerequisites and next steps as authors write them in a body.

use crate::search;
use crate::support::{Home, ids};

/// The relation of the edge from a skill with this body to each skill that it names.
#[track_caller]
fn check(body: &str, expected: &[&str]) {
    let home = Home::new();
    home.skill("skills/writer", "description: Write guides", body);
    for other in ["testing-first", "finish", "docker"] {
        home.skill(&format!("skills/{other}"), &format!("description: About {other}"), "");
    }
    let report = home.asf(&["measure", "skills", "--json"]).exits(0).json();
    let edges = report["graph"]["edges"].as_array().unwrap().iter();
    let edges: Vec<_> = edges.map(|edge| format!("{} {}", edge["relation"], edge["to"]).replace('"', "")).collect();
    assert_eq!(edges, expected, "{body}");
}

#[test]
fn a_stated_requirement_is_a_prerequisite() {
    for body in [
        "**REQUIRED BACKGROUND:** You MUST understand kit:testing-first before using this skill.",
        "This skill requires `testing-first`.",
        "This skill assumes `testing-first` has run.",
        "Before using this skill, make sure that `testing-first` is available.",
        "Before you start, run /testing-first.",
        "Invoke the testing-first skill first.",
        "You must load `testing-first`.",
        "## Prerequisites\n\n- A terminal\n- `testing-first`: how the checks work",
        "REQUIRED SUB-SKILL: use kit:testing-first before you begin.",
    ] {
        check(body, &["depends_on testing-first"]);
    }
    check("> **Prerequisite:** Load these skills: `docker`, `finish`", &["depends_on docker", "depends_on finish"]);
}

#[test]
fn a_last_step_is_what_comes_next() {
    for body in [
        "1. Draft it.\n2. Check it.\n3. **REQUIRED SUB-SKILL:** Use kit:finish",
        "Draft it.\n\n**Next step:** hand the draft to the finish skill.",
        "When the draft is complete, invoke `/finish`.",
        "Draft it, then hand off to kit:finish.",
    ] {
        check(body, &["feeds_into finish"]);
    }
}

#[test]
fn an_example_a_condition_or_a_program_is_neither() {
    for body in [
        "- Good: `**REQUIRED BACKGROUND:** You MUST understand kit:testing-first`",
        "Write \"REQUIRED SUB-SKILL: use kit:testing-first\" in your plan.",
        "```markdown\nREQUIRED SUB-SKILL: use kit:testing-first\n```",
        "For example, REQUIRED BACKGROUND: kit:testing-first.",
        "If the checks fail, run `testing-first` first.",
        "This skill does not require `testing-first`.",
        "Use `testing-first` before claiming success.",
        "This skill is required by `testing-first`.",
        "See `testing-first` for more.",
        "Called by:\n- **testing-first** - REQUIRED before any task",
        "| Tests | They are quick. Run `testing-first` first. |",
        "Tell the user: \"Nothing is set up. Run `testing-first` first.\"",
    ] {
        check(body, &["related testing-first"]);
    }
    check("## Prerequisites\n\n- `docker`\n\nThis skill requires `docker`.", &["related docker"]);
}

#[test]
fn a_stated_prerequisite_is_delivered_from_any_source_or_named_as_missing() {
    let home = Home::new();
    let body =
        "REQUIRED BACKGROUND: you must understand kit:testing-first before using this skill. Run build:docs first.";
    home.skill("skills/writer", "description: Write guides", body);
    let warnings = &search(&home, "guides", &[])["warnings"];
    assert!(
        warnings.as_array().unwrap().len() == 1 && warnings.to_string().contains("kit:testing-first"),
        "{warnings}"
    );
    home.skill("kit/testing-first", "description: Red, green, refactor", "");
    let answer = home.asf(&["query", "guides", "--search", "--json", "--sources", "skills", "kit"]).json();
    assert_eq!(ids(&answer, "plan"), ["testing-first", "writer"]);
}
