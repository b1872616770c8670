//! The terms that a task is searched by, each with its weight and its postings.

use std::borrow::Cow;
use std::ops::Range;

use prefetch_index::prefetch_index;

use super::lexicon::synonyms;
use super::library::{Library, SkillNumber};
use super::wording::{Place, QueryTerm, Recognised, Source, Wording};
use crate::index::{Dictionary, PHRASE_PREFIX, Posting, completions, mass, near_misses, weight};
use crate::text::background::{self, Counts};
use crate::text::{Key, fold, is_subject_word, pair};
use crate::tuning::tuning;

/// A shorter word is one slip away from too many others.
const SHORTEST_TYPO: usize = 5;
const MAX_RESPELLINGS: usize = 4;
const MAX_SITUATIONS: usize = 4;
/// A situation's words count only where a skill stresses them, so the rest of their lists goes unread.
const SITUATION_POSTINGS: usize = 400;
const PREFETCHED_POSTINGS: usize = 1024;
const POSTINGS_PER_CACHE_LINE: usize = 16;

#[derive(Debug, Clone)]
pub struct Term<'a> {
    pub text: Cow<'a, str>,
    pub kind: Kind,
    pub source: Source,
    pub place: Place,
    /// What an impact of one scores.
    pub weight: f32,
    /// What it counts for in an overlap of sets.
    pub mass: f32,
    /// How many of this catalog's summaries hold it.
    pub summaries: u32,
    pub background: Counts,
    /// Whether it would narrow down a skill's name.
    pub is_subject: bool,
    /// Its part of [`Terms::lists`].
    lists: Range<usize>,
    /// The lists of the summaries that have its word as written, unless all that have the term do.
    written: Option<Range<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Another way to say the term at this position.
    Synonym(usize),
    /// A word or a pair that skills use for a situation.
    Meaning,
    Pair,
    /// One of a skill's own trigger phrases.
    Phrase,
}

/// One term's postings in one layer.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub first_skill: SkillNumber,
    pub postings: &'a [Posting],
}

/// The terms that stand for a situation of the task.
pub struct SituationTerms {
    pub certainty: f32,
    /// Positions in [`Terms::terms`], each with whether it is a primary meaning.
    pub meanings: Vec<(usize, bool)>,
}

pub struct Terms<'a> {
    /// Words and synonyms come before the other kinds. The catalog holds every one.
    pub terms: Vec<Term<'a>>,
    pub situations: Vec<SituationTerms>,
    /// The background counts of every distinct typed word, searched or not.
    pub typed: Vec<Counts>,
    lists: Vec<List<'a>>,
    dictionaries: Vec<(SkillNumber, Dictionary<'a>)>,
    skills: u32,
    power: f32,
}

/// What the catalog and skills in general have of a term.
#[derive(Clone)]
struct Found {
    lists: Range<usize>,
    summaries: u32,
    background: Counts,
}

impl List<'_> {
    /// Starts to fetch its first postings from memory. Further on, the processor fetches ahead by itself.
    fn prefetch(self) {
        let lines = (0..self.postings.len().min(PREFETCHED_POSTINGS)).step_by(POSTINGS_PER_CACHE_LINE);
        lines.for_each(|start| prefetch_index(self.postings, start));
    }
}

impl Term<'_> {
    /// The position of the word that it is a synonym of, or else `own`, which is its own position.
    pub fn word(&self, own: usize) -> usize {
        if let Kind::Synonym(word) = self.kind { word } else { own }
    }
}

