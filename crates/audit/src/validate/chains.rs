//! A dry run of every chain: are the prerequisites there, in a version that fits, with the data that is needed?

use asf_core::catalog::resolve::Resolver;
use asf_core::catalog::{Edge, Format, Link, Origin, Port, Relation, Skill, Tier};
use asf_core::text::name_key;
use foldhash::{HashMap, HashSet};
use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::specification::differ_by_one;
use super::versions::unmet_version;
use crate::corpus::{Corpus, Subject};
use crate::finding::{Aspect, Finding, MAX_FINDINGS, Rule, listed};
use crate::impact::breadth_first;

const MISSING: Rule = Rule::error(
    "missing-prerequisite",
    Aspect::Executability,
    "add that skill or fix the name; if it lives elsewhere, give its path too",
);
const UNMET_VERSION: Rule =
    Rule::error("unmet-version", Aspect::Executability, "change the range, or the prerequisite's `version`");
const CYCLE: Rule =
    Rule::warning("cycle", Aspect::Executability, "none can run first; move one of these edges to `complements`");
const UNMET_INPUT: Rule =
    Rule::warning("unmet-input", Aspect::Executability, "depend on a skill that gives it, or fix its name");
const TYPE_MISMATCH: Rule = Rule::warning("type-mismatch", Aspect::Executability, "give both ends the same type");
const DANGLING: Rule =
    Rule::warning("dangling-link", Aspect::Maintainability, "fix the name, add the target or remove the link");
const CAPABILITY_CALLS: Rule = Rule::warning(
    "capability-calls-skills",
    Aspect::Maintainability,
    "make its `skill_type` composite, or remove the dependency",
);
const NEEDS_RUNBOOK: Rule = Rule::warning(
    "depends-on-runbook",
    Aspect::Maintainability,
    "move the shared step into a skill of its own, and depend on that",
);
pub const RULES: &[Rule] =
    &[MISSING, UNMET_VERSION, CYCLE, UNMET_INPUT, TYPE_MISMATCH, DANGLING, CAPABILITY_CALLS, NEEDS_RUNBOOK];

/// Inputs are judged only where fewer skills than this lie upstream, which keeps a long chain linear.
const MAX_UPSTREAM: usize = 256;
/// The router orders a plan by as many inputs and outputs of one skill.
const MAX_PORTS: usize = 64;
const MAX_HINT_COMPARISONS: usize = 10_000_000;

pub struct Chains<'a> {
    corpus: &'a Corpus,
    resolver: &'a Resolver<'a>,
    dangling: HashMap<usize, Vec<&'a Link>>,
    /// The skills that give an output, by its name in lower case.
    producers: HashMap<String, Vec<usize>>,
}

/// The links that were meant for another skill and lead nowhere, by the position of their skill.
pub fn dangling(corpus: &Corpus) -> impl Iterator<Item = (usize, &Link)> {
    let left_out = corpus.catalog.report.skipped.iter().flat_map(|file| [file.path.file_stem(), file.path.file_name()]);
    let left_out: HashSet<String> = left_out.flatten().map(|name| name_key(&name.to_string_lossy())).collect();
    let is_broken = move |skill: &Skill, link: &Link| {
        let (target, sentence) = (&link.target, &link.sentence);
        if link.origin == Origin::Declared {
            true
        } else if skill.format == Format::Folder && !sentence.contains("[[") || sentence.contains("/SKILL.md") {
            // A bare `skills/x/SKILL.md` is usually an example, and the file rules cover other links.
            let is_link = [format!("../{target}/SKILL.md"), format!("{target}/SKILL.md)"), format!("../{target}/)")];
            let exists = skill.path.ancestors().skip(1).take(4).any(|folder| folder.join(target).exists());
            is_link.iter().any(|form| sentence.contains(form)) && !exists
        } else {
            let is_meant = skill.format != Format::Folder || link.relation == Relation::DependsOn;
            let name = name_key(target.rsplit('/').next().unwrap_or(target));
            is_meant && sentence.contains(&format!("[[{target}")) && !left_out.contains(&name)
        }
    };
    let all = corpus.graph.dangling.iter().map(|(at, link)| (*at, link));
    all.filter(move |&(at, link)| is_broken(&corpus.skills()[at], link))
}

