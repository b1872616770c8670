//! Reads a SKILL.md or a note.

use std::ffi::OsStr;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::fields::Fields;
use super::report::{Flaw, FlawKind, Report};
use super::skill::{Format, Link, Origin, Relation, Skill};
use super::{frontmatter, links};
use crate::text::{one_line, shorten};

/// A note is a map of content from this many links, if it also has few words for each, or if list items
/// that open with a link make up this much of it.
const MAP_LINKS: usize = 5;
const MAP_WORDS_PER_LINK: usize = 25;
const MAP_LISTED_PERCENT: usize = 75;

/// A note, and whether its frontmatter describes it as a skill's would.
pub struct Note {
    pub skill: Skill,
    pub is_described: bool,
}

/// The skill of a folder. Its id is the frontmatter's, else the folder's name.
pub fn read_skill(path: &Path, text: &str, report: &mut Report) -> Skill {
    let folder = name_of(path.parent().and_then(Path::file_name));
    let mut document = frontmatter::parse(text);
    let has_frontmatter = document.fields.is_some();
    let keys = document.fields.unwrap_or_default();
    let fields = Fields::new(&keys);
    let mut skill = assemble(path, &fields, document.body, Format::Folder);
    skill.lacks_a_key = fields.text(&["name"]).is_none() || skill.manifest.description.is_empty();
    if skill.manifest.id.is_empty() {
        skill.manifest.id.clone_from(&folder);
    }
    if skill.manifest.name.is_empty() {
        skill.manifest.name.clone_from(&folder);
    }
    if !skill.names().any(|name| name == folder) {
        skill.aliases.push(folder);
    }
    if skill.manifest.description.is_empty() {
        skill.manifest.description = opening(document.body);
        let (rule, lacking) = if has_frontmatter {
            (FlawKind::NoDescription, "description")
        } else {
            (FlawKind::NoFrontmatter, "frontmatter")
        };
        let message = format!("no {lacking}, so the opening text is used; add a `description` between `---` lines");
        document.flaws.push(Flaw { line: 1, rule, message });
    }
    if links::may_link_to_skill(document.body) {
        skill.links.extend(links::find(document.body, Format::Folder, &mut document.flaws));
    }
    report.warn(path, document.flaws);
    skill
}

/// A note. Its id is its file name without `.md`.
pub fn read_note(path: &Path, text: &str, report: &mut Report) -> Note {
    let mut document = frontmatter::parse(text);
    let keys = document.fields.unwrap_or_default();
    let fields = Fields::new(&keys);
    let mut skill = assemble(path, &fields, document.body, Format::Note);
    skill.manifest.id = name_of(path.file_stem());
    if skill.manifest.name.is_empty() {
        skill.manifest.name = fields.text(&["title"]).unwrap_or_else(|| skill.manifest.id.clone());
    }
    skill.aliases = fields.references(&["aliases"]);
    let is_described = !skill.manifest.description.is_empty();
    if !is_described {
        skill.manifest.description = opening(document.body);
    }
    let links = links::find(document.body, Format::Note, &mut document.flaws);
    if is_mostly_links(document.body, links.len())
        || fields.text(&["type"]).is_some_and(|kind| kind.eq_ignore_ascii_case("moc"))
    {
        skill.format = Format::Map;
    }
    skill.links.extend(links);
    let topics = fields.references(&["topics", "up", "parent"]);
    skill.links.extend(topics.iter().map(|topic| Link::new(topic, Relation::Related, Origin::Inferred)));
    // Cursor writes `globs: *.ts` without quotes, and does not read it as YAML.
    if path.extension().is_some_and(|extension| extension == "mdc") {
        document.flaws.retain(|flaw| flaw.rule != FlawKind::InvalidYaml);
    }
    report.warn(path, document.flaws);
    Note { skill, is_described }
}

/// A host's command or subagent type. Its id is its file name without `.md`. Its name is empty unless the frontmatter
/// has one, since hosts differ on what to use instead.
pub fn read_prompt(path: &Path, text: &str, report: &mut Report) -> Skill {
    let document = frontmatter::parse(text);
    let keys = document.fields.unwrap_or_default();
    let fields = Fields::new(&keys);
    let mut skill = assemble(path, &fields, document.body, Format::Note);
    skill.manifest.id = name_of(path.file_stem());
    skill.manifest.name = fields.text(&["name"]).unwrap_or_default();
    skill.lacks_a_key = skill.manifest.description.is_empty();
    if skill.lacks_a_key {
        skill.manifest.description = opening(document.body);
    }
    report.warn(path, document.flaws);
    skill
}

fn is_mostly_links(body: &str, links: usize) -> bool {
    let opens_with_link = |line: &&str| {
        let item =
            line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '*', '+', '.']);
        item.is_some_and(|item| {
            item.trim_start_matches([' ', '*']).starts_with("[[") || item.starts_with(" [") && item.contains(".md)")
        })
    };
    let listed = || body.lines().filter(opens_with_link).map(str::len).sum::<usize>();
    // Chinese and Japanese put no spaces between their words.
    let words = || body.split_whitespace().count().max(body.len() / 10);
    links >= MAP_LINKS && (words() <= links * MAP_WORDS_PER_LINK || listed() * 100 >= body.len() * MAP_LISTED_PERCENT)
}

fn assemble(path: &Path, fields: &Fields<'_>, body: &str, format: Format) -> Skill {
    let (manifest, links) = (fields.manifest(), fields.guessed_links());
    Skill { manifest, format, path: path.to_owned(), links, body: body.to_owned(), ..Skill::default() }
}

fn name_of(name: Option<&OsStr>) -> String {
    let name = one_line(&name.unwrap_or_default().to_string_lossy());
    if name.is_empty() { "unnamed".to_owned() } else { name }
}

/// The first paragraph, else the first heading.
fn opening(body: &str) -> String {
    let (mut text, mut heading) = (String::new(), None);
    for event in Parser::new_ext(&body[..body.floor_char_boundary(8 << 10)], Options::ENABLE_WIKILINKS) {
        match event {
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Heading(_)) if heading.is_none() => heading = Some(one_line(&text)),
            Event::End(TagEnd::Paragraph) if !text.trim().is_empty() => {
                return shorten(&one_line(&text), 300).into_owned();
            }
            _ => {}
        }
    }
    heading.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_is_mostly_links_even_when_each_is_annotated() {
        let format = |text: &str| read_note(Path::new("a.md"), text, &mut Report::default()).skill.format;
        let list = format!("- [[b]]: {}\n", "why it matters ".repeat(15)).repeat(6);
        assert_eq!(format(&list), Format::Map);
        assert_eq!(format(&format!("{}\n\n{list}", "An argument. ".repeat(100))), Format::Note);
        assert_eq!(format(&format!("{}[[b]]。", "睡眠有助于记忆".repeat(20)).repeat(6)), Format::Note);
    }
}
