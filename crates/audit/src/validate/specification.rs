//! What the Agent Skills specification asks of a SKILL.md.

use asf_core::catalog::{fields, frontmatter};
use asf_core::text::estimate_tokens;
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::schema::{self, Syntax};
use crate::corpus::Subject;
use crate::finding::{Aspect, Finding, MAX_FINDINGS, Rule};

const NO_NAME: Rule = Rule::warning("no-name", Aspect::Completeness, "add a `name` equal to the folder's name");
const INVALID_NAME: Rule = Rule::warning(
    "invalid-name",
    Aspect::Maintainability,
    "use lower-case letters, digits and single hyphens, the same in `name` and the folder's name",
);
const NAME_MISMATCH: Rule = Rule::warning(
    "name-mismatch",
    Aspect::Maintainability,
    "make the two equal: some hosts load a skill by its folder and others by its name",
);
const TOO_LONG: Rule = Rule::warning("too-long", Aspect::Cost, "shorten it: a host may cut it or refuse the skill");
const LONG_BODY: Rule =
    Rule::warning("long-body", Aspect::Cost, "move detail into files under references/, which are read on demand");
const MISSPELT_KEY: Rule =
    Rule::warning("misspelt-key", Aspect::Executability, "rename the key: hosts ignore one that they do not know");
const FILE_FORM: Rule = Rule::warning(
    "file-form",
    Aspect::Executability,
    "name the file SKILL.md and start it with `---`: a host may not recognise it otherwise",
);
pub const RULES: &[Rule] = &[NO_NAME, INVALID_NAME, NAME_MISMATCH, TOO_LONG, LONG_BODY, MISSPELT_KEY, FILE_FORM];

const MAX_CHARACTERS: [(&str, usize); 3] = [("name", 64), ("description", 1024), ("compatibility", 500)];
const MAX_BODY_LINES: usize = 500;
const MAX_BODY_TOKENS: usize = 5000;

/// The keys that change what a host does. Any other is the author's own business.
const HOST_KEYS: &[&str] = &[
    "name",
    "description",
    "compatibility",
    "metadata",
    "allowed-tools",
    "argument-hint",
    "disable-model-invocation",
    "user-invocable",
];

pub fn check(subject: Subject<'_>) -> Vec<Finding> {
    // The reader has reported a file without frontmatter.
    let Some(keys) = frontmatter::parse(&subject.file.text).fields else { return Vec::new() };
    let mut findings = Vec::from_iter(name(subject, &keys));
    findings.extend(file_form(subject));
    findings.extend(keys.keys().filter_map(|key| misspelt(subject, key, &keys)).take(MAX_FINDINGS));
    for (key, limit) in MAX_CHARACTERS {
        let length = fields::get(&keys, key).and_then(Value::as_str).map_or(0, |text| text.trim().chars().count());
        if length > limit {
            let message = format!("`{key}` has {length} characters, and the specification allows {limit}");
            findings.push(subject.finding(TOO_LONG, key, &message));
        }
    }
    let (lines, tokens) = (subject.skill.body.lines().count(), estimate_tokens(&subject.skill.body));
    if lines > MAX_BODY_LINES && tokens > MAX_BODY_TOKENS {
        let message = format!(
            "each use loads {lines} lines, about {tokens} tokens; the specification advises under {MAX_BODY_LINES} \
             lines and {MAX_BODY_TOKENS} tokens"
        );
        findings.push(subject.finding_at(LONG_BODY, subject.body_start()..subject.body_start(), &message));
    }
    findings.extend(schema::check(subject, &keys.into(), Syntax::Yaml));
    findings
}

fn name(subject: Subject<'_>, keys: &Map<String, Value>) -> Option<Finding> {
    if fields::get(keys, "name").is_none_or(|name| name.as_str().is_some_and(|name| name.trim().is_empty())) {
        return Some(subject.finding_at(NO_NAME, subject.file.line(1), "the frontmatter has no `name`"));
    }
    let name = &subject.skill.manifest.name;
    let folder = subject.skill.path.parent()?.file_name()?.to_string_lossy();
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    let (rule, message) = if !name.nfkc().collect::<String>().split('-').all(is_word) {
        (INVALID_NAME, format!("the specification does not allow the name `{name}`"))
    } else if !name.nfkc().eq(folder.nfkc()) {
        (NAME_MISMATCH, format!("the name is `{name}`, but the folder is `{folder}`"))
    } else {
        return None;
    };
    Some(subject.finding(rule, name, &message))
}

fn file_form(subject: Subject<'_>) -> Option<Finding> {
    let file_name = subject.skill.path.file_name()?.to_string_lossy();
    let message = if file_name != "SKILL.md" {
        format!("the file is named {file_name}")
    } else if !subject.file.text.starts_with("---") {
        "blank space comes before the frontmatter".to_owned()
    } else {
        return None;
    };
    Some(subject.finding_at(FILE_FORM, 0..0, &message))
}

fn misspelt(subject: Subject<'_>, key: &str, keys: &Map<String, Value>) -> Option<Finding> {
    let plain = key.to_lowercase().replace(['-', '_'], "");
    let is_near = |known: &str| {
        let known = known.replace('-', "");
        known == plain || known.len() >= 8 && differ_by_one(known.as_bytes(), plain.as_bytes())
    };
    let meant = HOST_KEYS.iter().find(|known| !keys.contains_key(**known) && is_near(known))?;
    Some(subject.finding(MISSPELT_KEY, key, &format!("`{key}` is probably meant to be `{meant}`")))
}

/// One letter added, dropped or changed, or two swapped.
pub fn differ_by_one(a: &[u8], b: &[u8]) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[same..], &b[same..]);
    let is_swap = matches!((a, b), ([p, q, a @ ..], [r, s, b @ ..]) if (p, q, a) == (s, r, b));
    is_swap || a.get(1..) == Some(b) || b.get(1..) == Some(a) || a.get(1..) == b.get(1..)
}
