//! What `asf validate` and `asf measure` examine: some paths, or what hosts load.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{Catalog, Format, PLUGIN_MARKERS, Report, Skill, frontmatter};
use asf_hosts::Host;
use asf_hosts::store::{Kind, Routing};
use foldhash::HashSet;
use rayon::prelude::*;

pub enum Scope {
    Paths(Vec<PathBuf>),
    Loaded(Loaded),
}

/// The skills and commands that some hosts load, under the ids that they give them, and those added to asf.
#[derive(Default)]
pub struct Loaded {
    pub catalog: Catalog,
    /// What else a host reads: the folders of plugins, and the files or folders of subagents, commands and hooks.
    pub extras: BTreeSet<PathBuf>,
    /// Each host, with the files of the skills that it lists.
    pub listed: Vec<(&'static dyn Host, HashSet<PathBuf>)>,
    /// Whether some skills were added to asf, and so are listed by no host.
    pub has_added: bool,
}

impl Loaded {
    pub fn new(hosts: &[(&'static dyn Host, Routing)]) -> Self {
        let (mut skills, mut report, mut extras) = (Vec::new(), Report::default(), BTreeSet::new());
        let (mut files, mut has_added) = (HashSet::default(), false);
        for (_, routing) in hosts {
            let is_added = |file: &str| routing.view.root_of(file).is_some_and(|root| root.kind == Kind::Other);
            // One file may hold many manifests, and many hosts may load it.
            let earlier = files.clone();
            for listed in routing.skills().filter(|listed| listed.loaded_by_host || is_added(listed.path)) {
                let file = PathBuf::from(listed.path);
                extras.extend(listed.origin.plugin().and_then(|_| plugin_folder(&file)));
                if listed.kind == Kind::Subagent {
                    extras.insert(file);
                } else if !earlier.contains(&file) {
                    skills.extend(routing.router.skill(listed.id));
                    has_added |= !listed.loaded_by_host;
                    files.insert(file);
                }
            }
            for mut layer in routing.router.layers().map(|layer| layer.report()) {
                let roots = || routing.view.roots.iter().filter(|root| root.loaded_by_host || root.kind == Kind::Other);
                layer.skipped.retain(|file| roots().any(|root| file.path.starts_with(&root.path)));
                layer.warnings.retain(|warning| files.contains(&warning.path));
                report.append(layer);
            }
        }
        skills.par_iter_mut().filter(|skill| skill.format != Format::Manifest).for_each(read_body);
        let files_of = |routing: &Routing| routing.host_skills().map(|skill| skill.path.into()).collect();
        let listed = hosts.iter().map(|(host, routing)| (*host, files_of(routing))).collect();
        Self { catalog: Catalog::new(Vec::new(), skills, report), extras, listed, has_added }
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
