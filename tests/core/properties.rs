//! What holds for any catalog, prompt and budget.

use std::collections::{BTreeMap, BTreeSet};

use asf::{Answer, IndexBuilder, Query, Router};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const WORDS: &[&str] = &["ledger", "zeppelin", "walrus", "file", "test", "pdf", "kafka", "report"];
const SKILLS: usize = 12;

fn words(most: usize) -> impl Strategy<Value = String> {
    vec(select(WORDS), 1..most).prop_map(|words| words.join(" "))
}

/// Twelve manifests with edges of every kind, cycles and missing targets among them.
fn catalog() -> impl Strategy<Value = Vec<Value>> {
    let targets = || vec((0..SKILLS + 1).prop_map(|n| format!("s{n}")), 0..3);
    let ports = || vec(select(&["a:string", "b:string", "c:list"][..]), 0..2);
    let manifest = (words(6), targets(), targets(), targets(), targets(), ports(), ports(), prop::bool::weighted(0.1));
    let manifest = manifest.prop_map(|(description, needs, helpers, rivals, fed, inputs, outputs, manual)| {
        let graph = json!({"depends_on": needs, "complements": helpers, "conflicts_with": rivals.first(), "feeds_into": fed});
        json!({"description": description, "graph": graph, "capability": {"inputs": inputs, "outputs": outputs}, "disable-model-invocation": manual})
    });
    vec(manifest, SKILLS).prop_map(|mut manifests| {
        manifests.iter_mut().enumerate().for_each(|(n, manifest)| manifest["id"] = format!("s{n}").into());
        manifests
    })
}

fn find(manifests: &[Value], query: Query<'_>) -> Answer {
    Router::new(manifests.iter().cloned().fold(IndexBuilder::new(), IndexBuilder::manifest).build().unwrap())
        .find(query)
}

/// Each skill's prerequisites that the catalog holds.
fn prerequisites(manifests: &[Value]) -> BTreeMap<&str, Vec<&str>> {
    let exists = |id: &&str| manifests.iter().any(|manifest| manifest["id"] == *id);
    let needs = |at: usize| {
        manifests[at]["graph"]["depends_on"].as_array().unwrap().iter().filter_map(Value::as_str).filter(exists)
    };
    (0..manifests.len()).map(|at| (manifests[at]["id"].as_str().unwrap(), needs(at).collect())).collect()
}

fn closure<'a>(needs: &BTreeMap<&'a str, Vec<&'a str>>, from: &'a str) -> BTreeSet<&'a str> {
    let (mut reached, mut stack) = (BTreeSet::new(), vec![from]);
    while let Some(id) = stack.pop() {
        if reached.insert(id) {
            stack.extend(&needs[id]);
        }
    }
    reached
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_bundle_is_closed_under_depends_on_at_any_budget(manifests in catalog(), task in words(4), budget in 0..150_usize, places in 1..6_usize) {
        let answer = find(&manifests, Query::new(&task).budget(budget).max_skills(places));
        let needs = prerequisites(&manifests);
        let bundle: BTreeSet<&str> = answer.bundle.iter().map(|entry| entry.id.as_str()).collect();
        prop_assert_eq!(bundle.len(), answer.bundle.len());
        for id in &bundle {
            prop_assert!(closure(&needs, id).is_subset(&bundle));
        }
        let is_manual = |id: &str| manifests.iter().any(|manifest| manifest["id"] == id && manifest["disable-model-invocation"] == true);
        if let Some(best) = answer.ranking.iter().find(|ranked| !is_manual(&ranked.id)) {
            prop_assert_eq!(&answer.bundle[0].id, &best.id);
            prop_assert!(answer.tokens <= budget || closure(&needs, &best.id) == bundle);
        }
        prop_assert_eq!(answer.tokens > budget, answer.warnings.iter().any(|warning| warning.contains("budget")));
        prop_assert!(answer.bundle.iter().filter(|entry| entry.reason != asf::Reason::DependsOn).count() <= places);
    }

    #[test]
    fn the_plan_respects_every_acyclic_dependency(manifests in catalog(), task in words(5)) {
        let answer = find(&manifests, Query::new(&task));
        let needs = prerequisites(&manifests);
        let position = |id: &str| answer.plan.iter().position(|step| step.id == id).unwrap();
        prop_assert_eq!(answer.plan.len(), answer.bundle.len());
        for entry in &answer.bundle {
            let (id, at) = (entry.id.as_str(), position(&entry.id));
            for needed in needs[id].iter().filter(|needed| !closure(&needs, needed).contains(id)) {
                prop_assert!(answer.plan[at].after.iter().any(|earlier| earlier == needed));
            }
            prop_assert!(answer.plan[at].after.iter().all(|earlier| position(earlier) < at));
        }
    }

    #[test]
    fn the_order_of_a_catalog_does_not_change_the_answer(manifests in catalog(), task in words(4)) {
        let reversed: Vec<Value> = manifests.iter().rev().cloned().collect();
        let (one, other) = (find(&manifests, Query::new(&task)), find(&reversed, Query::new(&task)));
        prop_assert_eq!((one.ranking, one.bundle, one.plan), (other.ranking, other.bundle, other.plan));
    }
}
