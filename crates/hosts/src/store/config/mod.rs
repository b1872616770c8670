//! The user's config file, and what a project's file may add to it.

mod draft;
mod file;
mod lockfile;
pub mod names;
mod settings;
mod source;
mod trust;

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::route::Router;

pub use self::draft::{Draft, lock_configs};
pub use self::file::ConfigFile;
pub use self::lockfile::{LockedSkill, Lockfile, Package, packages_dir};
pub use self::settings::{Limits, Settings};
pub use self::source::{ConfiguredSource, Location, Remote, SourceEntry};
pub use self::trust::{Approval, Trust};
use super::location::{config_file, config_files, up_to_repository};

const PROJECT_FILE: &str = ".asf.toml";
/// Each source is walked when a conversation starts, so a stranger's file could otherwise stall the hook.
const MAX_PROJECT_SOURCES: usize = 200;
const TRUST_AGAIN: &str = "asf: this project's .asf.toml or .asf.lock has changed; run `asf trust`, then `asf sync`";
const SYNC: &str = "asf: some skills have not been fetched; run `asf sync`";

/// Both files as one. A key that cannot be used is left out and named in `problems`.
#[derive(Debug, Clone, Default)]
pub struct Config {
    pub settings: Settings,
    pub sources: Vec<ConfiguredSource>,
    pub project_sources: Vec<ConfiguredSource>,
    /// The rules that `asf validate` leaves out.
    pub ignore_rules: Vec<String>,
    pub problems: Vec<String>,
    /// For the user in the host, where skills that they count on are missing until they run a command.
    pub notice: Option<&'static str>,
    /// The files and folders whose change, creation or removal would change this config.
    pub watched: Vec<PathBuf>,
    pub user: ConfigFile,
    pub project: Option<Project>,
    /// asf's folder.
    dir: PathBuf,
}

/// A project's config file, and how far the user trusts it.
#[derive(Debug, Clone)]
pub struct Project {
    pub file: ConfigFile,
    pub trust: Trust,
    /// The file's mutes that the user has approved. The others only stop suggestions.
    pub approved_mutes: Vec<String>,
    /// The file's limits that are in force.
    pub limits: Limits,
}

impl Config {
    /// The config of the user whose asf folder is `dir`.
    pub fn of_user(dir: &Path) -> Self {
        let file = ConfigFile::read(&config_file(dir));
        let mut config = Self {
            settings: Settings {
                sensitivity: file.sensitivity.unwrap_or_default(),
                usage: file.usage.unwrap_or(true),
                pin: file.pin.clone(),
                mute: file.mute.clone(),
                triggers: file.triggers.clone(),
                ..Settings::default().with_limits(file.limits)
            },
            ignore_rules: file.ignore_rules.clone(),
            problems: file.problems.clone(),
            watched: config_files(dir),
            dir: dir.to_owned(),
            ..Self::default()
        };
        let lockfile = config.read_lockfile(&file);
        config.sources = config.locate_sources(&file, None, Some(&lockfile));
        Self { user: file, ..config }
    }

    /// With the project's file that is nearest to `folder`, if there is one.
    pub fn in_project(mut self, folder: &Path) -> Self {
        for path in up_to_repository(folder).map(|folder| folder.join(PROJECT_FILE)) {
            self.watched.push(path.clone());
            if let Ok(root) = fs::canonicalize(path.with_file_name(""))
                && path.exists()
            {
                self.add_project(ConfigFile::read(&path), &root);
                break;
            }
        }
        self
    }

    /// The project's file for `folder`: the nearest one, or else a new one at the root of the repository.
    pub fn project_file(folder: &Path) -> PathBuf {
        let mut candidates: Vec<PathBuf> = up_to_repository(folder).map(|folder| folder.join(PROJECT_FILE)).collect();
        let nearest = candidates.iter().position(|file| file.exists());
        candidates.swap_remove(nearest.unwrap_or(candidates.len() - 1))
    }

