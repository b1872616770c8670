//! An answer as text for a person.

use std::io::{self, Write};

use asf_core::route::{Answer, Entry, Explanation, Reason, Step, Timings};
use asf_core::text::{one_line, shorten};

use super::print::count;

const DESCRIPTION_CHARS: usize = 200;
const TERMS_SHOWN: usize = 8;

pub fn answer(out: &mut impl Write, answer: &Answer) -> io::Result<()> {
    if let Some(explanation) = &answer.explanation {
        explain(out, answer, explanation)?;
    }
    if answer.bundle.is_empty() {
        let advice = if answer.ranking.is_empty() {
            ""
        } else {
            " --search gives the best matches anyway, and --explain the reason."
        };
        writeln!(out, "No suggestion.{advice}")?;
    } else {
        writeln!(out, "Bundle: {}, about {}", count(answer.bundle.len(), "skill"), count(answer.tokens, "token"))?;
        answer.bundle.iter().try_for_each(|member| entry(out, member))?;
        writeln!(out, "\nPlan")?;
        (1..).zip(&answer.plan).try_for_each(|(number, planned)| step(out, number, planned))?;
    }
    let Timings { recall, rerank, graph, plan, total, .. } = answer.timings;
    writeln!(out, "\n{total:.3} ms: recall {recall:.3}, rerank {rerank:.3}, graph {graph:.3}, plan {plan:.3}")
}

fn entry(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    let via = entry.via.as_deref().unwrap_or_default();
    let reason = match entry.reason {
        Reason::DependsOn => format!("needed by {via}"),
        Reason::Related => format!("related to {via}"),
        Reason::Flow => format!("shares data with {via}"),
        Reason::Pinned => "pinned".to_owned(),
        _ => "match".to_owned(),
    };
    let caveat = entry.caveat.map(|caveat| format!("; {caveat}")).unwrap_or_default();
    writeln!(out, "  {} ({reason}{caveat})", entry.id)?;
    writeln!(out, "      {}\n      {}", shorten(&entry.description, DESCRIPTION_CHARS), one_line(&entry.path))
}

fn step(out: &mut impl Write, number: usize, step: &Step) -> io::Result<()> {
    // The flows are in the order of the steps that they come from.
    let mut flows = step.takes.iter().peekable();
    let wait = |earlier: &String| {
        let taken = std::iter::from_fn(|| flows.next_if(|flow| flow.from == *earlier));
        let inputs: Vec<_> = taken.map(|flow| flow.input.as_str()).collect();
        if inputs.is_empty() { format!("after {earlier}") } else { format!("{} from {earlier}", inputs.join(", ")) }
    };
    let waits: Vec<_> = step.after.iter().map(wait).collect();
    let arrow = if waits.is_empty() { "" } else { "  <- " };
    writeln!(out, "  {number}. {}{arrow}{}", step.id, waits.join("; "))
}

fn explain(out: &mut impl Write, answer: &Answer, explanation: &Explanation) -> io::Result<()> {
    writeln!(out, "Ranking: score, confidence, and what each word stem earned in recall")?;
    for (ranked, earnings) in answer.ranking.iter().zip(&explanation.earnings) {
        let shown = earnings.iter().take(TERMS_SHOWN);
        let terms: Vec<_> =
            shown.map(|earning| format!("\"{}\" {:.1} ({})", earning.term, earning.score, earning.field)).collect();
        writeln!(
            out,
            "  {:6.1}  {:.2}  {}\n                {}",
            ranked.score,
            ranked.confidence,
            ranked.id,
            terms.join(", ")
        )?;
    }
    writeln!(out, "\nVerdict: {}\n", explanation.verdict)
}
