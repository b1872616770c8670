//! A catalog too large for any host to list whole, and a Claude Code conversation in it.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::user::*;

pub const DEBUGGING: &str = "Use when a test fails or something is wrong, before you try to fix it";

/// Adds specialists with long descriptions that share no word with the tests' prompts.
pub fn crowd(user: &User, folder: &str, count: usize) {
    for number in 0..count {
        let description = format!(
            "Calibrates spectrometer{number} optics, aligns interferometer mirrors, and tabulates isotope ratios for \
             geochemistry laboratories. It covers chromatography columns, reagent titration, centrifuge rotors, and \
             cryostat maintenance. Use when spectrometer{number} drifts, when isotope standards disagree, or when \
             laboratory accreditation requires calibration certificates."
        );
        user.described(&format!("{folder}/skills/lab-{number:03}"), &description);
    }
}

/// 150 specialists, then `books`, `slides`, `weather` and `what-broke`.
pub fn crowded(host: &str) -> User {
    let user = User::with_skills(&format!(".{host}"));
    crowd(&user, &format!(".{host}"), 150);
    user.described(&format!(".{host}/skills/what-broke"), DEBUGGING);
    user
}

/// The listing that Claude Code would make of the skills in these folders, with `budget` for descriptions.
pub fn host_listing(user: &User, folders: &[&str], mut budget: usize) -> String {
    let mut listing = "The following skills are available for use with the Skill tool:\n".to_owned();
    for folder in folders {
        let mut skills: Vec<PathBuf> = user.path(folder).read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        skills.sort();
        for skill in skills {
            let Ok(text) = std::fs::read_to_string(skill.join("SKILL.md")) else { continue };
            let description = text.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
            listing += &format!("\n- {}", skill.file_name().unwrap().display());
            if let Some(left) = budget.checked_sub(description.len()) {
                (budget, listing) = (left, format!("{listing}: {description}"));
            } else {
                budget = 0;
            }
        }
    }
    listing + "\n- asf:search\n- review: Bundled"
}

/// The ids that a listing or a hint describes.
pub fn described(text: &str) -> Vec<&str> {
    let entries = text.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
    entries.map(|(head, _)| head.split(' ').next().unwrap()).collect()
}

/// The ids that a reply suggests, as the user is told.
pub fn suggested(reply: &Value) -> Vec<&str> {
    let line = reply["systemMessage"].as_str().and_then(|line| line.strip_prefix("asf suggested: "));
    line.map_or_else(Vec::new, |names| names.split(", ").collect())
}

/// Plays Claude Code, and keeps its transcript.
pub struct Talk<'a> {
    user: &'a User,
    id: &'a str,
    pub transcript: PathBuf,
}

impl<'a> Talk<'a> {
    pub fn start(user: &'a User, id: &'a str) -> Self {
        let folder = user.project().to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let file = format!(".claude/projects/{folder}/{id}.jsonl");
        user.write(&file, "");
        let talk = Self { user, id, transcript: user.path(&file) };
        talk.send("SessionStart", json!({"source": "startup"}));
        talk
    }

    pub fn send(&self, name: &str, mut fields: Value) -> Value {
        fields["session_id"] = self.id.into();
        fields["transcript_path"] = json!(self.transcript);
        self.user.send("claude", name, fields)
    }

    /// What the model gets in place of the host's `text`.
    pub fn listing(&self, text: &str) -> String {
        self.send("SkillListing", json!({"listing": "auto", "text": text}))["text"].as_str().unwrap_or(text).to_owned()
    }

    /// A prompt that reaches the model, which answers it.
    pub fn prompt(&self, prompt: &str) -> Value {
        let reply = self.send("UserPromptSubmit", json!({"prompt": prompt}));
        self.record(json!({"type": "user", "message": {"content": prompt}}));
        self.record(json!({"type": "attachment", "attachment": {"type": "hook_additional_context", "content": [context(&reply)]}}));
        self.reply("Done.");
        reply
    }

    pub fn reply(&self, text: &str) {
        self.record(json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}));
    }

    pub fn call(&self, tool: &str, input: Value) -> Value {
        self.record(
            json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "name": tool, "input": input}]}}),
        );
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn record(&self, row: Value) {
        writeln!(std::fs::File::options().append(true).open(&self.transcript).unwrap(), "{row}").unwrap();
    }
}
