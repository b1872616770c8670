//! OpenCode, Copilot CLI and Pi. `.ci/steps/more-hosts.sh` runs the ignored tests in this module.

mod events;
mod homes;
mod real;
mod settings;

/// Each host, and the folder of its user-level settings.
const HOSTS: [(&str, &str); 3] = [("opencode", ".config/opencode"), ("copilot", ".copilot"), ("pi", ".pi/agent")];

fn folder_of(host: &str) -> &'static str {
    HOSTS.into_iter().find(|(name, _)| *name == host).unwrap().1
}

/// The inside of the `<available_skills>` block in `text`.
fn block(text: &str) -> &str {
    text.rsplit_once("<available_skills>\n").unwrap().1.split_once("</available_skills>").unwrap().0
}

/// The file that a hint tells the model to read for `skill`.
#[track_caller]
fn path_in(hint: &str, skill: &str) -> std::path::PathBuf {
    hint.split_once(&format!("- {skill} (read ")).expect(hint).1.split_once(')').unwrap().0.into()
}