impl<'a> Terms<'a> {
    pub fn new(wording: &'a Wording<'_>, library: &'a Library) -> Self {
        let (tuning, words) = (tuning(), &wording.terms);
        let room = 3 * words.len().min(tuning.max_words);
        let (terms, lists) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let dictionaries = library.layers().filter_map(|(first, layer)| Some((first, layer.dictionary()?)));
        let (dictionaries, skills) = (dictionaries.collect(), library.len() as u32);
        let mut all =
            Self { terms, situations: Vec::new(), typed: Vec::new(), lists, dictionaries, skills, power: 1.0 };
        all.prefetch(wording);
        let found: Vec<Found> = words.iter().map(|word| all.find(&word.text)).collect();
        let typed = words.iter().zip(&found).filter(|(word, _)| word.source == Source::Typed);
        all.typed = typed.map(|(_, found)| found.background).collect();
        let known = found.iter().filter(|found| !found.lists.is_empty()).count();
        all.power = (tuning.weight_power + tuning.weight_power_per_word * known as f32).min(tuning.max_weight_power);

        // A long task is searched by the words that could score most.
        let mut chosen: Vec<usize> = (0..words.len()).filter(|&at| words[at].factor > 0.0).collect();
        if known > tuning.max_words {
            let most = |at: usize| words[at].factor * all.weigh(&found[at]).0 * all.best_impact(&found[at]);
            chosen.sort_by_cached_key(|&at| !most(at).to_bits());
            chosen.truncate(tuning.max_words);
            chosen.sort_unstable();
        }
        let mut positions = vec![None; words.len()];
        for &at in &chosen {
            positions[at] = all.push_word(&words[at], &found[at]);
        }
        let unknown = chosen.iter().filter(|&&at| is_unknown(&words[at], &found[at], wording.language.is_some()));
        for &at in unknown.take(MAX_RESPELLINGS) {
            all.push_respelling(&words[at], wording);
        }
        for &at in chosen.iter().filter(|&&at| words[at].factor >= 1.0 && tuning.synonym > 0.0) {
            all.push_synonyms(words, &words[at], positions[at]);
        }
        for &[(first, place), (second, _)] in wording.sequence.array_windows() {
            if let (Some(first), Some(second)) = (positions[first], positions[second]) {
                all.push_pair(first, second, place);
            }
        }
        all.push_phrases(&wording.normal, usize::MAX);
        // A trigger phrase may itself be "don't overthink it".
        wording.prohibitions.iter().for_each(|normal| all.push_phrases(normal, ". ".len()));
        wording.situations.iter().take(MAX_SITUATIONS).for_each(|&situation| all.push_situation(situation));
        all
    }

    /// Every list, with the position of its term.
    pub fn lists(&self) -> Vec<(usize, List<'a>)> {
        let mut lists = Vec::with_capacity(self.lists.len());
        for (at, term) in self.terms.iter().enumerate() {
            lists.extend(self.lists[term.lists.clone()].iter().map(|&list| (at, list)));
        }
        lists
    }

    /// The lists of the summaries that have the term's word as written; none where that makes no difference.
    pub fn written_lists(&self, term: &Term<'_>) -> Option<&[List<'a>]> {
        Some(&self.lists[term.written.clone()?])
    }

    /// Fetches the entries of most terms from memory at once. One after the other, that would take most of the time.
    fn prefetch(&self, wording: &Wording<'_>) {
        let (words, mut keys) = (&wording.terms, Vec::with_capacity(4 * wording.terms.len()));
        keys.extend(words.iter().map(|word| word.key));
        let meanings = wording.situations.iter().take(MAX_SITUATIONS).flat_map(|found| found.situation.meanings());
        keys.extend(meanings.map(|meaning| Key::of(meaning.term)));
        // Of a longer task, most words are not searched by.
        let is_short = words.len() <= tuning().max_words;
        if is_short {
            keys.extend(words.iter().flat_map(|word| synonyms(&word.text)).map(Key::of));
        }
        keys.iter().copied().for_each(background::prefetch);
        if is_short {
            (0..words.len()).for_each(|word| keys.push(keys[word].then("=")));
            for &[(first, _), (second, _)] in wording.sequence.array_windows() {
                keys.push(keys[first].then(" ").then(&*words[second].text));
            }
        }
        self.dictionaries.iter().for_each(|(_, dictionary)| dictionary.prefetch(&keys, &wording.normal));
    }

