//! A catalog under examination: its skills, their graph, and the text that they were read from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use asf_core::catalog::{Catalog, Format, Graph, Relation, Skill};
use foldhash::HashMap;
use petgraph::visit::EdgeRef;
use rayon::prelude::*;

use super::finding::{Finding, Rule};
use super::text_file::TextFile;

/// How far into a JSON entry or a tool's definition a word is looked for, in bytes.
const MAX_ENTRY_BYTES: usize = 8 << 10;

pub struct Corpus {
    pub catalog: Catalog,
    pub graph: Graph,
    /// What each skill depends on directly.
    prerequisites: Vec<Vec<usize>>,
    /// Each file, and where its entries start if it holds several.
    files: HashMap<PathBuf, (TextFile, Starts)>,
}

/// The offset of each entry of a file, by its name.
pub type Starts = HashMap<String, usize>;

/// One skill with its file.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub at: usize,
    pub skill: &'a Skill,
    pub file: &'a TextFile,
    /// Where its definition starts in the file.
    pub start: usize,
}

impl Corpus {
    /// `code` says where the tools of each source file are defined.
    pub fn new(mut catalog: Catalog, code: &HashMap<PathBuf, Starts>) -> Self {
        let graph = Graph::build(&mut catalog.skills);
        let paths: BTreeSet<_> =
            catalog.skills.iter().map(|skill| (&skill.path, skill.format == Format::Manifest)).collect();
        let read = |(path, has_entries): (&PathBuf, bool)| {
            let file = TextFile::read(path);
            let starts = code.get(path).cloned().or_else(|| has_entries.then(|| file.entries()));
            (path.clone(), (file, starts.unwrap_or_default()))
        };
        let files = paths.into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect();
        let prerequisites = |node| {
            let hard = graph.edges.edges(node).filter(|edge| edge.weight().relation == Relation::DependsOn);
            hard.map(|edge| edge.target().index()).collect()
        };
        Self { prerequisites: graph.edges.node_indices().map(prerequisites).collect(), catalog, graph, files }
    }

    pub fn skills(&self) -> &[Skill] {
        &self.catalog.skills
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.skills().binary_search_by(|skill| skill.id().cmp(id)).ok()
    }

    pub fn prerequisites(&self, at: usize) -> impl Iterator<Item = usize> {
        self.prerequisites[at].iter().copied()
    }

    pub fn subject(&self, at: usize) -> Subject<'_> {
        let skill = &self.skills()[at];
        let (file, starts) = &self.files[&skill.path];
        let start = skill.names().find_map(|name| starts.get(name)).copied().unwrap_or_default();
        Subject { at, skill, file, start }
    }

    pub fn subjects(&self) -> impl IndexedParallelIterator<Item = Subject<'_>> {
        (0..self.skills().len()).into_par_iter().map(|at| self.subject(at))
    }

    pub fn file(&self, path: &Path) -> Option<&TextFile> {
        self.files.get(path).map(|(file, _)| file)
    }
}

impl Subject<'_> {
    /// A finding at the first place where the skill's definition has these words, else at its start.
    pub fn finding(&self, rule: Rule, words: &str, message: &str) -> Finding {
        let span = self.whole_words(words).or_else(|| self.whole_words(&self.skill.manifest.name));
        self.finding_at(rule, span.unwrap_or(self.start..self.start), message)
    }

    pub fn finding_at(&self, rule: Rule, span: Range<usize>, message: &str) -> Finding {
        Finding { skill: Some(self.skill.id().to_owned()), ..self.file.finding(rule, span, message) }
    }

    /// A finding at `words` where they follow `lead`, since a name may appear in the description too.
    pub fn finding_after(&self, rule: Rule, lead: &str, words: &str, message: &str) -> Finding {
        let lead = self.definition().find(lead).map(|at| Self { start: self.start + at, ..*self });
        match lead.and_then(|lead| lead.whole_words(words)) {
            Some(span) => self.finding_at(rule, span, message),
            None => self.finding(rule, words, message),
        }
    }

    /// Where the body starts in the file.
    pub fn body_start(&self) -> usize {
        self.file.text.strip_suffix(&self.skill.body).map_or(0, str::len)
    }

    pub fn definition(&self) -> &str {
        let text = &self.file.text[self.file.text.floor_char_boundary(self.start)..];
        if self.skill.format == Format::Manifest { &text[..text.floor_char_boundary(MAX_ENTRY_BYTES)] } else { text }
    }

    fn whole_words(&self, words: &str) -> Option<Range<usize>> {
        let text = self.definition();
        let continues = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let is_whole =
            |&at: &usize| !text[..at].ends_with(continues) && !text[at + words.len()..].starts_with(continues);
        let at = self.start + text.match_indices(words).map(|(at, _)| at).find(is_whole)?;
        Some(at..at + words.len())
    }
}
