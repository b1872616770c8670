//! `asf validate`.

use std::io::{IsTerminal, Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use asf_audit::{Aspect, Finding, Severity, rule_names, validate};
use asf_core::text::one_line;
use asf_hosts::store::config::Trust;
use asf_hosts::store::{Config, default_index_dir};
use clap::builder::PossibleValuesParser;
use serde_json::json;

use super::scope::ScopeArgs;
use super::{LINT_ONLY, sarif};
use crate::cli::print::{count, warn};

/// Check skills and manifests for faults in format, chains, descriptions and safety
#[derive(clap::Args)]
#[command(after_help = "Examples:
  asf validate skills/pdf tools.json --strict
  asf validate --host claude --ignore no-trigger
  asf validate skills --sarif > asf.sarif")]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Leave out these rules, and those under `ignore_rules` in the config
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(rule_names()))]
    ignore: Vec<String>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Print the findings as SARIF 2.1.0, for code scanning
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

pub fn run(args: Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let validation = validate(args.scope.resolve()?)?;
    let (skills, mut findings) = (validation.skills, validation.findings);
    let here = std::env::current_dir().unwrap_or_default();
    let ignored = leave_out(&mut findings, &args.ignore, &config_in(&here));
    for finding in &mut findings {
        if let Ok(relative) = Path::new(&finding.path).strip_prefix(&here) {
            finding.path = relative.to_string_lossy().into_owned();
        }
    }
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let warnings = findings.len() - errors;
    let passed = errors == 0 && (warnings == 0 || !args.strict);
    if args.sarif {
        writeln!(out, "{}", sarif::log(&findings))?;
    } else if args.json {
        let report = json!({"passed": passed, "skills": skills, "errors": errors, "warnings": warnings, "ignored": ignored, "findings": findings});
        writeln!(out, "{report}")?;
    } else {
        let is_styled = stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|flag| flag.is_empty());
        let renderer = if is_styled { Renderer::styled() } else { Renderer::plain() };
        for finding in &findings {
            writeln!(out, "{}\n", render(finding, &renderer))?;
        }
        let ignored = if ignored > 0 { format!(", {ignored} ignored") } else { String::new() };
        writeln!(
            out,
            "Checked {}: {}, {}{ignored}.",
            count(skills, "skill"),
            count(errors, "error"),
            count(warnings, "warning")
        )?;
        writeln!(out, "{LINT_ONLY}")?;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Takes out the findings of the rules that a flag or the config ignores, and counts them.
fn leave_out(findings: &mut Vec<Finding>, by_flag: &[String], config: &Config) -> usize {
    // A stranger's project must not hide what is unsafe in it.
    let is_trusted = config.project.as_ref().is_none_or(|project| project.trust == Trust::Trusted);
    let is_ignored = |finding: &mut Finding| {
        let is_open_to_project = is_trusted || finding.aspect != Aspect::Safety;
        let by_config = if is_open_to_project { &config.ignore_rules } else { &config.user.ignore_rules };
        by_flag.iter().chain(by_config).any(|rule| rule == finding.rule)
    };
    let ignored = findings.extract_if(.., is_ignored).count();
    if let Some(kept) = findings.iter().find(|finding| config.ignore_rules.iter().any(|rule| rule == finding.rule)) {
        warn(format_args!("the project ignores the safety rule `{}`, which counts only after `asf trust`", kept.rule));
    }
    ignored
}

fn config_in(project: &Path) -> Config {
    let config = default_index_dir().map(|dir| Config::of_user(&dir)).unwrap_or_default().in_project(project);
    config.problems.iter().for_each(warn);
    for rule in config.ignore_rules.iter().filter(|rule| !rule_names().contains(rule.as_str())) {
        warn(format!("`ignore_rules` in the config names `{}`, which is no rule of `asf validate`", one_line(rule)));
    }
    config
}

fn render(finding: &Finding, renderer: &Renderer) -> String {
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let (title, path) = (level.primary_title(&finding.message).id(finding.rule), one_line(&finding.path));
    let group = match &finding.excerpt {
        Some(excerpt) => {
            let fault = AnnotationKind::Primary.span(excerpt.span.clone());
            title.element(Snippet::source(&excerpt.text).line_start(finding.line).path(&path).annotation(fault))
        }
        None => title.element(Origin::path(&path).line(finding.line)),
    };
    renderer.render(&[group.element(Level::HELP.message(&finding.help))])
}
