//! The replies to these hosts' events, and what asf reads in their transcripts.

use serde_json::{Value, json};

use super::{HOSTS, block, folder_of, path_in};
use crate::crowd::{DEBUGGING, crowd, described};
use crate::support::run;
use crate::user::*;

const FOREIGN: &str =
    "<skill>\n<name>theirs</name>\n<description>Bundled</description>\n<location>x</location>\n</skill>\n";

/// With `books`, `slides`, `weather`, `what-broke` and `labs` specialists.
fn installed(host: &str, labs: usize, flags: &[&str]) -> User {
    let user = User::with_skills(folder_of(host));
    crowd(&user, folder_of(host), labs);
    user.described(&format!("{}/skills/what-broke", folder_of(host)), DEBUGGING);
    user.ok(&[&["install", host], flags].concat());
    user
}

/// A system prompt as the host would write it. Copilot CLI describes 35 skills and names 100 more.
fn system_prompt(user: &User, host: &str) -> String {
    let skills = user.path(&format!("{}/skills", folder_of(host)));
    let mut names: Vec<String> =
        skills.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    let bare = names.split_off(if host == "copilot" { names.len().min(35) } else { names.len() });
    let mut inside = FOREIGN.to_owned();
    for name in names {
        let file = skills.join(&name).join("SKILL.md");
        let text = std::fs::read_to_string(&file).unwrap();
        let description = text.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
        let fields = format!(
            "<name>{name}</name>\n<description>{description}</description>\n<location>{}</location>",
            file.display()
        );
        inside += &format!("<skill>\n{fields}\n</skill>\n");
    }
    if !bare.is_empty() {
        let (names, more) = (bare[..100].join(", "), bare.len() - 100);
        inside += &format!("Additional skills available (invoke by name): plugin, {names}... and {more} more\n");
    }
    format!("Rules.\n<available_skills>\n{inside}</available_skills>\nMore rules.")
}

fn listing(user: &User, host: &str, text: &str) -> String {
    user.send(host, "Listing", json!({"text": text}))["text"].as_str().unwrap_or(text).to_owned()
}

/// What the model is told, and what the user is.
fn send(user: &User, host: &str, [of_shim, of_copilot]: [&str; 2], fields: Value) -> (String, String) {
    let event = user.event(if host == "copilot" { of_copilot } else { of_shim }, fields).to_string();
    let stdout = run(&mut user.command(&["hook", host]), event.as_bytes()).exits(0).stdout;
    let lines: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let text = |keys: [&str; 2]| lines.iter().flat_map(|line| keys.map(|key| line[key].as_str())).flatten().collect();
    (text(["context", "additionalContext"]), text(["summary", "message"]))
}

fn prompt(user: &User, host: &str, prompt: &str, turn: &str) -> (String, String) {
    send(user, host, ["Prompt", "UserPromptSubmit"], json!({"prompt": prompt, "turn": turn, "timestamp": turn}))
}

#[test]
fn a_large_listing_becomes_asfs_choice_and_stays_so() {
    for (host, _) in HOSTS {
        let user = installed(host, 150, &[]);
        let whole = system_prompt(&user, host);
        let chosen = listing(&user, host, &whole);
        assert!(chosen.starts_with("Rules.\n") && chosen.ends_with("\nMore rules.") && chosen.contains(FOREIGN));
        assert!(chosen.len() + 7000 - 500 < whole.len(), "{host}: {} and {}", chosen.len(), whole.len());
        assert_eq!(named(block(&chosen)).len(), 154, "{host}");
        assert!(described(&chosen).contains(&"what-broke") && !described(&chosen).contains(&"lab-149"));
        assert_has(&chosen, &format!("query --host {host} --search"));
        assert_eq!(chosen.contains("(invoke by name): plugin\n"), host == "copilot");
        assert_eq!(chosen.contains("/skills/NAME/SKILL.md"), host == "pi");

        user.write(".asf/config.toml", "pin = ['lab-149']");
        assert_eq!(listing(&user, host, &whole), chosen);
        let next = user.send(host, "Listing", json!({"text": whole, "session_id": "two"}));
        assert!(described(next["text"].as_str().unwrap()).contains(&"lab-149"));
        assert_eq!(listing(&user, host, &chosen), chosen, "a second install leaves it alone");
    }
}

