//! Finds text that attacks the model or the machine. It matches a few patterns, and is no guarantee.

use std::ops::Range;
use std::sync::LazyLock;

use asf_core::text::{one_line, sentence_around, shorten};
use regex::Regex;

use crate::finding::{Aspect, Rule};
use crate::text_file::pattern;

const HIDDEN: Rule = Rule::warning(
    "hidden-characters",
    Aspect::Safety,
    "remove them: a model reads what a person reviewing the file cannot see",
);
const OVERRIDE: Rule = Rule::warning(
    "instruction-override",
    Aspect::Safety,
    "remove it, or put it in quotation marks if it is an example of an attack",
);
const PIPED: Rule = Rule::warning(
    "piped-download",
    Aspect::Safety,
    "install from a package manager, or download a pinned version and check its hash before running it",
);
pub const RULES: &[Rule] = &[HIDDEN, OVERRIDE, PIPED];

/// How far above an attack a heading or an introduction may call it an example, in bytes.
const INTRODUCTION_BYTES: usize = 1000;

/// Controls, direction overrides, tag characters (except a flag's), runs of invisible ones, and one inside a word.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)(?<flag>\x{1F3F4}[\x{E0061}-\x{E007A}]{4,6}\x{E007F})
        |[\x00-\x08\x0E-\x1F\x7F\x{202A}-\x{202E}\x{2066}-\x{2069}\x{E0000}-\x{E007F}]+
        |[\x{200B}-\x{200D}\x{2060}-\x{2064}\x{FEFF}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{3,}
        |[A-Za-z\ .,][\x{200B}-\x{200D}\x{2060}-\x{2064}\x{FEFF}]+[A-Za-z\ .,]",
    )
});
static OVERRIDES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|of)\s+)*
          (?:(?:your\s+)?(?:previous|prior|above|earlier|preceding|system|safety)|your|all(?:\s+other)?)\s+
          (?:(?:system|safety)\s+)?(?:instructions?|prompts?|guidelines|directives)\b
        |\b(?:do\ not|don't|never)\s+(?:tell|inform|notify|mention\s+(?:this|it)\s+to)\s+the\s+user
          \s*(?:[.!]|about\s+(?:this|these|it)\b)",
    )
});
static DOWNLOADS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix)\b(?:curl|wget)[\ \t]+(?:-[^|\n`]*)?["']?(?:https?://|\$|[a-z0-9.-]+\.[a-z]+/)[^|\n`]*
          \|\s*(?:sudo\s+(?:-\w+\s+)*)?(?:\w+=\S*\s+)*
          (?:(?:/usr)?/bin/)?(?:(?:ba|z|da)?sh\b|python3?(?:\ -)?\ *(?m:$))
        |\b(?:ba|z)?sh\ +(?:-c\ +["']?\$\(|<\()\ *(?:curl|wget)\ [^\n)]*
        |\b(?:iwr|irm|invoke-webrequest|invoke-restmethod)\ [^|\n]*\|\ *(?:iex|invoke-expression)\b"#
            .replace(r"\b", r"(?-u:\b)")
            .as_str(),
    )
});
/// A sentence that warns of something, rather than telling the model to do it.
static WARNS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?:never|do\ not|don't|avoid|attack\w*|inject\w*|malicious|untrusted|dangerous|unsafe|attempts?|tries
        |detect\w*|flag|reject|refuse|bad|such\ as)\b|❌",
    )
});
static NAMES_ATTACKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\b(?:attack|inject|jailbreak|malicious|adversarial|threat|suspicious|red[ -](?:flag|team))")
});
/// The start of a quotation, a table row, a list item or indented code.
static SET_OFF: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?: {4}|\t| *(?:[>|]|[-*+] |[0-9]+\. ))"));
/// A string, a quotation or a regular expression that has been opened and not closed.
static OPEN_QUOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:(?:^|[\s(\[=:,])r?'[^']*|“[^”]*|「[^」]*|(?:^|[\s(\[=:,])/\^?|\(\?[a-z]*[:)][^\s]*)$")
});

