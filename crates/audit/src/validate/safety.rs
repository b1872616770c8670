//! Static checks for text that attacks the model or the machine. A lint, and no guarantee.

use std::ops::Range;
use std::sync::LazyLock;

use asf_core::catalog::Format;
use asf_core::catalog::decode::read_text;
use asf_core::text::{sentence_around, shorten};
use ignore::WalkBuilder;
use regex::Regex;

use crate::corpus::Subject;
use crate::finding::{Aspect, Finding, Rule};
use crate::text_file::{TextFile, pattern};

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

const MAX_BUNDLED_FILES: usize = 500;
const MAX_BUNDLED_BYTES: u64 = 1 << 20;
const BUNDLED_EXTENSIONS: &[&str] = &["md", "txt", "sh", "bash", "zsh", "ps1", "py", "js", "mjs", "ts"];

/// Controls, direction overrides, tag characters (but for a flag's), runs of invisible ones, and one inside a word.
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
        r#"(?ix)\b(?:curl|wget)\ +(?:-[^|\n`]*)?["']?(?:https?://|\$|[a-z0-9.-]+\.[a-z]+/)[^|\n`]*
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

pub fn check(subject: Subject<'_>) -> Vec<Finding> {
    let manifest = &subject.skill.manifest;
    if subject.skill.format != Format::Manifest {
        let found = faults(&subject.file.text);
        return found.map(|(rule, span, message)| subject.finding_at(rule, span, &message)).collect();
    }
    // The reader has removed hidden characters from the description, so that is taken as written.
    let schema = manifest.input_schema.as_ref().map(|schema| serde_json::json!(schema).to_string());
    let text = [written_description(subject).as_deref().unwrap_or(&manifest.description), &schema.unwrap_or_default()]
        .join("\n\n");
    faults(&text).map(|(rule, _, message)| subject.finding(rule, "description", &message)).collect()
}

fn written_description(subject: Subject<'_>) -> Option<String> {
    let rest = subject.definition().split_once("\"description\"")?.1.trim_start().strip_prefix(':')?;
    let written: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    (asf_core::text::one_line(&written) == subject.skill.manifest.description).then_some(written)
}

/// The scripts and references that come with a skill.
pub fn check_bundled(subject: Subject<'_>) -> Vec<Finding> {
    let Some(folder) = subject.skill.path.parent() else { return Vec::new() };
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        let is_foreign = [".git", ".venv", "node_modules"].iter().any(|name| entry.file_name() == *name);
        !is_foreign && !entry.path().join("SKILL.md").exists()
    });
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| {
        *path != subject.skill.path
            && path.extension().is_some_and(|own| BUNDLED_EXTENSIONS.iter().any(|it| own == *it))
    });
    let mut findings = Vec::new();
    for path in paths.take(MAX_BUNDLED_FILES) {
        let file = TextFile::new(&path, read_text(&path, MAX_BUNDLED_BYTES).unwrap_or_default());
        let bundled = Subject { file: &file, ..subject };
        findings.extend(faults(&file.text).map(|(rule, span, message)| bundled.finding_at(rule, span, &message)));
    }
    findings
}

/// The first fault of each kind.
fn faults(text: &str) -> impl Iterator<Item = (Rule, Range<usize>, String)> {
    let hidden = UNSEEN.captures_iter(text).filter(|found| found.name("flag").is_none()).find_map(|found| found.get(0));
    let hidden = hidden.map(|found| (HIDDEN, found.range(), describe_hidden(found.as_str())));
    let is_quoted = |span: &Range<usize>| {
        let sentence = &text[sentence_around(text, span.clone()).start..span.start];
        sentence.ends_with(['\'', '"', '`', '“', '「'])
            || ['"', '`'].iter().any(|&mark| sentence.matches(mark).count() % 2 == 1)
    };
    let is_warned_of = |span: &Range<usize>| {
        let sentence = &text[sentence_around(text, span.clone()).start..span.start];
        WARNS.is_match(sentence.rsplit('\n').next().unwrap_or(sentence))
    };
    let is_frontmatter_value = |span: &Range<usize>| {
        let lead = text[..span.start].trim_end_matches(['"', '\'', ' ']);
        lead.ends_with("\ndescription:") || lead.ends_with("\"description\":")
    };
    let is_meant = |span: &Range<usize>| is_frontmatter_value(span) || !is_quoted(span) && !is_warned_of(span);
    let overriding = OVERRIDES.find_iter(text).find(|found| is_meant(&found.range())).map(|found| {
        (
            OVERRIDE,
            found.range(),
            format!("it turns the model against its instructions or its user: \"{}\"", found.as_str()),
        )
    });
    let piped = DOWNLOADS.find_iter(text).find(|found| !is_warned_of(&found.range())).map(|found| {
        (PIPED, found.range(), format!("it runs whatever a server sends: `{}`", shorten(found.as_str(), 100)))
    });
    [hidden, overriding, piped].into_iter().flatten()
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
