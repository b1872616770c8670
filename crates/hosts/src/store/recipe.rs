//! What goes into one index, and under which names.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::read::read_files;
use asf_core::catalog::{Catalog, Layout, Report, Scan, Skill, Skip, Source};
use asf_core::error::Result;
use asf_core::index::{Index, compile};
use asf_core::text::{name_key, one_line};
use foldhash::HashMap;

use super::config::ConfiguredSource;

/// A source, and how its skills are named.
#[derive(Debug, Clone, PartialEq)]
pub struct Shelf {
    pub source: Source,
    pub naming: Naming,
    /// Files whose real path is outside this folder are left out.
    pub within: Option<PathBuf>,
}

/// Where a skill's id comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum Naming {
    /// asf's own rule.
    Own,
    Folder,
    /// `plugin:folder`.
    Plugin(String),
    /// `plugin:name`, for a plugin that is one skill, whose folder may be named after its version.
    PluginRoot(String),
    /// The frontmatter's `name`, with `-` for each character that a file name may not have.
    Name,
}

/// What becomes of two skills with one id in a host's folders.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Clash {
    #[default]
    BothKept,
    UserWins,
    ProjectWins,
}

/// Everything that decides an index's contents besides the files themselves.
#[derive(Debug, Default)]
pub struct Recipe<'a> {
    /// In order of precedence.
    pub shelves: Vec<Shelf>,
    pub triggers: BTreeMap<String, Vec<String>>,
    pub clash: Clash,
    /// For a project's index, the user's index that it is laid over.
    pub over: Option<&'a Index>,
}

impl From<Source> for Shelf {
    fn from(source: Source) -> Self {
        Self { source, naming: Naming::Own, within: None }
    }
}

impl From<&ConfiguredSource> for Shelf {
    fn from(configured: &ConfiguredSource) -> Self {
        let source = Source { optional: true, ..Source::new(&configured.path) };
        Self { within: configured.within.clone(), ..source.into() }
    }
}

impl Shelf {
    /// A host's folder, with skill folders at most `depth` levels down. It need not exist.
    pub fn of_host(path: PathBuf, depth: usize, naming: Naming) -> Self {
        Self { source: Source { path, layout: Layout::SkillFolders(depth), optional: true }, naming, within: None }
    }

    fn rename(&self, skill: &mut Skill) {
        let folder = || one_line(&skill.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy());
        let id = match &self.naming {
            Naming::Own => return,
            Naming::Folder => folder(),
            Naming::Plugin(plugin) => format!("{}:{}", one_line(plugin), folder()),
            Naming::PluginRoot(plugin) => format!("{}:{}", one_line(plugin), skill.manifest.name),
            Naming::Name => skill.manifest.name.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-"),
        };
        set_id(skill, id);
    }

    fn admits(&self, file: &Path) -> bool {
        self.within.as_ref().is_none_or(|folder| fs::canonicalize(file).is_ok_and(|real| real.starts_with(folder)))
    }
}

