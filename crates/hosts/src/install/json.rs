//! Edits a JSON settings file in place, keeping its comments, order, layout and numbers.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use asf_core::catalog::json::{parse_lenient, replace_lone_surrogates};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::edit::{BOM, Edit};
use super::is_asf_hook;
use super::marks::{self, Marks, Owner, Recorded};

/// While a file is edited, this stands for the `\u` of a lone surrogate, which hosts read and the parser refuses.
/// These two code points are never assigned.
const MASK: &str = r"\uFDD0\uFDEF";

/// What a host accepts in its settings beyond plain JSON. It discards a file that has more.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Plain,
    Comments,
    CommentsAndTrailingCommas,
}

impl Dialect {
    /// Fails if `text`, the contents of the file at `path`, is JSON that the host cannot read.
    pub fn check(self, path: &Path, text: &str) -> anyhow::Result<()> {
        let text = replace_lone_surrogates(text.trim_start_matches(BOM));
        if text.trim().is_empty() || path.extension().is_none_or(|extension| extension != "json") {
            return Ok(());
        }
        parse(&text, self == Self::CommentsAndTrailingCommas)?;
        // The syntax tree accepts comments whatever its options say.
        match serde_json::from_str::<IgnoredAny>(&text) {
            Err(error) if self == Self::Plain => Err(unreadable(&format_args!("a comment or the like ({error})"))),
            _ => Ok(()),
        }
    }
}

fn parse(text: &str, allow_trailing_commas: bool) -> anyhow::Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options).map_err(|error| unreadable(&error))
}

/// The edited text, and the edits that take each step back, in the order of the steps.
pub fn apply(text: &str, edits: &[Edit]) -> anyhow::Result<(String, Vec<Edit>)> {
    let start = if text.trim().is_empty() { "{}\n" } else { &mask_lone_surrogates(text)? };
    let root = parse(start, true)?;
    let top = root.object_value_or_create().context("the file does not hold a JSON object; fix it")?;
    let mut editor = Editor { top, edits, undo: Vec::new() };
    edits.iter().try_for_each(|edit| editor.make(edit))?;
    let edited = root.to_string();
    Ok((if edited == start { text.to_owned() } else { edited.replace(MASK, r"\u") }, editor.undo))
}

/// Whether a file is worth parsing for asf's hooks.
pub fn may_have_asf_hook(text: &str) -> bool {
    text.contains("asf-hook")
        || text.contains(" hook ") && (text.contains("asf") || text.contains("agent-skill-finder"))
}

fn mask_lone_surrogates(text: &str) -> anyhow::Result<String> {
    ensure!(!text.contains(MASK), "asf cannot edit a file that holds the escapes {MASK}; remove them");
    let readable = replace_lone_surrogates(text);
    let mut masked = String::with_capacity(text.len());
    let mut pieces = text.split(r"\u").zip(readable.split(r"\u"));
    masked.extend(pieces.next().map(|(first, _)| first));
    for (piece, replaced) in pieces {
        masked.extend([if piece == replaced { r"\u" } else { MASK }, piece]);
    }
    Ok(masked)
}

fn unreadable(error: &dyn Display) -> anyhow::Error {
    anyhow!("{error}; fix the file, which the host cannot read either")
}

struct Editor<'a> {
    top: CstObject,
    edits: &'a [Edit],
    undo: Vec<Edit>,
}

