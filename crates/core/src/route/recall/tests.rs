//! The index's scores against the formula in docs/routing.md, computed the slow way from the text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::catalog::{Catalog, Manifest, Report, Skill};
use crate::index::compile;
use crate::route::prompt::Prompt;
use crate::route::wording::Wording;
use crate::text::background;

/// Each is its own stem, and none has a synonym.
const WORDS: &[&str] = &["ledger", "zeppelin", "walrus", "file", "test", "pdf", "kafka", "report", "cat", "dog"];

/// The words of the name, the description, the tags and the body.
type Fields = [Vec<&'static str>; 4];

fn fields() -> impl Strategy<Value = Fields> {
    [1..3, 1..12, 0..3, 0..60].map(|length| vec(select(WORDS), length))
}

fn library(catalog: &[Fields]) -> Library {
    let skill = |(number, [name, description, tags, body]): (usize, &Fields)| {
        // Punctuation keeps the ids distinct and in order, without adding a word.
        let id = format!("{}{}", format!("{number:08b}").replace('0', "!").replace('1', "?"), name.join(" "));
        let tags = tags.iter().map(ToString::to_string).collect();
        let manifest =
            Manifest { name: id.clone(), id, description: description.join(" "), tags, ..Manifest::default() };
        Skill { manifest, body: body.join(" "), ..Skill::default() }
    };
    let skills = catalog.iter().enumerate().map(skill).collect();
    Library::new(vec![compile(Catalog::new(Vec::new(), skills, Report::default()), 0).unwrap()])
}

/// The score of each skill, and how far rounding the impacts may move it.
fn naive_scores(catalog: &[Fields], task: &[&str]) -> (Vec<f64>, f64) {
    let tuning = tuning();
    let weights = [tuning.name_weight, tuning.description_weight, tuning.labels_weight, tuning.body_weight];
    let count = |skill: &Fields, field: usize, term: &[&str]| {
        if term.len() > 1 && field > 1 {
            0.0
        } else {
            skill[field].windows(term.len()).filter(|words| *words == term).count() as f64
        }
    };
    let idf = |holders: f64, all: f64| (1.0 + (all - holders + 0.5) / (holders + 0.5)).ln();
    let mut terms: Vec<&[&str]> = task.windows(1).chain(task.windows(2)).collect();
    terms.sort_unstable();
    terms.dedup();
    terms.retain(|term| catalog.iter().any(|skill| (0..4).any(|field| count(skill, field, term) > 0.0)));
    let power = f64::from(tuning.weight_power)
        + f64::from(tuning.weight_power_per_word) * terms.iter().filter(|term| term.len() == 1).count() as f64;

    let (mut scores, mut tolerance) = (vec![0.0; catalog.len()], 1e-3);
    for term in terms {
        let summaries = catalog.iter().filter(|skill| count(skill, 0, term) + count(skill, 1, term) > 0.0).count();
        let counts = term.iter().map(|word| background::counts(word)).min_by_key(|counts| counts.texts).unwrap();
        let share = f64::from(tuning.background_share);
        let weight = (1.0 - share) * idf(summaries as f64, catalog.len() as f64)
            + share * idf(counts.texts.into(), counts.skills.into());
        let weight = weight.powf(power) * if term.len() == 1 { 1.0 } else { f64::from(tuning.pair) };
        tolerance += weight * f64::from(Hit::STEP) / 2.0;
        for (skill, score) in catalog.iter().zip(&mut scores) {
            let frequency = |field: usize| {
                let lengths: Vec<f64> =
                    catalog.iter().map(|other| other[field].len() as f64).filter(|&length| length > 0.0).collect();
                let relative = skill[field].len() as f64 * lengths.len() as f64 / lengths.iter().sum::<f64>().max(1.0);
                let (weight, norm) = (
                    f64::from(weights[field]),
                    f64::from(if field == 3 { tuning.body_b } else { tuning.short_field_b }),
                );
                count(skill, field, term) * weight / (1.0 - norm + norm * relative)
            };
            let (summary, rest) = (frequency(0) + frequency(1), frequency(2) + frequency(3));
            let [k_summary, k_rest, k_tool] = [tuning.summary_k1, tuning.rest_k1, tuning.tool_k1].map(f64::from);
            *score += weight
                * if skill[3].is_empty() {
                    4.0 * (summary + rest) / (summary + rest + k_tool)
                } else {
                    3.0 * summary / (summary + k_summary) + 3.0 * rest / (rest + k_rest)
                };
        }
    }
    (scores, tolerance)
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn scores_equal_a_naive_implementation(catalog in vec(fields(), 1..25), task in vec(select(WORDS), 1..7)) {
        let library = library(&catalog);
        let text = task.join(" ");
        let prompt = Prompt::new(&text);
        let wording = Wording { situations: Vec::new(), ..Wording::new(&prompt, "") };
        let terms = Terms::new(&wording, &library);
        let recalled = recall(&terms, &library, &[]);
        let (expected, tolerance) = naive_scores(&catalog, &task);
        prop_assert_eq!(recalled.candidates.len(), expected.iter().filter(|&&score| score > 0.0).count());
        for candidate in &recalled.candidates {
            let (score, expected) = (f64::from(candidate.score), expected[candidate.skill]);
            prop_assert!((score - expected).abs() <= tolerance, "{score} against {expected}");
            let earned = terms.terms.iter().zip(0..).map(|(term, at)| term.weight * recalled.column(at)[candidate.row].impact());
            prop_assert!((earned.sum::<f32>() - candidate.score).abs() < 1e-2);
        }
    }

    #[test]
    fn the_best_hundred_are_those_of_a_full_sort(scores in vec(0..40_u32, 0..2000)) {
        let mut expected: Vec<usize> = (0..scores.len()).filter(|&skill| scores[skill] > 0).collect();
        expected.sort_by(|&a, &b| scores[b].cmp(&scores[a]));
        expected.truncate(KEPT);
        let mut found = best(&scores);
        found.sort_unstable_by_key(|&skill| (!scores[skill], skill));
        prop_assert_eq!(found, expected);
    }
}
