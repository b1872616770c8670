//! `asf show`.

use std::io::{self, Write, stdout};
use std::process::ExitCode;

use asf_core::catalog::{Port, Relation};
use asf_core::text::one_line;
use asf_mcp::view::{Detail, Part};

use super::ViewArgs;
use crate::cli::print::warn;

/// Describe one skill, or print its text
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf show pr-reviewer\n  asf show pdf --section \"Fill a form\"")]
pub struct Args {
    /// The skill's id or name
    id: String,
    #[command(flatten)]
    view: ViewArgs,
    /// Print its instructions
    #[arg(long)]
    body: bool,
    /// Print one section of its instructions
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    /// Print another file of the skill's folder
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let view = args.view.open()?;
    let mut out = stdout().lock();
    if args.body || args.section.is_some() || args.file.is_some() {
        let part = Part { file: args.file.as_deref(), section: args.section.as_deref() };
        let mut bytes_left = usize::MAX;
        let body = view.read(&args.id, part, 0, &mut bytes_left)?;
        let text = if args.json { serde_json::to_string(&body)? } else { body.text };
        writeln!(out, "{}", text.trim_end())?;
    } else if args.json {
        writeln!(out, "{}", serde_json::to_string(&view.detail(&args.id)?)?)?;
    } else {
        let detail = view.detail(&args.id)?;
        describe(&mut out, &detail)?;
        detail.warnings.iter().for_each(warn);
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(out: &mut impl Write, detail: &Detail) -> io::Result<()> {
    writeln!(out, "{}\n  {}\n", detail.id, detail.description)?;
    let ports = |ports: &[Port]| ports.iter().map(Port::to_string).collect::<Vec<_>>().join(", ");
    let schema = detail.input_schema.clone().map(|schema| serde_json::Value::from(schema).to_string());
    let facts = [
        ("Path", detail.path.clone()),
        ("Category", detail.category.clone()),
        ("Origin", detail.origin.to_string()),
        ("Version", detail.version.clone().unwrap_or_default()),
        ("Server", detail.server.clone().unwrap_or_default()),
        ("Started", if detail.manual_only { "only by the user" } else { "" }.to_owned()),
        ("Inputs", ports(&detail.inputs)),
        ("Outputs", ports(&detail.outputs)),
        ("Schema", schema.unwrap_or_default()),
        ("Needs", detail.prerequisites.join(", then ")),
    ];
    for (label, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
        writeln!(out, "{label:9} {}", one_line(fact))?;
    }
    if !detail.sections.is_empty() {
        writeln!(out, "\nSections\n  {}", detail.sections.join("\n  "))?;
    }
    if !detail.files.is_empty() {
        writeln!(out, "\nFiles\n  {}", detail.files.join("\n  "))?;
    }
    if !detail.links.is_empty() {
        writeln!(out, "\nLinks")?;
    }
    for link in &detail.links {
        let relation = match link.relation {
            Relation::DependsOn => "depends on",
            Relation::ConflictsWith => "conflicts with",
            Relation::SimilarTo => "similar to",
            Relation::FeedsInto => "feeds into",
            Relation::Related => "related to",
        };
        writeln!(out, "  {relation} {}{}", link.target, if link.missing { " (missing)" } else { "" })?;
        if !link.sentence.is_empty() {
            writeln!(out, "      {}", link.sentence)?;
        }
    }
    Ok(())
}
