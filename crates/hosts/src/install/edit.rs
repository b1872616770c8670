//! The edits that an install is made of. Making one gives the edits that take it back.

use std::path::Path;

use anyhow::{anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Leftovers, json, predecessor, text};

pub(super) const BOM: &str = "\u{FEFF}";

/// Every file that is wholly asf's says this, and so does a comment on each line that asf adds to a TOML file.
pub const SIGNATURE: &str = "Written by asf install";

/// Something that a file should hold. Making an edit twice changes nothing. Install records store these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum Edit {
    /// The whole file; none removes it.
    File { text: Option<String> },
    /// JSON: an entry of asf's in `hooks.<event>`, after the others.
    Hook { event: String, entry: Value },
    /// JSON: no hook of asf's, under this event or any.
    NoHook { event: Option<String> },
    /// JSON: the array at `keys` holds these.
    Add { keys: Vec<String>, items: Vec<Value> },
    /// JSON: the array at `keys` does not hold these.
    Remove { keys: Vec<String>, items: Vec<Value> },
    /// JSON: the array at `keys` holds these, between marks that show them to be asf's.
    AddMarked { keys: Vec<String>, names: Vec<String> },
    /// JSON: the array at `keys` holds no marks, nor the names between them. `names` were put there, if that is known.
    RemoveMarked { keys: Vec<String>, names: Vec<String> },
    /// The value at `keys`, as JSON or TOML text; none removes the key.
    Set { keys: Vec<String>, value: Option<String> },
    /// JSON: a top-level key that the file's format requires. Others' entries may come to need it, so it stays.
    Default { key: String, value: Value },
    /// A [`Edit::Set`] that is made only while the key still has the value `ours`.
    Restore { keys: Vec<String>, ours: Option<String>, value: Option<String> },
    /// The array, object or table at `keys` is removed if it is empty.
    Prune { keys: Vec<String> },
    /// Markdown: asf's marked block; none removes it.
    Block { text: Option<String> },
    /// Nothing that the Node tool's installer wrote.
    NoPredecessor(Leftovers),
}

/// The contents of a file, or none if it does not exist.
pub type Contents = Option<String>;

impl Edit {
    pub fn file(text: String) -> Self {
        Self::File { text: Some(text) }
    }

    pub fn set(keys: &[&str], value: &Value) -> Self {
        Self::Set { keys: owned(keys), value: Some(value.to_string()) }
    }

    pub fn add(keys: &[&str], items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Add { keys: owned(keys), items: items.into_iter().map(Into::into).collect() }
    }

    pub fn add_marked(keys: &[&str], names: Vec<String>) -> Self {
        Self::AddMarked { keys: owned(keys), names }
    }

    pub fn remove(keys: &[&str], items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::Remove { keys: owned(keys), items: items.into_iter().map(Into::into).collect() }
    }

    pub fn remove_marked(keys: &[&str]) -> Self {
        Self::RemoveMarked { keys: owned(keys), names: Vec::new() }
    }

    pub fn unset(keys: &[&str]) -> Self {
        Self::Set { keys: owned(keys), value: None }
    }

    /// The edits that remove what is at `keys` if it is empty, and then each parent that this leaves empty.
    pub fn prune(keys: &[&str]) -> impl Iterator<Item = Self> {
        (1..=keys.len()).rev().map(|depth| Self::Prune { keys: owned(&keys[..depth]) })
    }

    /// Whether the host may need it to run the hook.
    pub fn is_hook(&self) -> bool {
        matches!(self, Self::Hook { .. } | Self::File { .. })
    }

    /// Whether it only removes what the Node tool left.
    pub(crate) fn is_clean_up(&self) -> bool {
        matches!(self, Self::NoPredecessor(_))
    }

    /// Whether it would replace a whole file that neither asf nor the Node tool wrote.
    pub(super) fn would_overwrite(&self, contents: Option<&str>) -> bool {
        let belongs_to_user =
            |text: &str| !text.trim().is_empty() && !text.contains(SIGNATURE) && !text.contains(predecessor::MARKER);
        matches!(self, Self::File { .. }) && contents.is_some_and(belongs_to_user)
    }

    /// What removes this edit's effect where no record says what was there before.
    pub(super) fn removal(&self, contents: Option<&str>) -> Option<Self> {
        let contents = contents?;
        match self {
            Self::File { .. } => contents.contains(SIGNATURE).then_some(Self::File { text: None }),
            Self::Hook { .. } => json::may_have_asf_hook(contents).then_some(Self::NoHook { event: None }),
            Self::Block { .. } => Some(Self::Block { text: None }),
            _ => None,
        }
    }
}

/// `contents` of the file at `path` with `edits` made, and the edits that take them back.
pub fn apply(path: &Path, contents: Option<&str>, edits: &[Edit]) -> anyhow::Result<(Contents, Vec<Edit>)> {
    let make = || match edits {
        [] => Ok((contents.map(str::to_owned), Vec::new())),
        [Edit::File { text }] => Ok((text.clone(), vec![Edit::File { text: None }])),
        [Edit::NoPredecessor(leftovers)] if !contents.is_some_and(|text| leftovers.are_mentioned(text)) => {
            apply(path, contents, &[])
        }
        _ => {
            let whole = contents.unwrap_or_default();
            let (bom, old) = whole.strip_prefix(BOM).map_or(("", whole), |rest| (BOM, rest));
            let (new, mut undo) = match path.extension().and_then(|kind| kind.to_str()) {
                Some("json") => json::apply(old, edits)?,
                Some("toml") => text::apply_toml(old, edits)?,
                Some("md") => text::apply_markdown(old, edits)?,
                _ => bail!("asf cannot edit a file of this kind"),
            };
            undo.reverse();
            Ok((if new == old { contents.map(str::to_owned) } else { Some(format!("{bom}{new}")) }, undo))
        }
    };
    make().map_err(|error| anyhow!("{}: {error}; nothing was changed", path.display()))
}

/// Whether making `edits` would change nothing.
pub fn holds(path: &Path, contents: Option<&str>, edits: &[Edit]) -> bool {
    apply(path, contents, edits).is_ok_and(|(edited, _)| edited.as_deref() == contents)
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|&key| key.to_owned()).collect()
}
