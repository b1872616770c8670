//! Every tuned constant, by name. The weights of the signals stand beside their functions, in core's `signals.rs`.
//!
//! With the `unstable` feature, a JSON object in `ASF_TUNING` overrides either by name. eval/ablate.py does that,
//! and docs/benchmarks.md shows what each earns.

/// Declares `Tuning` and its values together.
macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr;)*) => {
        pub struct Tuning {
            $($(#[$doc])* pub $name: $kind,)*
        }

        #[cfg(not(feature = "unstable"))]
        #[inline]
        pub const fn tuning() -> &'static Tuning {
            &Tuning { $($name: $value,)* }
        }

        #[cfg(feature = "unstable")]
        pub fn tuning() -> &'static Tuning {
            static TUNING: std::sync::LazyLock<Tuning> =
                std::sync::LazyLock::new(|| Tuning { $($name: weight(stringify!($name), $value as f32) as $kind,)* });
            &TUNING
        }
    };
}

constants! {
    // Indexing.

    /// What one occurrence of a term counts for in each field.
    name_weight: f32 = 4.0;
    description_weight: f32 = 1.5;
    labels_weight: f32 = 1.0;
    parameters_weight: f32 = 0.3;
    body_weight: f32 = 0.25;
    usage_weight: f32 = 0.4;
    anchors_weight: f32 = 1.0;
    /// BM25's b: how much a field's length discounts it. Usage sections are not discounted.
    short_field_b: f32 = 0.5;
    body_b: f32 = 0.75;
    /// BM25's k1: for a skill's name and description, for the rest of a skill, and for a tool.
    summary_k1: f32 = 1.6;
    rest_k1: f32 = 1.0;
    tool_k1: f32 = 1.4;
    /// The bound on a tool's impacts, at which a word of a description scores about as it does for a skill.
    tool_impact: f32 = 4.0;
    /// The share of a term's weight that comes from skills in general rather than from this catalog.
    background_share: f32 = 0.5;

    // Reading a task. A weight of one is that of a typed word.

    /// Weights are raised to this power. It grows with the task's length, so that rare words decide there.
    weight_power: f32 = 0.8;
    weight_power_per_word: f32 = 0.012;
    max_weight_power: f32 = 2.0;
    /// The most words that one task is searched by.
    max_words: usize = 48;
    /// The most postings that one task reads. Lists are sorted by impact, so the weakest go unread.
    max_postings: usize = 12000;
    /// The weight of two adjacent words.
    pair: f32 = 0.3;
    /// The weight of one of a skill's own trigger phrases.
    trigger_phrase: f32 = 0.5;
    /// The weight of a word with which people ask for anything, such as "help".
    asking_word: f32 = 0.2;
    /// The weight of a word in pasted text.
    pasted_word: f32 = 0.5;
    /// The weight of all the words of pasted text that shows a situation, and what each typed term beyond
    /// `few_terms` adds to that.
    pasted_words: f32 = 1.0;
    pasted_words_per_typed: f32 = 3.0;
    /// The weight of a word in "don't…", which still says what the talk is about.
    negated_word: f32 = 0.2;
    /// The weight of a word in a link or a path.
    address_word: f32 = 0.5;
    /// The weight of a word that the shape of a value implies, such as "image" for `a.png`.
    implied_word: f32 = 0.6;
    /// The weight of the word that a typo or a foreign inflection stands for.
    respelled_word: f32 = 0.8;
    synonym: f32 = 0.7;
    /// What is left of a match where a summary shares only the stem, as `excellence` does with `Excel`.
    shared_stem: f32 = 0.7;
    /// How certain a situation is from each kind of cue.
    says_certainty: f32 = 0.9;
    hints_certainty: f32 = 0.4;
    pasted_certainty: f32 = 0.8;
    /// The share of its own certainty that a further cue adds.
    further_cue: f32 = 0.6;
    /// How much a situation in the agent's offer counts when the prompt agrees and goes on to say more.
    offer_certainty: f32 = 0.5;
    /// The weights of the words that skills use for a situation.
    primary_meaning: f32 = 0.7;
    related_meaning: f32 = 0.3;
    /// With no more typed terms than this, a situation is much of what a task says.
    few_terms: usize = 3;

    // Reranking.

    /// How many candidates get a closer look; at most 32.
    shortlist: usize = 24;
    /// In choosing those, what a score is multiplied by for a skill that is named for a situation, has been used, or
    /// is for another stack.
    promise_for_situation: f32 = 2.0;
    promise_if_used: f32 = 3.0;
    promise_for_other_stack: f32 = 0.5;
    /// The share of the score that is scaled by how much of the task a candidate matches.
    coverage_share: f32 = 1.0;
    /// A candidate that matches less of the task than this is scaled no further.
    least_coverage: f32 = 0.05;
    /// The share of term-weighted Jaccard in the score.
    jaccard_share: f32 = 0.16;
    /// The boost for a candidate whose whole name is in the task.
    name_boost: f32 = 0.22;
    /// The boost from each linked candidate.
    link_boost: f32 = 0.05;
    /// The boost for the best candidate of one clause.
    clause_boost: f32 = 0.7;
    /// The discount for a candidate that matches only what better ones match.
    repeat_discount: f32 = 0.2;
    /// The least score of a skill that a loaded one leads to, as a share of the best.
    follower_share: f32 = 0.4;

    // Evidence for the signals.

    /// The impact from which a word in a body is a full match, and no passing mention.
    full_body_impact: f32 = 2.0;
    /// The strength up to which matched words count in full.
    first_strength: f32 = 6.0;
    /// The strength of matched words at which the fit to a situation counts half.
    halving_strength: f32 = 4.0;
    /// This many of a situation's related words are as good as a primary one.
    related_meanings: f32 = 2.0;
    /// What is added to a word's counts in summaries and in texts, so that a rare word is not taken for a task's.
    prior_summaries: f32 = 0.5;
    prior_texts: f32 = 2.0;
    /// A word with this share of a name's mass is as good as the whole name.
    whole_name: f32 = 0.8;
    /// In a task with fewer terms, a lone word is likely to be what the task is about.
    homonym_terms: f32 = 4.0;
    /// An everyday word is in at least one skill in this many.
    everyday_among_skills: u32 = 50;
    /// And of those skills, fewer than one in this many have it in the summary.
    everyday_among_holders: u32 = 8;
    /// A bare word names a skill only if fewer than one skill in this many has the word.
    rare_among_skills: u32 = 500;
    /// More follow-up words than this make a prompt no more of a follow-up.
    max_follow_ups: f32 = 2.0;
    /// More uses than this make a skill no more of a habit, so that habit never outweighs a much better match.
    habit_uses: f32 = 5.0;

    // Choosing.

    /// The confidence that a suggestion needs, by sensitivity.
    needed_when_quiet: f32 = 0.82;
    needed_when_normal: f32 = 0.65;
    needed_when_eager: f32 = 0.42;
    /// How much the second most confident skill adds to the first, in that decision.
    runner_up_share: f32 = 0.7;
    /// The share of a situation's certainty that its skill gets when the prompt says nothing else. It is set, not fitted.
    bare_situation: f32 = 0.85;
    /// The confidence in a skill when the whole prompt is one of its trigger phrases. It is set, not fitted.
    whole_phrase: f32 = 0.9;
    /// Once asf speaks, the confidence that each skill needs.
    needed_to_join: f32 = 0.35;
    /// A word that is less rare than this, such as "use", tells no skill from another.
    telling_rarity: f32 = 0.05;
    /// A skill with less than this share of the best score is not suggested. The fit leaves such candidates out.
    least_share_to_join: f32 = 0.25;
    /// A search keeps candidates that score at least this share of the best.
    match_share: f32 = 0.55;
    /// That share falls by this much for each unit of the logarithm of the task's length.
    match_share_by_length: f32 = 0.08;
    least_match_share: f32 = 0.15;
    /// A search also keeps one that earns this share of the best on words that no better one explains.
    novel_share: f32 = 0.25;
    /// A soft edge brings in a candidate that reaches this share of what a match needs.
    neighbour_share: f32 = 0.8;
    /// Behind a manual-only leader, a candidate with less than this share of its score is a lookalike.
    lookalike_share: f32 = 0.9;
    /// How much more a word of the name says about where the task mentions a skill.
    name_pull: f32 = 3.0;

    // Actions.

    /// The confidence in a skill that is named for an action. It is set, not fitted.
    action_confidence: f32 = 0.8;
    /// A program stands for a topic if at most this share of skills in general mention it.
    specific_program: f32 = 0.04;

    // The order of the listing. A priority is added to a skill's everydayness, which is near 0 for a specialist and
    // seldom above 1.

    /// The share of everydayness that comes from the name, and how many words of the description give the rest.
    everyday_name_share: f32 = 0.1;
    everyday_words: usize = 40;
    /// For one recent use. More uses add the logarithm of their number.
    priority_if_used: f32 = 2.0;
    priority_if_used_in_project: f32 = 1.0;
    /// A use counts half after this many days.
    half_life_days: f32 = 90.0;
    priority_if_own: f32 = 1.5;
    priority_if_in_instructions: f32 = 1.3;
    priority_if_named_by_used: f32 = 0.9;
    /// A skill that names more than this many others is an index of them, and says less about each.
    few_named: usize = 6;
    priority_for_same_stack: f32 = 0.4;
    priority_for_other_stack: f32 = -1.0;

    // Hints in a conversation. All are confidences.

    /// What background needs at first, and once the conversation's allowance is nearly spent.
    background_at_first: f32 = 0.005;
    background_at_last: f32 = 0.1;
    /// A match this sure was asked for, and is no mere runner-up.
    asked_for: f32 = 0.95;
    /// A skill that was suggested and not loaded is suggested once more, when a later prompt is this sure of it.
    reminded: f32 = 0.85;
    /// What a suggestion for a prompt needs after one, two or more that were not taken up.
    after_one_unheeded: f32 = 0.65;
    after_two_unheeded: f32 = 0.75;
    after_more_unheeded: f32 = 0.85;
    /// A match this sure is suggested even if one of the host's bundled skills fits better.
    strong_match: f32 = 0.8;
}

/// The value in force for the constant or the signal with this name.
#[cfg(not(feature = "unstable"))]
#[inline]
pub const fn weight(_name: &str, fitted: f32) -> f32 {
    fitted
}

#[cfg(feature = "unstable")]
pub fn weight(name: &str, fitted: f32) -> f32 {
    use std::collections::BTreeMap;

    static OVERRIDES: std::sync::LazyLock<BTreeMap<String, f32>> = std::sync::LazyLock::new(|| {
        let parse = |json: String| serde_json::from_str(&json).expect("ASF_TUNING maps names to numbers");
        std::env::var("ASF_TUNING").map(parse).unwrap_or_default()
    });
    OVERRIDES.get(name).copied().unwrap_or(fitted)
}
