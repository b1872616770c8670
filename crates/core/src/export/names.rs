//! Tool names that every provider takes, and the way back to ids.

use foldhash::{HashMap, HashMapExt};

use super::ToolFormat;
use crate::route::Router;

const MAX_CHARS: usize = 64;
const MAX_MCP_CHARS: usize = 128;
/// An underscore and a CRC-32 in hexadecimal.
const SUFFIX_CHARS: usize = 9;

/// A name for each skill of a catalog. It does not depend on the bundle, so it holds from turn to turn.
pub struct ToolNames<'a> {
    ids: HashMap<String, &'a str>,
    names: HashMap<&'a str, String>,
}

impl<'a> ToolNames<'a> {
    /// Enough of the table to look up each of `keys`, which are ids or names. Only ids that begin alike
    /// can clash, so the rest of the catalog is skipped.
    pub fn for_keys<'k>(router: &'a Router, keys: impl IntoIterator<Item = &'k str>) -> Self {
        let stems: Vec<String> = keys.into_iter().map(stem).collect();
        let ids = router.layers().flat_map(|layer| (0..layer.len()).map(|skill| layer.id(skill)));
        Self::of(ids.filter(|id| stems.iter().any(|stem| begins_with(id, stem))))
    }

    fn of(ids: impl Iterator<Item = &'a str>) -> Self {
        let mut candidates: Vec<(String, &str)> = ids.map(|id| (identifier(id), id)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut table =
            Self { ids: HashMap::with_capacity(candidates.len()), names: HashMap::with_capacity(candidates.len()) };
        let mut suffixed = Vec::new();
        for clashing in candidates.chunk_by(|a, b| a.0 == b.0) {
            for (plain, id) in clashing {
                // If ids clash, none gets the plain name unless it is that id. Otherwise adding a skill could send
                // a call from an earlier turn to the wrong one.
                let keeps_plain_name = plain == id || clashing.len() == 1 && id.is_ascii();
                if keeps_plain_name && plain.len() <= MAX_CHARS {
                    table.add(plain.clone(), id)
                } else {
                    suffixed.push((plain, id))
                }
            }
        }
        for (plain, id) in suffixed {
            let stem = &plain[..plain.len().min(MAX_CHARS - SUFFIX_CHARS)];
            let mut hash = crc32fast::hash(id.as_bytes());
            while table.ids.contains_key(&format!("{stem}_{hash:08x}")) {
                hash = hash.wrapping_add(1);
            }
            table.add(format!("{stem}_{hash:08x}"), id);
        }
        table
    }

    fn add(&mut self, name: String, id: &'a str) {
        self.ids.insert(name.clone(), id);
        self.names.insert(id, name);
    }

    pub fn name(&self, id: &str, format: ToolFormat) -> Option<&str> {
        let (id, name) = self.names.get_key_value(id)?;
        let suits_mcp = id.len() <= MAX_MCP_CHARS && id.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        Some(if format == ToolFormat::Mcp && suits_mcp { id } else { name })
    }

    pub fn id(&self, name: &str) -> Option<&'a str> {
        self.ids.get(name).or_else(|| Some(self.names.get_key_value(name)?.0)).copied()
    }
}

/// ASCII letters, digits and underscores, with no digit in front.
pub fn identifier(text: &str) -> String {
    identifier_chars(text).collect()
}

fn identifier_chars(text: &str) -> impl Iterator<Item = char> {
    let lead = text.chars().next().is_none_or(|first| first.is_ascii_digit()).then_some('_');
    lead.into_iter().chain(text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }))
}

/// What an id or a name has in common with every id that could clash with it.
fn stem(key: &str) -> String {
    let name = identifier(key);
    let is_hash = |tail: &str| tail.len() == SUFFIX_CHARS - 1 && tail.chars().all(|c| c.is_ascii_hexdigit());
    let bare = name.rsplit_once('_').filter(|(_, tail)| is_hash(tail)).map_or(name.as_str(), |(bare, _)| bare);
    bare[..bare.len().min(MAX_CHARS - SUFFIX_CHARS)].to_owned()
}

fn begins_with(id: &str, stem: &str) -> bool {
    identifier_chars(id).take(stem.len()).eq(stem.chars())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_id_that_looks_like_a_suffixed_name_keeps_it() {
        let taken = format!("a_b_{:08x}", crc32fast::hash(b"a-b"));
        let names = ToolNames::of(["a-b", "a_b", &taken].into_iter());
        assert_eq!(names.id(&taken), Some(taken.as_str()));
        assert_eq!(names.id(names.name("a-b", ToolFormat::OpenAi).unwrap()), Some("a-b"));
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn names_are_legal_and_map_back(ids in prop::collection::vec("(x{53}|x{62})?[a3_. 周-]{1,3}(-0123abcd)?", 1..40)) {
            let names = ToolNames::of(ids.iter().map(String::as_str));
            for id in &ids {
                let name = names.name(id, ToolFormat::Gemini).unwrap();
                prop_assert!(name.len() <= 64 && !name.starts_with(|c: char| c.is_ascii_digit()));
                prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
                let near = |key| ToolNames::of(ids.iter().map(String::as_str).filter(|id| begins_with(id, &stem(key))));
                let (near_id, near_name) = (near(id), near(name));
                prop_assert_eq!(near_id.name(id, ToolFormat::Gemini), Some(name));
                prop_assert_eq!(near_name.id(name), Some(id.as_str()));
                prop_assert_eq!(names.id(names.name(id, ToolFormat::Mcp).unwrap()), Some(id.as_str()));
            }
        }
    }
}
