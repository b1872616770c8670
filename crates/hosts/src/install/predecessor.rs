//! Recognises what the installer of the Node tool, agent-skill-finder 1.x, left behind.

use serde::{Deserialize, Serialize};

pub(super) const MARKER: &str = "agentskillfinder";
const HEADING: &str = "## ASF Routing (agentskillfinder)";

/// What the Node tool wrote into one host's JSON files. Its section of a Markdown file is found by the heading.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Leftovers {
    /// The end of the path of its hook's script.
    script: Option<String>,
    /// A top-level key, and text that its value holds if the Node tool wrote it.
    setting: Option<(String, String)>,
}

impl Leftovers {
    pub fn script(self, path: &str) -> Self {
        Self { script: Some(path.to_owned()), ..self }
    }

    pub fn setting(self, key: &str, text: &str) -> Self {
        Self { setting: Some((key.to_owned(), text.to_owned())), ..self }
    }

    /// Whether a file is worth parsing for them.
    pub(super) fn are_mentioned(&self, text: &str) -> bool {
        text.contains(MARKER) || text.contains("asf query") || self.is_hook(&text.replace(r"\\", "/"))
    }

    pub(super) fn is_hook(&self, command: &str) -> bool {
        self.script.as_ref().is_some_and(|script| command.replace('\\', "/").contains(script))
    }

    pub(super) fn is_setting(&self, key: &str, value: &str) -> bool {
        self.setting.as_ref().is_some_and(|(name, text)| name == key && value.contains(text))
    }
}

/// Markdown without the Node tool's section. The section has no end marker, so a line is removed only if it is one of
/// its headings, in a fence that holds its command, or uses one of its names. Any other heading ends the search.
pub fn without_section(text: &str, leftovers: &Leftovers) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let Some(start) = lines.iter().position(|line| line.trim() == HEADING) else { return text.to_owned() };
    let mut kept = lines[..start].to_vec();
    let mut rest = &lines[start + 1..];
    while let [line, after @ ..] = rest {
        let trimmed = line.trim();
        let is_fence = |line: &&str| line.trim_start().starts_with("```");
        if is_fence(line) {
            let (fence, after) = rest.split_at(after.iter().position(is_fence).map_or(rest.len(), |end| end + 2));
            let is_leftover = fence.last().is_some_and(is_fence) && leftovers.are_mentioned(&fence.concat());
            kept.extend(fence.iter().filter(|_| !is_leftover));
            rest = after;
            // One form of the section ends with its JSON fence.
            if is_leftover && trimmed == "```json" {
                break;
            }
            continue;
        }
        let is_subheading = ["### Hooks", "#### PreToolUse"].contains(&trimmed);
        if trimmed.starts_with('#') && !is_subheading {
            break;
        }
        rest = after;
        // The other form ends with this line.
        if trimmed.contains("SkillBundle") && !rest.iter().take(12).any(|line| line.trim() == "### Hooks") {
            break;
        }
        let is_leftover = is_subheading
            || ["ASF", "AgentSkillFinder", "SkillBundle", MARKER].iter().any(|name| trimmed.contains(name));
        let is_spare_gap = trimmed.is_empty() && kept.last().is_none_or(|last| last.trim().is_empty());
        kept.extend([line].into_iter().filter(|_| !is_leftover && !is_spare_gap));
    }
    if rest.iter().all(|line| line.trim().is_empty()) {
        kept.pop_if(|last| last.trim().is_empty());
    }
    [kept.concat(), rest.concat()].concat()
}
