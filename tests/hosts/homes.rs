//! A home for each host with plugins, scopes, overrides, a worktree and subfolders, and what the host lists there.
//! `cargo test` checks asf against these lists, and the ignored tests check the real CLIs against the same lists.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::sources::prompt_file;
use crate::support::run;
use crate::user::User;

/// Opens every description here, and is followed by the file's place in the home.
pub const MARK: &str = "Fixture at ";

/// A host started in `folder`, and the name and place of everything that it offers its model there.
pub struct Case {
    pub folder: &'static str,
    pub listed: Vec<(&'static str, &'static str)>,
}

pub type Listing = BTreeSet<(String, String)>;

pub struct Builder(pub User);

impl Builder {
    pub fn skills(&self, folders: &[&str]) {
        folders.iter().for_each(|folder| self.skill(folder, folder.rsplit('/').next().unwrap()));
    }

    pub fn skill(&self, folder: &str, name: &str) {
        self.0.skill(folder, &format!("name: '{name}'\ndescription: {MARK}{folder}"), "Steps.");
    }

    fn commands(&self, files: &[&str]) {
        files.iter().for_each(|file| prompt_file(&self.0, file, &format!("description: {MARK}{file}")));
    }

    fn subagent(&self, file: &str, name: &str) {
        prompt_file(&self.0, file, &format!("name: {name}\ndescription: {MARK}{file}"));
    }

    pub fn json(&self, file: &str, value: Value) {
        self.0.write(file, value.to_string());
    }

    pub fn absolute(&self, relative: &str) -> String {
        self.0.root().canonicalize().unwrap().join(relative).display().to_string()
    }

    /// A repository in `repo` with the subfolder `app`, and its linked worktree in `worktree`.
    pub fn new() -> Self {
        let home = Self(User::new());
        for folder in ["repo/.git/objects", "repo/.git/refs", "repo/app", "loose/below"] {
            fs::create_dir_all(home.0.path(folder)).unwrap();
        }
        (home.0.write("repo/.git/HEAD", "ref: refs/heads/main\n"))
            .write("repo/.git/worktrees/worktree/HEAD", "ref: refs/heads/topic\n")
            .write("repo/.git/worktrees/worktree/commondir", "../..\n")
            .write("repo/.git/worktrees/worktree/gitdir", home.absolute("worktree/.git") + "\n")
            .write("worktree/.git", format!("gitdir: {}\n", home.absolute("repo/.git/worktrees/worktree")));
        home
    }
}

