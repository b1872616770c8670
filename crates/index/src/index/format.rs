//! The layout of the index file. docs/formats.md describes it; all numbers are little-endian.

use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::catalog::{Edge, Origin, Relation};
use crate::text::{Subject, Technologies};

pub const MAGIC: [u8; 8] = *b"asfindex";
pub const FORMAT_VERSION: u32 = 2;
/// A posting has 20 bits for the skill.
pub const MAX_SKILLS: usize = 1 << 20;

/// The parts of the file, in order.
#[derive(Clone, Copy)]
pub enum Section {
    /// JSON: the sources and their fingerprint.
    Meta,
    /// Word table: a name to its skill. In format 1 it is an fst.
    Names,
    /// fst: a word to the position of its list in `Postings`. In format 1 it has every term.
    Words,
    /// For each term: the list's length, how many summaries hold the term, then its postings, best first.
    Postings,
    /// One [`Facts`] for each skill.
    Facts,
    /// Table: each skill's id, in order.
    Ids,
    /// Table: each skill's [`StoredEdge`]s.
    Edges,
    /// Table: the [`CardField`]s of each skill.
    Cards,
    /// Table: the rest of each skill, as JSON.
    Details,
    /// JSON: the skipped files and warnings.
    Report,
    /// One [`StoredSubject`] for each skill.
    Subjects,
    /// Word table: each term that a summary holds, to the position of its list.
    SummaryTerms,
}

pub const SECTIONS: usize = Section::SummaryTerms as usize + 1;
pub const SECTIONS_OF_FORMAT_1: usize = Section::Report as usize + 1;

/// The rows that each skill has in [`Section::Cards`]. Lists hold an item to a line.
#[derive(Clone, Copy)]
pub enum CardField {
    Description,
    Path,
    Inputs,
    Outputs,
    /// Prerequisites that this index does not hold.
    Missing,
}

pub const CARD_FIELDS: usize = CardField::Missing as usize + 1;

/// After it come the offsets at which the sections end, each a `u64`.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub format: U32,
    pub analyzer: U32,
    /// CRC-32 of everything after the header.
    pub checksum: U32,
}

/// What reranking and budgeting need of a skill.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub struct Facts {
    /// The summed mass of its name's words and of its whole summary's, in hundredths.
    pub masses: [U16; 2],
    /// The estimated tokens of its input schema.
    pub schema_tokens: U16,
    pub flags: u8,
}

impl Facts {
    pub const LACKS_A_KEY: u8 = 128;
    pub const MANUAL_ONLY: u8 = 1;
    pub const CAN_TAG_ALONG: u8 = 2;
    pub const HAS_BODY: u8 = 4;
    pub const HAS_PATHS: u8 = 8;
    /// It has a relation other than a prerequisite to a skill that this index does not hold.
    pub const HAS_OUTSIDE_LINKS: u8 = 16;
    /// Format 1 did not set this.
    pub const LACKS_WHEN_TO_USE: u8 = 32;

    #[inline]
    pub fn masses(self) -> [f32; 2] {
        self.masses.map(|hundredths| f32::from(hundredths.get()) / 100.0)
    }

    #[inline]
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub struct StoredSubject {
    technologies: U64,
    words: u8,
}

impl StoredSubject {
    pub fn new(subject: Subject) -> Self {
        Self { technologies: subject.technologies.0.into(), words: subject.words }
    }

    #[inline]
    pub fn subject(self) -> Subject {
        Subject { technologies: Technologies(self.technologies.get()), words: self.words }
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub struct StoredEdge {
    pub target: U32,
    pub relation: u8,
    pub origin: u8,
}

impl StoredEdge {
    #[inline]
    pub fn edge(self) -> Edge {
        let relations = [Relation::DependsOn, Relation::ConflictsWith, Relation::SimilarTo, Relation::FeedsInto];
        let origins = [Origin::Declared, Origin::Linked, Origin::Typed];
        Edge {
            relation: relations
                .into_iter()
                .find(|&relation| relation as u8 == self.relation)
                .unwrap_or(Relation::Related),
            origin: origins.into_iter().find(|&origin| origin as u8 == self.origin).unwrap_or(Origin::Inferred),
        }
    }
}

/// A [`Hit`] in the high 12 bits and a skill in the low 20, so that postings sort by impact.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub struct Posting(pub U32);

impl Posting {
    pub fn pack(skill: u32, hit: Hit) -> u32 {
        u32::from(hit.0) << 20 | skill
    }

    /// Sorts packed postings by falling impact, and equal ones by skill.
    pub fn rank(packed: u32) -> u32 {
        packed ^ (u32::MAX << 20)
    }

    #[inline]
    pub fn skill(self) -> usize {
        self.0.get() as usize % MAX_SKILLS
    }

    #[inline]
    pub fn hit(self) -> Hit {
        Hit((self.0.get() >> 20) as u16)
    }
}

/// How a skill holds a term: ten bits of BM25F impact, and whether it is in the name and the description.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hit(u16);

impl Hit {
    /// The bound that impacts saturate towards.
    pub const MOST: f32 = 6.0;
    /// Impacts are stored in steps of this size.
    pub const STEP: f32 = Self::MOST / 1023.0;

    pub fn new(impact: f32, in_name: bool, in_description: bool) -> Self {
        let steps = ((impact / Self::STEP + 0.5) as u16).clamp(1, 1023);
        Self(steps << 2 | u16::from(in_name) << 1 | u16::from(in_description))
    }

    /// The same hit with a share of its impact.
    #[inline]
    pub fn scaled(self, share: f32) -> Self {
        Self::new(self.impact() * share, self.in_name(), self.0 & 1 != 0)
    }

    /// BM25F's term-frequency factor; zero where the skill lacks the term.
    #[inline]
    pub fn impact(self) -> f32 {
        f32::from(self.0 >> 2) * Self::STEP
    }

    /// The impact in units of [`Hit::STEP`].
    #[inline]
    pub fn steps(self) -> u32 {
        u32::from(self.0 >> 2)
    }

    /// The term's best place: 0 nowhere, 1 outside the summary, 2 in the description, 3 in the name.
    #[inline]
    pub fn place(self) -> usize {
        usize::from(self.0 != 0) + usize::from((self.0 & 3).min(2))
    }

    #[inline]
    pub fn in_name(self) -> bool {
        self.0 & 2 != 0
    }

    /// Whether the term is in the name or the description.
    #[inline]
    pub fn in_summary(self) -> bool {
        self.0 & 3 != 0
    }
}