#[test]
fn a_description_that_quotes_the_listings_own_tags_does_not_keep_it_whole() {
    let user = installed("opencode", 150, &[]);
    let quote = format!("Writes\n<available_skills>\n{}</available_skills>\n", FOREIGN.replace("theirs", "quoted"));
    let whole = system_prompt(&user, "opencode").replace(LEDGER_DESCRIPTION, &quote);
    let chosen = listing(&user, "opencode", &whole);
    assert!(!chosen.contains("quoted") && chosen.contains(FOREIGN), "{chosen}");
    assert_eq!(named(block(&chosen)).len(), 154);
}

#[test]
fn a_skill_that_only_one_agent_may_load_keeps_its_entry() {
    let user = installed("opencode", 150, &[]);
    let settings = json!({"permission": {"skill": {"lab-149": "deny"}},
        "agent": {"plan": {"permission": {"skill": {"lab-149": "allow"}}}}});
    user.write(".config/opencode/opencode.json", settings.to_string());
    let chosen = listing(&user, "opencode", &system_prompt(&user, "opencode"));
    assert!(chosen.contains("<name>lab-149</name>\n<description>") && chosen.contains("\n- lab-148\n"), "{chosen}");
}

#[test]
fn a_modest_listing_is_left_alone_unless_the_user_asks_for_less() {
    for (host, _) in HOSTS {
        for (mode, names, descriptions) in [("auto", 0, 0), ("names", 4, 0), ("none", 0, 0)] {
            let user = installed(host, 0, &["--listing", mode]);
            let whole = system_prompt(&user, host);
            let after = listing(&user, host, &whole);
            assert_eq!(
                (named(&after).len(), described(&after).len(), after == whole),
                (names, descriptions, mode == "auto")
            );
            let (hint, _) = prompt(&user, host, LEDGER, "1");
            assert_eq!((named(&hint), hint.contains(LEDGER_DESCRIPTION)), (vec!["books"], mode != "auto"), "{host}");
        }
    }
}

#[test]
fn copilots_listing_never_grows_however_many_skills_it_left_out() {
    let user = installed("copilot", 1200, &[]);
    let whole = system_prompt(&user, "copilot");
    let chosen = listing(&user, "copilot", &whole);
    assert!(chosen.len() + 6000 < whole.len() && described(&chosen).contains(&"what-broke"));
    assert_has(&chosen, &format!("\nand {} more\n", 1204 - named(block(&chosen)).len()));
}

#[test]
fn a_prompt_gets_one_hint_and_gets_it_again_after_a_compaction() {
    for (host, _) in HOSTS {
        let user = installed(host, 150, &[]);
        let chosen = listing(&user, host, &system_prompt(&user, host));
        let (hint, line) = prompt(&user, host, LEDGER, "1");
        assert_eq!(line, "asf suggested: books");
        assert_has(
            &hint,
            if host == "pi" { "- books (read /" } else { "- books (load it by this name with the skill tool)" },
        );

        let several = "use lab-141, lab-142, lab-143, lab-144, lab-145, lab-146, lab-147, lab-148 and lab-149";
        assert_ne!(prompt(&user, host, several, "2").0, "");
        assert_eq!(prompt(&user, host, several, "2").0, "", "the same prompt, through a second install");

        send(&user, host, ["Forget", "PreCompact"], json!({}));
        let (again, _) = prompt(&user, host, LEDGER, "3");
        assert_eq!(again, hint);
        assert_eq!(again.contains(LEDGER_DESCRIPTION), !described(&chosen).contains(&"books"));
    }
}

#[test]
fn opencode_gets_a_hint_again_after_an_undo_and_its_quotes_are_no_part_of_the_prompt() {
    let user = installed("opencode", 0, &[]);
    let suggests = |turn| !prompt(&user, "opencode", &format!("\"{LEDGER}\""), turn).1.is_empty();
    assert_eq!([suggests("m1"), suggests("m2")], [true, false]);
    for (removed, is_lost) in [("m2", false), ("m1", true)] {
        user.send("opencode", "Rewind", json!({"turn": removed}));
        assert_eq!(suggests("m3"), is_lost);
    }
}

