//! Measures how a candidate fits the task, the project and the conversation. `signals` weighs these measures.

use super::context::Context;
use super::library::{Library, SkillNumber};
use super::stack::{Stack, StackFit};
use super::terms::{Kind, SituationTerms, Term, Terms};
use super::wording::{Source, Wording};
use crate::catalog::Relation;
use crate::index::{Facts, Hit, PHRASE_PREFIX, idf};
use crate::text::background::Counts;
use crate::text::{Technologies, is_stop_word};
use crate::tuning::tuning;

/// How many of the latest loaded skills point to the next one, and to how many each.
const POINTING_SKILLS: usize = 2;
const MAX_FOLLOWERS: usize = 6;

/// What is true of the task, whichever the candidate.
#[derive(Debug, Clone, Copy, Default)]
pub struct TaskEvidence {
    /// The number of distinct typed terms, and their summed rarity.
    pub terms: f32,
    pub rarity: f32,
    /// How much its words are those of descriptions, and not those of chat.
    pub task_likeness: f32,
    pub function_share: f32,
    pub follow_ups: f32,
    pub accepts_offer: bool,
    pub is_question: bool,
    /// Whether it has no terms of its own, or only a few: those of an accepted offer, or beside telling output.
    pub is_bare: bool,
}

/// What is true of one candidate.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence {
    pub task: TaskEvidence,
    /// The summed rarity of the typed words that its summary holds, and of those that only its body does.
    pub in_summary: f32,
    pub in_body: f32,
    /// The same words, each also by how much the skill stresses it and how much of the catalog shares it.
    pub strength: f32,
    /// How many typed words it holds anywhere, and how many of the task's pairs of words its summary holds.
    pub words: f32,
    pub pairs: f32,
    /// How much of the task is one of its trigger phrases.
    pub phrase_share: f32,
    /// How many words of its name narrow it down to something that the task neither says nor implies.
    pub unexplained_words: f32,
    /// Whether a task of some length shares nothing with its summary but its name, and that is an everyday word:
    /// "the linear model" is not about the skill `linear`.
    pub is_homonym: bool,
    /// The certainty of the best situation that its name, or its summary, has a primary word for.
    pub situation_in_name: f32,
    pub situation_in_summary: f32,
    /// How much of a situation's words it holds, by that situation's certainty.
    pub situation_fit: f32,
    pub stack: StackEvidence,
    pub is_own: bool,
    pub uses: f32,
    pub follows_loaded: bool,
    pub is_tool: bool,
    pub standing: Standing,
}

impl Evidence {
    /// The share of the task that it matches, by rarity.
    pub fn coverage(&self) -> f32 {
        (self.in_summary + self.in_body) / self.task.rarity.max(0.01)
    }
}

/// What a skill's name says of a language, a framework or a dependency.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum StackEvidence {
    #[default]
    Nothing,
    /// The task names it.
    Asked,
    /// The project uses it, or a file that the task names does.
    Same,
    /// They use others.
    Other,
    /// The project's stack is unknown.
    Unasked,
}

/// How a candidate compares with the others, once they are ranked. Shares are of the leader's score.
#[derive(Debug, Clone, Copy, Default)]
pub struct Standing {
    pub score: f32,
    pub share: f32,
    /// How far the leader is ahead of the second; zero for every other candidate.
    pub lead: f32,
    pub fifth: f32,
}

/// Everything that a task's candidates are measured against.
pub struct Examiner<'a> {
    library: &'a Library,
    context: &'a Context,
    terms: &'a Terms<'a>,
    normal: &'a str,
    followers: &'a [SkillNumber],
    stack: Stack<'a>,
    asked: Technologies,
    file_languages: Technologies,
    task: TaskEvidence,
    /// For each term, its rarity, and that scaled by how much of the catalog shares it.
    rarities: Vec<(f32, f32)>,
}

