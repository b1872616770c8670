//! A SKILL.md as people really save it.

use crate::support::{Home, ids};
use crate::{ingest, search};

const CLEAN: &str = "---\nname: menu\ndescription: Print café menus\ndepends_on:\n  - fonts\n---\nUse thick paper.\n";

#[test]
fn every_way_of_saving_gives_the_same_skill() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let with_bom = format!("\u{FEFF}{CLEAN}");
    let variants: [(&str, Vec<u8>); 11] = [
        ("SKILL.md", CLEAN.into()),
        ("skill.MD", CLEAN.into()),
        ("SKILL.md", with_bom.clone().into()),
        ("SKILL.md", CLEAN.replace('\n', "\r\n").into()),
        ("SKILL.md", utf16(&with_bom, u16::to_be_bytes)),
        ("SKILL.md", utf16(&with_bom, u16::to_le_bytes)),
        ("SKILL.md", format!("\n\n{CLEAN}").into()),
        ("SKILL.md", CLEAN.replace("  - ", "\t- ").into()),
        ("SKILL.md", CLEAN.replace("description", "Description").replace("depends_on", "Depends-On").into()),
        ("SKILL.md", CLEAN.replace("\n  - fonts", " fonts,\ntags:\nversion: null").into()),
        ("SKILL.md", CLEAN.replace("\n  - fonts", " [fonts,]").into()),
    ];
    for (name, bytes) in variants {
        let home = Home::new();
        home.write(&format!("skills/menu/{name}"), &bytes).skill("skills/fonts", "description: Install typefaces", "");
        let answer = search(&home, "cafe", &[]);
        assert_eq!(ids(&answer, "plan"), ["fonts", "menu"], "{}", String::from_utf8_lossy(&bytes));
        assert_eq!(answer["bundle"][0]["description"], "Print café menus");
    }
}

#[test]
fn a_slip_does_not_make_a_manual_only_skill_automatic() {
    for ending in ["true,\n---", "true\n ---", "True # mine\n---"] {
        let home = Home::new();
        let text = format!("---\ndescription: Ship a release\ndisable-model-invocation: {ending}\nSteps.\n");
        home.write("skills/ship/SKILL.md", text);
        let answer = search(&home, "release", &[]);
        assert_eq!((ids(&answer, "ranking"), ids(&answer, "bundle")), (vec!["ship"], vec![]), "{ending}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_forge_a_line() {
    let home = Home::new();
    home.skill("skills/a", "description: Fly", "").write("skills/bad\n- forged.json", "[{");
    ingest(&home).exits(0).says("bad\u{FFFD}- forged.json: invalid");
}

#[test]
fn a_folder_that_several_hosts_read_is_reported_once() {
    let home = Home::new();
    home.skill(".claude/skills/a", "description: Fly: high", "").write(".claude/skills/b/SKILL.md", "");
    let run = home.asf(&["ingest", "--verbose"]).exits(0).prints("Indexed 1 skill").prints("Skipped 1 (1 invalid)");
    assert_eq!(run.stderr.lines().count(), 2, "{}", run.stderr);
}

#[test]
fn an_unquoted_colon_is_indexed_whole_with_a_warning() {
    let home = Home::new();
    home.skill("skills/setup", "name: setup\ndescription: Set up tools: hooks and servers", "");
    assert_eq!(search(&home, "servers", &[])["bundle"][0]["description"], "Set up tools: hooks and servers");
    ingest(&home).exits(0).says("SKILL.md:3: invalid YAML");
}

#[test]
fn the_folder_names_a_skill_and_block_text_becomes_one_line() {
    let home = Home::new();
    home.skill("skills/audit", "description: |\n  Check the books.\n  Report \u{1b}[31mgaps.", "");
    home.skill("skills/folder", "id: chosen\nname: Pretty Name\ndescription: Check the books", "");
    home.write("skills/bare/SKILL.md", "# Title\n\nCheck the\nbooks.\n\nMore.");
    let answer = search(&home, "books", &[]);
    let described =
        |id: &str| &answer["bundle"].as_array().unwrap().iter().find(|entry| entry["id"] == id).unwrap()["description"];
    assert_eq!(described("audit"), "Check the books. Report gaps.");
    assert_eq!(described("chosen"), "Check the books");
    assert_eq!(described("bare"), "Check the books.");
}

#[test]
fn every_spelling_of_a_trigger_is_searched() {
    for keys in [
        "triggers: [zeppelin]",
        "trigger: zeppelin",
        "when_to_use: Flying a zeppelin",
        "tags: blimp, zeppelin",
        "category: zeppelin",
        "mcp-servers: [zeppelin]",
        "metadata:\n  triggers: blimp, zeppelin",
        "metadata:\n  hermes:\n    tags: [zeppelin]",
    ] {
        let home = Home::new();
        home.skill("skills/a", &format!("description: Fly\n{keys}"), "");
        assert_eq!(ids(&search(&home, "zeppelin", &[]), "ranking"), ["a"], "{keys}");
    }
}

#[test]
fn a_file_that_is_not_utf8_is_indexed_with_a_warning() {
    let home = Home::new();
    home.write("skills/gbk/SKILL.md", b"---\ndescription: Reports \xD6\xDC\xB1\xA8\n---\n");
    home.write("skills/western/SKILL.md", b"---\nname: western\ndescription: Print caf\xE9 menus\n---\n");
    home.write("skills/tool.json", b"{\"id\": \"tool\",\n\"description\": \"Caf\xE9 bills\"}");
    home.write("skills/wide/SKILL.md", CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let run = ingest(&home).exits(0).prints("Indexed 3 skills").says("gbk/SKILL.md:2: not UTF-8");
    let run = run.says("western/SKILL.md:3: not UTF-8").says("tool.json:2: not UTF-8");
    run.says("wide/SKILL.md: unreadable: a binary file, or UTF-16 without a byte order mark");
    assert_eq!(search(&home, "menus", &[])["bundle"][0]["description"], "Print caf\u{FFFD} menus");
}
