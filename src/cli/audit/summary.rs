//! A measurement as text: the worst few of each kind.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use asf_audit::measure::{Cost, Measurement, Scorecard, Structure};
use asf_audit::{Finding, Severity};
use asf_core::text::{one_line, shorten};

use super::{LINT_ONLY, first_few};
use crate::cli::print::count;

const SHOWN: usize = 5;

pub fn write(out: &mut impl Write, measurement: &Measurement) -> Result<()> {
    let mut kinds = BTreeMap::<&str, usize>::new();
    measurement.skills.iter().for_each(|skill| *kinds.entry(skill.kind).or_default() += 1);
    let found: Vec<String> = kinds.iter().map(|(kind, &number)| count(number, kind)).collect();
    writeln!(out, "{}: {}", one_line(&measurement.path), found.join(", "))?;
    if !measurement.not_read.is_empty() {
        let places = count(measurement.not_read.len(), "other place");
        writeln!(out, "There may be tools in {places}; see \"Not counted\" below.")?;
    }
    cost(out, &measurement.cost)?;
    findings(out, measurement)?;
    graph(out, &measurement.graph)?;
    scorecards(out, &measurement.skills)?;
    if !measurement.not_read.is_empty() {
        writeln!(out, "\nNot counted")?;
        first_few(out, SHOWN, measurement.not_read.iter().map(|reason| one_line(reason)))?;
    }
    writeln!(
        out,
        "\n--json and --html FILE list everything. Tools that code builds as it runs are not seen.\n{LINT_ONLY}"
    )
}

fn cost(out: &mut impl Write, cost: &Cost) -> Result<()> {
    writeln!(out, "\nCost, in estimated tokens")?;
    writeln!(out, "  {:<26}{:>8}", "Listing everything", cost.listing_tokens)?;
    writeln!(out, "  {:<26}{:>8}  for a prompt that matches", "Routing", cost.routing_tokens)?;
    for host in &cost.hosts {
        let (described, name_only, unlisted) = (host.described, host.name_only, host.unlisted);
        writeln!(
            out,
            "  {:<26}{:>8}  {described} described, {name_only} by name only, {unlisted} unlisted",
            host.host, host.tokens
        )?;
    }
    Ok(())
}

fn findings(out: &mut impl Write, measurement: &Measurement) -> Result<()> {
    let (all, prompts) = (&measurement.findings, &measurement.prompts);
    let (examples, chat) = (count(prompts.examples, "example prompt"), prompts.chat_prompts);
    writeln!(out, "\n{}, from the rules, {examples} and {chat} lines of ordinary chat", count(all.len(), "finding"))?;
    for group in all.chunk_by(|a, b| a.rule == b.rule) {
        let Finding { rule, severity, help, .. } = &group[0];
        let level = if *severity == Severity::Error { "error" } else { "warning" };
        writeln!(out, "\n{level}[{rule}] × {}: {help}", group.len())?;
        first_few(out, SHOWN, group.iter().map(|it| format!("{}:{}: {}", one_line(&it.path), it.line, it.message)))?;
    }
    Ok(())
}

fn graph(out: &mut impl Write, graph: &Structure) -> Result<()> {
    let figure = |value: Option<f64>| value.map_or("n/a".to_owned(), |value| format!("{value:.2}"));
    let [tlis, gnci, cfi, rscore] = [graph.tlis, graph.gnci, graph.cfi, graph.rscore].map(figure);
    writeln!(out, "\nGraph: {}, {}", count(graph.edges.len(), "edge"), count(graph.dangling.len(), "dangling link"))?;
    writeln!(out, "  TLIS {tlis}  GNCI {gnci}  CFI {cfi}  RScore {rscore}  Risk {}", graph.risk.unwrap_or("n/a"))?;
    if graph.edges.is_empty() {
        return writeln!(out, "  Failure modes: n/a. Nothing here relates to anything else, which is no fault.");
    }
    let hubs = graph.hubs.iter().map(|hub| format!("{} ({})", hub.id, hub.degree));
    let clusters = graph.clusters.iter().map(|it| {
        let name = it.name.clone().unwrap_or_else(|| format!("around {}", it.skills[0]));
        format!("{name} ({})", it.skills.len())
    });
    writeln!(out, "  Failure modes: {}", on_one_line(graph.failure_modes.iter().map(ToString::to_string)))?;
    writeln!(out, "  Hubs: {}", on_one_line(hubs))?;
    writeln!(out, "  Clusters: {}", on_one_line(clusters))?;
    writeln!(out, "  Isolated: {}", on_one_line(graph.isolated.iter().cloned()))?;
    if !graph.workflows.is_empty() {
        writeln!(out, "\nWorkflows, in estimated tokens once loaded")?;
    }
    let workflows = graph.workflows.iter().map(|it| {
        let over = if it.is_partial { "over " } else { "" };
        format!("{:>7}  {} with {over}{}", it.tokens, it.id, count(it.prerequisites, "prerequisite"))
    });
    first_few(out, SHOWN, workflows)
}

fn scorecards(out: &mut impl Write, skills: &[Scorecard]) -> Result<()> {
    let flawed: Vec<&Scorecard> = skills.iter().filter(|skill| skill.scores() != [100; 5]).collect();
    writeln!(out, "\nScorecards: {} of {} have full marks", skills.len() - flawed.len(), skills.len())?;
    if !flawed.is_empty() {
        writeln!(out, "  safety  completeness  executability  maintainability  cost")?;
    }
    let row = |skill: &&Scorecard| {
        let [safety, completeness, executability, maintainability, cost] = skill.scores();
        format!("{safety:>6}{completeness:>14}{executability:>15}{maintainability:>17}{cost:>6}  {}", skill.id)
    };
    first_few(out, SHOWN, flawed.iter().map(row))
}

fn on_one_line(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let shown: Vec<String> = items.by_ref().take(SHOWN).map(|item| shorten(&item, 80).into_owned()).collect();
    match items.len() {
        _ if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
