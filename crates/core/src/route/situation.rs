//! Recognises the situations of `data/situations.txt`, which lead from how people put things to the words of skills.

use fst::raw::Fst;

use crate::text::phrases::find_phrases;

const MEANINGS: &str = include_str!(concat!(env!("OUT_DIR"), "/meanings.txt"));

/// What turns a following phrase down: "don't commit yet".
const NEGATIONS: &[&str] = &[" dont ", " do not ", " no ", " not ", " never ", " without ", " didnt "];

/// In the order of `CUE_KINDS` in build.rs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CueKind {
    Says = 1,
    Hints,
    Pasted,
    Runs,
    Files,
}

/// A situation, by the offset of its line in [`MEANINGS`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Situation(usize);

/// A word or two that skills use for a situation.
#[derive(Debug, Clone, Copy)]
pub struct Meaning {
    pub text: &'static str,
    /// Whether it means the situation itself, and is not merely related.
    pub is_primary: bool,
}

impl Situation {
    /// Calls `found` with each cue in a normalized text, and its offset.
    pub fn find_in(normal: &str, mut found: impl FnMut(Self, CueKind, usize)) {
        find_phrases(&cues(), "", normal, |range, slots| {
            if slots != 0 && !NEGATIONS.iter().any(|negation| normal[..range.start].ends_with(negation)) {
                unpack(slots).for_each(|(situation, kind)| found(situation, kind, range.start));
            }
        });
    }

    /// For the first words of a command, such as `git add`.
    pub fn of_command(words: &str) -> Option<Self> {
        Self::of_key(&format!("${words}"))
    }

    /// For a file's extension or whole name, in lower case.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::of_key(&format!("@{name}"))
    }

    pub fn meanings(self) -> impl Iterator<Item = Meaning> {
        let line = MEANINGS[self.0..].lines().next().unwrap_or_default();
        let (primary, related) = line.split_once("; ").unwrap_or((line, ""));
        let list =
            |list: &'static str, is_primary| list.split_terminator(", ").map(move |text| Meaning { text, is_primary });
        list(primary, true).chain(list(related, false))
    }

    fn of_key(key: &str) -> Option<Self> {
        unpack(cues().get(key)?.value()).next().map(|(situation, _)| situation)
    }
}

fn cues() -> Fst<&'static [u8]> {
    let bytes: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cues.fst"));
    Fst::new(bytes).expect("the build script writes a valid fst")
}

/// The inverse of `situations` in build.rs.
fn unpack(slots: u64) -> impl Iterator<Item = (Situation, CueKind)> {
    let kinds = [CueKind::Says, CueKind::Hints, CueKind::Pasted, CueKind::Runs, CueKind::Files];
    [0, 20, 40].into_iter().filter_map(move |shift| {
        let slot = (slots >> shift) as usize & 0xF_FFFF;
        Some((Situation(slot >> 4), kinds.into_iter().find(|&kind| kind as usize == slot & 0xF)?))
    })
}
