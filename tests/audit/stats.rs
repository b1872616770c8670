use serde_json::{Value, json};

use crate::support::{Home, run};

fn prompt(id: &str, text: &str) -> Value {
    json!({"type": "user", "uuid": id, "message": {"role": "user", "content": text}})
}

fn load(id: &str, skill: &str) -> Value {
    let call = json!({"type": "tool_use", "name": "Skill", "input": {"skill": skill}});
    json!({"type": "assistant", "uuid": id, "message": {"content": [call]}})
}

fn home_with_history(config: &str) -> Home {
    let home = Home::new();
    for (id, description) in
        [("ledger", "Reconcile a bank ledger"), ("slides", "Build decks"), ("idle", "Water plants")]
    {
        home.skill(&format!("skills/{id}"), &format!("description: {description}"), "");
    }
    let rows = [
        prompt("1", "use the ledger skill on March"),
        load("2", "ledger"),
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "ok"}]}}),
        json!({"type": "user", "isMeta": true, "message": {"content": "Base directory for this skill"}}),
        prompt("3", "something for \u{1b}[2Jthe board"),
        load("4", "office:slides"),
        load("5", "bundled"),
        prompt("6", "<command-message>ledger</command-message>\n<command-name>/ledger</command-name>"),
        prompt("7", "<local-command-stdout>ok</local-command-stdout>"),
        json!({"type": "attachment", "message": 1}),
    ];
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    home.write(&format!("{config}/projects/-p/a.jsonl"), &text);
    home.write(&format!("{config}/projects/-p/resumed.jsonl"), format!("{text}{{\"type\":\"us"));
    home
}

#[test]
fn counts_uses_and_replays_prompts_once_each() {
    let home = home_with_history(".claude");
    let report = home.asf(&["stats", "--json", "--sources", "skills"]).exits(0).says("1 row").json();
    let used = json!([{"id": "ledger", "by_model": 1, "by_user": 1}, {"id": "slides", "by_model": 1, "by_user": 0}]);
    assert_eq!((&report["used"], &report["never_used"]), (&used, &json!(["idle"])));
    assert_eq!(report["not_in_catalog"], json!({"bundled": 1}));
    let miss = json!({"skill": "slides", "prompt": "something for [2Jthe board", "rank": null, "instead": []});
    assert_eq!(report["replay"], json!({"prompts": 2, "spoken": 1, "loads": 2, "suggested": 1, "missed": [miss]}));
    assert_eq!(home.root().read_dir().unwrap().count(), 2, "nothing is stored");
}

#[test]
fn follows_claude_codes_own_folder() {
    let home = home_with_history("elsewhere");
    let args = ["stats", "--sources", "skills"];
    home.asf(&args).exits(1).says("no transcripts");
    let moved = run(home.command(&args).env("CLAUDE_CONFIG_DIR", home.path("elsewhere")), b"");
    moved.exits(0).prints("spoken on 1 (50%)").prints("slides (unranked; silent)");
}
