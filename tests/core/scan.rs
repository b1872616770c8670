//! Which files of a folder are skills, and what they are called.

use crate::support::{Home, ids};
use crate::{ingest, search};

#[test]
fn skills_are_found_at_any_depth_and_their_own_files_are_not_skills() {
    let home = Home::new();
    home.skill("skills/a/.claude/skills/deep", "description: Widget one", "").skill(
        "skills/top",
        "description: Widget two",
        "",
    );
    home.skill("skills/top/inner", "description: Widget three", "");
    for file in ["README.md", "docs/guide.md", "top/references/api.md"] {
        home.write(&format!("skills/{file}"), "All about the widget.");
    }
    let answer = search(&home, "widget", &[]);
    let mut found = ids(&answer, "ranking");
    found.sort_unstable();
    assert_eq!(found, ["deep", "inner", "top"]);
    ingest(&home).prints("Skipped 2 (2 not a skill)").says("README.md").says("guide.md");
}

#[test]
fn hidden_folders_and_pages_about_a_category_are_listed_as_skipped() {
    let home = Home::new();
    for folder in [
        ".archive/old",
        ".drafts/new",
        ".claude.bak/skills/copy",
        ".history/skills/a",
        ".stversions/skills/b",
        ".curated/kept",
        "media/gif",
    ] {
        home.skill(&format!("skills/{folder}"), &format!("description: Widget {folder}"), "");
    }
    home.write("skills/media/DESCRIPTION.md", "---\ndescription: Widget skills for media\n---\n");
    let answer = search(&home, "widget", &[]);
    let mut found = ids(&answer, "ranking");
    found.sort_unstable();
    assert_eq!(found, ["gif", "kept"]);
    ingest(&home)
        .prints("Skipped 6")
        .says(".archive: not a skill: a hidden folder")
        .says("DESCRIPTION.md: not a skill");
    home.asf(&["ingest", "skills/.archive", "--out", "index"]).prints("Indexed 1 skill");
}

#[test]
fn cursor_rules_are_indexed() {
    let home = Home::new();
    let rule = "---\ndescription: Widget conventions\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\nUse hooks.";
    home.write("skills/.cursor/rules/react.mdc", rule).skill("skills/other", "description: Other", "");
    assert_eq!(ids(&search(&home, "widget", &[]), "ranking"), ["react"]);
    assert_eq!(ingest(&home).prints("Indexed 2 skills").stderr, "");
}

#[cfg(unix)]
#[test]
fn a_file_that_several_sources_lead_to_is_read_once() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use asf_core::catalog::read::read_files;
    use asf_core::catalog::{Scan, Source};

    let home = Home::new();
    home.skill("skills/a", "description: Widget", "");
    std::os::unix::fs::symlink("skills", home.path("linked")).unwrap();
    let scan = Scan::new(&["skills", "skills/a", "linked"].map(|path| Source::new(home.path(path)))).unwrap();
    let reads = AtomicUsize::new(0);
    let (skills, _) = read_files(&scan, &|| _ = reads.fetch_add(1, Ordering::Relaxed));
    assert_eq!(reads.into_inner(), 1);
    assert_eq!(skills.iter().map(|skill| skill.source).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(skills[2].path, home.path("linked/a/SKILL.md"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_odd_files_never_hang() {
    use std::os::unix::fs::symlink;
    let home = Home::new();
    home.skill("store/a", "description: Widget", "").skill("outside", "description: Widget outside", "");
    std::fs::create_dir_all(home.path("skills/pipe")).unwrap();
    for (link, target) in [
        ("skills/a", "../store/a"),
        ("skills/again", "a"),
        ("skills/b", "gone"),
        ("store/a/a", "../../skills/a"),
        ("skills/up", ".."),
    ] {
        symlink(target, home.path(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(home.path("skills/pipe/SKILL.md")).status().unwrap().success());
    assert_eq!(ids(&search(&home, "widget", &[]), "ranking"), ["a"]);
    ingest(&home).exits(0).says("skills/b: unreadable: a link that leads nowhere").says("not a regular file");
}

#[test]
fn copies_count_once_and_namesakes_are_both_kept() {
    let home = Home::new();
    home.skill("mine/pdf", "description: Merge files", "").skill("mine/same", "description: Merge rows", "");
    home.skill("team/skills/pdf", "description: Merge pages", "").skill(
        "team/skills/same",
        "description: Merge rows",
        "",
    );
    home.skill("team/skills/print", "description: Print things\ndepends_on: pdf", "");
    let query =
        |task| home.asf(&["query", task, "--search", "--json", "--sources", "mine", "team/skills"]).exits(0).json();
    let answer = query("merge");
    let mut found = ids(&answer, "ranking");
    found.sort_unstable();
    assert_eq!(found, ["pdf", "same", "team:pdf"]);
    assert_eq!(ids(&query("print"), "plan"), ["team:pdf", "print"], "a name means the nearest skill");
}

#[test]
fn notes_are_joined_by_wikilinks_and_maps_do_not_tag_along() {
    let home = Home::new();
    let links = "Since [[Sleep matters|rest]] helps, see [[index]] and [[hub]].";
    home.write("skills/Spaced repetition.md", format!("Review flashcards nightly. {links}"));
    home.write(
        "skills/Sleep matters.md",
        "Rest well. Try it nightly, after much other work is done and the house is quiet.",
    );
    home.write("skills/index.md", "---\ntype: moc\n---\nRest well. Try it nightly, after much other work is done.");
    home.write("skills/hub.md", "Try it nightly: [[a]] [[b]] [[c]] [[d]] [[e]]");
    ingest(&home).exits(0).prints("Indexed 4 skills").prints("3 soft");
    assert_eq!(ids(&search(&home, "flashcards", &[]), "bundle"), ["Spaced repetition"]);
}

#[test]
fn a_missing_or_empty_source_is_an_error_that_keeps_the_old_index() {
    let home = Home::new();
    home.skill("skills/a", "description: Widget", "").write("empty/README.md", "Nothing here");
    ingest(&home).exits(0);
    let before = std::fs::read(home.path("index/index.asf")).unwrap();
    home.asf(&["ingest", "--sources", "skills", "gone", "--out", "index"])
        .exits(1)
        .says("gone: no such file or folder");
    home.asf(&["ingest", "empty", "--sources", "skills", "--out", "index"]).exits(1).says("empty: no skills found");
    assert_eq!(std::fs::read(home.path("index/index.asf")).unwrap(), before);
}
