//! How likely a skill is to be needed in any project, judged by its words alone.
//!
//! People say "fix", "commit" and "plan" far more often than "Kafka" or "RNA-seq". A skill that is described in
//! such words is needed often, and is also the hardest kind to find by matching words.

use crate::text::{Key, WordTable, is_stop_word, words};
use crate::tuning::tuning;

static WEIGHTS: WordTable<'_> = WordTable::new(include_bytes!(concat!(env!("OUT_DIR"), "/everyday-words")));

/// The mean weight of the skill's words in `data/everyday-words.tsv`: near 0 for a specialist, and near 1 for a
/// skill that most conversations could use.
pub fn everydayness(id: &str, description: &str) -> f32 {
    let name_share = tuning().everyday_name_share;
    name_share * mean_weight(id) + (1.0 - name_share) * mean_weight(description)
}

/// Of the opening words, which say what a skill is about.
fn mean_weight(text: &str) -> f32 {
    let text = text.to_ascii_lowercase();
    let mut seen: Vec<Key> = Vec::with_capacity(tuning().everyday_words);
    for word in words(&text).filter(|(_, word)| word.len() > 1 && !is_stop_word(word)).map(|(_, word)| Key::of(word)) {
        if seen.len() == tuning().everyday_words {
            break;
        } else if !seen.contains(&word) {
            seen.push(word);
        }
    }
    let hundredths = seen.iter().filter_map(|&word| WEIGHTS.get(word)).map(|bits| f32::from(bits as i16));
    hundredths.sum::<f32>() / 100.0 / seen.len().max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_skill_is_more_everyday_than_a_specialist() {
        let debugging = everydayness("debugging", "Use when a test fails or something is wrong, before trying a fix");
        let genomics = everydayness("variant-calling", "Call germline variants from aligned sequencing reads");
        assert!(debugging > genomics + 0.5, "{debugging} and {genomics}");
    }
}
