//! Prints what a plan would change.

use std::fmt::Display;
use std::io;

use asf_core::text::shorten;
use asf_packages::{Change, ChangeKind, Plan, SourceChanges};

use crate::cli::print::{count, output};

/// How many names a line lists before "and N more".
const NAMES_SHOWN: usize = 8;
/// How many added skills of one source, and how many notes, get a line each.
const LINES_SHOWN: usize = 50;
const DESCRIPTION_CHARS: usize = 70;

/// One line. Skills and configs come from strangers, whose text must not start a line of its own.
pub fn line(text: impl Display) -> io::Result<()> {
    output(text.to_string().replace('\n', " ").trim_end())
}

/// `a, b, c and 3 more`.
pub fn listed(names: impl IntoIterator<Item = String>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(NAMES_SHOWN).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub fn plan(plan: &Plan) -> io::Result<()> {
    plan.sources.iter().try_for_each(source)?;
    for (label, lines) in [("note", &plan.notes), ("warning", &plan.broken)] {
        lines.iter().take(LINES_SHOWN).try_for_each(|text| line(format_args!("{label}: {text}")))?;
        if lines.len() > LINES_SHOWN {
            line(format_args!("and {} more", lines.len() - LINES_SHOWN))?;
        }
    }
    let mut changes = plan.sources.iter().flat_map(|source| &source.skills);
    if !plan.findings.is_empty() {
        line(format_args!("{}:", count(plan.findings.len(), "safety finding")))?;
    } else if changes.any(|change| !matches!(change.kind, ChangeKind::Removed { .. })) {
        line("The safety checks found nothing. They catch known patterns only, so read what you add.")?;
    }
    plan.findings.iter().try_for_each(|finding| {
        line(format_args!("  {}:{}: {}: {}", finding.path, finding.line, finding.rule, finding.message))
    })
}

fn source(source: &SourceChanges) -> io::Result<()> {
    let commits = match (&source.old_commit, &source.new_commit) {
        (Some(old), Some(new)) if old != new => format!(" {old} -> {new}"),
        (_, Some(commit)) | (Some(commit), None) => format!(" at {commit}"),
        (None, None) => String::new(),
    };
    let nothing = if source.skills.is_empty() { ": none of its skills changed" } else { "" };
    line(format_args!("{}{commits}{nothing}", source.location))?;
    // What changes under the user, or breaks another skill, is never cut from the list.
    let is_notable =
        |change: &&Change| matches!(change.kind, ChangeKind::Changed { .. }) || !change.dependents.is_empty();
    let (notable, plain): (Vec<&Change>, Vec<&Change>) = source.skills.iter().partition(is_notable);
    let rows: Vec<_> = notable.iter().chain(plain.iter().take(LINES_SHOWN)).map(|change| row(change)).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(50);
    rows.iter().try_for_each(|(name, detail)| line(format_args!("  {name:width$}  {detail}")))?;
    if plain.len() > LINES_SHOWN {
        let names: Vec<&str> = plain[LINES_SHOWN..].iter().map(|change| change.id.as_str()).collect();
        line(format_args!("  and {} more: {}", names.len(), names.join(", ")))?;
    }
    Ok(())
}

fn row(Change { id, kind, dependents }: &Change) -> (String, String) {
    let named = |sign: char, version: &Option<String>| {
        format!("{sign} {id} {}", version.as_deref().unwrap_or_default()).trim_end().to_owned()
    };
    let needed_by = |text: &str| match dependents[..] {
        [] => text.to_owned(),
        _ => format!("{text}; needed by {}", dependents.join(", ")),
    };
    match kind {
        ChangeKind::Added { version, description, needed_by } => {
            let need = needed_by.as_ref().map(|dependent| format!("(needed by {dependent}) ")).unwrap_or_default();
            (named('+', version), need + &shorten(description, DESCRIPTION_CHARS))
        }
        ChangeKind::Changed { old_version, version } if old_version == version => {
            (named('~', version), needed_by("changed"))
        }
        ChangeKind::Changed { old_version, version } => {
            let [old, new] = [old_version, version].map(|version| version.as_deref().unwrap_or("no version"));
            (format!("~ {id} {old} -> {new}"), needed_by("changed"))
        }
        ChangeKind::Removed { version } => (named('-', version), needed_by("removed")),
    }
}
