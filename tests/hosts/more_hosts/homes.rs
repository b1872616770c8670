//! What each of these hosts lists in a home with every kind of folder and setting, as in [`crate::homes`].

use serde_json::json;

use crate::homes::{Builder, Case, Listing, MARK, check, entry, request_text, routed_for};
use crate::user::User;

/// Skills that only some hosts load, in the folder `skills`.
fn with_odd_skills(skills: &str) -> Builder {
    let home = Builder::new();
    for folder in ["plain", "group/deep", "plain/inner", ".hidden/secret", "off-1", "off-2"] {
        home.skills(&[&format!("{skills}/{folder}")]);
    }
    home.skill(&format!("{skills}/folder"), "other name");
    home.0.skill(&format!("{skills}/nameless"), &format!("description: {MARK}nameless"), "Steps.");
    home.0.skill(&format!("{skills}/broken"), &format!("name: broken\ndescription: {MARK}broken use: never"), "Steps.");
    home.0.write(&format!("{skills}/bare/SKILL.md"), "Steps.");
    home.skills(&[".agents/skills/shared", ".claude/skills/claudes", "extra/added", "loose/.agents/skills/above"]);
    home.skills(&["repo/.agents/skills/root", "repo/app/.claude/skills/app"]);
    home
}

fn cases(everywhere: &[(&'static str, &'static str)], in_app: &[(&'static str, &'static str)]) -> Vec<Case> {
    let common = [("shared", ".agents/skills/shared"), ("added", "extra/added")];
    let case = |folder, more: &[_], own| Case { folder, listed: [&common, everywhere, more, &[own]].concat() };
    vec![
        case("repo/app", in_app, ("root", "repo/.agents/skills/root")),
        case("loose/below", &[], ("above", "loose/.agents/skills/above")),
    ]
}

fn opencode_home() -> (User, Vec<Case>) {
    let home = with_odd_skills(".config/opencode/skills");
    home.skills(&[".opencode/skill/singular", "repo/.opencode/skills/own", "repo/.opencode/skills/denied"]);
    let settings =
        json!({"skills": {"paths": ["~/extra"]}, "permission": {"skill": {"off-*": "deny", "off-2": "allow"}}});
    home.json(".config/opencode/opencode.jsonc", settings);
    home.json("repo/opencode.json", json!({"permission": {"skill": {"denied": "deny"}}}));
    // OpenCode also reads the folder of Claude Code's plugin, which has a skill `search`.
    home.skills(&[".claude/skills/search"]);
    home.0.ok(&["install", "claude"]);
    let everywhere = [
        ("search", ".claude/skills/search"),
        ("plain", ".config/opencode/skills/plain"),
        ("deep", ".config/opencode/skills/group/deep"),
        ("inner", ".config/opencode/skills/plain/inner"),
        ("off-2", ".config/opencode/skills/off-2"),
        ("other name", ".config/opencode/skills/folder"),
        ("broken", "broken"),
        ("singular", ".opencode/skill/singular"),
        ("claudes", ".claude/skills/claudes"),
    ];
    (home.0, cases(&everywhere, &[("own", "repo/.opencode/skills/own"), ("app", "repo/app/.claude/skills/app")]))
}

fn copilot_home() -> (User, Vec<Case>) {
    let home = with_odd_skills(".copilot/skills");
    home.skills(&["repo/.github/skills/own", "repo/.agents/skills/own", ".github/skills/of-home"]);
    home.skill(".copilot/skills/slashed", "a/b");
    let plugin = |name: &str, is_on: bool| {
        let folder = format!(".copilot/installed-plugins/_direct/{name}");
        home.skills(&[&format!("{folder}/skills/of-{name}")]);
        home.json(&format!("{folder}/plugin.json"), json!({"name": name}));
        let (path, time) = (home.absolute(&folder), "2026-01-01T00:00:00Z");
        let source = json!({"source": "local", "path": path});
        json!({"name": name, "marketplace": "", "installed_at": time, "cache_path": path, "enabled": is_on, "source": source})
    };
    home.json(".copilot/config.json", json!({"installedPlugins": [plugin("on", true), plugin("off", false)]}));
    let settings = json!({"skillDirectories": [home.absolute("extra")], "disabledSkills": ["off-1", "off-2"]});
    home.json(".copilot/settings.json", settings);
    let everywhere = [
        ("plain", ".copilot/skills/plain"),
        ("deep", ".copilot/skills/group/deep"),
        ("other-name", ".copilot/skills/folder"),
        ("nameless", "nameless"),
        ("of-on", ".copilot/installed-plugins/_direct/on/skills/of-on"),
    ];
    let mut cases = cases(&everywhere, &[("own", "repo/.github/skills/own"), ("app", "repo/app/.claude/skills/app")]);
    cases[1].listed.push(("of-home", ".github/skills/of-home"));
    (home.0, cases)
}

