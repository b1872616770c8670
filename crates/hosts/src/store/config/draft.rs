//! Edits a config file, keeping its comments, layout and line ends.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use asf_core::catalog::decode::{self, Decoded, NOT_UTF8};
use asf_core::text::name_key;
use toml_edit::{Array, Decor, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value};

use super::file::{ConfigFile, MAX_BYTES, source_entry};
use super::lockfile::{Lockfile, Package, packages_dir};
use super::source::{Location, SourceEntry};
use super::trust::{Approval, Trust};
use crate::store::files::{Durability, lock, replace};
use crate::store::location::config_file;

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// A config file with changes that are not saved yet.
pub struct Draft {
    /// asf's folder.
    dir: PathBuf,
    is_project: bool,
    bytes: Option<Vec<u8>>,
    original: ConfigFile,
    lockfile: Lockfile,
    document: DocumentMut,
    is_edited: bool,
}

/// Waits for the other commands that change a config, a lockfile or the packages, until the result is dropped.
pub fn lock_configs(dir: &Path) -> Option<File> {
    lock(&packages_dir(dir))
}

impl Draft {
    pub fn of_user(dir: &Path) -> anyhow::Result<Self> {
        Self::open(dir, &config_file(dir), false)
    }

    /// `path` is the project's file, which need not exist.
    pub fn of_project(dir: &Path, path: &Path) -> anyhow::Result<Self> {
        // A stranger's link could lead to any file of the user's.
        let lockfile = ConfigFile::parse(path, "").lockfile_path();
        if let Some(link) = [path, &lockfile].into_iter().find(|path| path.is_symlink()) {
            bail!("{} is a link, and asf does not write through a project's links; make it a file", link.display());
        }
        Self::open(dir, path, true)
    }

    fn open(dir: &Path, path: &Path, is_project: bool) -> anyhow::Result<Self> {
        let name = || path.display().to_string();
        let text = match decode::read(path, MAX_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            Ok(Decoded { first_bad_line: Some(line), .. }) => bail!("{}:{line}: {NOT_UTF8}", name()),
            decoded => decoded.with_context(name)?.text,
        };
        let bytes = fs::read(path).ok();
        let original = ConfigFile::parse(path, &text);
        let document = text.parse().map_err(|_| anyhow!("{}", original.problems.join("\n")))?;
        let lockfile = Lockfile::read(&original.lockfile_path())?;
        Ok(Self { dir: dir.to_owned(), is_project, bytes, original, lockfile, document, is_edited: false })
    }

    pub fn is_project(&self) -> bool {
        self.is_project
    }

    /// The file as it was opened.
    pub fn original(&self) -> &ConfigFile {
        &self.original
    }

    /// The lockfile as it was opened.
    pub fn lockfile(&self) -> &Lockfile {
        &self.lockfile
    }

    /// What the lockfile pins for one of the file's sources. A leftover entry does not count, so that it cannot
    /// choose the commit of a source that is added now.
    pub fn pinned(&self, url: &str) -> Option<&Package> {
        self.lockfile.package(url).filter(|_| self.original.git_sources().any(|(remote, _)| remote.url == url))
    }

    /// The file as it would be saved.
    pub fn edited(&self) -> ConfigFile {
        ConfigFile::parse(&self.original.path, &self.document.to_string())
    }

    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// Whether everything in the file that needs trust has it. The user's own edits then keep it.
    pub fn is_trusted(&self) -> bool {
        !self.is_project || self.approval().is_some() || !self.original.needs_trust()
    }

    /// Appends to the list at `keys`, which is created if need be.
    pub fn push(&mut self, keys: &[&str], value: impl Into<Value>) -> anyhow::Result<()> {
        push(self.list(keys)?, value.into());
        self.is_edited = true;
        Ok(())
    }

    /// Takes the strings that `is_unwanted` picks out of the list at `keys`.
    pub fn remove(&mut self, keys: &[&str], is_unwanted: impl Fn(&str) -> bool) -> anyhow::Result<()> {
        self.remove_values(keys, |value| value.as_str().is_some_and(&is_unwanted))
    }

