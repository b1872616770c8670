//! Stage 4: puts a bundle in running order.

use foldhash::HashMap;

use super::answer::{Flow, Step};
use super::library::{Library, SkillNumber};
use super::warning::Warning;
use crate::catalog::{Origin, Relation};
use crate::index::CardField;

/// Flows are sought among this many skills of a bundle, and this many inputs and outputs of each, since that
/// compares every pair.
const MAX_FLOW_MEMBERS: usize = 32;
const MAX_PORTS: usize = 64;

/// Types too general to join two steps by themselves.
const PRIMITIVE_TYPES: &[&str] = &[
    "string", "str", "path", "number", "integer", "int", "float", "boolean", "bool", "object", "dict", "array", "list",
    "any",
];

/// A skill of the bundle, and where the task speaks of it.
#[derive(Debug, Clone, Copy)]
pub struct Mention {
    pub skill: SkillNumber,
    pub offset: Option<usize>,
}

struct Node<'a> {
    id: &'a str,
    skill: SkillNumber,
    inputs: &'a str,
    outputs: &'a str,
    /// The nodes that have to run before it.
    after: Vec<usize>,
    deadlocks: Vec<String>,
}

/// Dependencies decide first, then flows, then the order in which the task mentions things.
pub fn plan(mut mentions: Vec<Mention>, library: &Library, warnings: &mut Vec<Warning>) -> Vec<Step> {
    mentions.sort_by_cached_key(|mention| mention.offset.unwrap_or(usize::MAX));
    let node_of: HashMap<SkillNumber, usize> =
        mentions.iter().enumerate().map(|(at, mention)| (mention.skill, at)).collect();
    let mut nodes = Vec::with_capacity(mentions.len());
    for &Mention { skill, .. } in &mentions {
        let (id, mut after) = (library.id(skill), Vec::new());
        for prerequisite in library.prerequisites(skill) {
            match prerequisite {
                Ok(needed) => after.extend(node_of.get(&needed).filter(|_| needed != skill)),
                Err(name) => {
                    warnings.push(Warning::MissingPrerequisite { skill: id.to_owned(), needs: name.to_owned() })
                }
            }
        }
        let [inputs, outputs] =
            [CardField::Inputs, CardField::Outputs].map(|field| first_ports(library.card_field(skill, field)));
        nodes.push(Node { id, skill, inputs, outputs, after, deadlocks: Vec::new() });
    }
    add_flows(&mut nodes, library);
    let order = run_order(&mut nodes, warnings);
    order.into_iter().map(|at| step(&nodes[at], &nodes, warnings)).collect()
}

fn first_ports(ports: &str) -> &str {
    ports.match_indices('\n').nth(MAX_PORTS - 1).map_or(ports, |(end, _)| &ports[..end])
}

/// Orders each pair that a flow joins, unless that would close a cycle. Declared flows go first, then
/// matching types in the task's order, so the task decides where types match both ways.
fn add_flows(nodes: &mut [Node<'_>], library: &Library) {
    let count = nodes.len().min(MAX_FLOW_MEMBERS);
    let mut flows = Vec::new();
    for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))).filter(|(from, to)| from != to) {
        let (source, target) = (&nodes[from], &nodes[to]);
        let is_declared = library
            .edge(source.skill, target.skill, |edge| {
                edge.relation == Relation::FeedsInto && edge.origin != Origin::Typed
            })
            .is_some();
        if is_declared || handed_over(source, target).next().is_some() {
            flows.push((!is_declared, from > to, from, to));
        }
    }
    flows.sort_unstable();
    for (.., from, to) in flows {
        if !nodes[to].after.contains(&from) && !waits_for(nodes, from, to) {
            nodes[to].after.push(from);
        }
    }
}

/// The inputs of `target` that `source` supplies.
fn handed_over<'a>(source: &Node<'a>, target: &Node<'a>) -> impl Iterator<Item = &'a str> {
    target.inputs.lines().filter(|input| source.outputs.lines().any(|output| supplies(output, input)))
}

