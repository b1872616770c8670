//! MCP's skills extension (SEP-2640): each skill folder as a manifest of resources, and their contents.
//!
//! A skill's files are at `skill://ID/PATH`. The extension wants the last folder to be the `name` in the
//! frontmatter, so where the id differs from that, they are at `skill://ID/NAME/PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::frontmatter;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{
    ListSkillsResult, ResourceContents, SKILL_MD, Skill, SkillFrontmatter, SkillResource, SkillResources,
};

use crate::skill_files::{MAX_FILES, MAX_SKILL_BYTES, SkillFolder, digest};
use crate::view::View;

const SCHEME: &str = "skill://";
const PAGE_SIZE: usize = 50;
const ENCODED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ENCODED_IN_PATHS: &AsciiSet = &ENCODED_IN_NAMES.remove(b'/');

/// A skill folder whose frontmatter has the keys that the extension requires.
struct Offered {
    /// The URI of its folder, with a final slash.
    root: String,
    frontmatter: SkillFrontmatter,
    skill_file: PathBuf,
    folder: SkillFolder,
}

/// The page that follows the id `after`. Skills that the extension cannot describe are left out.
pub fn list(view: &View, after: Option<&str>) -> ListSkillsResult {
    let mut ids = view.folder_ids();
    ids.sort_unstable();
    let mut rest = ids.iter().filter(|id| after.is_none_or(|after| id.as_str() > after)).peekable();
    let offered = rest.by_ref().filter_map(|id| Some((id, Offered::new(view, id)?.manifest()?)));
    let (listed, skills): (Vec<_>, Vec<_>) = offered.take(PAGE_SIZE).unzip();
    let next_cursor = rest.peek().and(listed.last()).map(|&id| id.clone());
    ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(skills) }
}

pub fn get(view: &View, uri: &str) -> Option<Skill> {
    Offered::at(view, uri)?.manifest().filter(|skill| skill.uri == uri)
}

/// A file's exact bytes, since a client checks them against the digest.
pub fn read(view: &View, uri: &str) -> Option<ResourceContents> {
    let skill = Offered::at(view, uri)?;
    let relative = percent_decode_str(uri.strip_prefix(&skill.root)?).decode_utf8().ok()?;
    let contents = match String::from_utf8(read_at_most(&skill.resolve(&relative)?, MAX_SKILL_BYTES)?) {
        Ok(text) if relative.ends_with(".md") => ResourceContents::text(text, uri).with_mime_type("text/markdown"),
        Ok(text) => ResourceContents::text(text, uri),
        Err(binary) => ResourceContents::blob(BASE64_STANDARD.encode(binary.as_bytes()), uri),
    };
    Some(contents)
}

impl Offered {
    fn new(view: &View, id: &str) -> Option<Self> {
        let skill_file = view.skill_file(id)?;
        let fields = frontmatter::parse(&read_text(&skill_file, MAX_SKILL_BYTES).ok()?).fields?;
        let frontmatter: SkillFrontmatter = serde_json::from_value(fields.into()).ok()?;
        let mut folders = vec![id, &frontmatter.name];
        folders.dedup();
        let encoded = |folder: &&str| format!("{}/", utf8_percent_encode(folder, ENCODED_IN_NAMES));
        let root = SCHEME.to_owned() + &folders.iter().map(encoded).collect::<String>();
        Some(Self { root, frontmatter, folder: SkillFolder::of(&skill_file)?, skill_file })
    }

    /// The skill that `uri` is a file of.
    fn at(view: &View, uri: &str) -> Option<Self> {
        let (id, _) = uri.strip_prefix(SCHEME)?.split_once('/')?;
        Self::new(view, &percent_decode_str(id).decode_utf8().ok()?)
    }

    /// The indexed file may be a link out of the folder, or have its name in another case.
    fn resolve(&self, relative: &str) -> Option<PathBuf> {
        if relative == SKILL_MD { Some(self.skill_file.clone()) } else { self.folder.resolve(relative) }
    }

    fn manifest(self) -> Option<Skill> {
        let others = self.folder.files().filter(|file| !file.eq_ignore_ascii_case(SKILL_MD));
        let files: Vec<String> = [SKILL_MD.to_owned()].into_iter().chain(others).take(MAX_FILES + 1).collect();
        if files.len() > MAX_FILES {
            return None;
        }
        let (mut resources, mut bytes_left) = (Vec::new(), MAX_SKILL_BYTES);
        for file in files {
            let bytes = read_at_most(&self.resolve(&file)?, bytes_left)?;
            bytes_left = bytes_left.saturating_sub(bytes.len() as u64);
            let uri = format!("{}{}", self.root, utf8_percent_encode(&file, ENCODED_IN_PATHS));
            resources.push(SkillResource::new(uri, digest(&bytes), bytes.len() as u64));
        }
        let skill = Skill::new(self.root + SKILL_MD, self.frontmatter, SkillResources::Files(resources));
        skill.validate().is_ok().then_some(skill)
    }
}

fn read_at_most(path: &Path, limit: u64) -> Option<Vec<u8>> {
    (path.metadata().ok()?.len() <= limit).then(|| fs::read(path).ok())?
}