fn moved_copilot_home() -> (User, Vec<Case>) {
    let mut home = Builder::new();
    home.skills(&[".agents/skills/shared", ".copilot/skills/unmoved", "work/skills/moved"]);
    home.0.env.push(("COPILOT_HOME", home.absolute("work")));
    let (moved, shared) = (("moved", "work/skills/moved"), ("shared", ".agents/skills/shared"));
    (
        home.0,
        vec![Case { folder: "repo", listed: vec![moved] }, Case { folder: "project", listed: vec![moved, shared] }],
    )
}

fn pi_home() -> (User, Vec<Case>) {
    let home = with_odd_skills(".pi/agent/skills");
    home.skills(&["repo/app/.pi/skills/own", "repo/.pi/skills/too-high", "worktree/.pi/skills/untrusted"]);
    home.skills(&[".agents/skills/plain", "kit/skills/of-kit", "kit/skills/unwanted"]);
    home.skills(&[".pi/agent/npm/node_modules/@a/b/docs/of-npm", ".pi/agent/git/example.com/a/c/skills/of-git"]);
    let manifest = json!({"name": "@a/b", "version": "1.0.0", "pi": {"skills": ["./docs"]}});
    home.json(".pi/agent/npm/node_modules/@a/b/package.json", manifest);
    let packages =
        json!([{"source": "../../kit", "skills": ["!unwanted"]}, "npm:@a/b@1.0.0", "git:example.com/a/c@v1"]);
    home.json(
        ".pi/agent/settings.json",
        json!({"skills": ["~/extra", "!off-*", "+skills/off-2"], "packages": packages}),
    );
    home.json(".pi/agent/trust.json", json!({home.absolute("repo"): true, home.absolute("loose"): true}));
    let everywhere = [
        ("plain", ".pi/agent/skills/plain"),
        ("deep", ".pi/agent/skills/group/deep"),
        ("off-2", ".pi/agent/skills/off-2"),
        ("other name", ".pi/agent/skills/folder"),
        ("nameless", "nameless"),
        ("of-kit", "kit/skills/of-kit"),
        ("of-npm", ".pi/agent/npm/node_modules/@a/b/docs/of-npm"),
        ("of-git", ".pi/agent/git/example.com/a/c/skills/of-git"),
    ];
    let mut cases = cases(&everywhere, &[("own", "repo/app/.pi/skills/own")]);
    cases.push(Case { folder: "worktree", listed: cases[1].listed[..cases[1].listed.len() - 1].to_vec() });
    (home.0, cases)
}

fn listed_by(host: &'static str) -> impl Fn(&User, &str) -> Listing {
    move |user, folder| {
        let variables: Vec<String> = user.env.iter().map(|(name, value)| format!("--env={name}={value}")).collect();
        let text = request_text(host, user, folder, &variables.iter().map(String::as_str).collect::<Vec<_>>());
        let entries = super::block(&text).split("<name>").skip(1).map(|entry| entry.split_once("</name>").unwrap());
        entries.filter_map(|(name, rest)| entry(name, rest.split(['<', '>']).nth(2).unwrap())).collect()
    }
}

#[test]
fn asf_routes_what_each_host_lists() {
    check(opencode_home(), routed_for("opencode"));
    check(copilot_home(), routed_for("copilot"));
    check(moved_copilot_home(), routed_for("copilot"));
    check(pi_home(), routed_for("pi"));
}

#[test]
#[ignore = "needs the real OpenCode"]
fn the_real_opencode_lists_the_same() {
    check(opencode_home(), listed_by("opencode"));
}

#[test]
#[ignore = "needs the real Copilot CLI"]
fn the_real_copilot_cli_lists_the_same() {
    check(copilot_home(), listed_by("copilot"));
    check(moved_copilot_home(), listed_by("copilot"));
}

#[test]
#[ignore = "needs the real Pi"]
fn the_real_pi_lists_the_same() {
    check(pi_home(), listed_by("pi"));
}
