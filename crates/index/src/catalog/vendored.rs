//! The folders that tools fill, and that no walk enters.

use std::ffi::OsStr;

/// `vendor` and `venv` are not here, because a skill may have either name.
pub const VENDORED_FOLDERS: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".venv",
    ".obsidian",
    ".trash",
    "__MACOSX",
    "__pycache__",
    "node_modules",
    "site-packages",
];

/// Whether a folder with this name holds installed packages, whose code a skill could run.
pub fn holds_dependencies(name: impl AsRef<OsStr>) -> bool {
    [".venv", "node_modules", "site-packages"].iter().any(|folder| name.as_ref().eq_ignore_ascii_case(folder))
}

/// Whether a folder with this name is one of [`VENDORED_FOLDERS`], in any letter case.
pub fn is_vendored(name: impl AsRef<OsStr>) -> bool {
    VENDORED_FOLDERS.iter().any(|vendored| name.as_ref().eq_ignore_ascii_case(vendored))
}
