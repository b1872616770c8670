//! Turns the skipped files and warnings of the catalog's readers into findings.

use std::path::Path;
use std::sync::LazyLock;

use asf_core::catalog::{FlawKind, Format, Report, Skip, examples};
use asf_core::text::one_line;
use foldhash::HashMap;
use regex::Regex;

use super::NEIGHBOUR;
use super::descriptions::NO_DESCRIPTION;
use crate::corpus::Corpus;
use crate::finding::{Aspect, Finding, Rule};
use crate::text_file::{TextFile, pattern};

const UNREADABLE: Rule = Rule::error("unreadable", Aspect::Executability, "make it a readable text file, or remove it");
const INVALID_FILE: Rule = Rule::error("invalid-file", Aspect::Executability, "fix the file, or remove it");
const INVALID_EXAMPLES: Rule = Rule::warning("invalid-examples", Aspect::Maintainability, "fix or remove the file");
/// A warning's message carries its own remedy, so the rules below have no help.
const NO_FRONTMATTER: Rule = Rule::error("no-frontmatter", Aspect::Completeness, "");
const INVALID_YAML: Rule = Rule::warning("invalid-yaml", Aspect::Executability, "");
const UNCLOSED: Rule = Rule::warning("unclosed-frontmatter", Aspect::Executability, "");
const CUT_AT_HASH: Rule = Rule::warning("cut-at-hash", Aspect::Completeness, "");
const UNKNOWN_ENCODING: Rule = Rule::warning("unknown-encoding", Aspect::Completeness, "");
const DUPLICATE_ID: Rule = Rule::warning("duplicate-id", Aspect::Maintainability, "");
const RECOVERED: Rule = Rule::warning("recovered", Aspect::Maintainability, "");
pub const RULES: &[Rule] = &[
    UNREADABLE,
    INVALID_FILE,
    INVALID_EXAMPLES,
    NO_FRONTMATTER,
    INVALID_YAML,
    UNCLOSED,
    CUT_AT_HASH,
    UNKNOWN_ENCODING,
    DUPLICATE_ID,
    RECOVERED,
];

/// JSON parsers give the line of an error only in its message.
static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bline ([0-9]+)"));

pub fn check(corpus: &Corpus) -> Vec<Finding> {
    let report = &corpus.catalog.report;
    let documents = corpus.skills().iter().filter(|skill| skill.format != Format::Manifest);
    let ids: HashMap<&Path, &str> = documents.map(|skill| (skill.path.as_path(), skill.id())).collect();
    let skipped = report.skipped.iter().filter_map(|skipped| {
        let rule = match skipped.reason {
            Skip::Unreadable => UNREADABLE,
            Skip::Invalid => INVALID_FILE,
            Skip::Copy | Skip::Shadowed | Skip::NotASkill => return None,
        };
        Some((rule, skipped))
    });
    let mut example_files = Report::default();
    let checked = corpus.skills().iter().filter(|skill| skill.source != NEIGHBOUR);
    checked.for_each(|skill| _ = examples::read_reporting(skill, &mut example_files));
    let skipped = skipped.chain(example_files.skipped.iter().map(|skipped| (INVALID_EXAMPLES, skipped))).map(
        |(rule, skipped)| {
            let line = LINE.captures(&skipped.detail).and_then(|found| found[1].parse().ok());
            (rule, &skipped.path, line, &skipped.detail)
        },
    );
    let warnings = report
        .warnings
        .iter()
        .map(|warning| (rule_for(warning.rule), &warning.path, Some(warning.line), &warning.message));
    let mut others = HashMap::default();
    let findings = skipped.chain(warnings).map(|(rule, path, line, text)| {
        let file = corpus.file(path).unwrap_or_else(|| others.entry(path).or_insert_with(|| TextFile::read(path)));
        let (message, help) = text.rsplit_once("; ").unwrap_or((text, rule.help));
        Finding {
            skill: ids.get(path.as_path()).map(|&id| id.to_owned()),
            help: one_line(help),
            ..file.finding(rule, line.map_or(0..0, |line| file.line(line)), message)
        }
    });
    findings.collect()
}

fn rule_for(flaw: FlawKind) -> Rule {
    match flaw {
        FlawKind::CutAtHash => CUT_AT_HASH,
        FlawKind::DuplicateId => DUPLICATE_ID,
        FlawKind::InvalidYaml => INVALID_YAML,
        FlawKind::NoDescription => NO_DESCRIPTION,
        FlawKind::NoFrontmatter => NO_FRONTMATTER,
        FlawKind::UnclosedFrontmatter => UNCLOSED,
        FlawKind::UnknownEncoding => UNKNOWN_ENCODING,
        FlawKind::NamedList | FlawKind::TooManyLinks | FlawKind::Other => RECOVERED,
    }
}
