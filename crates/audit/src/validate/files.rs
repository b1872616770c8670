//! Files that a body tells the model to open, and that are not there.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use asf_core::catalog::resolve::Resolver;
use asf_core::catalog::{Format, Link, Origin, Relation};
use asf_core::text::{Cue, names, sentence_around};
use foldhash::HashSet;
use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use crate::corpus::{Corpus, Subject};
use crate::finding::{Aspect, Finding, Rule, listed};
use crate::text_file::pattern;

const MISSING_FILE: Rule =
    Rule::warning("missing-file", Aspect::Executability, "add the file to the skill, or fix the path");
pub const RULES: &[Rule] = &[MISSING_FILE];

/// A path into one of the folders that the specification gives a skill.
static OWN_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)(?:^|\s)(?:(?<anchor>\$\{CLAUDE_SKILL_DIR\}/|\{baseDir\}/)|\./)?
        (?<path>(?<folder>references|scripts|assets)/[A-Za-z0-9_./-]+\.[A-Za-z0-9]+)(?:\s|$)",
    )
});
/// The words before a path that say that the file is yet to be written, or is only imagined.
static NOT_THERE_YET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?:(?:create|generate|produce|write|save)s?|(?:might|may|could)\s+(?:have|contain|include))
            (?:\s+(?:an?|the|new|file|called|named))*[\s:*]*$
        |\b(?:write|save|append|output|export|record|store)s?\b[^.,;:]{0,60}\s(?:to|into|as)[\s:*]*$",
    )
});
/// How far before a path the name of the skill that holds it may stand, in bytes.
const NAME_REACH: usize = 400;

/// One finding for all of a skill's missing files.
pub fn check(subject: Subject<'_>, corpus: &Corpus, resolver: &Resolver<'_>) -> Option<Finding> {
    let folder = subject.skill.path.parent()?;
    let mut seen = HashSet::default();
    let mut missing = references(&subject.skill.body, folder, subject.skill.format);
    // Notes are often linked by their path from the root of the vault.
    let roots = if subject.skill.format == Format::Folder { 1 } else { 4 };
    let body = &subject.skill.body;
    let is_expected = |span: &Range<usize>| {
        let before = &body[sentence_around(body, span.clone()).start..span.start];
        // "Write tests according to `references/style.md`"
        !NOT_THERE_YET.is_match(before) || ["according to ", "refer to "].iter().any(|lead| before.ends_with(lead))
    };
    // "`references/api.md` in the `auth` skill", or "Load `auth`. Then read its `references/api.md`"
    let is_in_another_skill = |span: &Range<usize>, path: &str| {
        let start = body.floor_char_boundary(span.start.saturating_sub(NAME_REACH));
        let sides = [&body[start..span.start], &body[span.end..sentence_around(body, span.clone()).end]];
        sides.into_iter().flat_map(names).any(|name| {
            let other = resolver.resolve(subject.at, &Link::new(name.text, Relation::Related, Origin::Linked));
            other.is_some_and(|other| corpus.skills()[other].path.with_file_name(path).exists())
                || name.cue != Cue::Bare && folder.with_file_name(name.text).join(path).exists()
        })
    };
    missing.retain(|(span, path)| {
        seen.insert(path.clone())
            && !folder.ancestors().take(roots).any(|root| root.join(path).exists())
            && is_expected(span)
            && !is_in_another_skill(span, path)
    });
    let (span, _) = missing.first()?;
    let verb = if missing.len() == 1 { "does" } else { "do" };
    let message = format!("{} {verb} not exist", listed(missing.iter().map(|(_, path)| path)));
    let start = subject.body_start();
    let span = Some(start + span.start..start + span.end).filter(|span| subject.file.text.get(span.clone()).is_some());
    Some(subject.finding_at(MISSING_FILE, span.unwrap_or_default(), &message))
}

/// Links, and paths in code spans. Code blocks hold examples.
fn references(body: &str, folder: &Path, format: Format) -> Vec<(Range<usize>, String)> {
    let reference = |(event, span)| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some((span, local_file(&dest_url)?)),
        Event::Code(code) if format == Format::Folder => Some((span, own_file(&code, folder)?)),
        _ => None,
    };
    Parser::new(body).into_offset_iter().filter_map(reference).collect()
}

/// A link to another skill is for the chain rules, and one without an extension is usually a placeholder.
fn local_file(destination: &str) -> Option<String> {
    let path = destination.split(['#', '?']).next()?.trim_start_matches("./").replace("%20", " ");
    let is_plain = !path.starts_with(['/', '~']) && !path.contains([':', '{', '<', '$', '*', '%', '@', '[']);
    let (_, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    let is_file = !extension.is_empty() && !["com", "org", "io"].contains(&extension) && !path.starts_with("www.");
    (is_plain && is_file && !path.starts_with("path/to/") && !path.ends_with("/SKILL.md")).then_some(path)
}

/// `scripts/x.sh` may be the user's, unless the skill has such a folder or says that it is its own.
fn own_file(code: &str, folder: &Path) -> Option<String> {
    let found = OWN_PATH.captures(code)?;
    let is_own =
        found.name("anchor").is_some() || &found["folder"] == "references" || folder.join(&found["folder"]).is_dir();
    is_own.then(|| found["path"].to_owned())
}