    /// Puts `entry` in the place of `old` among the sources, or else after them.
    pub fn set_source(&mut self, old: Option<&SourceEntry>, entry: &SourceEntry) -> anyhow::Result<()> {
        if old == Some(entry) {
            return Ok(());
        }
        let list = self.list(&["sources"])?;
        let position = list.iter().position(|value| source_entry(value).is_ok_and(|present| Some(&present) == old));
        match position {
            Some(at) => drop(list.replace(at, source_value(entry))),
            None => push(list, source_value(entry)),
        }
        self.is_edited = true;
        Ok(())
    }

    pub fn remove_source(&mut self, entry: &SourceEntry) -> anyhow::Result<()> {
        self.remove_values(&["sources"], |value| source_entry(value).is_ok_and(|present| present == *entry))
    }

    /// Fails if another program has changed the file or its lockfile since they were opened.
    pub fn ensure_current(&self) -> anyhow::Result<()> {
        let is_current = fs::read(&self.original.path).ok() == self.bytes
            && Lockfile::read(&self.original.lockfile_path())? == self.lockfile;
        ensure!(is_current, "{} or its lockfile changed meanwhile; run this again", self.original.path.display());
        Ok(())
    }

    /// Writes the file. `lockfile` is what now lies beside it. The caller holds [`lock_configs`].
    pub fn save(&self, lockfile: &Lockfile) -> anyhow::Result<()> {
        let path = &self.original.path;
        if self.is_edited {
            replace(path, self.text().as_bytes(), Durability::Lasting)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        if !self.is_project || !self.is_trusted() || !self.is_edited && *lockfile == self.lockfile {
            return Ok(());
        }
        // What the user has just written is approved, and nothing else that was not approved before.
        let (earlier, mut approval) = (self.approval(), Approval::new(&self.edited(), lockfile)?);
        let was_approved = |name: &String| earlier.as_ref().is_some_and(|earlier| earlier.mute.contains(name));
        approval.mute.retain(|name| was_approved(name) || !self.original.mute.contains(name));
        approval.limits = earlier.map(|earlier| earlier.limits).unwrap_or_default();
        approval.save(&self.dir)
    }

    fn approval(&self) -> Option<Approval> {
        let approval = Approval::load(&self.dir, &fs::canonicalize(self.original.folder()).ok()?);
        approval.filter(|approval| Trust::of(Some(approval), &self.original, &self.lockfile) == Trust::Trusted)
    }

    fn text(&self) -> String {
        let bytes = self.bytes.as_deref().unwrap_or_default();
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        let text = format!("{mark}{}", self.document);
        if bytes.contains(&b'\r') { text.replace('\n', "\r\n") } else { text }
    }

    fn list(&mut self, keys: &[&str]) -> anyhow::Result<&mut Array> {
        if self.document.is_empty() {
            // A new key goes below the comments of a file that has nothing else.
            let comments = raw(Some(self.document.trailing())).to_owned();
            let ending = if comments.is_empty() || comments.ends_with('\n') { "" } else { "\n" };
            if !comments.is_empty() {
                self.document.set_trailing("");
                self.document.decor_mut().set_prefix(comments + ending);
            }
        }
        let unusable = || anyhow!("{}: `{}` has the wrong type; fix it first", self.original.path.display(), keys[0]);
        let mut item = self.document.as_item_mut();
        for (depth, key) in (1..).zip(keys) {
            let table = item.as_table_like_mut().ok_or_else(unusable)?;
            let empty = if depth == keys.len() { Item::from(Array::new()) } else { Item::Table(Table::new()) };
            item = table.entry(&spelling(table, key)).or_insert(empty);
        }
        let value = item.as_value_mut().ok_or_else(unusable)?;
        if value.is_str() {
            let decor = std::mem::take(value.decor_mut());
            *value = Array::from_iter([value.clone()]).into();
            *value.decor_mut() = decor;
        }
        value.as_array_mut().ok_or_else(unusable)
    }

    fn remove_values(&mut self, keys: &[&str], is_unwanted: impl Fn(&Value) -> bool) -> anyhow::Result<()> {
        let untouched = self.document.clone();
        let list = self.list(keys)?;
        let unwanted: Vec<usize> = (0..list.len()).filter(|&at| list.get(at).is_some_and(&is_unwanted)).collect();
        unwanted.iter().rev().for_each(|&at| remove(list, at));
        if unwanted.is_empty() {
            self.document = untouched;
        } else {
            prune(self.document.as_table_mut(), keys);
            self.is_edited = true;
        }
        Ok(())
    }
}

/// `key` as `table` already spells it.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    let present = table.iter().map(|(written, _)| written).find(|written| name_key(written) == name_key(key));
    present.unwrap_or(key).to_owned()
}

