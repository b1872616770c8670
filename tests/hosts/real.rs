//! What the real CLIs send to a mock model, with 300 real skills. Each runs in a loopback-only network
//! namespace. `.ci/steps/hosts.sh` installs them and sets the variables that are read here.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{ASF, run};
use crate::user::*;

const TASK: &str = "write an alembic migration that adds a column";
const DESCRIPTION: &str = "Manage database migrations with Alembic";
const HINT: &str = "says asf, a local router";

/// A host with the skills in its folder.
struct Rig {
    host: &'static str,
    user: User,
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run `.ci/run hosts`"))
}

fn rig_folder() -> PathBuf {
    Path::new(&variable("ASF_SHARED")).join("hosts/rig")
}

/// A program with nothing of this process's environment but the `PATH`.
fn cleared(program: &str, user: &User) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", variable("PATH")).env("HOME", user.root()).current_dir(user.project());
    command
}

/// The requests of one conversation that is started in `folder`.
pub fn requests_from(
    host: &str,
    user: &User,
    folder: &Path,
    prompt: &str,
    script: Value,
    extra: &[&str],
) -> Vec<String> {
    let (out, binary) = (tempfile::tempdir().unwrap(), format!("{}_BIN", host.to_uppercase()));
    let mut command = cleared("python3", user);
    command.env(&binary, variable(&binary)).arg("-B").arg(rig_folder().join(host).join("run.py"));
    command.arg("--home").arg(user.root()).arg("--project").arg(folder).arg("--out").arg(out.path());
    run(command.args(["--prompt", prompt, "--script", &script.to_string()]).args(extra), b"").exits(0);
    let mut files: Vec<PathBuf> = fs::read_dir(out.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.file_name().unwrap().to_string_lossy().starts_with("req"));
    files.sort();
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

impl Rig {
    fn new(host: &'static str) -> Self {
        let user = User::new();
        user.write(&format!(".{host}/.keep"), "");
        run(Command::new("cp").arg("-r").arg(variable("ASF_POOL")).arg(user.path(&format!(".{host}/skills"))), b"")
            .exits(0);
        Self { host, user }
    }

    /// The requests of one conversation, in which the model replies as `script` says.
    fn requests(&self, prompt: &str, script: Value, extra: &[&str]) -> Vec<String> {
        requests_from(self.host, &self.user, &self.user.project(), prompt, script, extra)
    }

    fn first(&self, prompt: &str) -> String {
        self.requests(prompt, json!([]), &[]).remove(0)
    }

    /// The longest plain phrase in the body of a skill, as it stands in a request.
    fn body_of(&self, skill: &str) -> String {
        let text = self.user.read(&format!(".{}/skills/{skill}/SKILL.md", self.host));
        let phrases = text.splitn(3, "---").nth(2).unwrap().split(|c: char| !c.is_ascii_alphanumeric() && c != ' ');
        phrases.max_by_key(|phrase| phrase.len()).unwrap().to_owned()
    }

    /// Installs, and checks the first request against `plain`, the one without asf.
    fn assert_trims(&self, plain: &str, listing: &str, percent: usize) -> String {
        self.user.ok(&["install", self.host, "--listing", listing]);
        let request = self.first(TASK);
        println!("{} --listing {listing}: {} bytes, from {}", self.host, request.len(), plain.len());
        assert!(request.len() * 100 <= plain.len() * (100 - percent));
        assert!(request.split_once(HINT).unwrap().1.contains(DESCRIPTION));
        assert!(request.contains("To search all installed skills"));
        request
    }

    /// Requests differ in ids and times, which have a nearly constant length.
    fn assert_restores(&self, plain: &str) {
        self.user.ok(&["uninstall", self.host]);
        let request = self.first(TASK);
        assert!(!request.contains(HINT) && !request.contains("query --host"));
        assert!(request.len().abs_diff(plain.len()) < plain.len() / 200, "{} and {}", request.len(), plain.len());
    }
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code() {
    let rig = Rig::new("claude");
    let plain = rig.first(TASK);
    assert!(rig.assert_trims(&plain, "names", 20).contains(r"\n- alembic\n"));
    assert!(!rig.first("thanks, that looks great").contains(HINT));

    let requests = rig.requests("hello", json!([{"tool": "Agent", "input": {"description": "d", "prompt": TASK, "subagent_type": "general-purpose", "run_in_background": false}}]), &[]);
    assert!(!requests[0].contains(HINT));
    let after_task = requests[1].split_once(&format!(r"{TASK}\n\n")).unwrap().1;
    assert!(after_task.split_once(HINT).unwrap().1.contains(DESCRIPTION));

    assert!(!rig.assert_trims(&plain, "none", 20).contains("a2a-protocol"));
    rig.user.skill(".claude/skills/kiln", "description: Fires\ndepends_on: [arxiv]", "");
    let load = |skill: &str| json!({"tool": "Skill", "input": {"skill": skill}});
    let requests = rig.requests("hello", json!([load("alembic"), load("kiln")]), &[]);
    assert!(!requests[0].contains(&rig.body_of("alembic")) && requests[1].contains(&rig.body_of("alembic")));
    assert!(requests[2].contains("- arxiv (needed by kiln"));
    fs::remove_dir_all(rig.user.path(".claude/skills/kiln")).unwrap();
    // Claude Code remembers which skills were used, and lists those first.
    fs::remove_file(rig.user.path(".claude.json")).unwrap();
    rig.assert_restores(&plain);
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code_through_settings_and_for_a_project() {
    let rig = Rig::new("claude");
    for flags in [&["--settings"][..], &["--project"]] {
        rig.user.ok(&[&["install", "claude"], flags].concat());
        assert_eq!(rig.first(TASK).matches(HINT).count(), 1, "{flags:?}");
        rig.user.ok(&["uninstall", "claude"]);
    }
}

#[test]
#[ignore = "needs the real Gemini CLI"]
fn gemini_cli() {
    let rig = Rig::new("gemini");
    let plain = rig.first(TASK);
    assert!(rig.assert_trims(&plain, "names", 70).contains("a2a-protocol"));
    assert!(!rig.first("thanks, that looks great").contains(HINT));
    assert!(!rig.assert_trims(&plain, "none", 70).contains("a2a-protocol"));

    // The copy's name depends on the conversation's id.
    let id = ["--", "--session-id", "00000000-0000-4000-8000-000000000001"];
    let transcript = rig.user.path(".gemini/tmp/project/chats/session.jsonl");
    let told = context(&rig.user.send(
        "gemini",
        "BeforeAgent",
        json!({"session_id": id[2], "transcript_path": transcript, "prompt": "/alembic"}),
    ));
    let copy = told.split_once("read ").unwrap().1.trim_end_matches('.');
    fs::remove_file(copy).unwrap();
    let requests = rig.requests("/alembic please", json!([{"name": "read_file", "args": {"file_path": copy}}]), &id);
    assert!(requests[0].contains(copy) && requests[1].contains(&rig.body_of("alembic")));
    rig.assert_restores(&plain);
}

#[test]
#[ignore = "needs the real Gemini CLI"]
fn gemini_cli_restricts_one_request_and_not_the_next() {
    let rig = Rig::new("gemini");
    let server =
        json!({"command": "python3", "args": [rig_folder().join("fixtures.py"), "mcp", "3", "odd"], "trust": true});
    rig.user.write(".gemini/settings.json", json!({"mcpServers": {"studio": server}}).to_string());
    rig.user.write(
        "tools.json",
        json!([{"name": "get.file/by name", "server": "studio", "description": KILN_DESCRIPTION}]).to_string(),
    );
    rig.user.ok(&["ingest", "../tools.json"]);
    rig.user.ok(&["install", "gemini", "--restrict-tools"]);
    let name = "mcp_studio_get.file_by_name";
    let requests = rig.requests(KILN, json!([{"name": name, "args": {"query": "x"}}]), &[]);
    let [first, second] = [0, 1].map(|at| serde_json::from_str::<Value>(&requests[at]).unwrap());
    assert_eq!(first["toolConfig"]["functionCallingConfig"], json!({"mode": "ANY", "allowedFunctionNames": [name]}));
    assert!(first["tools"][0]["functionDeclarations"].as_array().unwrap().iter().any(|tool| tool["name"] == name));
    assert_ne!(second["toolConfig"]["functionCallingConfig"]["mode"], "ANY");
}

#[test]
#[ignore = "needs the real Codex"]
fn codex() {
    let rig = Rig::new("codex");
    let plain = rig.first(TASK);
    // asf starts Codex to ask about trust, so it too runs without a network.
    let offline = |program: &str| {
        let mut command = cleared("unshare", &rig.user);
        let tools = Path::new(&variable("CODEX_BIN")).parent().unwrap().display().to_string();
        command.args(["-rn", program]).env("PATH", format!("{tools}:{}", variable("PATH")));
        command
    };
    let asf = |args: &[&str]| run(offline(ASF).args(args), b"");
    asf(&["install", "codex", "--listing", "none"]).exits(0).prints("until you trust it");
    asf(&["doctor"]).exits(1).prints("does not trust");
    let untrusted = rig.first(TASK);
    assert!(!untrusted.contains(HINT) && untrusted.contains("a2a-protocol"));

    trust_as_a_user_does(&rig.user, offline("codex"));
    asf(&["doctor"]).exits(0).prints("Codex trusts");
    asf(&["install", "codex", "--listing", "none"]).exits(0);
    let cat = format!("cat {}", rig.user.path(".codex/skills/alembic/SKILL.md").display());
    let requests = rig.requests(
        TASK,
        json!([{"js": format!("text(await tools.exec_command({{cmd: {cat:?}}}))")}]),
        &["--", "--sandbox", "danger-full-access"],
    );
    assert!(requests[0].contains(&cat[4..]) && requests[1].contains(&rig.body_of("alembic")));
    let request = rig.first(TASK);
    println!("codex --listing none: {} bytes, from {}", request.len(), plain.len());
    assert!(
        request.contains(DESCRIPTION) && request.contains("query --host codex") && !request.contains("a2a-protocol")
    );
    assert!(!rig.first("thanks, that looks great").contains(HINT));
    rig.assert_restores(&plain);
}

/// Writes what Codex's review dialog writes.
fn trust_as_a_user_does(user: &User, mut codex: Command) {
    let mut server =
        codex.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [user.project()]}}),
    ];
    messages.iter().for_each(|message| writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap());
    let mut replies = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let listed = replies.find(|reply| reply["id"] == 2).unwrap();
    server.wait().unwrap();
    let entry = |hook: &Value| format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    user.write(
        ".codex/config.toml",
        listed["result"]["data"][0]["hooks"].as_array().unwrap().iter().map(entry).collect::<String>(),
    );
}
