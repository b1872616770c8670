//! Edits TOML and Markdown files in place, keeping their line ends.

use std::ops::Range;

use anyhow::{Context, anyhow, bail};
use asf_core::text::line_at;
use toml_edit::{DocumentMut, Item, Value};

use super::edit::{Edit, SIGNATURE};
use super::predecessor;

const BLOCK_START: &str = "<!-- asf:start -->";
const BLOCK_END: &str = "<!-- asf:end -->";

/// The edited text, and the edits that take each step back. Keys are a table and one of its values.
pub fn apply_toml(text: &str, edits: &[Edit]) -> anyhow::Result<(String, Vec<Edit>)> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = line_at(text, error.span().unwrap_or_default().start);
        anyhow!("{} on line {line}; fix the file, which the host cannot read either", error.message())
    })?;
    let (unedited, mut undo) = (document.to_string(), Vec::new());
    for edit in edits {
        match edit {
            Edit::Set { keys, value } if toml_value(&document, keys) != *value => {
                if keys.first().is_some_and(|table| !document.contains_key(table)) {
                    undo.push(Edit::Prune { keys: keys[..1].to_owned() });
                }
                undo.push(Edit::Restore {
                    keys: keys.clone(),
                    ours: value.clone(),
                    value: toml_value(&document, keys),
                });
                set_toml(&mut document, keys, value.as_deref())?;
            }
            Edit::Restore { keys, ours, value } if toml_value(&document, keys) == *ours => {
                set_toml(&mut document, keys, value.as_deref())?;
            }
            Edit::Prune { keys } => {
                let is_empty = |item: &Item| item.as_table_like().is_some_and(|table| table.is_empty());
                document.retain(|key, item| !(keys[..] == [key] && is_empty(item)));
            }
            Edit::Set { .. } | Edit::Restore { .. } => {}
            _ => bail!("this edit is not for a TOML file"),
        }
    }
    let edited = document.to_string();
    Ok((if edited == unedited { text.to_owned() } else { with_line_ends_of(text, &edited) }, undo))
}

fn toml_value(document: &DocumentMut, keys: &[String]) -> Option<String> {
    let item = keys.iter().try_fold(document.as_item(), |item, key| item.get(key))?;
    Some(item.as_value()?.clone().decorated("", "").to_string())
}

fn set_toml(document: &mut DocumentMut, keys: &[String], value: Option<&str>) -> anyhow::Result<()> {
    let [table, key] = keys else { bail!("a TOML edit takes a table and a key") };
    if value.is_none() && !document.contains_key(table) {
        return Ok(());
    }
    let item = document.entry(table).or_insert_with(toml_edit::table);
    // An inline table cannot hold a comment.
    let comment = if item.is_table() { format!(" # {SIGNATURE}.") } else { String::new() };
    let entries = item.as_table_like_mut().with_context(|| format!("`{table}` is not a table; fix or remove it"))?;
    match (entries.get_mut(key).and_then(Item::as_value_mut), value.map(str::parse::<Value>).transpose()?) {
        (Some(old), Some(mut new)) => {
            new.decor_mut().clone_from(old.decor());
            *old = new;
        }
        (None, Some(new)) => _ = entries.insert(key, Item::Value(new.decorated(" ", comment))),
        (_, None) => _ = entries.remove(key),
    }
    Ok(())
}

/// The edited text, and the edits that take each step back.
pub fn apply_markdown(text: &str, edits: &[Edit]) -> anyhow::Result<(String, Vec<Edit>)> {
    let (mut text, mut undo) = (text.to_owned(), Vec::new());
    for edit in edits {
        match edit {
            Edit::Block { text: block } => {
                text = with_block(&text, block.as_deref())?;
                undo.push(Edit::Block { text: None });
            }
            Edit::NoPredecessor(leftovers) => text = predecessor::without_section(&text, leftovers),
            _ => bail!("this edit is not for a Markdown file"),
        }
    }
    Ok((text, undo))
}

fn with_block(text: &str, block: Option<&str>) -> anyhow::Result<String> {
    let marked = block.map(|block| with_line_ends_of(text, &format!("{BLOCK_START}\n{block}{BLOCK_END}\n")));
    let line_end = with_line_ends_of(text, "\n");
    let Some(old) = find_block(text)? else {
        let gap = line_end.repeat(if text.is_empty() { 0 } else { 1 + usize::from(!text.ends_with('\n')) });
        return Ok(marked.map_or_else(|| text.to_owned(), |marked| format!("{text}{gap}{marked}")));
    };
    let (before, after) = (&text[..old.start], &text[old.end..]);
    let without_gap = before.strip_suffix(&line_end).filter(|kept| kept.ends_with('\n')).unwrap_or(before);
    Ok(marked.map_or_else(|| format!("{without_gap}{after}"), |marked| format!("{before}{marked}{after}")))
}

/// The lines from a start mark to an end mark, with no other mark between them. A mark counts only alone on its line
/// and outside a code fence, since the user's own text may quote it.
fn find_block(text: &str) -> anyhow::Result<Option<Range<usize>>> {
    let (mut marks, mut open_fence, mut end) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let trimmed = line.trim();
        let (fence, info) = trimmed.split_at(trimmed.find(|c| c != '`' && c != '~').unwrap_or(trimmed.len()));
        match open_fence {
            // Marks go only once their fence closes, because asf may have added its block after one that never does.
            Some((opening, marks_before)) if fence.starts_with(opening) && info.is_empty() => {
                marks.truncate(marks_before);
                open_fence = None;
            }
            None if fence.len() >= 3 && !info.contains('`') => open_fence = Some((fence, marks.len())),
            _ if matches!(line.trim_end(), BLOCK_START | BLOCK_END) => marks.push((trimmed, end - line.len(), end)),
            _ => {}
        }
    }
    let mut start = None;
    for (mark, from, to) in marks {
        match start {
            _ if mark == BLOCK_START => start = Some(from),
            Some(start) => return Ok(Some(start..to)),
            None => {}
        }
    }
    let Some(start) = start else { return Ok(None) };
    bail!("the block on line {} has no `{BLOCK_END}` on a line of its own; add it", line_at(text, start))
}

fn with_line_ends_of(model: &str, text: &str) -> String {
    if model.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}
