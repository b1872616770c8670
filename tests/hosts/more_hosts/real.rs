//! What the real CLIs send to a mock model, with 300 real skills.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{block, folder_of, path_in};
use crate::crowd::described;
use crate::git::Server;
use crate::install::{executable_at, run_as};
use crate::packages::{add, user_of};
use crate::real::requests_from;
use crate::support::{ids, run};
use crate::user::*;

/// It names no skill, and shares a word or two with several.
const CASUAL: &str = "ugh, my db schema changed again and now nothing lines up";
const NAMED: &str = "use the alembic skill";
const DESCRIPTION: &str = "Manage database migrations with Alembic";
const EVERYDAY: &str = "Use when about to claim work is complete";
const BODY_OF_XSTATE: &str = "createMachine";
const REFERENCE: &str = "Approved verbs only.";
const HINT: &str = "says asf, a local router";
const BACKGROUND: &str = "More of the installed skills (listed by asf):";

struct Rig {
    host: &'static str,
    user: User,
    /// The first request without asf.
    plain: String,
}

impl Rig {
    /// With the skills, with `powershell` as a package, and with asf installed from a place where it can be broken.
    fn new(host: &'static str) -> Self {
        let server = Server::new();
        server.skill("shells/powershell", "Conventions for writing PowerShell scripts", "");
        server.home.write("shells/powershell/verbs.md", REFERENCE);
        server.commit("shells");
        let (user, folder) = (user_of(&server), folder_of(host));
        add(&user, "shells", &[]).exits(0);
        user.write(&format!("{folder}/.keep"), "").write("project/build.ps1", "Write-Host hello");
        let pool = std::env::var("ASF_POOL").expect("run `.ci/run more-hosts`");
        run(Command::new("cp").arg("-r").arg(pool).arg(user.path(&format!("{folder}/skills"))), b"").exits(0);
        let mut rig = Self { host, user, plain: String::new() };
        rig.plain = rig.requests(CASUAL, json!([]), &[]).remove(0);
        run_as(&rig.user, executable_at(&rig.user, "bin/asf"), &["install", host], "").exits(0);
        rig
    }

    fn requests(&self, prompt: &str, script: Value, extra: &[&str]) -> Vec<String> {
        requests_from(self.host, &self.user, &self.user.project(), prompt, script, extra)
    }

    /// Two turns, in each of which the CLI starts anew. In the first the model loads `xstate`, reads a script, and goes
    /// on as `more` says. In the second it reads the package. Gives the requests of the first.
    fn converse(&self, percent_saved: usize, load: Value, read: fn(PathBuf) -> Value, more: &[Value]) -> Vec<String> {
        let script = [&[load, read(self.user.project().join("build.ps1"))], more].concat();
        let sent = self.requests(CASUAL, json!(script), &[]);
        println!("{} by default: {} bytes, from {}", self.host, sent[0].len(), self.plain.len());
        assert!(sent[0].len() * 100 <= self.plain.len() * (100 - percent_saved));
        let listing = listing(&sent[0]);
        assert!(listing.contains(EVERYDAY) && listing.contains("\n- xstate\n"), "{listing}");
        let background = sent[0].split_once(BACKGROUND).unwrap().1.split('"').next().unwrap().replace(r"\n", "\n");
        assert!(background.contains("database"), "{background}");
        assert!(!described(&background).iter().any(|id| described(&listing).contains(id)));
        assert!(!sent[0].contains(BODY_OF_XSTATE) && sent[1].contains(BODY_OF_XSTATE));
        assert!(!sent[1].contains("- powershell ("));

        let package = path_in(&sent[2], "powershell");
        let script = json!([read(package.with_file_name("verbs.md")), read(package)]);
        let later = self.requests("use the xano skill", script, &["--", "--continue"]).remove(2);
        assert!(later.contains(REFERENCE) && later.contains(r"name: powershell\n"));
        assert!(self::listing(&later) == listing, "the listing has changed");
        assert!(later.contains(CASUAL) && later.contains("- xano ("));

        let stats = self.stats();
        // One prompt is from before the install.
        assert_eq!(stats["replay"]["prompts"], 3);
        assert!(["xstate", "powershell"].iter().all(|id| ids(&stats, "used").contains(id)), "{stats}");
        assert!(stats["uptake"]["suggested"].as_u64() >= Some(2) && stats["uptake"]["background"].as_u64() > Some(0));
        sent
    }

    /// asf may start the host to read its transcripts, so it too runs without a network.
    fn stats(&self) -> Value {
        let program = std::env::var(format!("{}_BIN", self.host.to_uppercase())).unwrap();
        let path = format!("{}:/usr/bin:/bin", Path::new(&program).parent().unwrap().display());
        let asf = ["-rn", "env", &format!("PATH={path}"), crate::support::ASF, "stats", "--json", "--host", self.host];
        run_as(&self.user, "unshare", &asf, "").exits(0).json()
    }