impl<'a> Examiner<'a> {
    pub fn new(
        library: &'a Library,
        context: &'a Context,
        wording: &'a Wording<'_>,
        terms: &'a Terms<'a>,
        followers: &'a [SkillNumber],
    ) -> Self {
        let (skills, typed) = (library.len() as u32, &terms.typed);
        let rarest = idf(0, skills);
        let rarities = terms.terms.iter().map(|term| match term.kind {
            Kind::Word => {
                let rarity = rarity(term.background);
                (rarity, rarity * (2.0 - idf(term.summaries, skills) / rarest))
            }
            _ => (0.0, 0.0),
        });
        let rarities: Vec<_> = rarities.collect();
        // Skills put the words of tasks in their descriptions, and the words of chat only in their bodies.
        let likeness = |counts: &Counts| {
            ((counts.summaries as f32 + tuning().prior_summaries) / (counts.texts as f32 + tuning().prior_texts)).sqrt()
        };
        let first = wording.normal[2..].split(' ').next().unwrap_or_default();
        let task = TaskEvidence {
            terms: typed.len() as f32,
            rarity: typed.iter().copied().map(rarity).sum(),
            task_likeness: typed.iter().map(likeness).sum::<f32>() / typed.len().max(1) as f32,
            function_share: wording.tone.function_words as f32 / wording.tone.words.max(1) as f32,
            follow_ups: wording.tone.follow_ups as f32,
            accepts_offer: wording.accepts_offer,
            is_bare: typed.is_empty()
                || (wording.has_telling_output || wording.accepts_offer) && typed.len() <= tuning().few_terms,
            is_question: matches!(
                first,
                "what" | "whats" | "where" | "which" | "is" | "are" | "does" | "did" | "do" | "was" | "why"
            ),
        };
        let said = wording.terms.iter().filter(|term| term.source == Source::Typed).filter_map(|term| term.word);
        let asked = Technologies::named_by(said);
        let (stack, file_languages) = (Stack::new(&context.stack), wording.file_languages);
        Self {
            library,
            context,
            terms,
            normal: &wording.normal,
            followers,
            stack,
            asked,
            file_languages,
            task,
            rarities,
        }
    }

    /// Whether the skill is for a stack that neither the project nor the task has.
    pub fn is_other_stack(&self, skill: SkillNumber) -> bool {
        !self.stack.is_empty() && self.stack_evidence(self.library.subject(skill).technologies) == StackEvidence::Other
    }

    /// How often the skill has been used, if it ever was.
    pub fn uses(&self, skill: SkillNumber) -> Option<u32> {
        let usage = &self.context.usage;
        if usage.is_empty() { None } else { usage.get(self.library.id(skill)).copied() }
    }

    /// Starts to fetch from memory what the later stages read of a skill.
    pub fn prefetch(&self, skill: SkillNumber) {
        self.library.prefetch_rows(skill);
        if self.context.project_folder.is_some() {
            self.library.prefetch_path(skill);
        }
    }

    pub fn examine(&self, skill: SkillNumber, hits: &[Hit]) -> Evidence {
        let (subject, facts) = (self.library.subject(skill), self.library.facts(skill));
        let mut evidence = Evidence {
            task: self.task,
            unexplained_words: subject.words.into(),
            stack: self.stack_evidence(subject.technologies),
            is_own: self.context.owns(self.library, skill),
            uses: self.uses(skill).unwrap_or(0) as f32,
            follows_loaded: self.followers.contains(&skill),
            is_tool: !facts.has(Facts::HAS_BODY),
            ..Evidence::default()
        };
        self.measure_words(hits, facts, &mut evidence);
        self.terms.situations.iter().for_each(|situation| measure_situation(situation, hits, &mut evidence));
        evidence
    }

    /// A bit for each typed word that the candidate's summary holds, but for words that nearly every skill has.
    pub fn telling_words(&self, hits: &[Hit]) -> u64 {
        let cells = hits.iter().zip(&self.terms.terms).zip(&self.rarities).take(u64::BITS as usize);
        cells.fold(0, |words, ((hit, term), &(rarity, _))| {
            words << 1
                | u64::from(hit.in_summary() && term.source == Source::Typed && rarity >= tuning().telling_rarity)
        })
    }

    fn stack_evidence(&self, named: Technologies) -> StackEvidence {
        if named.is_empty() {
            return StackEvidence::Nothing;
        } else if self.asked.contains(named) {
            return StackEvidence::Asked;
        }
        // The files at hand say more than the project does.
        if self.file_languages.contains(named) {
            return StackEvidence::Same;
        } else if !self.file_languages.is_empty() && !self.file_languages.overlaps(named) {
            return StackEvidence::Other;
        }
        match self.stack.fit_of(named) {
            StackFit::Same => StackEvidence::Same,
            StackFit::Other => StackEvidence::Other,
            StackFit::Neutral => StackEvidence::Unasked,
        }
    }

