//! Finds the skills, manifests and tools of a repository that was not laid out for asf.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use ignore::WalkBuilder;

use crate::audit::corpus::Starts;
use crate::audit::source;
use crate::catalog::read::read_files;
use crate::catalog::{Catalog, Format, Scan, Skill, Skip, Source};
use crate::error::{Error, Result};

const FOREIGN_FOLDERS: &[&str] = &[".git", ".venv", "venv", "node_modules", "site-packages", "vendor", "__pycache__"];

pub struct Discovered {
    pub root: PathBuf,
    pub catalog: Catalog,
    pub code: HashMap<PathBuf, Starts>,
    pub not_read: Vec<String>,
}

pub fn discover(root: &Path) -> Result<Discovered> {
    let mut scan = Scan::new(&[Source::new(root)])?;
    let root = scan.sources[0].path.clone();
    let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    let own_files = own_files(&root);
    let own: HashSet<&Path> = own_files.iter().map(PathBuf::as_path).collect();
    // A host's folder is often git-ignored, and a linked folder is not walked, yet both hold skills.
    let counts = |path: &Path| {
        let relative = relative(path);
        let is_hosts =
            relative.to_string_lossy().starts_with('.') && relative.iter().nth(1).is_some_and(|part| part == "skills");
        let is_fixture = relative.parent().and_then(Path::parent).is_some_and(source::is_test);
        is_hosts || path.ancestors().any(|place| own.contains(place)) && !is_fixture
    };
    scan.files.retain(|file| counts(&file.path) && !source::is_code(&file.path));
    scan.report.skipped.retain(|file| counts(&file.path));
    let (mut skills, mut report) = read_files(&scan, &|| ());

    let folders = skills.iter().filter(|skill| skill.format == Format::Folder).filter_map(|skill| skill.path.parent());
    let folders: HashSet<&Path> = folders.filter(|&folder| folder != root).collect();
    let is_product =
        |path: &Path| !source::is_test(&relative(path)) && !path.ancestors().any(|place| folders.contains(place));
    let code_files: Vec<&Path> =
        own_files.iter().map(PathBuf::as_path).filter(|path| source::is_code(path) && is_product(path)).collect();
    if !code_files.is_empty() {
        for document in remove_documentation(&mut skills) {
            report.skip(&document.path, Skip::NotASkill, "documentation");
        }
        let documents: HashSet<&PathBuf> = report.skipped.iter().map(|file| &file.path).collect();
        report.warnings.retain(|warning| !documents.contains(&warning.path));
    }

    let (mut code, mut not_read) = (HashMap::default(), Vec::new());
    for (path, tools) in code_files.iter().zip(source::read_all(&code_files)) {
        let shown = relative(path).display().to_string();
        match tools {
            Ok(tools) => {
                not_read
                    .extend(tools.dynamic.iter().map(|line| format!("{shown}:{line}: the tool's name is computed")));
                skills.extend(tools.skills);
                code.insert(path.to_path_buf(), tools.starts);
            }
            Err(error) => not_read.push(format!("{shown}: {error}")),
        }
    }
    if skills.is_empty() {
        let problem = report.skipped.iter().find(|file| file.reason.is_problem()).map(ToString::to_string);
        let expected =
            "it should hold SKILL.md folders, JSON manifests, linked notes or source code that defines tools";
        let detail = problem.or_else(|| not_read.pop()).unwrap_or_else(|| expected.to_owned());
        return Err(Error::EmptySource { path: root, detail });
    }
    Ok(Discovered { root, catalog: Catalog::new(scan.sources, skills, report), code, not_read })
}

/// The files and links that git would not ignore, sorted.
fn own_files(root: &Path) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).parents(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| !FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name));
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    walk.build().flatten().filter(|entry| !is_folder(entry)).map(ignore::DirEntry::into_path).collect()
}

/// Beside source code, Markdown is a note only in a folder where wikilinks are the custom.
fn remove_documentation(skills: &mut Vec<Skill>) -> Vec<Skill> {
    let is_note = |skill: &Skill| matches!(skill.format, Format::Note | Format::Map);
    let mut folders = HashMap::<Option<PathBuf>, (usize, usize)>::default();
    let folder = |note: &Skill| note.path.parent().map(Path::to_owned);
    for note in skills.iter().filter(|skill| is_note(skill)) {
        let (linked, all) = folders.entry(folder(note)).or_default();
        *linked += usize::from(note.links.iter().any(|link| link.sentence.contains("[[")));
        *all += 1;
    }
    let is_vault = |(linked, all): (usize, usize)| linked * 3 >= all;
    skills.extract_if(.., |skill| is_note(skill) && !is_vault(folders[&folder(skill)])).collect()
}