impl<'a> Chains<'a> {
    pub fn new(corpus: &'a Corpus, resolver: &'a Resolver<'a>) -> Self {
        let mut chains = Self { corpus, resolver, dangling: HashMap::default(), producers: HashMap::default() };
        dangling(corpus).for_each(|(at, link)| chains.dangling.entry(at).or_default().push(link));
        for (at, skill) in corpus.skills().iter().enumerate() {
            for output in &skill.manifest.capability.outputs {
                chains.producers.entry(output.name.to_lowercase()).or_default().push(at);
            }
        }
        chains
    }

    pub fn check(&self, subject: Subject<'_>) -> Vec<Finding> {
        let id = subject.skill.id();
        let links = self.dangling.get(&subject.at).into_iter().flatten();
        let (missing, loose): (Vec<&Link>, Vec<&Link>) = links.partition(|link| link.relation == Relation::DependsOn);
        let mut findings = Vec::new();
        for link in missing.into_iter().take(MAX_FINDINGS) {
            findings.push(at_link(
                subject,
                MISSING,
                link,
                &format!("`{id}` needs `{}`, which is not here{}", link.target, self.hint(link)),
            ));
        }
        if let Some(first) = loose.first() {
            let verb = if loose.len() == 1 { "is" } else { "are" };
            let message =
                format!("`{id}` points to {}, which {verb} not here", listed(loose.iter().map(|link| &link.target)));
            findings.push(at_link(subject, DANGLING, first, &message));
        }
        for link in subject.skill.relations().filter(|link| link.relation == Relation::DependsOn) {
            if findings.len() > 2 * MAX_FINDINGS {
                break;
            }
            if let Some(needed) = self.resolver.resolve(subject.at, &link) {
                let faults = dependency_faults(subject.skill, &link, &self.corpus.skills()[needed]);
                findings.extend(faults.into_iter().map(|(rule, message)| at_link(subject, rule, &link, &message)));
            }
        }
        findings.extend(self.inputs(subject));
        findings
    }

    /// One finding for each set of skills that wait for one another.
    pub fn cycles(&self) -> Vec<Finding> {
        let edges = &self.corpus.graph.edges;
        let hard = edges.filter_map(|_, ()| Some(()), |_, edge| (edge.relation == Relation::DependsOn).then_some(()));
        let cycles = kosaraju_scc(&hard).into_iter().filter(|members| members.len() > 1);
        let finding = |mut members: Vec<NodeIndex>| {
            members.sort_unstable();
            let id = |node: &NodeIndex| self.corpus.skills()[node.index()].id();
            let next = hard.neighbors(members[0]).find(|next| members.binary_search(next).is_ok());
            let message = format!("{} depend on one another", listed(members.iter().map(id)));
            self.corpus.subject(members[0].index()).finding_after(
                CYCLE,
                "depend",
                next.as_ref().map_or("", id),
                &message,
            )
        };
        cycles.map(finding).collect()
    }

    /// An input is the user's to give, unless another skill makes it or nothing at all flows into this step.
    fn inputs(&self, subject: Subject<'_>) -> Vec<Finding> {
        let (skills, id, inputs) =
            (self.corpus.skills(), subject.skill.id(), first_ports(&subject.skill.manifest.capability.inputs));
        if inputs.is_empty() {
            return Vec::new();
        }
        let upstream: Vec<usize> = breadth_first(subject.at, |at| self.steps_before(at)).take(MAX_UPSTREAM).collect();
        if upstream.is_empty() || upstream.len() == MAX_UPSTREAM || self.is_chain_broken(subject.at) {
            return Vec::new();
        }
        let outputs = |&at: &usize| {
            first_ports(&skills[at].manifest.capability.outputs).iter().map(move |port| (skills[at].id(), port))
        };
        let offers: Vec<(&str, &Port)> = upstream.iter().flat_map(outputs).collect();
        let named = |input: &Port| -> Vec<_> {
            offers.iter().filter(|(_, output)| output.name.eq_ignore_ascii_case(&input.name)).collect()
        };
        let takes_nothing = !offers.is_empty() && inputs.iter().all(|input| named(input).is_empty());
        let fault = |(position, input): (usize, &Port)| {
            let fits = |output: &Port| {
                output.kind.is_empty() || input.kind.is_empty() || output.kind.eq_ignore_ascii_case(&input.kind)
            };
            let producers = self.producers.get(&input.name.to_lowercase()).into_iter().flatten();
            let producer = producers.copied().find(|&at| at != subject.at).map(|at| skills[at].id());
            let (rule, rest) = match (&named(input)[..], producer) {
                (same, _) if same.iter().any(|(_, output)| fits(output)) => return None,
                ([(giver, output), ..], _) => (TYPE_MISMATCH, format!("but `{giver}` gives `{output}`")),
                ([], Some(producer)) => (UNMET_INPUT, format!("which `{producer}` gives but no step before it does")),
                ([], None) if takes_nothing && position == 0 => {
                    let given = listed(offers.iter().map(|(_, output)| output.to_string()));
                    (UNMET_INPUT, format!("but the steps before it give only {given}"))
                }
                ([], None) => return None,
            };
            Some(subject.finding_after(rule, "inputs", &input.name, &format!("`{id}` takes `{input}`, {rest}")))
        };
        inputs.iter().enumerate().filter_map(fault).collect()
    }