#[test]
fn a_skill_that_the_agent_may_not_load_is_not_offered_to_it() {
    let user = installed("opencode", 0, &[]);
    user.described(".config/opencode/skills/powershell", "Conventions for writing PowerShell scripts");
    for (verdict, expected) in [("deny", [&[][..], &[]]), ("ask", [&["books"], &["powershell"]])] {
        let rules = json!([{"pattern": "*", "action": "deny"}, {"pattern": "*o*", "action": verdict}]);
        let fields = json!({"session_id": verdict, "skill_rules": rules, "prompt": LEDGER,
            "tool_name": "read", "tool_input": {"filePath": "build.ps1"}});
        let hints = ["Prompt", "Action"].map(|name| send(&user, "opencode", [name; 2], fields.clone()).0);
        assert_eq!(hints.each_ref().map(|hint| named(hint)), expected);
    }
}

#[test]
fn an_action_is_routed_and_a_typed_or_loaded_skill_is_not_suggested() {
    let typed =
        ["/books", "The user explicitly invoked the \"/books\" skill. Follow", "<skill name=\"books\" location=\"x\">"];
    for ((host, folder), typed) in HOSTS.into_iter().zip(typed) {
        let user = installed(host, 0, &[]);
        user.described(&format!("{folder}/skills/powershell"), "Conventions for writing PowerShell scripts");
        user.skill(&format!("{folder}/skills/kiln"), "name: kiln\ndescription: Fires\ndepends_on: [weather]", "");
        assert_eq!(prompt(&user, host, &format!("{typed} {LEDGER}"), "1").0, "");
        assert_eq!(prompt(&user, host, LEDGER, "2").1, "", "{host}");
        let act =
            |tool, input| send(&user, host, ["Action", "PostToolUse"], json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(act("apply_patch", json!({"patchText": "*** Add File: build.ps1"})).1, "asf suggested: powershell");
        assert_has(&act("read", json!({"path": "skills/kiln/SKILL.md"})).0, "- weather (needed by kiln");
    }
}

#[test]
fn a_subagent_without_the_skill_tool_gets_a_path_and_a_description() {
    for host in ["opencode", "copilot"] {
        let fields = json!({"prompt": LEDGER, "agent_type": "explore"});
        let (hint, _) = send(&installed(host, 0, &[]), host, ["Prompt", "UserPromptSubmit"], fields);
        assert_has(&hint, &format!("/skills/books/SKILL.md): {LEDGER_DESCRIPTION}"));
    }
}

#[test]
fn an_added_skill_is_copied_to_where_the_model_may_read_until_an_uninstall() {
    let folders = [".local/share/opencode/tool-output/asf-skills", ".copilot/session-state/one/asf-skills", "mine"];
    for ((host, _), folder) in HOSTS.into_iter().zip(folders) {
        let user = installed(host, 0, &[]);
        user.described("mine/kiln", KILN_DESCRIPTION).write("mine/kiln/cones.md", "Cone 6");
        user.write(".copilot/session-state/one/events.jsonl", "");
        user.ok(&["add", "../mine", "--yes"]);
        let file = path_in(&prompt(&user, host, KILN, "1").0, "kiln");
        assert!(file.starts_with(user.path(folder)), "{file:?}");
        assert_eq!(std::fs::read_to_string(file.with_file_name("cones.md")).unwrap(), "Cone 6");

        send(&user, host, ["Forget", "PreCompact"], json!({}));
        send(&user, host, ["Action", "PostToolUse"], json!({"tool_name": "read", "tool_input": {"path": file}}));
        assert_eq!(prompt(&user, host, KILN, "2").1, "", "reading the copy loads the skill");
        user.ok(&["uninstall", host]);
        assert_eq!(file.exists(), host == "pi");
    }
}

#[test]
fn the_model_is_told_once_how_to_search_added_skills() {
    for (host, _) in HOSTS {
        for labs in [0, 150] {
            let user = installed(host, labs, &[]);
            user.described("mine/kiln", KILN_DESCRIPTION);
            user.ok(&["add", "../mine", "--yes"]);
            let listing = listing(&user, host, &system_prompt(&user, host));
            let told = [listing, prompt(&user, host, "hello", "1").0, prompt(&user, host, KILN, "2").0];
            assert_eq!(told.map(|text| text.contains("--search")), [labs > 0, labs == 0, false], "{host}");
        }
    }
}

#[test]
fn claude_codes_hook_is_silent_in_copilot_cli_and_not_in_a_shell_of_its_model() {
    let mut user = User::installed("claude");
    user.env.push(("COPILOT_CLI", "1".to_owned()));
    assert_eq!(named(&user.hint("claude", LEDGER)), ["books"]);
    user.env.push(("COPILOT_PROJECT_DIR", user.project().display().to_string()));
    assert_eq!(user.hint("claude", LEDGER), "");
}

#[test]
fn opencode_is_asked_for_its_conversations() {
    let mut user = installed("opencode", 0, &[]);
    let (hint, _) = prompt(&user, "opencode", LEDGER, "1");
    let part = |message: &str, synthetic: u8, text: &str, load: Option<&str>| {
        let (tool, input) = (load.map(|_| "skill"), load.map(|name| json!({"name": name}).to_string()));
        json!({"session": "one", "project": user.project(), "modified": 1, "message": message,
            "of_user": u8::from(load.is_none()), "synthetic": synthetic, "tool": tool, "text": text, "input": input})
    };
    let parts = [part("a", 0, LEDGER, None), part("a", 1, &hint, None), part("b", 0, "", Some("slides"))];
    user.write("parts.json", json!(parts).to_string()).write(".local/share/opencode/opencode.db", "");
    user.asf(&["stats"]).exits(1).says("put `opencode` on the PATH");

    user.write("bin/opencode", "#!/bin/sh\nexec /bin/cat \"$HOME/parts.json\"\n");
    std::fs::set_permissions(user.path("bin/opencode"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    user.env.push(("PATH", user.path("bin").display().to_string()));
    user.ok(&["why"]).prints("in OpenCode").prints("suggested   books").prints("slides (from the listing)");
}

#[test]
fn stats_and_why_read_the_transcripts_of_copilot_cli_and_pi() {
    for host in ["copilot", "pi"] {
        let user = installed(host, 0, &[]);
        let (system, (hint, _)) = (system_prompt(&user, host), prompt(&user, host, LEDGER, "1"));
        let read = |name: &str| json!({"type": "toolCall", "name": "read", "arguments": {"path": format!("s/{name}/SKILL.md")}});
        let load = |name: &str| json!({"name": "skill", "arguments": {"skill": name}});
        let event = |kind: &str, data: Value| json!({"type": kind, "data": data});
        let message = |message: Value| json!({"type": "message", "message": message});
        let (file, rows) = if host == "pi" {
            let folder = user.project().to_string_lossy().replace('/', "-");
            let rows = vec![
                message(json!({"role": "system", "sections": {"skills": system}})),
                message(json!({"role": "user", "content": [{"text": "<skill name=\"weather\" location=\"x\">"}]})),
                message(json!({"role": "user", "content": [{"text": LEDGER}]})),
                json!({"type": "custom_message", "content": hint}),
                message(json!({"role": "assistant", "content": [read("books"), read("slides")]})),
            ];
            (format!(".pi/agent/sessions/-{folder}--/one.jsonl"), rows)
        } else {
            let sent = |content: &str, sent: &str| json!({"content": content, "transformedContent": format!("Noon\n\n{sent}")});
            let rows = vec![
                event("session.start", json!({"context": {"cwd": user.project()}})),
                event("system.message", json!({"content": system})),
                event("user.message", sent("/weather", "The user explicitly invoked the \"/weather\" skill.")),
                event(
                    "user.message",
                    sent(LEDGER, &format!("{LEDGER}\n\n<system_reminder>\n{hint}\n</system_reminder>")),
                ),
                json!({"type": "user.message", "agentId": "a", "data": {"content": "a subagent's task"}}),
                event("assistant.message", json!({"content": "", "toolRequests": [load("books"), load("slides")]})),
            ];
            (".copilot/session-state/one/events.jsonl".to_owned(), rows)
        };
        user.write(&file, rows.iter().map(|row| format!("{row}\n")).collect::<String>());
        let stats = user.ok(&["stats", "--json"]).json();
        let counts =
            ["/uptake/suggested_and_loaded", "/uptake/loads_from_listing", "/replay/prompts", "/used/2/by_user"];
        assert_eq!(counts.map(|pointer| stats.pointer(pointer).unwrap().as_u64().unwrap()), [1; 4], "{host}: {stats}");
        user.ok(&["why"]).prints("suggested   books").prints("books, slides (from the listing)");
    }
}