fn claude_home() -> (User, Vec<Case>) {
    let home = Builder::new();
    home.skills(&[".claude/skills/mine", ".claude/skills/off", ".claude/skills/off-at-root", ".claude/skills/a/deep"]);
    home.skills(&[".claude/skills/.dotted"]);
    home.skill(".claude/skills/folder", "another-name");
    home.commands(&[".claude/commands/git/sync.md", ".claude/commands/mine.md", ".claude/commands/near.md"]);
    home.subagent(".claude/agents/team/file.md", "mine");
    home.subagent(".claude/agents/reviewer.md", "reviewer");
    home.subagent(".claude/agents/denied.md", "denied");
    home.commands(&[".claude/agents/nameless.md"]);

    home.skills(&["repo/.claude/skills/mine", "repo/.claude/skills/near", "repo/app/.claude/skills/near"]);
    home.commands(&["repo/.claude/commands/git/sync.md", "repo/.claude/commands/rollback.md"]);
    home.subagent("repo/.claude/agents/reviewer.md", "reviewer");
    home.commands(&["worktree/.claude/commands/own.md"]);
    home.skills(&["loose/.claude/skills/above"]);
    for (folder, name) in [("repo/app/.claude/skills/trusted", "trusted"), ("loose/below/.claude/skills/no", "no")] {
        home.json(&format!("{folder}/.claude-plugin/plugin.json"), json!({"name": name}));
        home.skills(&[&format!("{folder}/skills/x")]);
    }
    home.json(".claude.json", json!({"projects": {home.absolute("repo"): {"hasTrustDialogAccepted": true}}}));

    let manifest = json!({"name": "local", "skills": "./more", "commands": ["./one.md"], "agents": ["./crew/z.md"]});
    home.json(".claude/skills/local/.claude-plugin/plugin.json", manifest);
    home.skills(&[".claude/skills/local/more/added", ".claude/skills/local/skills/usual"]);
    home.commands(&[".claude/skills/local/one.md", ".claude/skills/local/commands/replaced.md"]);
    home.subagent(".claude/skills/local/crew/z.md", "zed");

    let version = |number: &str| {
        let folder = format!(".claude/plugins/cache/shop/kit/{number}");
        home.json(&format!("{folder}/.claude-plugin/plugin.json"), json!({"name": "kit", "version": number}));
        home.skills(&[&format!("{folder}/skills/tool")]);
        home.absolute(&folder)
    };
    let installs = json!([
        {"scope": "project", "projectPath": home.absolute("loose/below"), "installPath": version("1.0.0")},
        {"scope": "user", "installPath": version("2.0.0")},
        {"scope": "project", "projectPath": home.absolute("repo/app"), "installPath": version("3.0.0")},
    ]);
    home.commands(&[".claude/plugins/cache/shop/kit/2.0.0/commands/db/seed.md"]);
    home.commands(&[".claude/plugins/cache/shop/kit/2.0.0/agents/ops/oncall.md"]);
    home.0.write(".claude/plugins/cache/shop/kit/2.0.0/commands/undescribed.md", "Steps.");
    home.json(".claude/plugins/installed_plugins.json", json!({"version": 2, "plugins": {"kit@shop": installs}}));
    let (source, location) = (json!({"source": "github", "repo": "example/shop"}), ".claude/plugins/marketplaces/shop");
    let shop =
        json!({"source": source, "installLocation": home.absolute(location), "lastUpdated": "2026-01-01T00:00:00Z"});
    home.json(".claude/plugins/known_marketplaces.json", json!({"shop": shop}));
    let catalog = json!({"name": "shop", "owner": {"name": "shop"}, "plugins": [{"name": "kit", "source": "./kit"}]});
    home.json(&format!("{location}/.claude-plugin/marketplace.json"), catalog);

    let settings = json!({
        "enabledPlugins": {"kit@shop": true},
        "skillOverrides": {"off": "off", "another-name": "off", "kit:tool": "off"},
        "permissions": {"deny": ["Agent(denied)"]},
        "env": {"CUT": "HALF"},
    });
    home.0.write(".claude/settings.json", settings.to_string().replace("HALF", r"\ud83d"));
    home.json("repo/.claude/settings.local.json", json!({"skillOverrides": {"off-at-root": "off"}}));
    home.json("repo/.claude/settings.json", json!({"skillOverrides": {"mine": "off"}}));
    home.json("worktree/.claude/settings.json", json!({"enabledPlugins": {"kit@shop": false}}));
    home.0.write("loose/below/.claude/settings.json", r#"{"skillOverrides": {"mine": "off"}} // discarded"#);

    let everywhere = [
        ("mine", ".claude/skills/mine"),
        (".dotted", ".claude/skills/.dotted"),
        ("folder", ".claude/skills/folder"),
        ("git:sync", ".claude/commands/git/sync.md"),
        ("@mine", ".claude/agents/team/file.md"),
        ("local:added", ".claude/skills/local/more/added"),
        ("local:usual", ".claude/skills/local/skills/usual"),
        ("local:one", ".claude/skills/local/one.md"),
        ("@local:zed", ".claude/skills/local/crew/z.md"),
    ];
    let case = |folder, more: &[_]| Case { folder, listed: [&everywhere, more].concat() };
    let in_subfolder = [
        ("near", "repo/app/.claude/skills/near"),
        ("rollback", "repo/.claude/commands/rollback.md"),
        ("@reviewer", "repo/.claude/agents/reviewer.md"),
        ("trusted:x", "repo/app/.claude/skills/trusted/skills/x"),
        ("kit:tool", ".claude/plugins/cache/shop/kit/2.0.0/skills/tool"),
        ("kit:db:seed", ".claude/plugins/cache/shop/kit/2.0.0/commands/db/seed.md"),
        ("@kit:ops:oncall", ".claude/plugins/cache/shop/kit/2.0.0/agents/ops/oncall.md"),
    ];
    let in_worktree = [
        ("near", "repo/.claude/skills/near"),
        ("own", "worktree/.claude/commands/own.md"),
        ("@reviewer", "repo/.claude/agents/reviewer.md"),
    ];
    let in_no_repository = [
        ("above", "loose/.claude/skills/above"),
        ("near", ".claude/commands/near.md"),
        ("off-at-root", ".claude/skills/off-at-root"),
        ("@reviewer", ".claude/agents/reviewer.md"),
        ("kit:tool", ".claude/plugins/cache/shop/kit/1.0.0/skills/tool"),
    ];
    let cases =
        [case("repo/app", &in_subfolder), case("worktree", &in_worktree), case("loose/below", &in_no_repository)];
    (home.0, cases.into())
}

fn gemini_home() -> (User, Vec<Case>) {
    let mut home = Builder::new();
    home.0.env.push(("GEMINI_CLI_TRUST_WORKSPACE", "true".to_owned()));
    home.skills(&[".gemini/skills/mine", ".gemini/skills/both", ".agents/skills/both", ".gemini/skills/off"]);
    home.skills(&[".gemini/skills/.hidden", ".gemini/skills/a/deep", ".claude/skills/foreign"]);
    home.skill(".gemini/skills/folder", "odd:name");
    home.skills(&["repo/.gemini/skills/mine", "repo/app/.agents/skills/app", "worktree/.gemini/skills/own"]);
    for name in ["first", "second", "not-in-repo", "only-in-repo"] {
        home.json(
            &format!(".gemini/extensions/{name}/gemini-extension.json"),
            json!({"name": name, "version": "1.0.0"}),
        );
    }
    home.skills(&[".gemini/extensions/first/skills/shared", ".gemini/extensions/second/skills/shared"]);
    home.skills(&[".gemini/extensions/not-in-repo/skills/away", ".gemini/extensions/only-in-repo/skills/here"]);
    let (everywhere, repo) = (home.absolute("*"), home.absolute("repo/*"));
    let enablement = json!({
        "not-in-repo": {"overrides": [format!("!{repo}")]},
        "only-in-repo": {"overrides": [format!("!{everywhere}"), repo]},
    });
    home.json(".gemini/extensions/extension-enablement.json", enablement);
    home.json(".gemini/settings.json", json!({"skills": {"disabled": ["OFF"]}}));
    home.0.write("worktree/.gemini/settings.json", r#"{"skills": {"disabled": ["both"]}, "cut": "\ud83d"} // read"#);

    let everywhere = [("odd-name", ".gemini/skills/folder"), ("shared", ".gemini/extensions/second/skills/shared")];
    let case = |folder, more: &[_]| Case { folder, listed: [&everywhere, more].concat() };
    let at_root = [
        ("mine", "repo/.gemini/skills/mine"),
        ("both", ".agents/skills/both"),
        ("here", ".gemini/extensions/only-in-repo/skills/here"),
    ];
    let in_worktree = [
        ("mine", ".gemini/skills/mine"),
        ("own", "worktree/.gemini/skills/own"),
        ("away", ".gemini/extensions/not-in-repo/skills/away"),
    ];
    (home.0, vec![case("repo", &at_root), case("worktree", &in_worktree)])
}

fn codex_home() -> (User, Vec<Case>) {
    let home = Builder::new();
    home.skills(&[".codex/skills/mine", ".agents/skills/a/b/deep", ".agents/skills/.archive/old"]);
    home.skills(&[".agents/skills/off-by-file", ".agents/skills/on-despite-folder", ".agents/skills/on-again"]);
    home.skill(".agents/skills/folder", "odd:name");
    home.json(".agents/skills/unpacked/.claude-plugin/plugin.json", json!({"name": "pack"}));
    home.skill(".agents/skills/unpacked/skills/folder", "written");
    home.skills(&[".agents/skills/unpacked/skills/off"]);
    home.json("elsewhere/.codex-plugin/plugin.json", json!({}));
    home.skills(&["elsewhere/skills/linked"]);
    symlink(home.0.path("elsewhere/skills/linked"), home.0.path(".agents/skills/linked")).unwrap();
    home.skills(&["repo/.agents/skills/root", "repo/app/.codex/skills/app", "worktree/.agents/skills/own"]);

    for (plugin, manifest) in [
        ("kit/1.10.0", json!({"name": "kit"})),
        ("kit/1.9.0", json!({"name": "kit"})),
        ("moved/local", json!({"name": "moved", "skills": "./my-skills/"})),
        ("disabled/1.0.0", json!({"name": "disabled"})),
    ] {
        let folder = format!(".codex/plugins/cache/shop/{plugin}");
        home.json(&format!("{folder}/.codex-plugin/plugin.json"), manifest);
        home.skills(&[&format!("{folder}/skills/usual"), &format!("{folder}/my-skills/custom")]);
    }
    let plugin = |name: &str, enabled: bool| format!("[plugins.'{name}@shop']\nenabled = {enabled}\n");
    let rule =
        |key: &str, value: &str, enabled: bool| format!("[[skills.config]]\n{key} = '{value}'\nenabled = {enabled}\n");
    let config = [
        "[skills.bundled]\nenabled = false\n".to_owned(),
        plugin("kit", true),
        plugin("moved", true),
        plugin("disabled", false),
        rule("name", "pack:off", false),
        rule("name", "written", false),
        rule("path", &home.absolute(".agents/skills/off-by-file/SKILL.md"), false),
        rule("path", &home.absolute(".agents/skills/on-despite-folder"), false),
        rule("name", "on-again", false),
        rule("path", &home.absolute(".agents/skills/on-again/SKILL.md"), true),
    ];
    home.0.write(".codex/config.toml", config.concat());

    let everywhere = [
        ("mine", ".codex/skills/mine"),
        ("deep", ".agents/skills/a/b/deep"),
        ("odd:name", ".agents/skills/folder"),
        ("on-despite-folder", ".agents/skills/on-despite-folder"),
        ("on-again", ".agents/skills/on-again"),
        ("pack:written", ".agents/skills/unpacked/skills/folder"),
        ("elsewhere:linked", "elsewhere/skills/linked"),
        ("kit:usual", ".codex/plugins/cache/shop/kit/1.10.0/skills/usual"),
        ("moved:custom", ".codex/plugins/cache/shop/moved/local/my-skills/custom"),
    ];
    let case = |folder, more: &[_]| Case { folder, listed: [&everywhere, more].concat() };
    let in_subfolder = [("root", "repo/.agents/skills/root"), ("app", "repo/app/.codex/skills/app")];
    (home.0, vec![case("repo/app", &in_subfolder), case("worktree", &[("own", "worktree/.agents/skills/own")])])
}

#[track_caller]
pub fn check((user, cases): (User, Vec<Case>), listing: impl Fn(&User, &str) -> Listing) {
    for Case { folder, listed } in cases {
        let expected: Listing = listed.into_iter().map(|(name, place)| (name.to_owned(), place.to_owned())).collect();
        let found = listing(&user, folder);
        let (missing, extra): (Vec<_>, Vec<_>) =
            (expected.difference(&found).collect(), found.difference(&expected).collect());
        assert!(missing.is_empty() && extra.is_empty(), "in {folder}, missing {missing:?}, extra {extra:?}");
    }
}

pub fn entry(name: &str, description: &str) -> Option<(String, String)> {
    Some((name.to_owned(), description.strip_prefix(MARK)?.split(' ').next()?.to_owned()))
}

pub fn routed_for(host: &'static str) -> impl Fn(&User, &str) -> Listing {
    move |user, folder| {
        let mut command = user.command(&["list", "--json", "--host", host]);
        let listing = run(command.current_dir(user.path(folder)), b"").exits(0).json();
        let rows = listing["skills"].as_array().unwrap().iter();
        rows.map(|row| entry(row["id"].as_str().unwrap(), row["description"].as_str().unwrap()).unwrap()).collect()
    }
}

/// All the text of the first request that the real CLI sends from `folder`.
pub fn request_text(host: &str, user: &User, folder: &str, extra: &[&str]) -> String {
    fn strings(value: &Value) -> Vec<&str> {
        let children =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values()));
        value.as_str().into_iter().chain(children.flat_map(strings)).collect()
    }
    let requests = crate::real::requests_from(host, user, &user.path(folder), "hello", json!([]), extra);
    strings(&serde_json::from_str(&requests[0]).unwrap()).join("\n")
}

