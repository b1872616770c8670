//! Finds the links in a Markdown body, each with the sentence around it.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::report::{Flaw, FlawKind};
use super::skill::{Format, Link, Origin, Relation};
use super::stated::Body;
use crate::text::{one_line, sentence_around};

/// For one file. Each link keeps its sentence, and so takes far more room than it does in the text.
pub const MAX_LINKS: usize = 10_000;
const SKILL_FILE: &str = "/SKILL.md";

/// Wikilinks, links to notes and sibling folders, and paths to a SKILL.md. Code blocks hold none.
pub fn find(body: &str, format: Format, flaws: &mut Vec<Flaw>) -> Vec<Link> {
    let mut found: Vec<(Range<usize>, String, Origin)> = Vec::new();
    let mut taken = Vec::new();
    for (event, span) in Parser::new_ext(body, Options::ENABLE_WIKILINKS).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => taken.push(span),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let is_wikilink = matches!(link_type, LinkType::WikiLink { .. });
                let target = if is_wikilink { wikilink_target(&dest_url) } else { path_target(&dest_url) };
                // A skill's links to other Markdown files mostly lead to its own references.
                let is_guess = format == Format::Folder && !is_wikilink && is_document(&dest_url);
                let origin = if is_guess { Origin::Inferred } else { Origin::Linked };
                found.extend(target.map(|target| (span.clone(), target, origin)));
                taken.push(span);
            }
            _ => {}
        }
    }
    for (at, _) in body.match_indices(SKILL_FILE) {
        let next = taken.partition_point(|span| span.end <= at);
        if !taken.get(next).is_some_and(|span| span.contains(&at)) {
            let length = body[..at].bytes().rev().take(256).take_while(|&byte| is_path_byte(byte)).count();
            let span = at - length..at + SKILL_FILE.len();
            found.extend(path_target(&body[span.clone()]).map(|target| (span, target, Origin::Linked)));
        }
    }
    found.sort_by_cached_key(|(span, ..)| span.start);
    if found.len() > MAX_LINKS {
        let message = format!("over {MAX_LINKS} links, of which the later ones are left out; split the file");
        flaws.push(Flaw { line: 1, rule: FlawKind::TooManyLinks, message });
    }
    let sentences = Body::new(body);
    let link = |(span, target, origin): (Range<usize>, String, Origin)| {
        let relation = if origin == Origin::Linked { sentences.relation(span.clone()) } else { Relation::Related };
        Link { target, relation, origin, sentence: one_line(&body[sentence_around(body, span)]) }
    };
    found.into_iter().take(MAX_LINKS).map(link).collect()
}

/// Whether a SKILL.md is worth parsing for [`find`]. Most have no link to another skill.
pub fn may_link_to_skill(body: &str) -> bool {
    ["[[", "](../", SKILL_FILE].iter().any(|mark| memchr::memmem::find(body.as_bytes(), mark.as_bytes()).is_some())
}

fn is_document(destination: &str) -> bool {
    destination.split('#').next().is_some_and(|path| path.ends_with(".md") && !path.ends_with(SKILL_FILE))
}

fn is_path_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte)
}

/// `[[ -f x ]]` and `[["column"]]` are code that was left outside backticks.
pub(super) fn wikilink_target(destination: &str) -> Option<String> {
    let note = destination.split(['#', '^']).next()?.trim_end_matches('\\');
    let is_title = note.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '@');
    is_title.then(|| one_line(note.trim().trim_end_matches(".md")))
}

fn path_target(destination: &str) -> Option<String> {
    if destination.contains(':') {
        return None;
    }
    let path = destination.split('#').next()?.replace("%20", " ");
    let sibling_folder =
        || path.strip_prefix("../").filter(|rest| !rest.rsplit('/').next().is_some_and(|last| last.contains('.')));
    let target = path.strip_suffix(SKILL_FILE).or_else(|| path.strip_suffix(".md")).or_else(sibling_folder)?;
    let target = target.trim_start_matches(['.', '/']).trim_end_matches('/');
    (!target.is_empty() && !target.ends_with("SKILL")).then(|| one_line(target))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(body: &str, relation: Relation) -> Vec<String> {
        find(body, Format::Note, &mut Vec::new())
            .into_iter()
            .filter(|link| link.relation == relation)
            .map(|link| link.target)
            .collect()
    }

    #[test]
    fn finds_each_kind_of_link_outside_code() {
        let body = "See [[a note|this]], [[b#part]], [c](../c/SKILL.md), `../d/SKILL.md`, [e](../e/) and [f](f%20g.md).\n\n\
                    Not [[ -f x ]], `[[code]]` or [web](https://example.com/x/SKILL.md).\n\n```\n[[y]] ../z/SKILL.md\n```";
        assert_eq!(targets(body, Relation::Related), ["a note", "b", "c", "d", "e", "f g"]);
    }

    #[test]
    fn only_a_plain_requirement_is_hard() {
        for hard in [
            "Read ../auth/SKILL.md first.",
            "Before you start, read [auth](../auth/SKILL.md).",
            "> **PREREQUISITE:** Read `../auth/SKILL.md` for flags. If missing, make it.",
            "This skill requires [[auth]].",
            "[[auth]] is required.",
            "- [[auth]] (required)",
            "开始前先阅读 [auth](../auth/SKILL.md)。",
        ] {
            assert_eq!(targets(hard, Relation::DependsOn), ["auth"], "{hard}");
        }
        for soft in [
            "If you need a token, read ../auth/SKILL.md first.",
            "Read this before ../auth/SKILL.md.",
            "This skill is required by [[auth]].",
            "[[auth]] is not required.",
            "Good design requires care, as [[auth]] shows.",
            "[[auth]] requires a browser.",
            "Requires two keys (see [[auth]]).",
            "涉及权限时，先阅读 [[auth]]。",
            "| Find required logs | [[auth]] |",
        ] {
            assert_eq!(targets(soft, Relation::Related), ["auth"], "{soft}");
        }
    }
}
