//! The text of a skill or of one of its other files, whole or by section.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use asf_core::catalog::decode::read_text;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{Format, Skill, frontmatter};
use asf_core::text::{one_line, shorten};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use super::View;
use crate::skill_files::SkillFolder;

/// What to read of a skill. The default is all of its instructions.
#[derive(Clone, Copy, Default)]
pub struct Part<'a> {
    /// A path inside the skill's folder.
    pub file: Option<&'a str>,
    pub section: Option<&'a str>,
}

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
    /// Reads from the byte `offset`, and subtracts what it read from `bytes_left`.
    pub fn read(&self, name: &str, part: Part<'_>, offset: usize, bytes_left: &mut usize) -> anyhow::Result<Body> {
        let skill = self.skill(name)?;
        let (whole, path) = match part.file {
            Some(file) => (self.file_text(&skill, file)?, skill.path.with_file_name(file.trim_start_matches("./"))),
            None => (self.text(&skill)?, skill.path.clone()),
        };
        let text =
            part.section.map_or(Ok(&*whole), |title| section_of(&whole, title)).context(skill.id().to_owned())?;
        let start = text.floor_char_boundary(offset);
        let end = text.floor_char_boundary(start.saturating_add(*bytes_left));
        *bytes_left -= end - start;
        Ok(Body {
            path: self.reported(&path),
            id: skill.manifest.id,
            text: text[start..end].to_owned(),
            next: (end < text.len()).then_some(end),
        })
    }

    /// The instructions, without control characters. A JSON manifest has none, so its text is the manifest.
    pub(super) fn text(&self, skill: &Skill) -> anyhow::Result<String> {
        if skill.format == Format::Manifest {
            return Ok(printable(&serde_json::to_string_pretty(&skill.manifest)?));
        }
        let path = self.local_path(&skill.path);
        let file = read_text(&path, MAX_MARKDOWN_BYTES).with_context(|| {
            format!("cannot read {} (if the skills have moved, pass --skills-root)", path.display())
        })?;
        Ok(printable(frontmatter::parse(&file).body.trim_start_matches('\n')))
    }

    /// The folder that belongs to the skill. A note or a manifest shares its folder with others, so it has none.
    pub(super) fn folder(&self, skill: &Skill) -> Option<SkillFolder> {
        (skill.format == Format::Folder).then(|| SkillFolder::of(&self.local_path(&skill.path)))?
    }

    /// asf itself may run on either side of a mount.
    pub(super) fn local_path(&self, path: &Path) -> PathBuf {
        if path.exists() { path.to_owned() } else { self.roots.rewrite(path) }
    }

    fn file_text(&self, skill: &Skill, file: &str) -> anyhow::Result<String> {
        let shown = shorten(&one_line(file), 200).into_owned();
        let path = self.folder(skill).and_then(|folder| folder.resolve(file.trim_start_matches("./")));
        let path = path.with_context(|| {
            format!("{} has no file `{shown}`; get_skill and `asf show` list its files", skill.id())
        })?;
        let text = read_text(&path, MAX_MARKDOWN_BYTES).with_context(|| format!("cannot read `{shown}`"))?;
        ensure!(!text.contains('\0'), "`{shown}` is a binary file, and only text can be read this way");
        Ok(printable(&text))
    }
}

fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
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
