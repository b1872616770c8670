//! Whether a description lets a model, or a router, tell when the skill applies.

use std::sync::LazyLock;

use asf_core::catalog::{Format, Skill, fields, frontmatter};
use asf_core::index::rarity;
use asf_core::text::{analyze, background, name_key, shorten};
use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::corpus::Subject;
use crate::finding::{Aspect, Finding, Rule, listed};
use crate::text_file::pattern;

const SAY_WHAT_AND_WHEN: &str = "say what it does and when to use it, in the words that a user would type";

pub const NO_DESCRIPTION: Rule = Rule::warning("no-description", Aspect::Completeness, SAY_WHAT_AND_WHEN);
const VAGUE: Rule = Rule::warning("vague-description", Aspect::Completeness, SAY_WHAT_AND_WHEN);
const FILLER: Rule =
    Rule::warning("filler", Aspect::Cost, "no prompt has these words; name the tasks, files and tools instead");
const NO_TRIGGER: Rule =
    Rule::warning("no-trigger", Aspect::Completeness, "add \"Use when …\" with the requests that should bring it up");
const STUFFED: Rule = Rule::warning(
    "keyword-stuffing",
    Aspect::Cost,
    "name only what it is for: it loads where it is not needed, and crowds out skills that fit",
);
pub const RULES: &[Rule] = &[NO_DESCRIPTION, VAGUE, FILLER, NO_TRIGGER, STUFFED];

/// A longer description, or a request in this many terms, names its occasions without being told to.
const SELF_EXPLAINING_CHARACTERS: usize = 120;
const SELF_EXPLAINING_REQUEST_TERMS: usize = 6;
const STUFFED_KEYWORDS: usize = 10;
/// Below this rarity a word is in the summaries of about one skill in twenty.
const COMMON: f32 = 2.6;

static EMPTY_TERMS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let words = "assist assistant anything everything general generic good handle help helper helpful kind many misc \
                 miscellaneous need needed provide purpose related skill something stuff task thing tool use useful \
                 user utility variety various want work";
    terms(words).into_iter().collect()
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^\W*(?:(?:todo|tbd|fixme)(?:\s*[:\]-]|\W*$)|lorem\ ipsum|replace\ (?:this\ )?with
          |(?:a\ )?(?:brief|short|one.\w+)\ description\ of)
        |description\ (?:goes\ )?here",
    )
});
static PRAISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:amazing|best[-\s]in[-\s]class|blazing(?:ly)?|comprehensive|cutting[-\s]edge|effortless(?:ly)?
        |elite|empowers?|game[-\s]chang\w+|industry[-\s]leading|innovative|leverag\w+|next[-\s](?:gen\w*|level)
        |powerful|revolution\w+|robust|seamless(?:ly)?|state[-\s]of[-\s]the[-\s]art|supercharge\w*|synerg\w+
        |ultimate|unleash\w*|unparalleled|world[-\s]class)\b",
    )
});
static OCCASION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:when|whenever|if|before|after|during|while|trigger\w*|invoke\w*|activat\w+|use[sd]?|useful
        |ask\w*|for\ [a-z]+ing|(?:ideal|best|good)\ for)\b",
    )
});
/// An imperative, perhaps after a label, is already worded as the request would be.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^(?:[^:]{1,40}:\ )?(?:add|analy[sz]e|apply|audit|author|automate|benchmark|build|check|compare|configure
        |control|convert|copy|create|debug|delete|deploy|design|download|draft|edit|evaluate|explain|export|extract
        |fetch|filter|find|fix|generate|get|identify|implement|import|inspect|install|launch|list|manage|merge|migrate
        |monitor|move|organi[sz]e|plan|post|prepare|query|read|refactor|remove|render|review|run|save|scan|schedule
        |search|send|set|share|show|summari[sz]e|sync|test|track|translate|update|upload|validate|write)[\ ,/]",
    )
});
static ENGLISH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)\b(?:and|the|for|with|from|to|of|into|your|an)\b|^[ -~]{0,60}$"));
static CLAIMS_EVERYTHING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?:use[sd]?|invoked?|activated?|triggers?|load(?:ed)?|run)\b[^.]{0,40}?
        \b(?:for|on|before|with|in|starting)\ (?:absolutely\ )?
        (?:(?:every|any|all)\ (?:single\ |user\ )?(?:prompt|request|task|message|conversation|response|question)s?
          |everything|anything)
        \s*(?:[.!;]|$|,?\ (?:regardless|no\ matter|whatever|always|and\ (?:every|any|all)))",
    )
});

