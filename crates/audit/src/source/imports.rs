//! The constants that tools take from other files. They are found by name, without following import statements.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::Value;

use super::syntax::Syntax;
use super::{parameters, parse};

/// Each tool gets a copy of what it imports, so a larger value is left out.
const MAX_VALUE_BYTES: usize = 16 << 10;

/// The text or schema of each constant; `None` where files give it different values.
pub struct Imports(HashMap<String, Option<Value>>);

impl Imports {
    /// Looks in `paths` for constants such as `READ_FILE`, `names.READ_FILE` and `Names.READ_FILE`.
    pub fn find<'a>(paths: &[&Path], wanted: impl Iterator<Item = &'a str>) -> Self {
        let wanted: HashSet<&str> = wanted.map(last_part).collect();
        let mentions = |text: &str| text.split(is_separator).any(|word| wanted.contains(word));
        let read = |syntax: &Syntax<'_>| -> Vec<(String, Value)> {
            let constants = syntax.constants().into_iter().filter(|(name, _)| wanted.contains(last_part(name)));
            let value = |node| {
                syntax.reset_steps();
                let value = syntax.text(node).map(Value::from).or_else(|| parameters::schema(syntax, node).ok());
                value.filter(|value| value.to_string().len() <= MAX_VALUE_BYTES)
            };
            constants.filter_map(|(name, node)| Some((name, value(node)?))).collect()
        };
        let paths = if wanted.is_empty() { &[] } else { paths };
        let found: Vec<_> =
            paths.par_iter().flat_map_iter(|path| parse(path, mentions, read).unwrap_or_default()).collect();
        let mut values = HashMap::<String, Option<Value>>::default();
        for (name, value) in found {
            let known = values.entry(name).or_insert_with(|| Some(value.clone()));
            known.take_if(|known| *known != value);
        }
        Self(values)
    }

    /// A qualifier that is no class or enum is taken for a module.
    pub fn get(&self, constant: &str) -> Option<&Value> {
        self.0.get(constant).or_else(|| self.0.get(last_part(constant)))?.as_ref()
    }

    pub fn text(&self, constant: &str) -> Option<&str> {
        self.get(constant)?.as_str()
    }
}

fn last_part(constant: &str) -> &str {
    constant.rsplit(is_separator).next().unwrap_or(constant)
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}
