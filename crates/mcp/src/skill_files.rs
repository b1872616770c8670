//! The files in a skill's folder. Nothing outside that folder can be listed or read, and no hidden file either.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use asf_core::catalog::is_vendored;
use ignore::WalkBuilder;
use sha2::{Digest, Sha256};

/// The limits for one skill that is listed, served or copied.
pub const MAX_FILES: usize = 512;
pub const MAX_SKILL_BYTES: u64 = 16 << 20;

/// A skill's folder, with links resolved.
pub struct SkillFolder(PathBuf);

impl SkillFolder {
    pub fn of(skill_file: &Path) -> Option<Self> {
        skill_file.parent()?.canonicalize().ok().map(Self)
    }

    /// The paths of its files, with `/` between folders and in sorted order.
    pub fn files(&self) -> impl Iterator<Item = String> {
        let mut walk = WalkBuilder::new(&self.0);
        walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| !is_vendored(entry.file_name())).build().flatten().filter_map(|entry| {
            let relative = self.relative(entry.path())?;
            self.resolve(&relative).map(|_| relative)
        })
    }

    /// The regular file at `relative`. A link counts only if it leads to another of the folder's files.
    pub fn resolve(&self, relative: &str) -> Option<PathBuf> {
        let is_visible = |path: &str| is_plain_path(path) && path.split('/').all(|name| !name.starts_with('.'));
        let real = is_visible(relative).then(|| self.0.join(relative))?.canonicalize().ok()?;
        (is_visible(&self.relative(&real)?) && real.is_file()).then_some(real)
    }

    fn relative(&self, path: &Path) -> Option<String> {
        let names: Option<Vec<&str>> = path.strip_prefix(&self.0).ok()?.iter().map(|name| name.to_str()).collect();
        Some(names?.join("/"))
    }
}

/// Whether `path` is names joined by `/`, none of which leaves its folder on any platform.
pub fn is_plain_path(path: &str) -> bool {
    let is_special = |c: char| c.is_control() || matches!(c, '\\' | ':');
    !path.contains(is_special) && path.split('/').all(|name| !name.trim_matches(['.', ' ']).is_empty())
}

/// A file's digest, as the skills extension writes it.
pub fn digest(bytes: &[u8]) -> String {
    let mut digest = "sha256:".to_owned();
    Sha256::digest(bytes).iter().for_each(|byte| _ = write!(digest, "{byte:02x}"));
    digest
}
