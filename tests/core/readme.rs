//! The README's commands work as written. Those of cargo itself are run by `.ci/run`.

use std::fs;

use crate::support::{Home, REPOSITORY};

const README: &str = include_str!("../../README.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    README.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The arguments that a line of the README gives to asf.
fn arguments(line: &str) -> Option<Vec<&str>> {
    let command = line.split(" #").next()?;
    let rest = command.strip_prefix("asf ").or_else(|| command.strip_prefix("cargo run --release -- "))?;
    let parts = rest.split('"').enumerate();
    Some(
        parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }).collect(),
    )
}

#[test]
fn every_command_succeeds_and_the_example_is_what_it_prints() {
    let home = Home::new();
    for file in fs::read_dir(format!("{REPOSITORY}/manifests")).unwrap().map(Result::unwrap) {
        home.write(&format!("manifests/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    home.skill(
        ".claude/skills/review",
        "name: review\ndescription: Reviews code. Use when a pull request is open.",
        "",
    );
    let project = home.root().canonicalize().unwrap().to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-");
    home.write(&format!(".claude/projects/{project}/1.jsonl"), r#"{"type": "user", "message": {"content": "hello"}}"#);
    let mut commands: Vec<_> = blocks("sh").flat_map(str::lines).filter_map(arguments).collect();
    assert!(commands.len() >= 5, "{commands:?}");
    // There is no terminal to answer its question at.
    commands.iter_mut().filter(|args| args[0] == "install").for_each(|args| args.push("--yes"));
    let printed: String = commands.iter().map(|args| home.asf(args).exits(0).stdout).collect();
    for line in blocks("text").next().unwrap().lines() {
        assert!(printed.contains(line), "no {line:?} in {printed}");
    }
}

#[test]
fn every_link_in_the_docs_leads_to_a_file_and_a_heading() {
    let pages = fs::read_dir(format!("{REPOSITORY}/docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([format!("{REPOSITORY}/README.md").into()]) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|it| !it.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = fs::read_to_string(if file.is_empty() { page.clone() } else { page.with_file_name(file) });
            let target = target.unwrap_or_else(|error| panic!("{page:?}: {link}: {error}"));
            let slug = |heading: &str| {
                let words = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"-_ ".contains(c), "");
                words.trim().replace(' ', "-")
            };
            let has_heading = target.lines().any(|line| line.starts_with('#') && slug(line) == anchor);
            assert!(anchor.is_empty() || has_heading, "{page:?}: {link}");
        }
    }
}
