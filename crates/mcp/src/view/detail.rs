//! One skill: enough to decide whether to read it, and what to read first.

use asf_core::catalog::{Format, Port, Relation, Skill};
use foldhash::HashSet;
use serde::Serialize;
use serde_json::{Map, Value};

use super::origin::Origin;
use super::{View, body, listing};
use crate::skill_files::MAX_FILES;

#[derive(Serialize)]
pub struct Detail {
    pub id: String,
    pub name: String,
    pub description: String,
    pub path: String,
    pub category: String,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub manual_only: bool,
    /// Each heading, after the `#`s of its level.
    pub sections: Vec<String>,
    /// The other files in its folder.
    pub files: Vec<String>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    #[serde(rename = "inputSchema", skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Map<String, Value>>,
    pub links: Vec<Neighbour>,
    /// All that it needs, however indirectly, in running order.
    pub prerequisites: Vec<String>,
    pub warnings: Vec<String>,
}

/// A link to another skill.
#[derive(Serialize)]
pub struct Neighbour {
    /// The id; or the name as written, where that is missing from the catalog.
    pub target: String,
    pub relation: Relation,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub sentence: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub missing: bool,
}

impl View {
    pub fn detail(&self, name: &str) -> anyhow::Result<Detail> {
        let skill = self.skill(name)?;
        let mut warnings = Vec::new();
        let text = if skill.format == Format::Manifest { Ok(String::new()) } else { self.text(&skill) };
        let text = text.map_err(|error| warnings.push(format!("{error:#}"))).unwrap_or_default();
        let sections =
            body::headings(&text).iter().map(|it| format!("{} {}", "#".repeat(it.level), it.title)).collect();
        let files = self.other_files(&skill, &mut warnings);
        let prerequisites = self.prerequisites(skill.id(), &mut warnings);
        let (links, path, manifest) = (self.neighbours(&skill), self.reported(&skill.path), skill.manifest);
        Ok(Detail {
            category: listing::category_of(&manifest),
            origin: self.origin(&manifest.id),
            id: manifest.id,
            name: manifest.name,
            description: manifest.description,
            path,
            version: manifest.version,
            server: manifest.server,
            manual_only: manifest.manual_only,
            sections,
            files,
            inputs: manifest.capability.inputs,
            outputs: manifest.capability.outputs,
            input_schema: manifest.input_schema,
            links,
            prerequisites,
            warnings,
        })
    }

    fn other_files(&self, skill: &Skill, warnings: &mut Vec<String>) -> Vec<String> {
        let Some(folder) = self.folder(skill) else { return Vec::new() };
        let mut others = folder.files().filter(|file| skill.path.file_name() != Some(file.as_ref()));
        let listed = others.by_ref().take(MAX_FILES).collect();
        if others.next().is_some() {
            warnings.push(format!("{} has more files than the {MAX_FILES} that are listed", skill.id()));
        }
        listed
    }

    fn neighbours(&self, skill: &Skill) -> Vec<Neighbour> {
        // Of several skills with a link's name, the index has an edge to the one that is meant.
        let (layer, at) =
            self.routing.router.layers().find_map(|layer| Some((layer, layer.position(skill.id())?))).unzip();
        let joined: Vec<Skill> =
            layer.zip(at).iter().flat_map(|&(layer, at)| layer.edges(at).map(|(to, _)| layer.skill(to))).collect();
        let mut id_by_name = foldhash::HashMap::default();
        for target in joined.iter().rev() {
            id_by_name.extend(target.names().map(|name| (name, target.id())));
        }
        let neighbours = skill.relations().map(|link| {
            let (name, _) = link.name_and_range();
            let spellings = [name, name.rsplit(['/', ':']).next().unwrap_or(name)];
            let near = spellings.iter().find_map(|name| id_by_name.get(name)).map(|&id| id.to_owned());
            let id =
                near.or_else(|| Some(spellings.iter().find_map(|name| self.routing.router.skill(name))?.manifest.id));
            let missing = id.is_none();
            Neighbour { target: id.unwrap_or(link.target), relation: link.relation, sentence: link.sentence, missing }
        });
        neighbours.collect()
    }

    /// Depth first without recursion, since a chain may be thousands long.
    fn prerequisites(&self, id: &str, warnings: &mut Vec<String>) -> Vec<String> {
        let mut chain = Vec::new();
        let (mut seen, mut done) = (HashSet::from_iter([id]), HashSet::default());
        let mut stack = vec![(id, self.routing.router.prerequisites(id))];
        while let Some((current, needs)) = stack.last_mut() {
            match needs.next() {
                Some(Ok(needed)) if seen.insert(needed) => {
                    stack.push((needed, self.routing.router.prerequisites(needed)))
                }
                Some(Ok(needed)) if done.contains(needed) => {}
                Some(Ok(needed)) => warnings.push(format!("{current} needs {needed}, which closes a cycle")),
                Some(Err(missing)) => warnings.push(format!("{current} needs {missing}, which is not in the catalog")),
                None => {
                    done.insert(*current);
                    chain.push((*current).to_owned());
                    stack.pop();
                }
            }
        }
        // The skill itself comes last.
        chain.pop();
        chain
    }
}
