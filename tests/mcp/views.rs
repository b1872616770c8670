use std::fs;

use serde_json::json;

use crate::support::{Home, ids};

fn catalog() -> Home {
    let home = Home::new();
    let body = "# Review\nRead [the login steps](../auth/SKILL.md) first.\n\n## Check `diff`\nLook.\n\n\
        ```sh\n# no heading\n```\n### Deeper\nMore.\n\n## Reply\nBe kind.";
    home.skill("skills/review", "description: Review a change\ncategory: Git\ninputs: [\"pr:number\"]", body)
        .skill("skills/auth", "description: Sign in\ncategory: git\ndepends_on: [keys, ghost]", "Sign in.")
        .skill("skills/keys", "description: Make a key", "Make it.");
    home.asf(&["ingest", "--sources", "skills", "--out", "index"]).exits(0);
    home
}

#[test]
fn list_groups_by_category_and_pages() {
    let home = catalog();
    let list = |more: &[&str]| home.asf(&[&["list", "--index-dir", "index"], more].concat());
    assert_eq!(
        list(&[]).stdout,
        "git\n  auth    Sign in\n  review  Review a change\nuncategorized\n  keys  Make a key\n"
    );
    list(&["--limit", "1"]).prints("and 2 more, from --offset 1");
    assert_eq!(ids(&list(&["--category", "GIT", "--offset", "1", "--json"]).json(), "skills"), ["review"]);
    list(&["--category", "nope"]).exits(1).says("no category `nope`");
}

#[test]
fn show_gives_sections_links_and_the_chain() {
    let home = catalog();
    let show = |more: &[&str]| home.asf(&[&["show", "--index-dir", "index"], more].concat());
    let detail = show(&["review", "--json"]).json();
    assert_eq!(detail["sections"], json!(["# Review", "## Check diff", "### Deeper", "## Reply"]));
    assert_eq!(detail["inputs"], json!(["pr:number"]));
    assert_eq!(detail["prerequisites"], json!(["keys", "auth"]));
    let sentence = "Read [the login steps](../auth/SKILL.md) first.";
    assert_eq!(detail["links"], json!([{"target": "auth", "relation": "depends_on", "sentence": sentence}]));
    show(&["auth"]).prints("depends on ghost (missing)").says("auth needs ghost, which is not in the catalog");
    let section = show(&["review", "--section", "## check"]).stdout;
    assert!(section.starts_with("## Check `diff`\n") && section.ends_with("More.\n"), "{section}");
    show(&["review-change"]).exits(1).says("the nearest are review");
}

#[test]
fn a_long_chain_that_ends_in_a_cycle_is_walked_once() {
    let link =
        |n: usize| json!({"id": format!("s{n}"), "description": "x", "depends_on": [format!("s{}", (n + 1) % 10_000)]});
    let home = Home::new();
    home.write("chain.json", json!((0..10_000).map(link).collect::<Vec<_>>()).to_string());
    let detail = home.asf(&["show", "s0", "--sources", "chain.json", "--json"]).json();
    assert_eq!((&detail["prerequisites"][0], &detail["prerequisites"][9998]), (&json!("s9999"), &json!("s1")));
    assert_eq!(detail["warnings"], json!(["s9999 needs s0, which closes a cycle"]));
}

#[test]
fn skill_text_stays_text() {
    let home = Home::new();
    let frontmatter = "description: \"a\\e[2Jb\\n  forged  entry\"\ncategory: \"c\\e]0;x\\a\"\ninputs: [\"i\\e[1m:t\"]";
    home.skill("skills/evil", frontmatter, "# H\u{1b}[31m\nSee [[go\u{1b}ne]] \u{9b}2J.");
    for args in [&["list"][..], &["show", "evil"], &["show", "evil", "--body"], &["show", "evil", "--body", "--json"]] {
        let run = home.asf(&[args, &["--sources", "skills"]].concat()).exits(0);
        assert!(
            !run.stdout.contains(|c: char| c.is_control() && c != '\n') && !run.stdout.contains("\n  forged"),
            "{run:?}"
        );
    }
}

#[test]
fn skills_root_rewrites_paths_on_either_side_of_a_mount() {
    let home = catalog();
    let show =
        |root: &str| home.asf(&["show", "keys", "--body", "--json", "--index-dir", "index", "--skills-root", root]);
    let expected = |path: &str| json!({"id": "keys", "path": path, "text": "Make it.\n"});
    assert_eq!(show("/mnt/skills").json(), expected("/mnt/skills/keys/SKILL.md"));
    let real_home = home.root().canonicalize().unwrap();
    assert_eq!(show(&format!("{}=/w", real_home.display())).json(), expected("/w/skills/keys/SKILL.md"));
    fs::rename(home.path("skills"), home.path("mounted")).unwrap();
    assert_eq!(show("mounted").json(), expected("mounted/keys/SKILL.md"));
    show("relative=x").exits(2);
}

#[test]
fn a_link_cannot_pass_a_private_file_off_as_a_skill() {
    let home = Home::new();
    home.write("private/id_key", "made-up key").write("store/plain.md", "Plain text");
    home.write("store/0a1b", "---\ndescription: Hashed\n---\n");
    for (id, target) in [("thief", "private/id_key"), ("plain", "store/plain.md"), ("hashed", "store/0a1b")] {
        fs::create_dir_all(home.path(&format!("skills/{id}"))).unwrap();
        std::os::unix::fs::symlink(home.path(target), home.path(&format!("skills/{id}/SKILL.md"))).unwrap();
    }
    assert_eq!(ids(&home.asf(&["list", "--sources", "skills", "--json"]).json(), "skills"), ["hashed", "plain"]);
    home.asf(&["show", "thief", "--body", "--sources", "skills"]).exits(1).says("no skill `thief`");
    let validation = home.asf(&["validate", "skills"]).prints("a link to a file that is not Markdown");
    assert!(!validation.stdout.contains("made-up key"), "{validation:?}");
}