/// The name and the description on each line such as `- name (alias): description`.
fn bullets(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let entries = text.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
    entries.map(|(name, description)| (name.split(' ').next().unwrap(), description))
}

/// The names in a host module's list of bundled skills.
fn bundled(list: &str) -> BTreeSet<String> {
    let list: Vec<Value> = serde_json::from_str(list).unwrap();
    list.iter().map(|skill| skill["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn asf_routes_what_claude_code_lists() {
    check(claude_home(), routed_for("claude"));
}

#[test]
fn asf_routes_what_gemini_cli_lists() {
    check(gemini_home(), routed_for("gemini"));
}

#[test]
fn asf_routes_what_codex_lists() {
    check(codex_home(), routed_for("codex"));
}

#[test]
#[ignore = "needs the real Claude Code"]
fn the_real_claude_code_lists_the_same() {
    check(claude_home(), |user, folder| {
        let text = request_text("claude", user, folder, &[]);
        let section = |heading| text.split_once(heading).unwrap().1.trim_start().split("\n\n").next().unwrap();
        let skills = section("The following skills are available for use with the Skill tool:");
        let others = bullets(skills).filter(|(_, description)| !description.starts_with(MARK));
        let others: BTreeSet<String> = others.map(|(name, _)| name.to_owned()).collect();
        assert_eq!(others, bundled(include_str!("../../crates/hosts/src/claude/bundled.json")));
        let subagents = bullets(section("Available agent types for the Agent tool:"));
        let subagents = subagents.filter_map(|(name, description)| entry(&format!("@{name}"), description));
        bullets(skills).filter_map(|(name, description)| entry(name, description)).chain(subagents).collect()
    });
}

#[test]
#[ignore = "needs the real Gemini CLI"]
fn the_real_gemini_cli_lists_the_same() {
    fn element<'a>(text: &'a str, tag: &str) -> &'a str {
        text.split_once(&format!("<{tag}>")).unwrap().1.split_once(&format!("</{tag}>")).unwrap().0
    }
    check(gemini_home(), |user, folder| {
        let text = request_text("gemini", user, folder, &[]);
        let skills = text.split("<skill>").skip(1).map(|skill| (element(skill, "name"), element(skill, "description")));
        let (ours, others): (Vec<_>, Vec<_>) = skills.partition(|(_, description)| description.starts_with(MARK));
        let others: BTreeSet<String> = others.into_iter().map(|(name, _)| name.to_owned()).collect();
        assert_eq!(others, bundled(include_str!("../../crates/hosts/src/gemini/bundled.json")));
        ours.into_iter().filter_map(|(name, description)| entry(name, description)).collect()
    });
}

#[test]
#[ignore = "needs the real Codex"]
fn the_real_codex_lists_the_same() {
    check(codex_home(), |user, folder| {
        let text = request_text("codex", user, folder, &["--", "--disable", "omit_skill_descriptions"]);
        bullets(&text).filter_map(|(name, description)| entry(name, description)).collect()
    });
}
