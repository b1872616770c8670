//! Recognises the situations of `data/situations.txt`, which lead from how people put things to the words of skills.

use crate::text::phrase_table::{find_patterns, prefetch_patterns};
use crate::text::phrases::phrase_starts;
use crate::text::{Key, WordTable};

/// build.rs describes the lines.
static MEANINGS: &str = include_str!(concat!(env!("OUT_DIR"), "/meanings.txt"));
/// For each cue, where its part of `USES` starts and ends, in 16 bits each.
static CUES: WordTable<'_> = WordTable::new(include_bytes!(concat!(env!("OUT_DIR"), "/cues")));
static USES: &[(Situation, CueKind)] = include!(concat!(env!("OUT_DIR"), "/cue-uses.rs"));

/// What turns a following phrase down: "don't commit yet".
const NEGATIONS: &[&str] = &[" dont ", " do not ", " no ", " not ", " never ", " without ", " didnt "];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CueKind {
    Says,
    Hints,
    Pasted,
    Runs,
    Files,
}

/// A situation, by the offset of its lines in `MEANINGS`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Situation(u16);

/// A word or two that skills use for a situation.
#[derive(Debug, Clone, Copy)]
pub struct Meaning {
    pub text: &'static str,
    pub term: &'static str,
    /// Whether it means the situation itself, and is not merely related.
    pub is_primary: bool,
}

/// A search for cues in a normalized text. Their entries are fetched from memory until it is run.
pub struct CueSearch<'a> {
    normal: &'a str,
    starts: Vec<usize>,
}

impl<'a> CueSearch<'a> {
    pub fn new(normal: &'a str) -> Self {
        let starts = phrase_starts(normal);
        prefetch_patterns(CUES, normal, &starts);
        Self { normal, starts }
    }

    /// Calls `found` with each cue and its offset.
    pub fn run(self, mut found: impl FnMut(Situation, CueKind, usize)) {
        find_patterns(CUES, self.normal, &self.starts, |start, cue| {
            if !NEGATIONS.iter().any(|negation| self.normal[..start].ends_with(negation)) {
                uses(cue).iter().for_each(|&(situation, kind)| found(situation, kind, start));
            }
        });
    }
}

impl Situation {
    /// For the first words of a command, such as `git add`.
    pub fn of_command(words: &str) -> Option<Self> {
        Self::of_key(Key::of("$").then(words))
    }

    /// For a file's extension or whole name, in lower case.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::of_key(Key::of("@").then(name))
    }

    pub fn meanings(self) -> impl Iterator<Item = Meaning> {
        MEANINGS[self.0.into()..].lines().map_while(|line| {
            let (text, term) = line.get(1..)?.split_once('\t')?;
            Some(Meaning { text, term, is_primary: line.starts_with('!') })
        })
    }

    fn of_key(key: Key) -> Option<Self> {
        uses(CUES.get(key)?).first().map(|&(situation, _)| situation)
    }
}

/// An entry that only opens longer cues has none.
fn uses(cue: u32) -> &'static [(Situation, CueKind)] {
    USES.get(cue as usize >> 16..cue as usize & 0xFFFF).unwrap_or_default()
}
