//! Labelled prompts, from a file or from the examples that skills ship.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, bail};
use asf_core::catalog::decode::read_text;
use asf_core::catalog::fields::get;
use asf_core::catalog::json::{parse_lenient, parse_line};
use asf_core::catalog::read::MAX_JSON_BYTES;
use asf_core::catalog::{Report, Skill, examples};
use asf_core::route::Router;
use asf_core::text::name_key;
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Case {
    pub query: String,
    pub expectation: Expectation,
}

#[derive(Debug, Clone)]
pub enum Expectation {
    /// The ids of the right skills.
    Skills(Vec<String>),
    Silence,
    /// Anything but the skill with this id.
    Not(String),
}

/// JSON Lines, or one array, of `{"query", "gold"}`. A row that cannot be scored is an error, since
/// leaving it out would change the figures.
pub fn from_file(path: &Path, router: &Router) -> anyhow::Result<Vec<Case>> {
    let text = read_text(path, MAX_JSON_BYTES).with_context(|| path.display().to_string())?;
    let mut cases = Vec::new();
    if let Ok(Value::Array(rows)) = parse_lenient(&text) {
        for (number, row) in (1..).zip(&rows) {
            cases.push(case(row, router).with_context(|| format!("{}: entry {number}", path.display()))?);
        }
        return Ok(cases);
    }
    for (number, line) in (1..).zip(text.lines()) {
        let place = || format!("{}:{number}", path.display());
        match parse_line(line) {
            Ok(Value::Null) => {}
            Ok(row) => cases.push(case(&row, router).with_context(place)?),
            Err(_) => bail!("{}: not JSON; write one {{\"query\": …, \"gold\": […]}} on each line", place()),
        }
    }
    Ok(cases)
}

/// An example that repeats its skill's description proves nothing, and is left out.
pub fn from_examples(skills: impl Iterator<Item = Skill>, report: &mut Report) -> Vec<Case> {
    let mut cases = Vec::new();
    for skill in skills.filter(|skill| !skill.manifest.manual_only) {
        for example in examples::read_reporting(&skill, report) {
            let id = skill.id().to_owned();
            if !is_own_text(&example.query, &skill) {
                let expectation =
                    if example.should_trigger { Expectation::Skills(vec![id]) } else { Expectation::Not(id) };
                cases.push(Case { query: example.query, expectation });
            }
        }
    }
    cases
}

fn case(row: &Value, router: &Router) -> anyhow::Result<Case> {
    let field = |key| get(row.as_object()?, key);
    let query = field("query").and_then(Value::as_str).context("no \"query\"; give the prompt as a string")?;
    let gold = field("gold").context("no \"gold\"; list the right skills' ids, or [] for silence")?;
    let gold: Vec<Value> = match gold {
        Value::Array(ids) => ids.iter().filter(|id| !id.is_null()).cloned().collect(),
        Value::String(joined) if router.skill(joined).is_none() => {
            joined.split(',').map(|id| id.trim().into()).collect()
        }
        one => vec![one.clone()],
    };
    let id_of = |name: &Value| {
        let skill = name.as_str().and_then(|name| router.skill(name));
        let skill = skill.with_context(|| format!("the catalog has no skill {name}; `asf list` shows the ids"))?;
        if is_own_text(query, &skill) {
            bail!(
                "the query is the description of `{}`, which proves nothing; write what a user would type",
                skill.id()
            );
        }
        Ok(skill.manifest.id)
    };
    let ids = Vec::from_iter(gold.iter().map(id_of).collect::<anyhow::Result<BTreeSet<String>>>()?);
    Ok(Case {
        query: query.to_owned(),
        expectation: if ids.is_empty() { Expectation::Silence } else { Expectation::Skills(ids) },
    })
}

fn is_own_text(query: &str, skill: &Skill) -> bool {
    let key = |text: &str| name_key(text.trim_end_matches(['.', ' ', '\n']));
    key(query) == key(&skill.manifest.description)
}
