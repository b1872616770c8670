//! `asf graph`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Result, Write};
use std::process::ExitCode;

use anyhow::Context;
use asf_audit::impact::{Dependencies, DirectedEdge, TreeLine};
use asf_core::catalog::{Origin, Relation};
use asf_core::text::one_line;

use crate::cli::catalog_args::CatalogArgs;

/// Deeper branches show their depth as a number, so that a long chain does not print a triangle.
const MAX_INDENT: usize = 16;

/// Show a skill's prerequisites and everything that a change to it would affect
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf graph github-auth\n  asf graph --format dot | dot -Tsvg > skills.svg")]
pub struct Args {
    /// A skill's id or name [default: the whole catalog]
    id: Option<String>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// How to draw it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Tree,
    Dot,
    Mermaid,
}

/// The names that each skill depends on in vain.
type Missing<'a> = BTreeMap<usize, Vec<&'a str>>;

pub fn run(args: Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let router = args.catalog.open()?;
    let dependencies = Dependencies::new(&router);
    let find = |name: &String| {
        let found = router.skill(name).and_then(|skill| dependencies.position(skill.id()));
        found.with_context(|| format!("no skill is called `{name}`; `asf list` shows them all"))
    };
    let root = args.id.as_ref().map(find).transpose()?;
    let mut missing = Missing::new();
    dependencies.missing().for_each(|(at, name)| missing.entry(at).or_default().push(name));
    let sections = match root {
        Some(root) => vec![
            ("Prerequisites", dependencies.prerequisites(root)),
            ("A change would affect", dependencies.affected(root)),
        ],
        None => vec![("Prerequisites", dependencies.workflows())],
    };
    if args.format == Format::Tree {
        for (number, (title, branches)) in sections.iter().enumerate() {
            let is_bare =
                branches.len() < 2 && (number > 0 || !branches.iter().any(|it| missing.contains_key(&it.skill)));
            writeln!(out, "{}{title}{}", if number > 0 { "\n" } else { "" }, if is_bare { ": nothing" } else { "" })?;
            tree(out, &dependencies, if is_bare { &[] } else { branches }, &missing)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let branches = sections.iter().flat_map(|(_, branches)| branches);
    let arrows: BTreeSet<DirectedEdge> = match root {
        Some(_) => branches.clone().filter_map(|branch| branch.arrow).collect(),
        None => dependencies.arrows().into_iter().collect(),
    };
    let nodes: BTreeSet<usize> = if root.is_some() {
        branches.map(|branch| branch.skill).collect()
    } else {
        (0..dependencies.skills.len()).collect()
    };
    missing.retain(|at, _| nodes.contains(at));
    let drawing = Drawing::new(&dependencies, &nodes, &arrows, &missing);
    if args.format == Format::Dot { drawing.dot(out) } else { drawing.mermaid(out) }?;
    Ok(ExitCode::SUCCESS)
}

fn tree(out: &mut impl Write, dependencies: &Dependencies, branches: &[TreeLine], missing: &Missing<'_>) -> Result<()> {
    let mut rails: Vec<&str> = Vec::new();
    for (number, branch) in branches.iter().enumerate() {
        rails.truncate(branch.depth.saturating_sub(1));
        let indent = if branch.depth > MAX_INDENT { format!("[{}] ", branch.depth) } else { rails.concat() };
        let (joint, rail) = if branch.is_last { ("└── ", "    ") } else { ("├── ", "│   ") };
        let mut notes = Vec::from_iter(branch.arrow.and_then(|arrow| note(arrow, branch.skill)).map(str::to_owned));
        notes.extend(branch.is_repeat.then(|| "see above".to_owned()));
        notes.extend(missing.get(&branch.skill).map(|names| format!("missing: {}", names.join(", "))));
        let notes = if notes.is_empty() { String::new() } else { format!("  ({})", notes.join("; ")) };
        let id = dependencies.skills[branch.skill].id();
        if branch.depth == 0 {
            writeln!(out, "{}{id}{notes}", if number > 0 { "\n" } else { "" })?;
        } else {
            writeln!(out, "{indent}{joint}{id}{notes}")?;
            rails.push(rail);
        }
    }
    Ok(())
}

/// How a skill hangs on its parent in a tree. Being a prerequisite is what the heading says.
fn note(arrow: DirectedEdge, skill: usize) -> Option<&'static str> {
    Some(match (arrow.edge.relation, arrow.edge.origin) {
        (Relation::DependsOn, _) if arrow.to == skill => return None,
        (Relation::DependsOn, _) => "depends on it",
        (Relation::FeedsInto, Origin::Typed) => "can take its output",
        (Relation::FeedsInto, _) => "takes its output",
        (Relation::ConflictsWith, _) => "conflicts with it",
        (Relation::SimilarTo, _) => "similar to it",
        (Relation::Related, Origin::Inferred) => "mentions it",
        (Relation::Related, _) => "points to it",
    })
}

/// Nodes go by number, so that skill text appears only in a label.
struct Drawing {
    labels: Vec<String>,
    /// From, to, label, and whether the line is solid.
    lines: Vec<(usize, usize, &'static str, bool)>,
}

impl Drawing {
    fn new(
        dependencies: &Dependencies,
        nodes: &BTreeSet<usize>,
        arrows: &BTreeSet<DirectedEdge>,
        missing: &Missing<'_>,
    ) -> Self {
        let numbers: BTreeMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let line = |arrow: &DirectedEdge| {
            let label = match arrow.edge.relation {
                Relation::DependsOn => "depends on",
                Relation::ConflictsWith => "conflicts with",
                Relation::SimilarTo => "similar to",
                Relation::FeedsInto => "feeds",
                Relation::Related => "related",
            };
            (numbers[&arrow.from], numbers[&arrow.to], label, arrow.edge.relation == Relation::DependsOn)
        };
        let labels = nodes.iter().map(|&at| one_line(dependencies.skills[at].id())).collect();
        let mut drawing = Self { labels, lines: arrows.iter().map(line).collect() };
        for (at, name) in missing.iter().flat_map(|(at, names)| names.iter().map(move |name| (at, name))) {
            drawing.lines.push((numbers[at], drawing.labels.len(), "depends on", true));
            drawing.labels.push(format!("{} (missing)", one_line(name)));
        }
        drawing
    }

    fn dot(&self, out: &mut impl Write) -> Result<()> {
        writeln!(out, "digraph skills {{\n  rankdir=LR;\n  node [shape=box];")?;
        for (number, label) in self.labels.iter().enumerate() {
            let label = label.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            writeln!(out, "  n{number} [label=\"{label}\"];")?;
        }
        for (from, to, label, is_solid) in &self.lines {
            writeln!(out, "  n{from} -> n{to} [label=\"{label}\"{}];", if *is_solid { "" } else { ", style=dashed" })?;
        }
        writeln!(out, "}}")
    }

    fn mermaid(&self, out: &mut impl Write) -> Result<()> {
        let escaped = |c: char| {
            if c.is_ascii_punctuation() && !"-_.()/".contains(c) {
                format!("#{};", u32::from(c))
            } else {
                c.to_string()
            }
        };
        writeln!(out, "flowchart LR")?;
        for (number, label) in self.labels.iter().enumerate() {
            writeln!(out, "  n{number}[\"{}\"]", label.chars().map(escaped).collect::<String>())?;
        }
        for (from, to, label, is_solid) in &self.lines {
            writeln!(out, "  n{from} {}|{label}| n{to}", if *is_solid { "-->" } else { "-.->" })?;
        }
        Ok(())
    }
}
