//! Walks the sources and decides what each file is, without opening any.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::report::{Report, Skip};
use super::vendored::is_vendored;
use crate::error::{Error, Result};

pub const PLUGIN_MARKERS: &[&str] = &[".claude-plugin", ".codex-plugin", ".cursor-plugin", "gemini-extension.json"];
/// Hidden folders in which catalogs publish skills, or that hold hosts' folders.
const HIDDEN_CATALOGS: &[&str] = &[".config", ".curated", ".experimental", ".system"];
/// A hidden folder with one of these in it is a host's, as `.claude` and `.cursor` are.
const HOST_SUBFOLDERS: &[&str] = &["extensions", "plugins", "rules", "skills"];
/// Parts of a hidden folder's name that mark a copy, whatever it holds.
const ARCHIVE_WORDS: &[&str] = &[
    "archive",
    "archived",
    "backup",
    "backups",
    "bak",
    "disabled",
    "history",
    "old",
    "snapshots",
    "stversions",
    "trash",
];
const PROJECT_JSON: &[&str] = &[
    "package",
    "package-lock",
    "composer",
    "tsconfig",
    "jsconfig",
    "deno",
    "plugin",
    "marketplace",
    "hooks",
    "settings",
    "mcp",
];
const PROJECT_DOCS: &[&str] =
    &["readme", "changelog", "license", "notice", "contributing", "code_of_conduct", "agents", "claude", "gemini"];

/// A hash of the code and data that turn files into an index, so that an upgrade which changes them rebuilds it.
pub const INDEXER_STAMP: u32 = include!(concat!(env!("OUT_DIR"), "/indexer-stamp.rs"));

/// A file or folder that skills are read from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    #[serde(serialize_with = "super::report::lossy_path")]
    pub path: PathBuf,
    #[serde(default)]
    pub layout: Layout,
    /// Whether it may be missing or empty, as a host's folder may.
    #[serde(default)]
    pub optional: bool,
}

/// What to look for in a source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Skill folders, manifests and notes, at any depth.
    #[default]
    Anything,
    /// Skill folders alone, at most this many levels down.
    SkillFolders(usize),
    /// Markdown files at any depth, each of which is one command or subagent type of a host.
    Prompts,
}

/// The files of some sources, sorted within each folder.
#[derive(Debug, Default)]
pub struct Scan {
    pub sources: Vec<Source>,
    pub files: Vec<Found>,
    pub report: Report,
}

/// A file that may hold skills.
#[derive(Debug)]
pub struct Found {
    pub path: PathBuf,
    pub kind: Kind,
    pub source: usize,
    /// Whether the user named this very file.
    pub is_named: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    SkillFile,
    Json,
    Note,
    Prompt,
}

/// Whose files a folder holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    User,
    Plugin,
    Skill,
}

struct Folder {
    path: PathBuf,
    /// With links resolved, to notice a folder that was reached before.
    real: PathBuf,
    depth: usize,
    owner: Owner,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), layout: Layout::Anything, optional: false }
    }
}

