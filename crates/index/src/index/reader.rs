//! Reads an index straight off its bytes.

use std::fmt;
use std::ops::Range;

use bytes::Bytes;
use prefetch_index::prefetch_index;
use serde::Deserialize;
use zerocopy::little_endian::U64;
use zerocopy::{FromBytes, FromZeros};

use super::compile::Meta;
use super::dictionary::{Dictionary, Postings};
use super::format::{
    CARD_FIELDS, CardField, FORMAT_VERSION, Facts, Header, MAGIC, Posting, SECTIONS, SECTIONS_OF_FORMAT_1, Section,
    StoredEdge, StoredSubject,
};
use super::table;
use crate::catalog::{Edge, Report, Skill};
use crate::error::IndexFault;
use crate::text::{ANALYZER_VERSION, Key, Subject, WordTable};

/// A compiled catalog. It is immutable, and cheap to clone and to share between threads.
#[derive(Clone)]
pub struct Index {
    bytes: Bytes,
    header: Header,
    /// Those that its format lacks are empty.
    sections: [Range<usize>; SECTIONS],
}

/// The keys of a manifest that say when its skill applies.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Conditions {
    pub paths: Vec<String>,
    pub when_to_use: Option<String>,
}

impl Index {
    /// Takes the bytes of an index file, and checks all of them.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, IndexFault> {
        let index = Self::unverified(bytes)?;
        let is_intact = index.header.checksum == crc32fast::hash(&index.as_bytes()[size_of::<Header>()..]);
        if is_intact { Ok(index) } else { Err(IndexFault::Damaged) }
    }

    /// Checks the header and the bounds alone, which touches one page. Damage elsewhere gives wrong
    /// answers, or in an fst a panic.
    #[doc(hidden)]
    pub fn unverified(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, IndexFault> {
        let all = bytes.as_ref();
        let (header, rest) = Header::read_from_prefix(all)
            .ok()
            .filter(|(header, _)| header.magic == MAGIC)
            .ok_or(IndexFault::Damaged)?;
        if header.format > FORMAT_VERSION {
            return Err(IndexFault::Newer { found: header.format.get(), supported: FORMAT_VERSION });
        }
        let count = if header.format == 1 { SECTIONS_OF_FORMAT_1 } else { SECTIONS };
        let (ends, _) = <[U64]>::ref_from_prefix_with_elems(rest, count).map_err(|_| IndexFault::Damaged)?;
        let mut start = size_of::<Header>() + size_of_val(ends);
        let sections = std::array::from_fn(|section| {
            let end = ends.get(section).map_or(start, |end| usize::try_from(end.get()).unwrap_or(usize::MAX));
            std::mem::replace(&mut start, end)..end
        });
        if header.format == 0 || start != all.len() || sections.iter().any(|section| section.start > section.end) {
            return Err(IndexFault::Damaged);
        }
        Ok(Self { bytes: Bytes::from_owner(bytes), header, sections })
    }

    /// The bytes that [`Index::from_bytes`] takes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many skills it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.sections[Section::Facts as usize].len() / size_of::<Facts>()
    }

    /// Whether it holds no skill.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A line for each file that was left out as unreadable or invalid, and for each flaw in one that
    /// was indexed all the same. The wording may change.
    pub fn problems(&self) -> Vec<String> {
        let report = self.report();
        let skipped = report.skipped.iter().filter(|skipped| skipped.reason.is_problem()).map(ToString::to_string);
        skipped.chain(report.warnings.iter().map(ToString::to_string)).collect()
    }

    /// Whether its terms are the ones that this release makes of a prompt. If not it still opens, and
    /// routes worse until it is rebuilt.
    #[doc(hidden)]
    #[inline]
    pub fn has_current_analyzer(&self) -> bool {
        self.header.analyzer == ANALYZER_VERSION
    }

    /// The checksum in its header, which tells two indexes apart.
    #[doc(hidden)]
    pub fn checksum(&self) -> u32 {
        self.header.checksum.get()
    }

    #[doc(hidden)]
    pub fn meta(&self) -> Meta {
        serde_json::from_slice(self.section(Section::Meta)).unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn report(&self) -> Report {
        serde_json::from_slice(self.section(Section::Report)).unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn postings(&self, term: &str) -> Postings<'_> {
        self.dictionary().and_then(|dictionary| dictionary.find(&[term])).unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn dictionary(&self) -> Option<Dictionary<'_>> {
        Some(Dictionary {
            words: fst::raw::Fst::new(self.section(Section::Words)).ok()?,
            summary_terms: self.word_table(Section::SummaryTerms),
            lists: <[Posting]>::ref_from_bytes(self.section(Section::Postings)).ok()?,
        })
    }

    /// The skill that answers to a [`name_key`](crate::text::name_key).
    #[doc(hidden)]
    pub fn named(&self, key: &str) -> Option<usize> {
        let skill = match self.word_table(Section::Names) {
            Some(names) => names.get(Key::of(key))? as usize,
            None => fst::Map::new(self.section(Section::Names)).ok()?.get(key)? as usize,
        };
        (skill < self.len()).then_some(skill)
    }

    /// The skill with exactly this id.
    #[doc(hidden)]
    pub fn position(&self, id: &str) -> Option<usize> {
        // Most ids are their own name, which spares the search.
        if let Some(skill) = self.named(id).filter(|&skill| self.row(Section::Ids, skill) == id.as_bytes()) {
            return Some(skill);
        }
        let (ids, mut range) = (self.section(Section::Ids), 0..self.len());
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match table::row(ids, middle)?.cmp(id.as_bytes()) {
                std::cmp::Ordering::Less => range.start = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => range.end = middle,
            }
        }
        None
    }

    #[doc(hidden)]
    pub fn id(&self, skill: usize) -> &str {
        as_text(self.row(Section::Ids, skill))
    }

    /// Format 1 has none stored, and another analyzer's mean something else.
    #[inline]
    #[doc(hidden)]
    pub fn subject(&self, skill: usize) -> Subject {
        let all = <[StoredSubject]>::ref_from_bytes(self.section(Section::Subjects)).unwrap_or_default();
        let stored = all.get(skill).filter(|_| self.has_current_analyzer());
        stored.map_or_else(|| Subject::of(self.id(skill)), |stored| stored.subject())
    }

    #[doc(hidden)]
    #[inline]
    pub fn facts(&self, skill: usize) -> Facts {
        self.all_facts().get(skill).copied().unwrap_or_else(Facts::new_zeroed)
    }

    /// Starts to fetch the skill's facts and subject from memory.
    #[inline]
    #[doc(hidden)]
    pub fn prefetch(&self, skill: usize) {
        prefetch_index(self.section(Section::Facts), skill * size_of::<Facts>());
        prefetch_index(self.section(Section::Subjects), skill * size_of::<StoredSubject>());
    }

    /// The same for its id and its edges.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_rows(&self, skill: usize) {
        for section in [Section::Ids, Section::Edges] {
            prefetch_index(self.row(section, skill), 0);
        }
    }

    /// The same for its path.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_path(&self, skill: usize) {
        prefetch_index(self.card_bytes(skill, CardField::Path), 0);
    }

    #[inline]
    #[doc(hidden)]
    pub fn all_facts(&self) -> &[Facts] {
        <[Facts]>::ref_from_bytes(self.section(Section::Facts)).unwrap_or_default()
    }

    /// The edges from a skill: prerequisites first, in the order in which they were declared.
    #[doc(hidden)]
    pub fn edges(&self, skill: usize) -> impl Iterator<Item = (usize, Edge)> {
        <[StoredEdge]>::ref_from_bytes(self.row(Section::Edges, skill))
            .unwrap_or_default()
            .iter()
            .map(|stored| (stored.target.get() as usize, stored.edge()))
            .filter(|&(target, _)| target < self.len())
    }

    #[doc(hidden)]
    pub fn description(&self, skill: usize) -> &str {
        self.card_field(skill, CardField::Description)
    }

    /// Empty if the skill has no file.
    #[doc(hidden)]
    pub fn path(&self, skill: usize) -> &str {
        self.card_field(skill, CardField::Path)
    }

    #[doc(hidden)]
    pub fn card_field(&self, skill: usize, field: CardField) -> &str {
        as_text(self.card_bytes(skill, field))
    }

    #[doc(hidden)]
    #[inline]
    pub fn card_bytes(&self, skill: usize, field: CardField) -> &[u8] {
        self.row(Section::Cards, skill * CARD_FIELDS + field as usize)
    }

    /// This parses the manifest alone. The links that follow it are most of a row.
    #[doc(hidden)]
    pub fn conditions(&self, skill: usize) -> Conditions {
        let manifest = self.row(Section::Details, skill).strip_prefix(br#"{"manifest":"#).unwrap_or_default();
        Conditions::deserialize(&mut serde_json::Deserializer::from_slice(manifest)).unwrap_or_default()
    }

    /// All of a skill but its body. This parses JSON, so routing does without it.
    #[doc(hidden)]
    pub fn skill(&self, skill: usize) -> Skill {
        let mut whole = serde_json::from_slice::<Skill>(self.row(Section::Details, skill)).unwrap_or_default();
        self.description(skill).clone_into(&mut whole.manifest.description);
        whole.path = self.path(skill).into();
        whole
    }

    fn word_table(&self, section: Section) -> Option<WordTable<'_>> {
        (self.header.format != 1).then(|| WordTable::new(self.section(section)))
    }

    #[inline]
    fn section(&self, section: Section) -> &[u8] {
        &self.as_bytes()[self.sections[section as usize].clone()]
    }

    /// Empty in a damaged table.
    #[inline]
    fn row(&self, table: Section, at: usize) -> &[u8] {
        table::row(self.section(table), at).unwrap_or_default()
    }
}

fn as_text(row: &[u8]) -> &str {
    str::from_utf8(row).unwrap_or_default()
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("skills", &self.len()).field("bytes", &self.as_bytes().len()).finish()
    }
}
