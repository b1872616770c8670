//! `asf validate`.

use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use asf_audit::{Finding, Severity, validate};
use asf_core::catalog::Source;
use asf_core::text::one_line;
use asf_hosts::store::expand_tilde;
use serde_json::json;

use super::LINT_ONLY;
use crate::cli::print::count;

/// Check skills and manifests for faults in format, chains, descriptions and safety
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf validate ~/.claude/skills\n  asf validate skills/pdf tools.json --strict")]
pub struct Args {
    /// Skill folders, folders of them, manifests or notes
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let sources: Vec<Source> = args.paths.iter().map(|path| Source::new(expand_tilde(path))).collect();
    let validation = validate(&sources)?;
    let (skills, mut findings) = (validation.skills, validation.findings);
    let here = std::env::current_dir().unwrap_or_default();
    for finding in &mut findings {
        if let Ok(relative) = Path::new(&finding.path).strip_prefix(&here) {
            finding.path = relative.to_string_lossy().into_owned();
        }
    }
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let warnings = findings.len() - errors;
    let passed = errors == 0 && (warnings == 0 || !args.strict);
    if args.json {
        let report =
            json!({"passed": passed, "skills": skills, "errors": errors, "warnings": warnings, "findings": findings});
        writeln!(out, "{report}")?;
    } else {
        let is_styled = stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|flag| flag.is_empty());
        let renderer = if is_styled { Renderer::styled() } else { Renderer::plain() };
        for finding in &findings {
            writeln!(out, "{}\n", render(finding, &renderer))?;
        }
        writeln!(
            out,
            "Checked {}: {}, {}.",
            count(skills, "skill"),
            count(errors, "error"),
            count(warnings, "warning")
        )?;
        writeln!(out, "{LINT_ONLY}")?;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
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
