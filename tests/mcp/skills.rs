//! A skill's other files, through the tools and through MCP's skills extension.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::client::{HttpServer, StdioClient, content};
use crate::support::{Home, ids};
use crate::upstream::{Transport, Upstream};

const SOURCES: [&str; 2] = ["--sources", "skills"];
const IMAGE: &[u8] = b"\x89PNG\0\0\0\xFF";
const PDF_FILES: [&str; 4] = ["alias.md", "logo.png", "references/form fields.md", "scripts/fill.py"];

fn catalog() -> Home {
    let home = Home::new();
    home.skill("skills/pdf", "name: pdf\ndescription: Fill PDF forms\nlicense: MIT", "Read the references.")
        .write("skills/pdf/references/form fields.md", "# Text\nType.\n# Boxes\nTick.\n")
        .write("skills/pdf/scripts/fill.py", "abc")
        .write("skills/pdf/logo.png", IMAGE)
        .write("skills/pdf/.env", "private")
        .write("skills/note.md", "---\ndescription: A note\n---\n")
        .skill("skills/nameless", "description: Has no name", "private")
        .write("outside/key.md", "private");
    for (link, target) in [
        ("alias.md", "skills/pdf/references/form fields.md"),
        ("key.md", "outside/key.md"),
        ("outside", "outside"),
        ("env.md", "skills/pdf/.env"),
    ] {
        symlink(home.path(target), home.path(&format!("skills/pdf/{link}"))).unwrap();
    }
    home
}

fn paths_that_are_not_the_skills(home: &Home) -> Vec<String> {
    let relative =
        [".env", "env.md", "key.md", "outside/key.md", "../nameless/SKILL.md", "scripts/../../note.md", "scripts"];
    relative.map(String::from).into_iter().chain([home.path("outside/key.md").display().to_string()]).collect()
}

#[test]
fn the_tools_list_and_read_a_skills_files_and_no_others() {
    let home = catalog();
    let mut client = StdioClient::start(&home, &SOURCES);
    assert_eq!(content(&client.call("get_skill", json!({"skillId": "pdf"})))["files"], json!(PDF_FILES));
    assert_eq!(content(&client.call("get_skill", json!({"skillId": "note"})))["files"], json!([]));
    let mut read = |id: &str, file: &str, section: &str| {
        content(&client.call("read_skill", json!({"skillId": id, "file": file, "section": section})))
    };
    let body = &read("pdf", "./references/form fields.md", "boxes")["bodies"][0];
    assert_eq!(body["text"], "# Boxes\nTick.\n");
    assert!(body["path"].as_str().unwrap().ends_with("/skills/pdf/references/form fields.md"));
    assert!(read("pdf", "logo.png", "")["error"].to_string().contains("binary"));
    assert!(read("note", "pdf/SKILL.md", "")["error"].to_string().contains("has no file"));
    for path in paths_that_are_not_the_skills(&home) {
        assert!(read("pdf", &path, "")["error"].to_string().contains("has no file"), "{path}");
    }
    home.asf(&["show", "pdf", "--sources", "skills"]).prints("Files\n  alias.md\n");
    assert_eq!(home.asf(&["show", "pdf", "--file", "scripts/fill.py", "--sources", "skills"]).stdout, "abc\n");
}

