//! YAML frontmatter: parsed strictly, then recovered key by key. The only module that knows the YAML parser.

use serde_json::{Map, Value};

use super::report::{Flaw, FlawKind};
use crate::text::line_at;

/// Larger frontmatter is not handed to the YAML parser whole.
const MAX_YAML_BYTES: usize = 256 << 10;
const MAX_RECOVERY_DEPTH: usize = 8;
/// Recovery starts a parser for each key, so it reads this many of one mapping.
const MAX_RECOVERED_KEYS: usize = 1000;

/// A Markdown file taken apart.
#[derive(Debug, Default)]
pub struct Document<'a> {
    /// `None` where the file has no frontmatter.
    pub fields: Option<Map<String, Value>>,
    pub body: &'a str,
    pub flaws: Vec<Flaw>,
}

/// A key at the margin, with the lines that belong to it.
struct Entry<'a> {
    key: &'a str,
    line: usize,
    /// From the key to the next key.
    text: &'a str,
    /// From after the colon to the next key.
    value: &'a str,
}

/// Never fails: what cannot be parsed is kept as text and reported as a flaw.
pub fn parse(text: &str) -> Document<'_> {
    let opened = text.trim_start_matches('\u{FEFF}').trim_start();
    let Some((_, rest)) = opened.split_once('\n').filter(|(first, _)| is_fence(first)) else {
        return Document { body: text, ..Document::default() };
    };
    let first_line = line_at(text, text.len() - rest.len());
    let mut flaws = Vec::new();
    // An indented fence may be part of a value, so it counts only where there is no other.
    let fenced = split_at_fence(rest, is_fence).or_else(|| split_at_fence(rest, |line| is_fence(line.trim_start())));
    let (yaml, body) = fenced.unwrap_or_else(|| {
        let message =
            "the frontmatter is never closed, so it was read up to the first blank line; add a `---` line".to_owned();
        flaws.push(Flaw { line: first_line - 1, rule: FlawKind::UnclosedFrontmatter, message });
        rest.split_once("\n\n").unwrap_or((rest, ""))
    });
    let fields = parse_yaml(yaml, first_line, &mut flaws);
    if fields.is_empty() && !yaml.trim().is_empty() {
        // Two horizontal rules with prose between them.
        return Document { body: text, ..Document::default() };
    }
    Document { fields: Some(fields), body, flaws }
}

/// The keys of a YAML mapping that starts on `first_line` of its file.
pub fn parse_yaml(yaml: &str, first_line: usize, flaws: &mut Vec<Flaw>) -> Map<String, Value> {
    let mut fields = strict(yaml).unwrap_or_else(|| recover(yaml, first_line, 0, flaws));
    restore_plain_text(&mut fields, yaml, first_line, flaws);
    fields
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

fn split_at_fence(text: &str, closes: fn(&str) -> bool) -> Option<(&str, &str)> {
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if closes(line) || line.trim_end() == "..." {
            return Some((&text[..at], &text[at + line.len()..]));
        }
        at += line.len();
    }
    None
}

fn strict(yaml: &str) -> Option<Map<String, Value>> {
    if yaml.len() > MAX_YAML_BYTES {
        return None;
    }
    // Aliases may repeat a value, but not make a short text large.
    let (max_nodes, max_bytes) = ((4 * yaml.len() + 64).min(20_000), (16 * yaml.len() + 256).min(1 << 20));
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: 32, max_aliases: 100, max_nodes: max_nodes, max_total_scalar_bytes: max_bytes },
    };
    serde_saphyr::from_str_with_options(yaml, options).ok()
}

fn recover(yaml: &str, first_line: usize, depth: usize, flaws: &mut Vec<Flaw>) -> Map<String, Value> {
    let yaml = dedent(yaml);
    let flaws_before = flaws.len();
    let mut fields = Map::new();
    let mut entries = entries(&yaml, first_line).into_iter();
    for entry in entries.by_ref().take(MAX_RECOVERED_KEYS) {
        let value = match strict(entry.text).and_then(|parsed| parsed.into_values().next()) {
            Some(value) => value,
            None => recover_value(&entry, depth, flaws),
        };
        if fields.insert(entry.key.to_owned(), value).is_some() {
            let message = format!("`{}` is given twice and the last one counts; remove one", entry.key);
            flaws.push(Flaw { line: entry.line, rule: FlawKind::InvalidYaml, message });
        }
    }
    if let Some(entry) = entries.next() {
        let message = format!("over {MAX_RECOVERED_KEYS} keys, of which the later ones are left out; remove some");
        flaws.push(Flaw { line: entry.line, rule: FlawKind::InvalidYaml, message });
    }
    if flaws.len() == flaws_before && !fields.is_empty() {
        let message = "invalid YAML, read key by key; indent with spaces and give every line a key".to_owned();
        flaws.push(Flaw { line: first_line, rule: FlawKind::InvalidYaml, message });
    }
    fields
}

fn recover_value(entry: &Entry<'_>, depth: usize, flaws: &mut Vec<Flaw>) -> Value {
    let (inline, block) = entry.value.split_once('\n').unwrap_or((entry.value, ""));
    let is_block = inline.trim().is_empty();
    let has_lowercase_key = |line| key_of(line).is_some_and(|key| !key.starts_with(char::is_uppercase));
    let is_prose = is_prose_key(entry.key);
    if is_block && !is_prose && depth < MAX_RECOVERY_DEPTH && has_lowercase_key(block.trim_start()) {
        return recover(block, entry.line + 1, depth + 1, flaws).into();
    }
    let message = format!("invalid YAML, so `{}` was read as plain text; put its value in quotes", entry.key);
    flaws.push(Flaw { line: entry.line, rule: FlawKind::InvalidYaml, message });
    if is_block && block.trim_start().starts_with("- ") {
        return block.lines().filter_map(|line| line.trim().strip_prefix("- ")).map(unquote).collect();
    }
    let is_block_scalar = matches!(inline.trim(), "|" | ">" | "|-" | ">-" | "|+" | ">+");
    unquote(if is_block_scalar { block } else { entry.value }).into()
}