impl Scan {
    /// Fails only on a required source that is missing. Paths become absolute, and links stay unresolved.
    pub fn new(sources: &[Source]) -> Result<Self> {
        let (mut scan, mut seen) = (Self::default(), HashSet::default());
        for given in sources {
            let path = absolute(&given.path).map_err(Error::at(&given.path))?;
            let source = Source { path, ..given.clone() };
            if !seen.insert(source.clone()) {
                continue;
            }
            match fs::canonicalize(&source.path) {
                Ok(real) if real.is_dir() => scan.walk(&source, real),
                Ok(_) if source.layout != Layout::Anything => {
                    scan.classify(source.path.clone(), &lowercase_name(&source.path), Owner::User, source.layout)
                }
                Ok(_) => {
                    scan.add(source.path.clone(), kind_of(&lowercase_name(&source.path)).unwrap_or(Kind::Json), true)
                }
                Err(_) if source.optional => {}
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                    return Err(Error::MissingSource { path: given.path.clone() });
                }
                Err(error) => return Err(Error::at(&given.path)(error)),
            }
            scan.sources.push(source);
        }
        Ok(scan)
    }

    /// Changes when a file is added, removed, moved or edited, and with [`INDEXER_STAMP`].
    pub fn fingerprint(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(INDEXER_STAMP);
        for file in &self.files {
            hasher.update(file.path.as_os_str().as_encoded_bytes());
            if let Ok(metadata) = fs::metadata(&file.path) {
                let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
                hasher.update(&modified.unwrap_or_default().as_nanos().to_le_bytes());
                hasher.update(&metadata.len().to_le_bytes());
                // A package manager may give every version of a file the same modification time.
                #[cfg(unix)]
                hasher.update(&std::os::unix::fs::MetadataExt::ctime_nsec(&metadata).to_le_bytes());
            }
        }
        hasher.finalize()
    }

    /// Breadth first with links last, so that a folder is known by its own name rather than a link's.
    fn walk(&mut self, source: &Source, real: PathBuf) {
        let mut queue = VecDeque::from([Folder { path: source.path.clone(), real, depth: 0, owner: Owner::User }]);
        let mut links = VecDeque::new();
        let mut seen = HashSet::default();
        while let Some(folder) = queue.pop_front().or_else(|| links.pop_front()) {
            if !seen.insert(folder.real.clone()) {
                self.report.skip(
                    &folder.path,
                    Skip::Copy,
                    format_args!("a link to {}, which was read already", folder.real.display()),
                );
                continue;
            }
            let descends = !matches!(source.layout, Layout::SkillFolders(deepest) if folder.depth >= deepest);
            // Every conversation's start scans each skill's folder, and one stat costs far less than a listing.
            let skill_file = folder.path.join("SKILL.md");
            if !descends && skill_file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
                self.add(skill_file, Kind::SkillFile, false);
                continue;
            }
            let entries = match sorted_entries(&folder.path) {
                Ok(entries) => entries,
                Err(error) => {
                    self.report.skip(&folder.path, Skip::Unreadable, error);
                    continue;
                }
            };
            if folder.depth > 0 && source.layout == Layout::Anything && is_put_away(&folder.path, &entries) {
                self.skip_file(&folder.path, folder.owner, "a hidden folder; name it as a source to index it");
                continue;
            }
            let owner = owner_of(&folder, &entries);
            for (name, entry) in entries {
                let path = entry.path();
                let child = |path, real| Folder { path, real, depth: folder.depth + 1, owner };
                match entry.file_type() {
                    _ if is_vendored(&name) => self.skip_file(&path, owner, "a tool's own folder"),
                    Ok(kind) if kind.is_dir() => {
                        queue.extend(descends.then(|| child(path, folder.real.join(entry.file_name()))))
                    }
                    Ok(kind) if kind.is_symlink() => match fs::canonicalize(&path) {
                        // A link to an enclosing folder would pull in everything beside the source.
                        Ok(real) if folder.real.starts_with(&real) => {
                            self.report.skip(&path, Skip::Copy, "a link to a folder that holds it")
                        }
                        Ok(real) if real.is_dir() => links.extend(descends.then(|| child(path, real))),
                        Ok(_) => self.classify(path, &name, owner, source.layout),
                        Err(_) if owner == Owner::Skill && name != "skill.md" => {}
                        Err(_) => {
                            self.report.skip(&path, Skip::Unreadable, "a link that leads nowhere; fix or remove it")
                        }
                    },
                    _ => self.classify(path, &name, owner, source.layout),
                }
            }
        }
    }

    fn classify(&mut self, path: PathBuf, name: &str, owner: Owner, layout: Layout) {
        let stem = name.split('.').next().unwrap_or_default();
        match kind_of(name) {
            Some(Kind::SkillFile) => self.add(path, Kind::SkillFile, false),
            Some(Kind::Note) if layout == Layout::Prompts && owner != Owner::Skill => {
                self.add(path, Kind::Prompt, false)
            }
            _ if owner == Owner::Plugin => {
                self.skip_file(&path, owner, "a plugin's file; name it as a source to index it")
            }
            _ if owner == Owner::Skill || layout != Layout::Anything => self.skip_file(&path, owner, "not a SKILL.md"),
            Some(_) if stem.is_empty() => self.skip_file(&path, owner, "a hidden file"),
            Some(Kind::Json) if PROJECT_JSON.contains(&stem) || name.ends_with(".schema.json") => {
                self.skip_file(&path, owner, "a project's own file; name it as a source to index it");
            }
            Some(Kind::Note) if PROJECT_DOCS.contains(&stem) || stem.starts_with("readme") => {
                self.skip_file(&path, owner, "a project's own document; name it as a source to index it");
            }
            Some(kind) => self.add(path, kind, false),
            None => self.skip_file(&path, owner, "neither Markdown nor JSON"),
        }
    }

    fn add(&mut self, path: PathBuf, kind: Kind, is_named: bool) {
        self.files.push(Found { path, kind, source: self.sources.len(), is_named });
    }

    /// A skill's own files are not listed, since they belong to that skill.
    fn skip_file(&mut self, path: &Path, owner: Owner, detail: &str) {
        if owner != Owner::Skill {
            self.report.skip(path, Skip::NotASkill, detail);
        }
    }
}

/// A path that ends in `..` has no name to take an id from, so that one is resolved.
fn absolute(path: &Path) -> std::io::Result<PathBuf> {
    let absolute: PathBuf = std::path::absolute(path)?.components().collect();
    Ok(if absolute.file_name().is_none() { fs::canonicalize(&absolute).unwrap_or(absolute) } else { absolute })
}

fn sorted_entries(folder: &Path) -> std::io::Result<Vec<(String, DirEntry)>> {
    let mut entries = fs::read_dir(folder)?.collect::<std::io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries.into_iter().map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry)).collect())
}

/// Whether a folder is hidden, and neither a host's nor a catalog's.
fn is_put_away(folder: &Path, entries: &[(String, DirEntry)]) -> bool {
    let name = lowercase_name(folder);
    let belongs_to_host = entries.iter().any(|(child, _)| HOST_SUBFOLDERS.contains(&child.as_str()))
        && !name.split(['.', '-', '_']).any(|word| ARCHIVE_WORDS.contains(&word));
    name.starts_with('.') && !belongs_to_host && !HIDDEN_CATALOGS.contains(&name.as_str())
}

fn owner_of(folder: &Folder, entries: &[(String, DirEntry)]) -> Owner {
    if folder.owner == Owner::Skill || entries.iter().any(|(name, _)| name == "skill.md") {
        Owner::Skill
    } else if entries.iter().any(|(name, _)| PLUGIN_MARKERS.contains(&name.as_str())) {
        Owner::Plugin
    } else {
        folder.owner
    }
}

pub(super) fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn kind_of(lowercase_name: &str) -> Option<Kind> {
    match lowercase_name.rsplit_once('.')? {
        ("skill", "md") => Some(Kind::SkillFile),
        (_, "md" | "markdown" | "mdc") => Some(Kind::Note),
        (_, "json" | "jsonc" | "jsonl" | "ndjson") => Some(Kind::Json),
        _ => None,
    }
}
