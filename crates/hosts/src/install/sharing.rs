//! Protects the files that a host's folder shares, through links, with another profile that has its own install.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::edit::{Edit, holds};
use super::{Change, Prepared, Record, is_same_file};
use crate::Places;
use crate::lookup::subfolders;

impl Prepared {
    /// Takes out of an uninstall the files that another profile's install needs, and gives a warning for each.
    pub fn spare_shared_files(&mut self, places: &Places) -> Vec<String> {
        let (others, mut warnings) = (self.other_installs(places), Vec::new());
        let mut is_spared = |change: &Change| {
            let harm = harm(change, &others);
            harm.map(|harm| warnings.push(format!("{harm}, so it stays; uninstall there too"))).is_some()
        };
        self.changes.retain(|change| !is_spared(change));
        if is_spared(&self.record) {
            self.record.after = self.record.before.clone();
        }
        warnings
    }

    /// Refuses an install that would undo a part of another profile's.
    pub(super) fn ensure_harmless(&self, places: &Places) -> anyhow::Result<()> {
        let others = self.other_installs(places);
        match self.changes.iter().chain([&self.record]).find_map(|change| harm(change, &others)) {
            Some(harm) => bail!("{harm}; replace the link with a copy, or uninstall there first; nothing was changed"),
            None => Ok(()),
        }
    }

    /// No list of profiles exists. So these are looked for in the folder that this one was copied from, in the home
    /// folder, and where the links lead.
    fn other_installs(&self, places: &Places) -> Vec<Record> {
        let mut folders = subfolders(&places.home);
        folders.extend(self.old.as_ref().and_then(|old| old.copied_from.clone()));
        for real in self.changes.iter().filter_map(|change| fs::canonicalize(&change.path).ok()) {
            folders.extend(real.ancestors().skip(1).map(Path::to_owned));
        }
        let install_in = |config: PathBuf| Record::load(&Places { config, ..places.clone() }, None).ok()?;
        let installs =
            folders.into_iter().filter(|folder| !is_same_file(folder, &places.config)).filter_map(install_in);
        // A record that was only copied, as into a backup, is no install.
        installs.filter(|record| record.copied_from.is_none()).collect()
    }
}

/// Says which of the `others` would lose something by `change`.
fn harm(change: &Change, others: &[Record]) -> Option<String> {
    let is_shared = |path: &Path| change.before != change.after && is_same_file(path, &change.path);
    others.iter().find_map(|other| {
        let folder = other.path.parent()?;
        let is_undone = |(path, edits): (&Path, &[Edit])| {
            let is_needed = path.starts_with(folder) && !edits.iter().all(Edit::is_clean_up);
            is_needed && is_shared(path) && !holds(path, change.after.as_deref(), edits)
        };
        (is_shared(&other.path) || other.edits().any(is_undone))
            .then(|| format!("{}: a link shares it with the install in {}", change.path.display(), folder.display()))
    })
}