fn source_value(entry: &SourceEntry) -> Value {
    let text = entry.location.to_string();
    if entry.skills.is_empty() && Location::parse(&text).is_ok_and(|read| read == entry.location) {
        return text.into();
    }
    let mut table = match &entry.location {
        Location::Path(path) => InlineTable::from_iter([("path", path)]),
        Location::Git(remote) => {
            [("git", &remote.url)].into_iter().chain(remote.reference.iter().map(|name| ("ref", name))).collect()
        }
    };
    if !entry.skills.is_empty() {
        table.insert("skills", entry.skills.iter().collect());
    }
    table.into()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// In a list of one value to a line, the new one gets a line too, after any comment on the last.
fn push(list: &mut Array, value: Value) {
    let last = list.iter().last().map(|last| last.decor().clone()).unwrap_or_default();
    let ending = format!("{}{}", raw(last.suffix()), raw(Some(list.trailing())));
    if let Some(last) = list.iter_mut().last() {
        last.decor_mut().set_suffix("");
    }
    let (prefix, trailing) = match ending.rsplit_once('\n') {
        Some((comments, closing)) => {
            let indent = raw(last.prefix()).rsplit_once('\n').map_or("  ", |(_, indent)| indent);
            (format!("{comments}\n{indent}"), format!("\n{closing}"))
        }
        None => (if list.is_empty() { "" } else { " " }.to_owned(), ending),
    };
    list.push_formatted(value.decorated(prefix, ""));
    list.set_trailing(trailing);
}

/// toml_edit keeps the comment after a value with the next value, so removing that one would lose it.
fn remove(list: &mut Array, at: usize) {
    let removed = list.remove(at);
    let (prefix, suffix) = (raw(removed.decor().prefix()), raw(removed.decor().suffix()));
    let following = raw(list.get(at).map_or(Some(list.trailing()), |next| next.decor().prefix()));
    let following = format!("{suffix}{following}");
    let joined = match (prefix.rsplit_once('\n'), following.trim_start_matches([' ', '\t'])) {
        (Some((earlier_lines, _)), rest) if rest.starts_with('\n') => format!("{earlier_lines}{rest}"),
        (None, rest) if rest.contains('\n') || at == list.len() => following.clone(),
        (_, rest) => format!("{prefix}{rest}"),
    };
    match list.get_mut(at) {
        Some(next) => next.decor_mut().set_prefix(joined),
        None => list.set_trailing(joined),
    }
}

/// Removes the list at `keys`, and the table around it, if nothing is left in them. A comment counts as something.
fn prune(table: &mut dyn TableLike, keys: &[&str]) {
    let Some((key, inner_keys)) = keys.split_first() else { return };
    let key = spelling(table, key);
    let Some((written, item)) = table.get_key_value_mut(&key) else { return };
    if let Some(inner) = item.as_table_like_mut() {
        prune(inner, inner_keys);
    }
    let has_comment = |decor: &Decor| [decor.prefix(), decor.suffix()].into_iter().any(|text| raw(text).contains('#'));
    let is_empty = match item {
        Item::Value(Value::Array(list)) => list.is_empty() && !list.to_string().contains('#'),
        Item::Table(inner) => inner.is_empty() && !has_comment(inner.decor()),
        _ => false,
    };
    if is_empty && !has_comment(written.leaf_decor()) {
        table.remove(&key);
    }
}
