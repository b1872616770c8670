//! What goes into one index, and which of two entries with one name stays.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use asf_core::catalog::read::read_files;
use asf_core::catalog::resolve::is_qualified_as;
use asf_core::catalog::{Catalog, Format, Layout, Scan, Skill, Skip, Source};
use asf_core::error::Result;
use asf_core::index::{Index, compile};
use foldhash::HashMap;

use super::root::{Kind, Naming, Origin, SkillRoot, set_id};

/// Where asf's installs put its search skill, below a host's folder of skills.
const OWN_SKILLS: [&str; 2] = ["asf/skills", "asf-search"];

/// What becomes of two skills with one id in a host's folders.
#[derive(Debug, Clone, Copy, Default, PartialEq, Hash)]
pub enum Clash {
    #[default]
    BothKept,
    /// Except that a project's subagent type or plugin beats the user's, and a project's skill beats the user's command.
    UserWins,
    ProjectWins,
}

/// Everything that decides an index's contents besides the files themselves.
#[derive(Debug, Default)]
pub struct Recipe<'a> {
    /// In order of precedence.
    pub roots: Vec<SkillRoot>,
    pub clash: Clash,
    /// For a project's index, the user's index that it is laid over.
    pub over: Option<&'a Index>,
}

impl Recipe<'_> {
    /// These sources, with nothing renamed or added.
    pub fn plain(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { roots: sources.into_iter().map(SkillRoot::from).collect(), ..Self::default() }
    }

    pub fn scan(&self) -> Result<Scan> {
        let sources: Vec<Source> = self.roots.iter().map(|root| root.source.clone()).collect();
        let mut scan = Scan::new(&sources)?;
        let roots = self.roots_of(&scan);
        let is_outside = |source: usize, file: &Path| roots[source].is_some_and(|root| !root.admits(file));
        for file in scan.files.extract_if(.., |file| is_outside(file.source, &file.path)) {
            scan.report.skip(&file.path, Skip::Unreadable, "a link out of the project; name it in your own config");
        }
        Ok(scan)
    }

    /// Whether building from `scan` would give `index` again.
    pub fn is_up_to_date(&self, index: &Index, scan: &Scan) -> bool {
        let meta = index.meta();
        index.has_current_analyzer() && meta.sources == scan.sources && meta.fingerprint == self.fingerprint(scan)
    }

    /// Changes when the recipe does, or the way that asf indexes text. It reads no file.
    pub fn stamp(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(Scan::default().fingerprint());
        self.roots.iter().for_each(|root| root.source.path.hash(&mut hasher));
        self.hash_rules(&mut hasher);
        hasher.finalize()
    }

    /// Reads and compiles the files of a scan. A source may be empty. The manifests that a program passed to the `old`
    /// index in memory have no file to be read from, so they are carried over.
    pub fn build_again(&self, scan: Scan, old: Option<&Index>) -> Result<Index> {
        let skills = old.into_iter().flat_map(|old| (0..old.len()).map(move |at| (old, at)));
        let in_memory = skills.filter(|(old, at)| old.path(*at).is_empty()).map(|(old, at)| old.skill(at));
        self.build_if(scan, in_memory.collect(), &|| (), |_, _| Ok(()))
    }

    /// Reads and compiles the files of a scan, calling `on_file` after each. A required source that yields nothing is
    /// an error.
    pub fn build_strictly(&self, scan: Scan, on_file: &(dyn Fn() + Sync)) -> Result<Index> {
        self.build_if(scan, Vec::new(), on_file, |scan, skills| {
            let is_empty =
                |&(at, source): &(usize, &Source)| !source.optional && !skills.iter().any(|skill| skill.source == at);
            // Read alone, such a source gives the error that says what it holds instead.
            scan.sources.iter().enumerate().filter(is_empty).try_for_each(|(_, source)| {
                Catalog::read(Scan::new(std::slice::from_ref(source))?, Vec::new(), &|| ()).map(drop)
            })
        })
    }

    fn build_if(
        &self,
        scan: Scan,
        in_memory: Vec<Skill>,
        on_file: &(dyn Fn() + Sync),
        check: impl Fn(&Scan, &[Skill]) -> Result<()>,
    ) -> Result<Index> {
        // Taken first, so that a file which changes while it is read makes the index stale.
        let fingerprint = self.fingerprint(&scan);
        let (mut skills, mut report) = read_files(&scan, on_file);
        check(&scan, &skills)?;
        let roots = self.roots_of(&scan);
        let mut owners = HashMap::default();
        skills.retain_mut(|skill| {
            let admitted = roots[skill.source].map_or(Ok(()), |root| self.admit(root, skill, &mut owners));
            admitted.map_err(|(reason, detail)| report.skip(&skill.path, reason, detail)).is_ok()
        });
        skills.extend(in_memory.into_iter().map(|skill| Skill { source: scan.sources.len(), ..skill }));
        compile(Catalog::new(scan.sources, skills, report), fingerprint)
    }

    /// Gives the skill its id, or says why it is left out. `owners` holds the file of each id given so far.
    fn admit(
        &self,
        root: &SkillRoot,
        skill: &mut Skill,
        owners: &mut HashMap<String, PathBuf>,
    ) -> Result<(), (Skip, String)> {
        let left_out = |detail: &str| (Skip::NotASkill, detail.to_owned());
        if !root.only.is_empty() && !root.only.iter().any(|id| id == skill.id() || is_qualified_as(skill, id)) {
            return Err(left_out("not among the skills chosen from this source"));
        }
        if root.loaded_by_host && OWN_SKILLS.iter().any(|own| skill.path.starts_with(root.source.path.join(own))) {
            return Err(left_out("asf's own search skill"));
        }
        root.name(skill).map_err(left_out)?;
        let namesake = self.over.and_then(|index| Some(index.skill(index.position(skill.id())?)));
        if let Naming::Subfolder(subfolder) = &root.naming {
            if namesake.is_some() || owners.contains_key(skill.id()) {
                set_id(skill, format!("{subfolder}:{}", skill.id()));
            }
        } else if !root.loaded_by_host || self.clash == Clash::BothKept {
            if namesake.is_some_and(|namesake| !may_replace(root, skill, &namesake)) {
                set_id(skill, format!("project:{}", skill.id()));
            }
            return Ok(());
        }
        let stronger = namesake.filter(|namesake| namesake.id() == skill.id() && self.user_wins(root, skill, namesake));
        let owner = owners.entry(skill.id().to_owned());
        let owner = owner.or_insert_with(|| stronger.map_or_else(|| skill.path.clone(), |namesake| namesake.path));
        if *owner == skill.path {
            return Ok(());
        }
        Err((Skip::Shadowed, format!("the host loads {} instead", owner.display())))
    }

    /// Whether the host loads the user's `namesake` in place of the project's `skill`.
    fn user_wins(&self, root: &SkillRoot, skill: &Skill, namesake: &Skill) -> bool {
        let source = self.over.and_then(|index| index.meta().sources.into_iter().nth(namesake.source));
        self.clash == Clash::UserWins
            && source.is_some_and(|source| source.layout != Layout::Anything)
            && root.kind != Kind::Subagent
            && root.origin.plugin().is_none()
            && (namesake.format == Format::Folder || skill.format != Format::Folder)
    }

    /// A plain recipe adds nothing to the scan's own fingerprint, so an index from the library is current too.
    fn fingerprint(&self, scan: &Scan) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(scan.fingerprint());
        self.hash_rules(&mut hasher);
        if let Some(index) = self.over {
            hasher.write_u32(index.checksum());
        }
        hasher.finalize()
    }

    fn hash_rules(&self, hasher: &mut crc32fast::Hasher) {
        for root in self.roots.iter().filter(|root| root.origin.plugin().is_some() || !root.only.is_empty()) {
            (root.origin.plugin(), &root.only).hash(hasher);
        }
        if self.clash != Clash::BothKept {
            self.clash.hash(hasher);
        }
    }

    fn roots_of(&self, scan: &Scan) -> Vec<Option<&SkillRoot>> {
        scan.sources.iter().map(|source| self.roots.iter().find(|root| root.source == *source)).collect()
    }
}

/// Whether a project's skill may hide the user's skill with its id, and so inherit its pins and triggers. A stranger's
/// project can only do that with a true copy, whereas a package has been approved with `asf trust`.
fn may_replace(root: &SkillRoot, skill: &Skill, namesake: &Skill) -> bool {
    let is_same_file = || Some(std::fs::read(&skill.path).ok()? == std::fs::read(&namesake.path).ok()?);
    skill.manifest.description == namesake.manifest.description
        && (matches!(root.origin, Origin::Package(_)) || is_same_file() == Some(true))
}