#[test]
fn the_extension_gives_a_manifest_and_exact_bytes() {
    let home = catalog();
    let mut client = StdioClient::start(&home, &SOURCES);
    assert_eq!(client.server["capabilities"]["extensions"], json!({"io.modelcontextprotocol/skills": {}}));
    let listed = client.ask("skills/list", json!({}))["result"]["skills"].take();
    let [skill] = &listed.as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!(skill["frontmatter"], json!({"name": "pdf", "description": "Fill PDF forms", "license": "MIT"}));
    // The digest of "abc" is the first example in the SHA-256 standard.
    let digest = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(skill["resources"][4], json!({"uri": "skill://pdf/scripts/fill.py", "digest": digest, "size": 3}));
    assert_eq!(client.ask("skills/get", json!({"uri": "skill://pdf/SKILL.md"}))["result"]["skill"], *skill);
    assert_eq!(client.ask("skills/get", json!({"uri": "skill://gone/SKILL.md"}))["error"]["code"], -32602);

    let mut read = |path: &str| client.ask("resources/read", json!({"uri": format!("skill://pdf/{path}")}));
    assert_eq!(read("SKILL.md")["result"]["contents"][0]["text"], home.read("skills/pdf/SKILL.md"));
    assert_eq!(read("logo.png")["result"]["contents"][0]["blob"], "iVBORwAAAP8=");
    for path in paths_that_are_not_the_skills(&home).iter().flat_map(|path| [path.clone(), path.replace('/', "%2F")]) {
        assert!(read(&path)["error"].is_object(), "{path}");
    }
}

#[test]
fn ingest_copies_the_skills_of_a_server_and_follows_its_changes() {
    let remote = catalog();
    for number in 0..60 {
        remote.skill(&format!("skills/s{number}"), &format!("name: s{number}\ndescription: Step {number}"), "");
    }
    let server = HttpServer::start(&remote, &SOURCES);
    let headers = json!({"Authorization": format!("Bearer {}", HttpServer::TOKEN)});
    let entry = json!({"url": format!("http://{}/mcp", server.address), "headers": headers});
    let home = Home::new();
    home.write("servers.json", json!({"mcpServers": {"library": entry}}).to_string());
    let ingest = || home.asf(&["ingest", "--mcp", "servers.json"]).exits(0);
    ingest().says("library: 6 tools, 61 skills");
    assert_eq!(ids(&home.asf(&["query", "fill PDF forms", "--search", "--json"]).json(), "bundle")[0], "pdf");
    let pdf = home.asf(&["show", "pdf", "--json"]).json();
    assert_eq!(pdf["files"], json!(PDF_FILES));
    assert_eq!(fs::read(pdf["path"].as_str().unwrap().replace("SKILL.md", "logo.png")).unwrap(), IMAGE);

    fs::remove_dir_all(remote.path("skills/s7")).unwrap();
    ingest().says("60 skills");
    home.asf(&["show", "s7"]).exits(1);
    drop(server);
    ingest().says("cannot connect");
    home.asf(&["show", "pdf"]).exits(0);
}

#[test]
fn a_bad_skill_of_a_server_costs_only_itself() {
    let upstream = Upstream::start(Transport::Json);
    upstream.has_capabilities(json!({"resources": {}, "extensions": {"io.modelcontextprotocol/skills": {}}}));
    let skill = |name: &str, files: Option<&[&str]>| {
        let (uri, text) = (format!("skill://{name}/SKILL.md"), format!("---\nname: {name}\ndescription: Brew\n---\n"));
        upstream.answers(&format!("resources/read {uri}"), json!({"contents": [{"uri": uri, "text": text}]}));
        let file =
            |path| json!({"uri": format!("skill://{name}/{path}"), "digest": format!("sha256:{:064}", 0), "size": 1});
        let resources = files.map_or(json!("dynamic"), |files| files.iter().map(file).collect::<Value>());
        json!({"uri": uri, "frontmatter": {"name": name, "description": "Brew"}, "resources": resources})
    };
    let skills = [
        skill("changed", Some(&["SKILL.md"])),
        skill("escapes", Some(&["..%2F..%2Fx", "SKILL.md"])),
        skill("Not A Name", None),
        json!(null),
        skill("good", None),
    ];
    upstream.answers("skills/list", json!({"skills": skills}));
    let home = Home::new();
    home.write("servers.json", json!({"mcpServers": {"library": upstream.entry()}}).to_string());
    home.asf(&["ingest", "--mcp", "servers.json"])
        .exits(0)
        .says("library: 0 tools, 1 skill")
        .says("left out 2 of its skills")
        .says("skill://changed/SKILL.md does not match its digest")
        .says("..%2F..%2Fx is no path inside it");
    assert_eq!(ids(&home.asf(&["list", "--json"]).json(), "skills"), ["good"]);
}