/// YAML reads `version: 1.10` as 1.1 and cuts `fix issue #12` at the `#`. Authors mean neither.
fn restore_plain_text(fields: &mut Map<String, Value>, yaml: &str, first_line: usize, flaws: &mut Vec<Flaw>) {
    for entry in entries(yaml, first_line) {
        let written = entry.value.lines().next().unwrap_or_default().trim();
        match fields.get_mut(entry.key) {
            Some(Value::String(text)) if is_prose_key(entry.key) => {
                let cut = written.strip_prefix(text.as_str()).and_then(|rest| rest.trim_start().strip_prefix('#'));
                if cut.is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
                    written.clone_into(text);
                    let message =
                        format!("YAML cuts `{}` at the ` #`, so a host may too; put its value in quotes", entry.key);
                    flaws.push(Flaw { line: entry.line, rule: FlawKind::CutAtHash, message });
                }
            }
            Some(number @ Value::Number(_)) if written.parse::<f64>().is_ok() => *number = written.into(),
            Some(Value::Object(nested)) if nested.get("version").is_some_and(Value::is_f64) => {
                restore_plain_text(nested, &dedent(entry.value), entry.line, flaws);
            }
            _ => {}
        }
    }
}

fn is_prose_key(key: &str) -> bool {
    ["description", "when_to_use", "when-to-use"].iter().any(|prose| key.eq_ignore_ascii_case(prose))
}

fn entries(yaml: &str, first_line: usize) -> Vec<Entry<'_>> {
    let mut starts = Vec::new();
    let mut at = 0;
    for (number, line) in yaml.split_inclusive('\n').enumerate() {
        starts.extend(key_of(line).map(|key| (at, key, first_line + number)));
        at += line.len();
    }
    let ends = starts.iter().skip(1).map(|&(at, ..)| at).chain([yaml.len()]);
    let entry = |(&(start, key, line), end): (&(usize, _, usize), usize)| {
        let text = &yaml[start..end];
        Entry { key, line, text, value: text.split_once([':', '：']).map_or("", |(_, value)| value) }
    };
    starts.iter().zip(ends).map(entry).collect()
}

fn key_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    (is_word && key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !value.starts_with("//"))
        .then_some(key)
}

/// Turns tabs and no-break spaces into spaces, and removes the indent that all lines share.
fn dedent(yaml: &str) -> String {
    let yaml = yaml.replace('\t', "  ").replace('\u{A0}', " ");
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = yaml.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    yaml.lines().flat_map(|line| [&line[margin.min(indent(line))..], "\n"]).collect()
}

fn unquote(text: &str) -> String {
    let text = text.trim();
    let inner = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
    inner.unwrap_or(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(yaml: &str, fields: Value, flawed_lines: &[usize]) {
        let text = format!("---\n{yaml}\n---\nBody\n---\nmore");
        let document = parse(&text);
        assert_eq!(Value::from(document.fields.unwrap()), fields);
        assert_eq!(document.body, "Body\n---\nmore");
        assert_eq!(document.flaws.iter().map(|flaw| flaw.line).collect::<Vec<_>>(), flawed_lines);
    }

    #[test]
    fn valid_yaml_keeps_what_authors_mean() {
        check("name: no\nversion: 1.10", json!({"name": "no", "version": "1.10"}), &[]);
        check("metadata:\n  version: 2.10", json!({"metadata": {"version": "2.10"}}), &[]);
        check("description: fix issue #12", json!({"description": "fix issue #12"}), &[2]);
        check("description: Sorts socks # a comment", json!({"description": "Sorts socks"}), &[]);
    }

    #[test]
    fn invalid_yaml_is_recovered_key_by_key() {
        check(
            "tags: [a]\ndescription: Use when: x\n  or y",
            json!({"tags": ["a"], "description": "Use when: x or y"}),
            &[3],
        );
        check("description: @Sock \"macros\"", json!({"description": "@Sock \"macros\""}), &[2]);
        check("hint: [a] [b]\nname: x", json!({"hint": "[a] [b]", "name": "x"}), &[2]);
        check("name: a\nname: b", json!({"name": "b"}), &[3]);
        check("metadata:\n  note: a: b\n  tags: [x]", json!({"metadata": {"note": "a: b", "tags": ["x"]}}), &[3]);
        check("graph:\n\tdepends_on:\n\t\t- a", json!({"graph": {"depends_on": ["a"]}}), &[2]);
        check("triggers:\n  - @a\n  - b", json!({"triggers": ["@a", "b"]}), &[2]);
    }

    #[test]
    fn an_unclosed_block_ends_at_a_blank_line() {
        let document = parse("\n---\nname: a\n\n# Title");
        assert_eq!(Value::from(document.fields.unwrap()), json!({"name": "a"}));
        assert_eq!((document.body, document.flaws[0].line), ("# Title", 2));
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn a_broken_key_never_costs_its_neighbours(junk in "[ -~é周]{0,40}") {
            let text = format!("---\nname: kept\nbroken: @{junk}\ntags: [a, b]\n---\n");
            let fields = parse(&text).fields.unwrap();
            prop_assert_eq!((&fields["name"], &fields["tags"]), (&json!("kept"), &json!(["a", "b"])));
        }
    }
}