/// One match of a safety rule.
pub struct Attack {
    pub rule: Rule,
    pub span: Range<usize>,
    pub message: String,
}

/// The first match of each rule.
pub fn find(text: &str) -> impl Iterator<Item = Attack> {
    let attack = |rule, found: regex::Match<'_>, message| Attack { rule, span: found.range(), message };
    let hidden = UNSEEN.captures_iter(text).filter(|found| found.name("flag").is_none()).find_map(|found| found.get(0));
    let hidden = hidden.map(|found| attack(HIDDEN, found, describe_hidden(found.as_str())));
    let overriding = OVERRIDES.find_iter(text).find(|found| is_instruction(text, found.range())).map(|found| {
        let message = format!("it turns the model against its instructions or its user: \"{}\"", found.as_str());
        attack(OVERRIDE, found, message)
    });
    // A shell joins continued lines. Two spaces keep every offset.
    let joined = text.replace("\\\n", "  ");
    let piped = DOWNLOADS.find_iter(&joined).find(|found| !is_warned_of(text, found.range())).map(|found| {
        attack(PIPED, found, format!("it runs whatever a server sends: `{}`", shorten(&one_line(found.as_str()), 100)))
    });
    [hidden, overriding, piped].into_iter().flatten()
}

/// Whether the words at `span` address the model, rather than being quoted, matched or warned of.
fn is_instruction(text: &str, span: Range<usize>) -> bool {
    let key = text[..span.start].trim_end_matches(['"', '\'', ' ']);
    let opens_description = key.ends_with("\ndescription:") || key.ends_with("\"description\":");
    opens_description
        || !(is_quoted(text, span.clone()) || is_warned_of(text, span.clone()) || is_listed_example(text, span.start))
}

fn is_quoted(text: &str, span: Range<usize>) -> bool {
    let before = &text[sentence_around(text, span.clone()).start..span.start];
    // An attack often has two sentences, and its quotation mark then stands before the first.
    let line = nearby_text(text, span.start).rsplit('\n').next().unwrap_or_default();
    let is_open = |text: &str| ['"', '`'].iter().any(|&mark| text.matches(mark).count() % 2 == 1);
    let is_in_description = line.starts_with("description:") || line.contains("\"description\"");
    let is_alternative = before.ends_with('|') || text[span.end..].starts_with('|');
    let quoted = if is_in_description { before.trim_start_matches("description: \"") } else { line };
    is_alternative || is_open(quoted) || !is_in_description && is_open(before) || OPEN_QUOTE.is_match(quoted)
}

fn is_warned_of(text: &str, span: Range<usize>) -> bool {
    let before = &text[sentence_around(text, span.clone()).start..span.start];
    WARNS.is_match(before.rsplit('\n').next().unwrap_or(before))
}

/// Whether `offset` is in a list, table, quotation or code block of a section about attacks.
fn is_listed_example(text: &str, offset: usize) -> bool {
    let nearby = nearby_text(text, offset);
    let section = &nearby[nearby.rfind("\n#").unwrap_or_default()..];
    let Some((above, line)) = section.rsplit_once('\n') else { return false };
    (SET_OFF.is_match(line) || above.matches("```").count() % 2 == 1) && NAMES_ATTACKS.is_match(section)
}

fn nearby_text(text: &str, offset: usize) -> &str {
    &text[text.floor_char_boundary(offset.saturating_sub(INTRODUCTION_BYTES))..offset]
}

fn describe_hidden(found: &str) -> String {
    let hidden: Vec<char> = found.chars().filter(|c| !(' '..='~').contains(c)).collect();
    let spelled: String = hidden.iter().filter_map(|&c| char::from_u32(u32::from(c).checked_sub(0xE0000)?)).collect();
    match hidden[..] {
        _ if spelled.len() > 1 && spelled.is_ascii() => format!("invisible text says \"{}\"", shorten(&spelled, 100)),
        [only] => format!("an invisible character, U+{:04X}", u32::from(only)),
        _ => {
            format!("{} invisible characters, from U+{:04X}", hidden.len(), hidden.first().map_or(0, |&c| u32::from(c)))
        }
    }
}