    /// An installer may flatten `category/x` into `prefix-category-x`, and an author may misspell a name.
    fn hint(&self, link: &Link) -> String {
        let wanted = name_key(link.name_and_range().0).replace('/', "-");
        let (skills, ending) = (self.corpus.skills(), format!("-{wanted}"));
        let is_near =
            |id: &&str| id.ends_with(&ending) || wanted.len() > 4 && differ_by_one(id.as_bytes(), wanted.as_bytes());
        let is_affordable = skills.len() * self.corpus.graph.dangling.len() <= MAX_HINT_COMPARISONS;
        let near = skills.iter().map(Skill::id).take_while(|_| is_affordable).find(is_near);
        near.map(|id| format!("; did you mean `{id}`?")).unwrap_or_default()
    }

    fn is_chain_broken(&self, at: usize) -> bool {
        self.dangling.get(&at).is_some_and(|links| links.iter().any(|link| link.relation == Relation::DependsOn))
    }

    fn steps_before(&self, at: usize) -> impl Iterator<Item = usize> {
        let incoming = self.corpus.graph.edges.edges_directed(NodeIndex::new(at), Incoming);
        let is_stated = |edge: &Edge| edge.relation == Relation::FeedsInto && edge.origin != Origin::Typed;
        // Everything may depend on one skill, so only so many of its incoming edges are looked at.
        let feeding = incoming.take(MAX_UPSTREAM).filter(move |edge| is_stated(edge.weight()));
        self.corpus.prerequisites(at).take(MAX_UPSTREAM).chain(feeding.map(|edge| edge.source().index()))
    }
}

fn first_ports(ports: &[Port]) -> &[Port] {
    &ports[..ports.len().min(MAX_PORTS)]
}

fn at_link(subject: Subject<'_>, rule: Rule, link: &Link, message: &str) -> Finding {
    let lead = match (link.origin, link.relation) {
        (Origin::Declared, Relation::DependsOn) => "depend",
        _ => link.sentence.as_str(),
    };
    let start = if link.origin == Origin::Linked { subject.body_start() } else { subject.start };
    Subject { start, ..subject }.finding_after(rule, lead, &link.target, message)
}

fn dependency_faults(skill: &Skill, link: &Link, needed: &Skill) -> Vec<(Rule, String)> {
    let (id, needed_id) = (skill.id(), needed.id());
    if id == needed_id {
        let is_declared = link.origin == Origin::Declared;
        return Vec::from_iter(is_declared.then(|| (CYCLE, format!("`{id}` depends on itself"))));
    }
    let range = link.name_and_range().1.filter(|_| !needed.names().any(|name| name == link.target));
    let unmet = range.and_then(|range| unmet_version(range, needed));
    let mut faults =
        Vec::from_iter(unmet.map(|why| (UNMET_VERSION, format!("`{id}` needs `{}`, but {why}", link.target))));
    if skill.manifest.skill_type == Some(Tier::Capability) {
        faults.push((CAPABILITY_CALLS, format!("`{id}` is a capability, a single step, yet it calls `{needed_id}`")));
    }
    if needed.manifest.skill_type == Some(Tier::Runbook) {
        faults.push((NEEDS_RUNBOOK, format!("`{id}` depends on `{needed_id}`, a runbook for one occasion")));
    }
    faults
}
