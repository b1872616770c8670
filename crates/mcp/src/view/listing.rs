//! The catalog, a page at a time.

use std::collections::BTreeMap;

use anyhow::ensure;
use asf_core::catalog::Manifest;
use asf_core::text::{one_line, shorten};
use serde::Serialize;

use super::View;
use super::origin::Origin;

const DESCRIPTION_CHARS: usize = 160;
const UNCATEGORIZED: &str = "uncategorized";

/// A page of skills, sorted by category and id.
#[derive(Serialize)]
pub struct Listing {
    /// How many skills the pages hold together.
    pub total: usize,
    /// The size of each category, on the first page of the whole catalog.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub categories: BTreeMap<String, usize>,
    pub skills: Vec<Row>,
    /// The offset of the next page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<usize>,
}

#[derive(Serialize)]
pub struct Row {
    pub category: String,
    pub id: String,
    pub description: String,
    pub path: String,
    #[serde(flatten)]
    pub origin: Origin,
}

impl View {
    pub fn list(&self, category: Option<&str>, offset: usize, limit: usize) -> anyhow::Result<Listing> {
        let skills = self.routing.router.skills().filter(|skill| !self.routing.is_off(skill.id()));
        let rows = skills.map(|skill| Row {
            category: category_of(&skill.manifest),
            description: shorten(&skill.manifest.description, DESCRIPTION_CHARS).into_owned(),
            path: self.reported(&skill.path),
            origin: self.origin(skill.id()),
            id: skill.manifest.id,
        });
        let mut rows: Vec<Row> = rows.collect();
        rows.sort_unstable_by(|a, b| (&a.category, &a.id).cmp(&(&b.category, &b.id)));
        let mut categories = BTreeMap::<String, usize>::new();
        rows.iter().for_each(|row| *categories.entry(row.category.clone()).or_default() += 1);
        if let Some(wanted) = category.map(|category| one_line(category).to_lowercase()) {
            ensure!(categories.contains_key(&wanted), "no category `{wanted}`; list without one to see them all");
            rows.retain(|row| row.category == wanted);
        }
        if category.is_some() || offset > 0 {
            categories.clear();
        }
        let total = rows.len();
        let next = offset.checked_add(limit).filter(|&next| next < total);
        Ok(Listing { total, categories, skills: rows.into_iter().skip(offset).take(limit).collect(), next })
    }
}

pub(super) fn category_of(manifest: &Manifest) -> String {
    let declared = [&manifest.category, &manifest.server, &manifest.capability.kind].into_iter().flatten().next();
    declared.map_or(UNCATEGORIZED, String::as_str).to_lowercase()
}
