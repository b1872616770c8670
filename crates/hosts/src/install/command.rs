//! The path of the executable, and the commands that run it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::Shell;

/// This executable. A link to it on the `PATH` is preferred, since a package manager moves its target
/// with each upgrade.
pub fn executable() -> io::Result<PathBuf> {
    let running = env::current_exe()?;
    let is_running = |path: &PathBuf| fs::canonicalize(path).ok() == fs::canonicalize(&running).ok();
    Ok(on_path("asf").filter(is_running).unwrap_or(running))
}

/// Where hooks should find `executable`: in place, unless that is the cache of `npx` or its like, and then in
/// asf's folder `dir`.
pub fn lasting_place(executable: &Path, dir: &Path) -> PathBuf {
    let is_cache = |name: &str| matches!(name, "_npx" | "dlx" | "archive-v0") || name.starts_with("bunx-");
    let is_fleeting =
        fs::canonicalize(executable).is_ok_and(|real| real.iter().filter_map(|name| name.to_str()).any(is_cache));
    if is_fleeting { dir.join("bin").join(format!("asf{}", env::consts::EXE_SUFFIX)) } else { executable.to_owned() }
}

/// Replaces `to` by rename, since hooks may be running it.
pub fn copy_executable(from: &Path, to: &Path) -> asf_core::Result<()> {
    let copy = || {
        let folder = to.parent().unwrap_or(to);
        fs::create_dir_all(folder)?;
        let copy = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(from, &copy)?;
        Ok(copy.persist(to)?)
    };
    copy().map_err(asf_core::Error::at(to))
}

/// The program of this name on the `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect();
    let candidates =
        folders.iter().flat_map(|folder| endings.iter().map(move |end| folder.join(format!("{name}{end}"))));
    candidates.into_iter().find(|path| path.is_file())
}

/// The hook's command. It succeeds even where the executable is gone, as some hosts block a prompt otherwise.
pub fn hook_command(executable: &Path, host: &str, shell: Shell) -> String {
    let path = executable.to_string_lossy();
    match shell {
        Shell::Posix => format!("{} hook {host} || true", posix_word(&path)),
        Shell::PowerShell => format!("& '{}' hook {host}; exit 0", path.replace('\'', "''")),
    }
}

/// How a model's shell runs the executable.
pub fn invocation(executable: &Path) -> String {
    let is_on_path = on_path("asf").is_some_and(|found| found == executable);
    if is_on_path { "asf".to_owned() } else { posix_word(&executable.to_string_lossy()) }
}

fn posix_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_quoted_for_either_shell() {
        let path = Path::new(r"C:\Users\O'Neil\asf.exe");
        assert_eq!(hook_command(path, "claude", Shell::Posix), r"'C:\Users\O'\''Neil\asf.exe' hook claude || true");
        assert_eq!(
            hook_command(path, "gemini", Shell::PowerShell),
            r"& 'C:\Users\O''Neil\asf.exe' hook gemini; exit 0"
        );
    }
}