impl Editor<'_> {
    fn make(&mut self, edit: &Edit) -> anyhow::Result<()> {
        match edit {
            Edit::Hook { event, entry } => {
                let keys = ["hooks".to_owned(), event.clone()];
                let entries = self.array(&keys)?;
                if !entries.elements().iter().any(|other| value_of(other) == *entry) {
                    let is_wanted = |other: &CstNode| {
                        self.edits.contains(&Edit::Hook { event: event.clone(), entry: value_of(other) })
                    };
                    remove_hooks(entries.elements().into_iter().filter(|other| !is_wanted(other)), &is_asf_hook);
                    entries.append(input(entry));
                }
                self.undo.push(Edit::NoHook { event: Some(event.clone()) });
                self.undo.push(Edit::Remove { keys: keys.into(), items: vec![entry.clone()] });
            }
            Edit::NoHook { event: Some(event) } => {
                self.find_array(&["hooks".to_owned(), event.clone()])
                    .inspect(|entries| _ = remove_hooks(entries.elements(), &is_asf_hook));
            }
            Edit::NoHook { event: None } => self.remove_everywhere(&is_asf_hook),
            Edit::Add { keys, items } => {
                let array = self.array(keys)?;
                let mut held: HashSet<Value> = array.elements().iter().map(value_of).collect();
                let items: Vec<Value> = items.iter().filter(|&item| held.insert(item.clone())).cloned().collect();
                append(&array, &items);
                self.undo.push(Edit::Remove { keys: keys.clone(), items });
            }
            Edit::Remove { keys, items } => {
                let items: HashSet<&Value> = items.iter().collect();
                let elements = self.find_array(keys).map(|array| array.elements()).unwrap_or_default();
                elements
                    .into_iter()
                    .rev()
                    .filter(|element| items.contains(&value_of(element)))
                    .for_each(CstNode::remove);
            }
            Edit::AddMarked { keys, names } => self.add_marked(keys, names)?,
            Edit::RemoveMarked { keys, names } => {
                self.find_array(keys).iter().for_each(|list| remove_marked(list, names))
            }
            Edit::Set { keys, value } => {
                let old = self.written(keys);
                if !is_same(old.as_deref(), value.as_deref()) {
                    let new = value.as_deref().map(parse_lenient).transpose().map_err(anyhow::Error::msg)?;
                    self.set(keys, new.as_ref().map(input))?;
                    self.undo.push(Edit::Restore { keys: keys.clone(), ours: value.clone(), value: old });
                }
            }
            Edit::Default { key, value } => {
                _ = property(&self.top, key).unwrap_or_else(|| self.top.append(key, input(value)))
            }
            Edit::Restore { keys, ours, value } => {
                let now = self.written(keys);
                if is_same(now.as_deref(), ours.as_deref()) {
                    // Through a string literal, the old text goes back exactly as it was written.
                    self.set(keys, value.as_ref().map(|_| CstInputValue::String(String::new())))?;
                    let literal = self.find(keys).and_then(|property| property.value()?.as_string_lit());
                    literal.zip(value.clone()).into_iter().for_each(|(literal, text)| literal.set_raw_value(text));
                }
            }
            Edit::Prune { keys } => self.find(keys).filter(is_empty).into_iter().for_each(CstObjectProp::remove),
            Edit::NoPredecessor(leftovers) => {
                self.remove_everywhere(&|command| leftovers.is_hook(command));
                let is_leftover = |property: &CstObjectProp| {
                    let (key, value) = (property.decoded_name().unwrap_or_default(), property.value());
                    value.is_some_and(|value| leftovers.is_setting(&key, &value.to_string()))
                };
                self.top.properties().into_iter().filter(is_leftover).for_each(CstObjectProp::remove);
            }
            Edit::File { .. } | Edit::Block { .. } => bail!("this edit is not for a JSON file"),
        }
        Ok(())
    }

    fn add_marked(&mut self, keys: &[String], names: &[String]) -> anyhow::Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let (array, marked) = (self.array(keys)?, marks::marked(names));
        let list = strings_of(&array);
        ensure!(
            Marks::of(&list) != Marks::Damaged,
            "asf's marks in `{}` are out of order, so it cannot tell which names are yours; remove the marks and the \
             names that you did not add",
            keys.join(".")
        );
        if !list.windows(marked.len()).any(|part| part == marked) {
            remove_marked(&array, &[]);
            append(&array, &marked.into_iter().map(Value::from).collect::<Vec<_>>());
        }
        self.undo.push(Edit::RemoveMarked { keys: keys.to_owned(), names: names.to_owned() });
        Ok(())
    }

    fn find(&self, keys: &[String]) -> Option<CstObjectProp> {
        let (last, parents) = keys.split_last()?;
        property(
            &parents.iter().try_fold(self.top.clone(), |object, key| property(&object, key)?.object_value())?,
            last,
        )
    }

    /// The value at `keys`, as the file spells it.
    fn written(&self, keys: &[String]) -> Option<String> {
        Some(self.find(keys)?.value()?.to_string())
    }

    fn find_array(&self, keys: &[String]) -> Option<CstArray> {
        self.find(keys)?.array_value()
    }

    fn array(&mut self, keys: &[String]) -> anyhow::Result<CstArray> {
        let array = self.find_or_create(keys, CstInputValue::Array(Vec::new()))?.array_value();
        array.with_context(|| format!("`{}` is not a list; fix or remove it", keys.join(".")))
    }

    fn object(&mut self, keys: &[String]) -> anyhow::Result<CstObject> {
        if keys.is_empty() {
            return Ok(self.top.clone());
        }
        let object = self.find_or_create(keys, CstInputValue::Object(Vec::new()))?.object_value();
        object.with_context(|| format!("`{}` is not an object; fix or remove it", keys.join(".")))
    }

    fn find_or_create(&mut self, keys: &[String], empty: CstInputValue) -> anyhow::Result<CstObjectProp> {
        if let Some(found) = self.find(keys) {
            return Ok(found);
        }
        self.set(keys, Some(empty))?;
        self.undo.push(Edit::Prune { keys: keys.to_owned() });
        self.find(keys).context("a new key is missing")
    }

    fn set(&mut self, keys: &[String], value: Option<CstInputValue>) -> anyhow::Result<()> {
        let (last, parents) = keys.split_last().context("an edit names no key")?;
        match (self.find(keys), value) {
            (Some(property), Some(value)) => property.set_value(value),
            (Some(property), None) => property.remove(),
            (None, Some(value)) => _ = self.object(parents)?.append(last, value),
            (None, None) => {}
        }
        Ok(())
    }

    fn remove_everywhere(&self, is_unwanted: &dyn Fn(&str) -> bool) {
        let hooks = property(&self.top, "hooks").and_then(|hooks| hooks.object_value());
        for event in hooks.map(|hooks| hooks.properties()).unwrap_or_default() {
            if event.array_value().is_some_and(|entries| remove_hooks(entries.elements(), is_unwanted))
                && is_empty(&event)
            {
                event.remove();
            }
        }
    }
}