    fn push_word(&mut self, word: &'a QueryTerm<'_>, found: &Found) -> Option<usize> {
        let at = self.push((*word.text).into(), Kind::Word, word.source, word.place, word.factor, found)?;
        self.terms[at].is_subject = found.summaries > 0 && word.is_subject();
        if found.summaries > 0
            && let Some(suffix) = word.written_suffix()
        {
            let (lists, summaries) = self.find_lists(&[&word.text, &suffix]);
            self.terms[at].written = (summaries < found.summaries).then_some(lists);
        }
        Some(at)
    }

    /// Adds the term that an unknown word most likely stands for: another form of it in the prompt's language, or
    /// the word that was mistyped.
    fn push_respelling(&mut self, word: &QueryTerm<'_>, wording: &Wording<'_>) {
        let stem = wording.language.zip(word.word).map(|(language, word)| language.stem(&word.to_lowercase()));
        let stem = stem.map(|stem| fold(&stem).into_owned());
        let dictionaries = self.dictionaries.iter().map(|(_, dictionary)| &dictionary.words);
        let spellings = dictionaries.flat_map(|words| match &stem {
            Some(stem) if stem.chars().count() >= SHORTEST_TYPO => completions(words, stem),
            Some(_) => Vec::new(),
            None => near_misses(words, &word.text),
        });
        let spellings: Vec<String> = spellings.filter(|text| text.len() >= SHORTEST_TYPO && !self.has(text)).collect();
        let found = spellings.into_iter().map(|text| (self.find(&text), text));
        if let Some((found, text)) =
            found.filter(|(found, _)| found.summaries > 0).max_by_key(|(found, _)| found.summaries)
        {
            self.push(text.into(), Kind::Word, word.source, word.place, tuning().respelled_word, &found);
        }
    }

