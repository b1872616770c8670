//! Recognises what the installer of the Node tool, agent-skill-finder 1.x, left behind.

use serde_json::Value;

pub(super) const MARKER: &str = "agentskillfinder";
const HEADING: &str = "## ASF Routing (agentskillfinder)";
const SCRIPTS: [&str; 2] = ["asf/hooks/preToolUse.js", "asf/hooks/beforeToolSelection.js"];

/// Whether a file is worth parsing for its entries.
pub fn is_mentioned(text: &str) -> bool {
    text.contains(MARKER) || text.contains("asf query") || is_hook(&text.replace(r"\\", "/"))
}

pub fn is_hook(command: &str) -> bool {
    let command = command.replace('\\', "/");
    SCRIPTS.iter().any(|script| command.contains(script))
}

/// Whether a top-level key of a JSON file is one of its own.
pub fn is_setting(key: &str, value: &Value) -> bool {
    match key {
        "skillRouter" => value["provider"] == MARKER,
        "preToolUse" => value["command"].as_str().is_some_and(|command| command.starts_with("asf query")),
        _ => false,
    }
}

/// Markdown without its section. That has no end marker, so only lines that are surely its own go: the
/// headings, a fence that holds its command, and lines that use its names, up to the next other heading.
pub fn without_section(text: &str) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let Some(start) = lines.iter().position(|line| line.trim() == HEADING) else { return text.to_owned() };
    let mut kept = lines[..start].to_vec();
    let mut rest = &lines[start + 1..];
    while let [line, after @ ..] = rest {
        let trimmed = line.trim();
        let is_fence = |line: &&str| line.trim_start().starts_with("```");
        if is_fence(line) {
            let (fence, after) = rest.split_at(after.iter().position(is_fence).map_or(rest.len(), |end| end + 2));
            let is_its = fence.last().is_some_and(is_fence) && is_mentioned(&fence.concat());
            kept.extend(fence.iter().filter(|_| !is_its));
            rest = after;
            // Claude Code's section ends with its JSON fence.
            if is_its && trimmed == "```json" {
                break;
            }
            continue;
        }
        let is_its_heading = ["### Hooks", "#### PreToolUse"].contains(&trimmed);
        if trimmed.starts_with('#') && !is_its_heading {
            break;
        }
        rest = after;
        // Codex's section ends with this line.
        if trimmed.contains("SkillBundle") && !rest.iter().take(12).any(|line| line.trim() == "### Hooks") {
            break;
        }
        let is_its = is_its_heading
            || ["ASF", "AgentSkillFinder", "SkillBundle", MARKER].iter().any(|name| trimmed.contains(name));
        let is_spare_gap = trimmed.is_empty() && kept.last().is_none_or(|last| last.trim().is_empty());
        kept.extend([line].into_iter().filter(|_| !is_its && !is_spare_gap));
    }
    if rest.iter().all(|line| line.trim().is_empty()) {
        kept.pop_if(|last| last.trim().is_empty());
    }
    [kept.concat(), rest.concat()].concat()
}