fn append(array: &CstArray, items: &[Value]) {
    if items.len() > 3 {
        array.ensure_multiline();
    }
    items.iter().for_each(|item| _ = array.append(input(item)));
}

/// Damaged marks that no record explains are left, so that `asf doctor` goes on reporting them.
fn remove_marked(array: &CstArray, recorded: &[String]) {
    let list = strings_of(array);
    if !recorded.is_empty() || Marks::of(&list) == Marks::Paired {
        let entries = array.elements().into_iter().zip(marks::owners(&list, Recorded::Marked(recorded)));
        entries.rev().filter(|(_, owner)| *owner != Owner::User).for_each(|(entry, _)| entry.remove());
    }
}

/// An element that is no string gives an empty one.
fn strings_of(array: &CstArray) -> Vec<String> {
    array.elements().iter().map(|element| value_of(element).as_str().unwrap_or_default().to_owned()).collect()
}

/// Removes the handlers with such a command, and each group that had no others. Says whether there were any.
fn remove_hooks(entries: impl IntoIterator<Item = CstNode>, is_unwanted: &dyn Fn(&str) -> bool) -> bool {
    let mut has_removed = false;
    for entry in entries {
        let group = entry.as_object().and_then(|object| object.array_value("hooks"));
        let is_hit = group.as_ref().is_some_and(|handlers| remove_hooks(handlers.elements(), is_unwanted));
        let is_spent = is_hit && group.is_some_and(|handlers| handlers.elements().is_empty());
        has_removed |= is_hit;
        if is_spent || value_of(&entry)["command"].as_str().is_some_and(is_unwanted) {
            entry.remove();
            has_removed = true;
        }
    }
    has_removed
}

/// Of a key that is written twice, a host reads the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

/// A comment inside counts as contents.
fn is_empty(property: &CstObjectProp) -> bool {
    let text = property.value().map(|value| value.to_string()).unwrap_or_default();
    matches!(text.split_whitespace().collect::<String>().as_str(), "[]" | "{}")
}

fn is_same(a: Option<&str>, b: Option<&str>) -> bool {
    a.map(parse_lenient) == b.map(parse_lenient)
}

fn value_of(node: &CstNode) -> Value {
    parse_lenient(&node.to_string()).unwrap_or_default()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
