//! Reads an index straight off its bytes.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use zerocopy::{FromBytes, FromZeros};

use super::compile::Meta;
use super::dictionary::{Dictionary, Postings};
use super::format::{
    CARD_FIELDS, CHECKED_FROM, CardField, FORMAT_VERSION, Facts, Header, MAGIC, Posting, SECTIONS, Section, StoredEdge,
    StoredSubject,
};
use super::table;
use crate::catalog::{Edge, Report, Skill};
use crate::error::IndexFault;
use crate::text::{ANALYZER_VERSION, Subject};

/// A compiled catalog. It is immutable, and cheap to clone and to share between threads.
#[derive(Clone)]
pub struct Index {
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    sections: [Range<usize>; SECTIONS],
}

/// The keys of a manifest that say when its skill applies.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Conditions {
    pub paths: Vec<String>,
    pub when_to_use: Option<String>,
}

/// What a bundle shows of a skill. Lists hold an item to a line.
#[derive(Debug, Clone, Copy)]
pub struct Card<'a> {
    pub description: &'a str,
    pub path: &'a str,
    pub inputs: &'a str,
    pub outputs: &'a str,
    pub missing: &'a str,
}

impl Index {
    /// Takes the bytes of an index file, and checks all of them.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, IndexFault> {
        let index = Self::unverified(bytes)?;
        let is_intact = index.header().checksum == crc32fast::hash(&index.as_bytes()[CHECKED_FROM..]);
        if is_intact { Ok(index) } else { Err(IndexFault::Damaged) }
    }

    /// Checks the header and the bounds alone, which touches one page. Damage elsewhere gives wrong
    /// answers, or in an fst a panic.
    #[doc(hidden)]
    pub fn unverified(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, IndexFault> {
        let all = bytes.as_ref();
        let (header, _) =
            Header::ref_from_prefix(all).ok().filter(|(header, _)| header.magic == MAGIC).ok_or(IndexFault::Damaged)?;
        if header.format > FORMAT_VERSION {
            return Err(IndexFault::Newer { found: header.format.get(), supported: FORMAT_VERSION });
        }
        let mut start = size_of::<Header>();
        let sections = header.ends.map(|end| {
            let end = usize::try_from(end.get()).unwrap_or(usize::MAX);
            std::mem::replace(&mut start, end)..end
        });
        if header.format != FORMAT_VERSION
            || start != all.len()
            || sections.iter().any(|section| section.start > section.end)
        {
            return Err(IndexFault::Damaged);
        }
        Ok(Self { bytes: Arc::new(bytes), sections })
    }

    /// The bytes that [`Index::from_bytes`] takes.
    pub fn as_bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// How many skills it holds.
    pub fn len(&self) -> usize {
        self.sections[Section::Facts as usize].len() / size_of::<Facts>()
    }

    /// Whether it holds no skill.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether its terms are the ones that this release makes of a prompt. If not it still opens, and
    /// routes worse until it is rebuilt.
    #[doc(hidden)]
    pub fn has_current_analyzer(&self) -> bool {
        self.header().analyzer == ANALYZER_VERSION
    }

    /// The checksum in its header, which tells two indexes apart.
    #[doc(hidden)]
    pub fn checksum(&self) -> u32 {
        self.header().checksum.get()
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
        let found = self.dictionary().and_then(|dictionary| dictionary.find(dictionary.root(), term));
        found.map(|(_, postings)| postings).unwrap_or_default()
    }

    pub(crate) fn dictionary(&self) -> Option<Dictionary<'_>> {
        let lists = <[Posting]>::ref_from_bytes(self.section(Section::Postings)).ok()?;
        Some(Dictionary { terms: fst::raw::Fst::new(self.section(Section::Terms)).ok()?, lists })
    }

    /// The skill that answers to a [`name_key`](crate::text::name_key).
    #[doc(hidden)]
    pub fn named(&self, key: &str) -> Option<usize> {
        let skill = fst::Map::new(self.section(Section::Names)).ok()?.get(key)? as usize;
        (skill < self.len()).then_some(skill)
    }

    /// The skill with exactly this id.
    #[doc(hidden)]
    pub fn position(&self, id: &str) -> Option<usize> {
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
        self.text(Section::Ids, skill)
    }

    /// An index from another analyzer has none stored, or none that this one can read.
    pub(crate) fn subject(&self, skill: usize) -> Subject {
        let row = table::row(self.section(Section::Ids), self.len()).filter(|_| self.has_current_analyzer());
        let stored = row.and_then(|row| <[StoredSubject]>::ref_from_bytes(row).ok()?.get(skill));
        stored.map_or_else(|| Subject::of(self.id(skill)), |stored| stored.subject())
    }

    #[doc(hidden)]
    pub fn facts(&self, skill: usize) -> Facts {
        self.all_facts().get(skill).copied().unwrap_or_else(Facts::new_zeroed)
    }

    pub(crate) fn all_facts(&self) -> &[Facts] {
        <[Facts]>::ref_from_bytes(self.section(Section::Facts)).unwrap_or_default()
    }

    /// The edges from a skill: prerequisites first, in the order in which they were declared.
    #[doc(hidden)]
    pub fn edges(&self, skill: usize) -> impl Iterator<Item = (usize, Edge)> {
        let row = table::row(self.section(Section::Edges), skill).unwrap_or_default();
        <[StoredEdge]>::ref_from_bytes(row)
            .unwrap_or_default()
            .iter()
            .map(|stored| (stored.target.get() as usize, stored.edge()))
            .filter(|&(target, _)| target < self.len())
    }

    #[doc(hidden)]
    pub fn card(&self, skill: usize) -> Card<'_> {
        let field = |field| self.card_field(skill, field);
        Card {
            description: field(CardField::Description),
            path: field(CardField::Path),
            inputs: field(CardField::Inputs),
            outputs: field(CardField::Outputs),
            missing: field(CardField::Missing),
        }
    }

    pub(crate) fn card_field(&self, skill: usize, field: CardField) -> &str {
        self.text(Section::Cards, skill * CARD_FIELDS + field as usize)
    }

    /// This parses the manifest alone. The links that follow it are most of a row.
    pub(crate) fn conditions(&self, skill: usize) -> Conditions {
        let row = table::row(self.section(Section::Details), skill).unwrap_or_default();
        let manifest = row.strip_prefix(br#"{"manifest":"#).unwrap_or_default();
        Conditions::deserialize(&mut serde_json::Deserializer::from_slice(manifest)).unwrap_or_default()
    }

    /// All of a skill but its body. This parses JSON, so routing does without it.
    #[doc(hidden)]
    pub fn skill(&self, skill: usize) -> Skill {
        let row = table::row(self.section(Section::Details), skill).unwrap_or_default();
        let (mut whole, card) = (serde_json::from_slice::<Skill>(row).unwrap_or_default(), self.card(skill));
        card.description.clone_into(&mut whole.manifest.description);
        whole.path = card.path.into();
        whole
    }

    fn header(&self) -> &Header {
        Header::ref_from_prefix(self.as_bytes()).expect("checked on opening").0
    }

    fn section(&self, section: Section) -> &[u8] {
        &self.as_bytes()[self.sections[section as usize].clone()]
    }

    fn text(&self, section: Section, row: usize) -> &str {
        table::row(self.section(section), row).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("skills", &self.len()).field("bytes", &self.as_bytes().len()).finish()
    }
}