/// The names agree, and so do the types where both are given; or the type is one of the catalog's own.
fn supplies(output: &str, input: &str) -> bool {
    let ((given, given_type), (wanted, wanted_type)) = (name_and_type(output), name_and_type(input));
    let is_untyped = given_type.is_empty() || wanted_type.is_empty();
    if given.eq_ignore_ascii_case(wanted) {
        return is_untyped || given_type.eq_ignore_ascii_case(wanted_type);
    }
    let is_primitive =
        |name: &&str| given_type.split(['[', '<']).next().is_some_and(|base| base.eq_ignore_ascii_case(name));
    !is_untyped && given_type.eq_ignore_ascii_case(wanted_type) && !PRIMITIVE_TYPES.iter().any(is_primitive)
}

fn name_and_type(port: &str) -> (&str, &str) {
    port.split_once(':').unwrap_or((port, ""))
}

fn waits_for(nodes: &[Node<'_>], from: usize, target: usize) -> bool {
    let mut seen = vec![false; nodes.len()];
    let mut stack = vec![from];
    while let Some(at) = stack.pop() {
        if !std::mem::replace(&mut seen[at], true) {
            stack.extend(&nodes[at].after);
        }
    }
    seen[target]
}

/// Depth first, so each step comes as soon as all that it waits for has. An edge that closes a cycle is
/// dropped with a warning. The stack is explicit because chains can be long.
fn run_order(nodes: &mut [Node<'_>], warnings: &mut Vec<Warning>) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut states = vec![State::New; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    let mut stack: Vec<(usize, usize)> = (0..nodes.len()).rev().map(|at| (at, 0)).collect();
    while let Some((at, next)) = stack.pop() {
        if states[at] == State::Done {
            continue;
        }
        states[at] = State::Open;
        match nodes[at].after.get(next) {
            Some(&earlier) if states[earlier] == State::Open => {
                warnings.push(Warning::Cycle { first: nodes[earlier].id.to_owned(), second: nodes[at].id.to_owned() });
                nodes[at].after.remove(next);
                nodes[at].deadlocks.push(nodes[earlier].id.to_owned());
                stack.push((at, next));
            }
            Some(&earlier) => stack.extend([(at, next + 1), (earlier, 0)]),
            None => {
                states[at] = State::Done;
                order.push(at);
            }
        }
    }
    order
}

/// An input that no step supplies is the user's to give. It is unmet only where an earlier step offers
/// that name with another type.
fn step(node: &Node<'_>, nodes: &[Node<'_>], warnings: &mut Vec<Warning>) -> Step {
    let earlier = || node.after.iter().map(|&at| &nodes[at]);
    let flows = earlier().flat_map(|source| {
        handed_over(source, node).map(|input| Flow { from: source.id.to_owned(), input: input.to_owned() })
    });
    let takes: Vec<Flow> = flows.collect();
    let mut mismatches = Vec::new();
    for input in node.inputs.lines().filter(|input| !takes.iter().any(|flow| flow.input == *input)) {
        let mut offers = earlier().flat_map(|source| source.outputs.lines().map(move |output| (source.id, output)));
        if let Some((source, output)) =
            offers.find(|(_, output)| name_and_type(output).0.eq_ignore_ascii_case(name_and_type(input).0))
        {
            warnings.push(Warning::TypeMismatch {
                skill: node.id.to_owned(),
                input: input.to_owned(),
                source: source.to_owned(),
                output: output.to_owned(),
            });
            mismatches.push(Flow { from: source.to_owned(), input: input.to_owned() });
        }
    }
    let after = earlier().map(|source| source.id.to_owned()).collect();
    Step { id: node.id.to_owned(), after, takes, mismatches, deadlocks: node.deadlocks.clone() }
}
