//! The terms of a task, each with its weight and its postings.

use foldhash::HashMap;

use super::library::{Library, SkillNumber};
use crate::index::{Posting, idf, rarity};
use crate::text::{Form, analyze, background, pair};
use crate::tuning::tuning;

/// BM25's k3: how quickly repeating a word stops adding to its weight.
const REPEAT_SATURATION: f32 = 1.0;

#[derive(Debug, Clone)]
pub struct Term {
    pub text: String,
    pub is_pair: bool,
    /// Where the task first has it.
    pub offset: usize,
    pub count: u32,
    /// Its idf among skills in general.
    pub rarity: f32,
    /// How many of this catalog's names and descriptions hold it.
    pub summaries: u32,
    /// What an impact of one scores.
    pub weight: f32,
}

/// One term's postings in one layer.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub term: usize,
    pub first_skill: SkillNumber,
    pub postings: &'a [Posting],
}

#[derive(Default)]
pub struct Terms<'a> {
    /// In order of first occurrence, single words before pairs.
    pub terms: Vec<Term>,
    pub lists: Vec<List<'a>>,
}

impl<'a> Terms<'a> {
    pub fn new(task: &str, library: &'a Library) -> Self {
        let mut all = Self::default();
        let mut known = HashMap::<String, usize>::default();
        let mut sequence = Vec::new();
        analyze(task, |offset, text, form| {
            let term = known.get(text).copied().unwrap_or_else(|| {
                known.insert(text.to_owned(), all.terms.len());
                all.push(text.to_owned(), offset, false, library)
            });
            all.terms[term].count += 1;
            if form == Form::Word {
                sequence.push((term, offset));
            }
        });
        let mut pairs = foldhash::HashSet::default();
        for &[(first, offset), (second, _)] in sequence.array_windows() {
            if all.terms[first].summaries > 0 && all.terms[second].summaries > 0 && pairs.insert((first, second)) {
                let term = all.push(pair(&all.terms[first].text, &all.terms[second].text), offset, true, library);
                all.terms[term].count = 1;
                if all.terms[term].summaries == 0 {
                    all.terms.pop();
                }
            }
        }
        for term in &mut all.terms {
            let count = term.count as f32;
            term.weight *= count * (REPEAT_SATURATION + 1.0) / (count + REPEAT_SATURATION);
        }
        all
    }

    fn push(&mut self, text: String, offset: usize, is_pair: bool, library: &'a Library) -> usize {
        let term = self.terms.len();
        let (mut texts, mut summaries) = (0, 0);
        for (first_skill, layer) in library.layers() {
            let postings = layer.postings(&text);
            texts += postings.list.len() as u32;
            summaries += postings.summaries;
            if !postings.list.is_empty() {
                self.lists.push(List { term, first_skill, postings: postings.list });
            }
        }
        let (tuning, skills) = (tuning(), library.len() as u32);
        let local = (idf(summaries, skills) + idf(texts, skills)) / 2.0;
        let rarity = if is_pair { 0.0 } else { rarity(background::counts(&text)) };
        let weight = if is_pair { tuning.pair * local } else { local + tuning.background * (rarity - local) };
        self.terms.push(Term { text, is_pair, offset, count: 0, rarity, summaries, weight });
        term
    }
}
