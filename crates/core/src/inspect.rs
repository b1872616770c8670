//! What a program that uses asf as a library can ask of a catalog, besides routing over it.

use serde_json::Value;

use crate::index::Index;
use crate::route::Router;

impl Index {
    /// A line for each file that was left out as unreadable or invalid, and for each flaw in one that
    /// was indexed all the same. The wording may change.
    pub fn problems(&self) -> Vec<String> {
        let report = self.report();
        let skipped = report.skipped.iter().filter(|skipped| skipped.reason.is_problem()).map(ToString::to_string);
        skipped.chain(report.warnings.iter().map(ToString::to_string)).collect()
    }
}

impl Router {
    /// The manifest of the skill with this id or name, as `asf schema` describes it.
    pub fn manifest(&self, id: &str) -> Option<Value> {
        serde_json::to_value(self.skill(id)?.manifest).ok()
    }
}