    fn push_synonyms(&mut self, words: &[QueryTerm<'_>], word: &QueryTerm<'_>, mut position: Option<usize>) {
        for &text in synonyms(&word.text).iter().filter(|&&text| !words.iter().any(|word| word.text == text)) {
            let found = self.find(text);
            if found.summaries > 0 && !self.has(text) {
                let kind = Kind::Synonym(*position.get_or_insert(self.terms.len()));
                self.push(text.into(), kind, Source::Implied, word.place, tuning().synonym, &found);
            }
        }
    }

    fn push_pair(&mut self, first_at: usize, second_at: usize, place: Place) {
        let (first, second) = (&self.terms[first_at], &self.terms[second_at]);
        if first.summaries == 0 || second.summaries == 0 {
            return;
        }
        // The table counts no pairs, and none is commoner than its rarer word.
        let background = Counts { texts: first.background.texts.min(second.background.texts), ..first.background };
        let source = first.source.min(second.source);
        let (first, second) = (first.text.clone(), second.text.clone());
        let (lists, summaries) = self.find_lists(&[&first, " ", &second]);
        let text = (summaries > 0).then(|| pair(&first, &second));
        if let Some(text) = text.filter(|text| !self.has(text)) {
            self.push(text.into(), Kind::Pair, source, place, tuning().pair, &Found { lists, summaries, background });
        }
    }

    fn push_phrases(&mut self, normal: &str, last_start: usize) {
        let mut phrases = Vec::new();
        for (_, dictionary) in &self.dictionaries {
            dictionary.find_phrases(normal, |start, phrase| phrases.push((start, phrase)));
        }
        for (start, phrase) in phrases.into_iter().filter(|&(start, _)| start <= last_start) {
            let text = [PHRASE_PREFIX, phrase].concat();
            if !self.has(&text) {
                let (found, place) = (self.find(&text), Place::at(start, 0));
                self.push(text.into(), Kind::Phrase, Source::Typed, place, tuning().trigger_phrase, &found);
            }
        }
    }

    fn push_situation(&mut self, Recognised { situation, certainty, place }: Recognised) {
        let mut meanings = Vec::new();
        // In "fix the a11y issues", a skill for accessibility matches most of the task. So a meaning has mass in a short
        // task, unless the task has a commoner word for the situation.
        let is_the_subject = certainty >= tuning().pasted_certainty && self.typed.len() <= tuning().few_terms;
        let primaries = situation.meanings().filter(|meaning| is_the_subject && meaning.is_primary);
        let said = primaries.filter_map(|meaning| self.terms.iter().find(|term| term.text == meaning.term));
        let commonest_said = said.map(|term| term.summaries).max().unwrap_or(0);
        for meaning in situation.meanings() {
            let text = meaning.term;
            let position = self.terms.iter().position(|term| term.text == text).or_else(|| {
                let (lists, summaries) = Some(self.find_lists(&[text])).filter(|&(_, summaries)| summaries > 0)?;
                let found = Found { lists, summaries, background: background::counts(text) };
                for list in &mut self.lists[found.lists.clone()] {
                    list.postings = &list.postings[..list.postings.len().min(SITUATION_POSTINGS)];
                }
                let is_subject = !text.contains(' ') && is_subject_word(meaning.text);
                let factor = if meaning.is_primary { tuning().primary_meaning } else { tuning().related_meaning };
                let at = self.push(text.into(), Kind::Meaning, Source::Implied, place, certainty * factor, &found)?;
                self.terms[at].is_subject = is_subject;
                if meaning.is_primary && is_the_subject && summaries > commonest_said {
                    self.terms[at].mass = certainty * self.weigh(&found).1;
                }
                Some(at)
            });
            meanings.extend(position.map(|at| (at, meaning.is_primary)));
        }
        self.situations.push(SituationTerms { certainty, meanings });
    }

    /// The term's position, unless the catalog lacks it.
    fn push(
        &mut self,
        text: Cow<'a, str>,
        kind: Kind,
        source: Source,
        place: Place,
        factor: f32,
        found: &Found,
    ) -> Option<usize> {
        if found.lists.is_empty() || factor <= 0.0 {
            return None;
        }
        self.lists[found.lists.clone()].iter().for_each(|list| list.prefetch());
        let (weight, mass) = self.weigh(found);
        let mass = match (kind, source) {
            (Kind::Word, Source::Typed | Source::Implied) => mass,
            (Kind::Word | Kind::Synonym(_), _) => factor * mass,
            _ => 0.0,
        };
        let (Found { lists, summaries, background }, weight) = (found.clone(), factor * weight);
        let (is_subject, written) = (kind == Kind::Word, None);
        self.terms.push(Term {
            text,
            kind,
            source,
            place,
            weight,
            mass,
            summaries,
            background,
            is_subject,
            lists,
            written,
        });
        Some(self.terms.len() - 1)
    }

    fn has(&self, text: &str) -> bool {
        self.terms.iter().any(|term| term.text == text)
    }

    fn find(&mut self, text: &str) -> Found {
        let (lists, summaries) = self.find_lists(&[text]);
        Found { lists, summaries, background: background::counts(text) }
    }

    /// The term's part of `lists`, and how many summaries hold it.
    fn find_lists(&mut self, term: &[&str]) -> (Range<usize>, u32) {
        let (start, mut summaries) = (self.lists.len(), 0);
        for &(first_skill, ref dictionary) in &self.dictionaries {
            if let Some(postings) = dictionary.find(term).filter(|postings| !postings.list.is_empty()) {
                self.lists.push(List { first_skill, postings: postings.list });
                summaries += postings.summaries;
            }
        }
        (start..self.lists.len(), summaries)
    }

    fn best_impact(&self, found: &Found) -> f32 {
        self.lists[found.lists.clone()].iter().map(|list| list.postings[0].hit().impact()).fold(0.0, f32::max)
    }

    /// A term's weight and its mass.
    fn weigh(&self, found: &Found) -> (f32, f32) {
        let weight = weight(found.summaries, self.skills, found.background);
        (libm::expf(libm::logf(weight) * self.power), mass(weight))
    }
}

/// A typed word that the catalog lacks. In English, skills in general must lack it too, or it is no typo.
fn is_unknown(word: &QueryTerm<'_>, found: &Found, is_foreign: bool) -> bool {
    let may_be_typo = found.background.texts == 0 && word.text.bytes().all(|byte| byte.is_ascii_lowercase());
    word.source == Source::Typed
        && found.lists.is_empty()
        && word.word.is_some_and(|word| word.len() >= SHORTEST_TYPO)
        && (is_foreign || may_be_typo)
}