impl Recipe<'_> {
    /// These sources, with nothing renamed or added.
    pub fn plain(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { shelves: sources.into_iter().map(Shelf::from).collect(), ..Self::default() }
    }

    pub fn scan(&self) -> Result<Scan> {
        let sources: Vec<Source> = self.shelves.iter().map(|shelf| shelf.source.clone()).collect();
        let mut scan = Scan::new(&sources)?;
        let shelves = self.shelves_of(&scan);
        let is_outside = |source: usize, file: &Path| shelves[source].is_some_and(|shelf| !shelf.admits(file));
        for file in scan.files.extract_if(.., |file| is_outside(file.source, &file.path)) {
            scan.report.skip(&file.path, Skip::Unreadable, "a link out of the project; name it in your own config");
        }
        Ok(scan)
    }

    /// Whether building from `scan` would give `index` again.
    pub fn gave(&self, index: &Index, scan: &Scan) -> bool {
        let meta = index.meta();
        index.has_current_analyzer() && meta.sources == scan.sources && meta.fingerprint == self.fingerprint(scan)
    }

    /// Reads and compiles the files of a scan, calling `on_file` after each. A source may be empty.
    pub fn build(&self, scan: Scan, on_file: &(dyn Fn() + Sync)) -> Result<Index> {
        self.build_if(scan, on_file, |_, _| Ok(()))
    }

    /// [`Recipe::build`], but a required source that yields nothing is an error.
    pub fn build_strictly(&self, scan: Scan, on_file: &(dyn Fn() + Sync)) -> Result<Index> {
        self.build_if(scan, on_file, |scan, skills| {
            let is_barren =
                |&(at, source): &(usize, &Source)| !source.optional && !skills.iter().any(|skill| skill.source == at);
            // Read alone, such a source gives the error that says what it holds instead.
            scan.sources.iter().enumerate().filter(is_barren).try_for_each(|(_, source)| {
                Catalog::read(Scan::new(std::slice::from_ref(source))?, Vec::new(), &|| ()).map(drop)
            })
        })
    }

    fn build_if(
        &self,
        scan: Scan,
        on_file: &(dyn Fn() + Sync),
        check: impl Fn(&Scan, &[Skill]) -> Result<()>,
    ) -> Result<Index> {
        // Taken first, so that a file which changes while it is read makes the index stale.
        let fingerprint = self.fingerprint(&scan);
        let (mut skills, mut report) = read_files(&scan, on_file);
        check(&scan, &skills)?;
        let shelves = self.shelves_of(&scan);
        let mut owners = HashMap::default();
        skills.retain_mut(|skill| {
            shelves[skill.source].inspect(|shelf| shelf.rename(skill));
            let is_hosts = scan.sources[skill.source].layout != Layout::Anything;
            self.settle(skill, is_hosts, &mut owners, &mut report)
        });
        let mut catalog = Catalog::new(scan.sources, skills, report);
        for (name, phrases) in &self.triggers {
            let key = name_key(name);
            for skill in catalog.skills.iter_mut().filter(|skill| skill.names().any(|name| name_key(name) == key)) {
                skill.manifest.triggers.extend_from_slice(phrases);
            }
        }
        compile(catalog, fingerprint)
    }

    /// Whether the skill stays. It goes where the host would load another of its name instead.
    fn settle(
        &self,
        skill: &mut Skill,
        is_hosts: bool,
        owners: &mut HashMap<String, PathBuf>,
        report: &mut Report,
    ) -> bool {
        let users = self.over.and_then(|index| Some((index, index.skill(index.position(skill.id())?))));
        if !is_hosts || self.clash == Clash::BothKept {
            if users.is_some_and(|(_, users)| users.manifest.description != skill.manifest.description) {
                set_id(skill, format!("project:{}", skill.id()));
            }
            return true;
        }
        let wins = |(index, users): &(&Index, Skill)| {
            let is_hosts = |source: &Source| source.layout != Layout::Anything;
            self.clash == Clash::UserWins && index.meta().sources.get(users.source).is_some_and(is_hosts)
        };
        let first = || users.filter(wins).map_or_else(|| skill.path.clone(), |(_, users)| users.path);
        let owner = owners.entry(skill.id().to_owned()).or_insert_with(first);
        if *owner != skill.path {
            report.skip(&skill.path, Skip::Shadowed, format_args!("the host loads {} instead", owner.display()));
        }
        *owner == skill.path
    }

    /// A plain recipe adds nothing to the scan's own fingerprint, so an index from the library is current too.
    fn fingerprint(&self, scan: &Scan) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(scan.fingerprint());
        for shelf in &self.shelves {
            if let Naming::Plugin(plugin) | Naming::PluginRoot(plugin) = &shelf.naming {
                hasher.update(plugin.as_bytes());
            }
        }
        for (skill, phrases) in &self.triggers {
            hasher.update(format!("{skill}={}\n", phrases.join("\n")).as_bytes());
        }
        if let Some(index) = self.over {
            hasher.update(&index.meta().fingerprint.to_le_bytes());
        }
        hasher.finalize()
    }

    fn shelves_of(&self, scan: &Scan) -> Vec<Option<&Shelf>> {
        scan.sources.iter().map(|source| self.shelves.iter().find(|shelf| shelf.source == *source)).collect()
    }
}

/// The old id stays as an alias, since other skills refer to it.
fn set_id(skill: &mut Skill, id: String) {
    if !id.is_empty() && id != skill.id() {
        skill.aliases.push(std::mem::replace(&mut skill.manifest.id, id));
    }
}