    /// With this shell script for a program, or else with none, the model gets the prompt and the host's own listing.
    fn assert_harmless_when_broken(&self, script: Option<&str>) {
        let asf = self.user.path("bin/asf");
        fs::remove_file(&asf).unwrap();
        if let Some(script) = script {
            self.user.write("bin/asf", format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(&asf, fs::Permissions::from_mode(0o755)).unwrap();
        }
        self.assert_as_without_asf();
    }

    /// Requests differ in ids and times, which have a nearly constant length.
    fn assert_as_without_asf(&self) {
        let request = self.requests(CASUAL, json!([]), &[]).remove(0);
        assert!(request.contains(CASUAL) && listing(&request) == listing(&self.plain));
        assert!(request.len().abs_diff(self.plain.len()) < 100, "{} and {}", request.len(), self.plain.len());
    }

    fn assert_restores(&self) {
        self.user.ok(&["uninstall", self.host]);
        self.assert_as_without_asf();
    }
}

fn listing(request: &str) -> String {
    block(&request.replace(r"\n", "\n")).to_owned()
}

fn call(name: &str, arguments: Value) -> Value {
    json!({"name": name, "args": arguments})
}

#[track_caller]
fn assert_has_own_hint(of_subagent: &str, access: &str) {
    assert!(!of_subagent.contains(CASUAL));
    let hint = of_subagent.split_once(HINT).unwrap().1;
    assert!(hint.contains(&format!("- alembic ({access}")) && of_subagent.matches(DESCRIPTION).count() == 1, "{hint}");
}

#[test]
#[ignore = "needs the real OpenCode"]
fn opencode() {
    let rig = Rig::new("opencode");
    let read = |file| call("read", json!({"filePath": file}));
    let task = |kind| call("task", json!({"subagent_type": kind, "description": "d", "prompt": NAMED}));
    let file = rig.user.path(".config/opencode/skills/xstate/SKILL.md");
    let more = [task("general"), json!("Done."), task("explore"), read(file)];
    let sent = rig.converse(70, call("skill", json!({"name": "xstate"})), read, &more);
    assert_has_own_hint(&sent[3], "load it by this name");
    assert!(sent[3].len() < rig.plain.len() / 3);
    assert_has_own_hint(&sent[5], "read /");
    assert!(sent[6].contains(BODY_OF_XSTATE));

    let typed = rig.requests(NAMED, json!([]), &["--", "--command", "xstate"]).remove(0);
    assert!(typed.contains(BODY_OF_XSTATE) && !typed.contains(HINT));

    let denial = json!({"agent": {"build": {"permission": {"skill": {"alembic": "deny"}}}}});
    rig.user.write("project/opencode.json", denial.to_string());
    let request = rig.requests("use the alembic skill and the xano skill", json!([]), &[]).remove(0);
    assert!(request.contains("- xano (") && !request.contains("- alembic"));
    fs::remove_file(rig.user.path("project/opencode.json")).unwrap();

    rig.assert_harmless_when_broken(Some("exec sleep 50"));
    rig.assert_harmless_when_broken(Some(r#"echo '{"text": "", "context": 7}'"#));
    rig.assert_restores();
}

#[test]
#[ignore = "needs the real Copilot CLI"]
fn copilot_cli() {
    let rig = Rig::new("copilot");
    let read = |file| call("view", json!({"path": file}));
    let task = |kind| call("task", json!({"agent_type": kind, "name": "n", "description": "d", "prompt": NAMED}));
    let file = rig.user.path(".copilot/skills/xstate/SKILL.md");
    let more = [task("general-purpose"), json!("Done."), task("explore"), read(file)];
    let sent = rig.converse(0, call("skill", json!({"skill": "xstate"})), read, &more);
    assert_has_own_hint(&sent[3], "load it by this name");
    assert_has_own_hint(&sent[5], "read /");
    assert!(sent[6].contains(BODY_OF_XSTATE));

    // A trusted project may have asf's hooks for Claude Code, and for Copilot CLI a second time.
    rig.user.ok(&["install", "claude", "--project"]);
    rig.user.ok(&["install", "copilot", "--project"]);
    let request = rig.requests("use the xano skill", json!([]), &["--env", "COPILOT_ALLOW_ALL=true"]).remove(0);
    assert!(request.matches(HINT).count() == 1 && request.matches(BACKGROUND).count() <= 1);
    assert!(request.contains("- xano (load it by this name with the skill tool): "));
    ["claude", "copilot"].iter().for_each(|host| _ = rig.user.ok(&["uninstall", host, "--project"]));

    rig.assert_harmless_when_broken(None);
    rig.assert_restores();
}

#[test]
#[ignore = "needs the real Pi"]
fn pi() {
    let rig = Rig::new("pi");
    let read = |path| call("read", json!({"path": path}));
    let skills = rig.user.path(".pi/agent/skills");
    let sent = rig.converse(80, read(skills.join("xstate/SKILL.md")), read, &[]);
    assert_has(&listing(&sent[0]), &format!("The file of each of these is {}/NAME/SKILL.md", skills.display()));

    let typed = rig.requests("/skill:xstate go", json!([]), &[]).remove(0);
    assert!(typed.contains(BODY_OF_XSTATE) && !typed.contains(HINT));

    for flags in [&["--", "--no-skills"][..], &["--", "--tools", "grep"]] {
        let request = rig.requests(NAMED, json!([]), flags).remove(0);
        assert!(request.contains(NAMED) && !request.contains(DESCRIPTION), "{flags:?}");
    }

    // A project that is trusted for one run, with its own skill, a second install, and an extension that sets the prompt.
    rig.user.described("project/.pi/skills/kiln", KILN_DESCRIPTION).ok(&["install", "pi", "--project"]);
    let other =
        "export default (pi) => pi.on('before_agent_start', (it) => ({ systemPrompt: it.systemPrompt + 'Ahoy' }));";
    rig.user.write("project/.pi/extensions/ahoy.js", other);
    let request = rig.requests(KILN, json!([]), &["--", "--approve"]).remove(0);
    assert!(request.matches(HINT).count() == 1 && request.contains("- kiln (read "));
    assert!(request.contains("Ahoy") && request.len() < rig.plain.len() / 5);

    rig.assert_harmless_when_broken(None);
    rig.assert_restores();
}