    /// The settings with the ids of `router`'s skills in place of names.
    pub fn resolved(&self, router: &Router) -> Settings {
        let (pin, triggers) = (self.user.pin.clone(), self.user.triggers.clone());
        let mut settings = Settings { pin, triggers, ..self.settings.clone() };
        if let Some(project) = self.project.as_ref().filter(|project| project.trust == Trust::Trusted) {
            settings.add_pins_and_triggers(&project.file, |name| names::as_project_means(name, router));
        }
        settings.resolved(router)
    }

    fn add_project(&mut self, mut file: ConfigFile, root: &Path) {
        if file.sources.len() > MAX_PROJECT_SOURCES {
            file.sources.clear();
            file.problems.push(file.problem("sources", &format!("may hold at most {MAX_PROJECT_SOURCES} entries")));
        }
        self.problems.extend_from_slice(&file.problems);
        self.watched.push(Approval::path(&self.dir, root));
        let lockfile = self.read_lockfile(&file);
        let approval = Approval::load(&self.dir, root);
        let trust = Trust::of(approval.as_ref(), &file, &lockfile);
        let approval = approval.filter(|_| trust == Trust::Trusted);

        if approval.is_some() {
            self.settings.add_pins_and_triggers(&file, str::to_owned);
        } else {
            let ignored = trust.ignored_keys(&file);
            self.notice = (trust == Trust::Lapsed && !ignored.is_empty()).then_some(TRUST_AGAIN).or(self.notice);
            self.problems.extend(ignored);
        }

        // The last entry that matches decides, so the user's come last.
        let is_approved = |name: &&String| {
            approval.as_ref().is_some_and(|approval| names::is_exception(name) || approval.mute.contains(name))
        };
        let approved_mutes: Vec<String> = file.mute.iter().filter(is_approved).cloned().collect();
        self.settings.mute.splice(..0, approved_mutes.iter().cloned());
        if approved_mutes.len() < file.mute.len() {
            let exceptions = self.user.mute.iter().filter(|name| names::is_exception(name));
            self.settings.unsuggested = file.mute.iter().chain(exceptions).cloned().collect();
        }

        let limits = match &approval {
            Some(approval) if approval.limits == file.limits => file.limits,
            _ => file.limits.harmless_to(&self.settings, !self.user.pin.is_empty()),
        };
        self.settings = std::mem::take(&mut self.settings).with_limits(limits);
        self.settings.sensitivity = file.sensitivity.unwrap_or(self.settings.sensitivity);
        self.settings.usage &= file.usage.unwrap_or(true);
        self.ignore_rules.extend_from_slice(&file.ignore_rules);
        self.project_sources = self.locate_sources(&file, Some(root), approval.is_some().then_some(&lockfile));
        self.project = Some(Project { file, trust, approved_mutes, limits });
    }

    fn read_lockfile(&mut self, file: &ConfigFile) -> Lockfile {
        // Every prompt pays for each watched file.
        self.watched.extend(file.git_sources().next().map(|_| file.lockfile_path()));
        Lockfile::read(&file.lockfile_path()).unwrap_or_else(|error| {
            self.problems.push(format!("{error:#}"));
            Lockfile::default()
        })
    }

    /// Without a lockfile, as for an untrusted project, git sources are left out.
    fn locate_sources(
        &mut self,
        file: &ConfigFile,
        within: Option<&Path>,
        lockfile: Option<&Lockfile>,
    ) -> Vec<ConfiguredSource> {
        let mut sources = Vec::new();
        for entry in &file.sources {
            let located = match (&entry.location, lockfile) {
                (Location::Path(written), _) => {
                    let path = file.resolve(written);
                    let located = ConfiguredSource::local(&path, within, &entry.skills);
                    self.watched.extend(located.is_err().then_some(path));
                    located
                }
                (Location::Git(remote), Some(lockfile)) => {
                    let package = lockfile.package(&remote.url);
                    self.watched.extend(package.map(|package| package.folder(&self.dir)));
                    let fetched = ConfiguredSource::fetched(remote, package, &self.dir);
                    self.notice = fetched.is_err().then_some(SYNC).or(self.notice);
                    fetched
                }
                (Location::Git(_), None) => continue,
            };
            match located {
                Ok(source) => sources.push(source),
                Err(problem) => self.problems.push(file.problem("sources", &problem)),
            }
        }
        sources
    }
}
