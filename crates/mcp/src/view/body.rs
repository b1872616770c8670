//! The text of a skill, whole or by section.

use anyhow::{Context, bail};
use asf_core::catalog::decode::read_text;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{Format, Skill, frontmatter};
use asf_core::text::one_line;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use super::View;

/// As much of a body or a section as there was room for.
#[derive(Serialize)]
pub struct Body {
    pub id: String,
    pub path: String,
    pub text: String,
    /// The offset to read on from, if the text was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<usize>,
}

pub(super) struct Heading {
    pub level: usize,
    pub title: String,
    start: usize,
}

impl View {
    /// Reads from the byte `offset`, and takes what it read from `room`.
    pub fn read(&self, name: &str, section: Option<&str>, offset: usize, room: &mut usize) -> anyhow::Result<Body> {
        let skill = self.skill(name)?;
        let whole = self.text(&skill)?;
        let text = section.map_or(Ok(&*whole), |title| section_of(&whole, title)).context(skill.id().to_owned())?;
        let start = text.floor_char_boundary(offset);
        let end = text.floor_char_boundary(start.saturating_add(*room));
        *room -= end - start;
        Ok(Body {
            path: self.reported(&skill.path),
            id: skill.manifest.id,
            text: text[start..end].to_owned(),
            next: (end < text.len()).then_some(end),
        })
    }

    /// The body, with nothing that a terminal would obey. A manifest has none, and stands for itself.
    pub(super) fn text(&self, skill: &Skill) -> anyhow::Result<String> {
        let mut text = if skill.format == Format::Manifest {
            serde_json::to_string_pretty(&skill.manifest)?
        } else {
            // asf itself may run on either side of a mount.
            let path = if skill.path.exists() { skill.path.clone() } else { self.roots.rewrite(&skill.path) };
            let file = read_text(&path, MAX_MARKDOWN_BYTES).with_context(|| {
                format!("cannot read {} (if the skills have moved, pass --skills-root)", path.display())
            })?;
            frontmatter::parse(&file).body.trim_start_matches('\n').to_owned()
        };
        text.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
        Ok(text)
    }
}

pub(super) fn headings(body: &str) -> Vec<Heading> {
    let (mut headings, mut open) = (Vec::new(), None);
    for (event, span) in Parser::new_ext(body, Options::ENABLE_WIKILINKS).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open = Some(Heading { level: level as usize, title: String::new(), start: span.start });
            }
            (Event::Text(part) | Event::Code(part), Some(heading)) => heading.title.push_str(&part),
            (Event::SoftBreak, Some(heading)) => heading.title.push(' '),
            (Event::End(TagEnd::Heading(_)), _) => {
                headings.extend(open.take().map(|heading| Heading { title: one_line(&heading.title), ..heading }));
            }
            _ => {}
        }
    }
    headings
}

/// The section with this title, else the first whose title contains it, with its subsections.
fn section_of<'a>(body: &'a str, title: &str) -> anyhow::Result<&'a str> {
    let wanted = one_line(title.trim_start().trim_start_matches('#')).to_lowercase();
    let headings = headings(body);
    let titles: Vec<_> = headings.iter().map(|heading| heading.title.to_lowercase()).collect();
    let exact = titles.iter().position(|title| *title == wanted);
    let Some(at) = exact.or_else(|| titles.iter().position(|title| title.contains(&wanted))) else {
        bail!("no section `{wanted}`; it has {}", if titles.is_empty() { "none".into() } else { titles.join("; ") });
    };
    let following = headings[at + 1..].iter().find(|heading| heading.level <= headings[at].level);
    Ok(&body[headings[at].start..following.map_or(body.len(), |heading| heading.start)])
}
