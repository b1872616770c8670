//! What `asf validate` and `asf measure` examine: some paths, or what hosts load.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{Catalog, PLUGIN_MARKERS, Report, Skill, frontmatter};
use asf_hosts::store::Routing;
use foldhash::HashSet;
use rayon::prelude::*;

pub enum Scope {
    Paths(Vec<PathBuf>),
    Loaded(Loaded),
}

/// The skills and commands that some hosts load, under the ids that they give them.
pub struct Loaded {
    pub catalog: Catalog,
    /// The folders of the plugins that they come from.
    pub plugins: BTreeSet<PathBuf>,
}

impl Loaded {
    pub fn new(hosts: &[Routing]) -> Self {
        let (mut skills, mut report, mut plugins) = (Vec::new(), Report::default(), BTreeSet::new());
        let mut files = HashSet::default();
        for routing in hosts {
            for listed in routing.host_skills().filter(|listed| files.insert(PathBuf::from(listed.card.path))) {
                plugins.extend(listed.origin.plugin().and_then(|_| plugin_folder(listed.card.path.as_ref())));
                skills.extend(routing.router.skill(listed.id));
            }
            for mut layer in routing.router.layers().map(|layer| layer.report()) {
                let roots = || routing.view.roots.iter().filter(|root| root.loaded_by_host);
                layer.skipped.retain(|file| roots().any(|root| file.path.starts_with(&root.path)));
                layer.warnings.retain(|warning| files.contains(&warning.path));
                report.append(layer);
            }
        }
        skills.par_iter_mut().for_each(read_body);
        Self { catalog: Catalog::new(Vec::new(), skills, report), plugins }
    }
}

/// An index holds everything of a skill except its body.
fn read_body(skill: &mut Skill) {
    let text = read_text(&skill.path, MAX_MARKDOWN_BYTES).unwrap_or_default();
    frontmatter::parse(&text).body.clone_into(&mut skill.body);
}

fn plugin_folder(file: &Path) -> Option<PathBuf> {
    file.ancestors().find(|folder| PLUGIN_MARKERS.iter().any(|marker| folder.join(marker).exists())).map(Path::to_owned)
}