    fn measure_words(&self, hits: &[Hit], facts: Facts, evidence: &mut Evidence) {
        let ([name_mass, _], mut summary_words, mut has_everyday_name) = (facts.masses(), 0, false);
        let held = hits.iter().zip(&self.terms.terms).zip(&self.rarities).filter(|((hit, _), _)| hit.steps() > 0);
        for ((hit, term), &(rarity, topical_rarity)) in held {
            evidence.unexplained_words -= f32::from(hit.in_name() && term.is_subject);
            if term.kind == Kind::Phrase {
                let share = content_length(&term.text[PHRASE_PREFIX.len()..]) / content_length(self.normal);
                evidence.phrase_share = evidence.phrase_share.max(share.min(1.0));
            }
            evidence.pairs += f32::from(term.kind == Kind::Pair && hit.in_summary());
            if (term.kind, term.source) == (Kind::Word, Source::Typed) {
                evidence.words += 1.0;
                let in_summary = f32::from(hit.in_summary());
                evidence.in_summary += in_summary * rarity;
                evidence.in_body += (1.0 - in_summary) * rarity * (hit.impact() / tuning().full_body_impact).min(1.0);
                evidence.strength += topical_rarity * (hit.impact() + in_summary * Hit::MOST / 2.0);
                summary_words += usize::from(hit.in_summary());
                has_everyday_name |= hit.in_name() && term.mass >= tuning().whole_name * name_mass && is_everyday(term);
            }
        }
        evidence.unexplained_words = evidence.unexplained_words.max(0.0);
        evidence.is_homonym = has_everyday_name && summary_words == 1 && self.task.terms >= tuning().homonym_terms;
    }
}

fn measure_situation(situation: &SituationTerms, hits: &[Hit], evidence: &mut Evidence) {
    let (mut primary, mut related) = (0.0_f32, 0.0_f32);
    let raise = |most: &mut f32, holds: bool| *most = most.max(situation.certainty * f32::from(holds));
    for &(term, is_primary) in &situation.meanings {
        let (hit, stress) = (hits[term], hits[term].impact() / Hit::MOST * f32::from(hits[term].in_summary()));
        if is_primary {
            raise(&mut evidence.situation_in_name, hit.in_name());
            raise(&mut evidence.situation_in_summary, hit.in_summary());
            primary = primary.max(stress);
        } else {
            related += stress;
        }
    }
    let related = (related / tuning().related_meanings).min(1.0);
    evidence.situation_fit = evidence.situation_fit.max(situation.certainty * (primary + related));
}

/// The skills that the latest loaded ones lead to.
pub fn followers(context: &Context, library: &Library) -> Vec<SkillNumber> {
    let latest = context.loaded.iter().rev().take(POINTING_SKILLS).filter_map(|id| library.named(id));
    let next = |skill| {
        let edges =
            library.edges(skill).filter(|(_, edge)| matches!(edge.relation, Relation::FeedsInto | Relation::Related));
        edges.map(|(target, _)| target).take(MAX_FOLLOWERS)
    };
    latest.flat_map(next).filter(|&skill| !context.loaded.iter().any(|id| id == library.id(skill))).collect()
}

/// The bytes of a normalized text that are not in function words, and at least one.
fn content_length(normal: &str) -> f32 {
    normal.split(' ').filter(|&word| word != "." && !is_stop_word(word)).map(str::len).sum::<usize>().max(1) as f32
}

/// From zero for a term that every skill has, to one for a term that none has.
fn rarity(counts: Counts) -> f32 {
    idf(counts.texts, counts.in_script) / idf(0, counts.skills)
}

/// Many skills use the word, and few of those are about it: "linear", but not "pdf".
fn is_everyday(term: &Term<'_>) -> bool {
    let Counts { summaries, texts, skills, .. } = term.background;
    texts * tuning().everyday_among_skills >= skills && summaries * tuning().everyday_among_holders < texts
}