pub fn check(subject: Subject<'_>) -> Option<Finding> {
    let skill = subject.skill;
    let description = skill.manifest.description.as_str();
    let finding = |rule, message: &str| Some(subject.finding(rule, "description", message));
    match skill.format {
        Format::Note | Format::Map => return None,
        Format::Manifest if description.is_empty() => {
            return Some(subject.finding(NO_DESCRIPTION, skill.id(), &format!("`{}` has no description", skill.id())));
        }
        // The reader has reported that the opening text is used instead.
        Format::Folder if !has_description(subject) => return None,
        Format::Manifest | Format::Folder => {}
    }
    let quoted = format!("\"{}\"", shorten(description, 80));
    if PLACEHOLDER.is_match(description) {
        return finding(VAGUE, &format!("the description is a placeholder: {quoted}"));
    }
    if let Some(message) = stuffing(description) {
        return finding(STUFFED, &message);
    }
    let is_its_name = |word: &&str| skill.id().contains(&name_key(word));
    let praise: Vec<&str> =
        PRAISE.find_iter(description).map(|word| word.as_str()).filter(|word| !is_its_name(word)).collect();
    if praise.len() >= 2 && praise.len() * 150 >= description.len() {
        return finding(FILLER, &format!("the description praises the skill: {}", listed(praise)));
    }
    if is_vague(skill) {
        return finding(VAGUE, &format!("the description adds next to nothing to the name `{}`: {quoted}", skill.id()));
    }
    lacks_occasion(skill).then(|| finding(NO_TRIGGER, &format!("nothing says when to use it: {quoted}")))?
}

fn has_description(subject: Subject<'_>) -> bool {
    let keys = frontmatter::parse(&subject.file.text).fields.unwrap_or_default();
    !fields::Fields::new(&keys).manifest().description.is_empty()
}

fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    analyze(text, |_, term, _| terms.push(term.to_owned()));
    terms
}

/// A tool's name and parameters say much, so one more word will do for it.
fn is_vague(skill: &Skill) -> bool {
    let name: HashSet<String> = skill.names().flat_map(terms).collect();
    let mut specific: HashSet<String> = terms(&skill.manifest.description).into_iter().collect();
    specific.retain(|term| !EMPTY_TERMS.contains(term));
    if skill.manifest.input_schema.is_some() {
        return specific.len() < 2 && specific.is_subset(&name);
    }
    specific.difference(&name).count() < 2 && skill.manifest.when_to_use.is_none()
}

/// Only English is judged, and only a skill that the model chooses by its description.
fn lacks_occasion(skill: &Skill) -> bool {
    let (manifest, description) = (&skill.manifest, &skill.manifest.description);
    let is_english =
        description.chars().filter(|c| c.is_alphabetic()).all(|c| c.is_ascii()) && ENGLISH.is_match(description);
    let says_elsewhere = manifest.when_to_use.is_some() || !manifest.triggers.is_empty();
    let is_request = REQUEST.is_match(description) && terms(description).len() >= SELF_EXPLAINING_REQUEST_TERMS;
    skill.format == Format::Folder
        && !(manifest.manual_only || says_elsewhere || is_request || OCCASION.is_match(description))
        && description.len() < SELF_EXPLAINING_CHARACTERS
        && is_english
}

fn stuffing(description: &str) -> Option<String> {
    if let Some(claim) = CLAIMS_EVERYTHING.find(description) {
        return Some(format!("the description claims every prompt: \"{}\"", claim.as_str()));
    }
    let all = terms(description);
    let mut counts = HashMap::<&str, usize>::default();
    all.iter().for_each(|term| *counts.entry(term).or_default() += 1);
    let (most, term) = counts.iter().map(|(&term, &count)| (count, term)).max()?;
    if most >= 6 && most * 2 > all.len() {
        return Some(format!("the description repeats `{term}` {most} times"));
    }
    // A long list of a field's own terms is fair. One of everyday words is not.
    let is_common = |term: &String| rarity(background::counts(term)) < COMMON;
    let items: Vec<&str> = description.split([',', ';', '，', '、']).map(str::trim).collect();
    // `React` and `Node.js` are common too, but they are names.
    let is_plain_word = |item: &str| item.chars().all(|c| c.is_alphabetic() && !c.is_uppercase());
    let is_keyword = |item: &&str| is_plain_word(item) && matches!(&terms(item)[..], [term] if is_common(term));
    let keywords: Vec<&str> = items.iter().copied().filter(is_keyword).collect();
    if keywords.len() >= STUFFED_KEYWORDS {
        return Some(format!("the description lists everyday words: {}", listed(keywords)));
    }
    let words = description.split(' ').count();
    let is_bare = items.len() == 1 && words >= 20 && description.split(' ').all(|word| !terms(word).is_empty());
    (is_bare && description.is_ascii()).then(|| format!("the description is {words} keywords and no sentence"))
}
