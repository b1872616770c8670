//! Finds the skills, manifests and tools of a repository that was not laid out for asf.

use std::path::{Path, PathBuf};

use asf_core::catalog::read::read_files;
use asf_core::catalog::{Format, Manifest, Report, Scan, Skill, Source, is_vendored};
use asf_core::error::{Error, Result};
use foldhash::{HashMap, HashSet};
use ignore::WalkBuilder;

use crate::corpus::Starts;
use crate::source;

#[derive(Default)]
pub struct Discovered {
    /// The deepest folder or file that holds everything.
    pub root: PathBuf,
    pub skills: Vec<Skill>,
    pub report: Report,
    pub code: HashMap<PathBuf, Starts>,
    pub not_read: Vec<String>,
}

/// Fails where one of `paths` is missing, or holds no skill and no tool.
pub fn discover(paths: &[PathBuf]) -> Result<(Vec<Source>, Discovered)> {
    let scans = paths.iter().map(|path| Scan::new(&[Source::new(path)])).collect::<Result<Vec<_>>>()?;
    let sources: Vec<Source> = scans.iter().map(|scan| scan.sources[0].clone()).collect();
    let mut all = Discovered { root: common_root(sources.iter().map(|source| &*source.path)), ..Discovered::default() };
    let mut first_source = HashMap::default();
    for (source, scan) in scans.into_iter().enumerate() {
        let Discovered { skills, report, code, not_read, .. } = discover_in(scan, &all.root)?;
        // Paths that overlap give a file twice.
        let is_new = |skill: &Skill| *first_source.entry(skill.path.clone()).or_insert(source) == source;
        all.skills.extend(skills.into_iter().filter(is_new).map(|skill| Skill { source, ..skill }));
        all.report.append(report);
        all.code.extend(code);
        all.not_read.extend(not_read);
    }
    Ok((sources, all))
}

pub fn common_root<'a>(paths: impl Iterator<Item = &'a Path>) -> PathBuf {
    let common = |a: &'a Path, b: &'a Path| a.ancestors().find(|folder| b.starts_with(folder)).unwrap_or(Path::new(""));
    paths.reduce(common).map(Path::to_owned).unwrap_or_default()
}

/// `not_read` gives paths from `base`.
fn discover_in(mut scan: Scan, base: &Path) -> Result<Discovered> {
    let root = scan.sources[0].path.clone();
    let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    let own_files = own_files(&root);
    let own: HashSet<&Path> = own_files.iter().map(PathBuf::as_path).collect();
    // A host's folder is often git-ignored, and a linked folder is not walked, yet both hold skills.
    let counts = |path: &Path| {
        let relative = relative(path);
        let loaded_by_host =
            relative.to_string_lossy().starts_with('.') && relative.iter().nth(1).is_some_and(|part| part == "skills");
        let is_fixture = relative.parent().and_then(Path::parent).is_some_and(source::is_test_or_dependency);
        loaded_by_host || path.ancestors().any(|place| own.contains(place)) && !is_fixture
    };
    scan.files.retain(|file| counts(&file.path) && !source::is_code(&file.path));
    // The scan lists a hidden folder as a whole, such as that of a plugin's manifest or of a host's commands.
    let holds_own_file =
        |folder: &Path| folder.is_dir() && own_files.iter().any(|file| file.starts_with(folder) && counts(file));
    scan.report.skipped.retain(|file| counts(&file.path) || holds_own_file(&file.path));
    let (mut skills, mut report) = read_files(&scan, &|| ());

    let folders = skills.iter().filter(|skill| skill.format == Format::Folder).filter_map(|skill| skill.path.parent());
    let folders: HashSet<&Path> = folders.filter(|&folder| folder != root).collect();
    let is_product = |path: &Path| {
        !source::is_test_or_dependency(&relative(path)) && !path.ancestors().any(|place| folders.contains(place))
    };
    let code_files: Vec<&Path> =
        own_files.iter().map(PathBuf::as_path).filter(|path| source::is_code(path) && is_product(path)).collect();
    if !code_files.is_empty() {
        leave_out_project_files(&mut skills, &mut report, &root);
    }

    let (mut code, mut not_read) = (HashMap::default(), Vec::new());
    for (path, tools) in code_files.iter().zip(source::read_all(&code_files)) {
        let shown = path.strip_prefix(base).ok().filter(|_| *path != base).unwrap_or(path).display();
        match tools {
            Ok(tools) => {
                not_read.extend(tools.uncounted.iter().map(|(line, reason)| format!("{shown}:{line}: {reason}")));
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
    Ok(Discovered { root, skills, report, code, not_read })
}

/// The files and links that git would not ignore, sorted.
fn own_files(root: &Path) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).parents(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| !is_vendored(entry.file_name()));
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    walk.build().flatten().filter(|entry| !is_folder(entry)).map(ignore::DirEntry::into_path).collect()
}

/// Beside source code, Markdown is a note only in a folder where wikilinks are the custom, and JSON is a manifest
/// only where its keys or its path say so. The rest is documentation and data.
fn leave_out_project_files(skills: &mut Vec<Skill>, report: &mut Report, root: &Path) {
    let is_named_so = |path: &Path| {
        let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy().to_lowercase();
        ["skill", "tool", "manifest", "catalog"].iter().any(|word| path.contains(word))
    };
    let mut balance = HashMap::<Option<&Path>, isize>::default();
    for note in skills.iter().filter(|skill| matches!(skill.format, Format::Note | Format::Map)) {
        // One note in three with a wikilink makes a vault.
        let has_wikilink = note.links.iter().any(|link| link.sentence.contains("[["));
        *balance.entry(note.path.parent()).or_default() += if has_wikilink { 2 } else { -1 };
    }
    let is_meant = |skill: &&Skill| match skill.format {
        Format::Folder => true,
        Format::Note if skill.path.extension().is_some_and(|extension| extension == "mdc") => true,
        Format::Note | Format::Map => balance[&skill.path.parent()] >= 0,
        Format::Manifest => {
            let Manifest { input_schema, capability, graph, triggers, .. } = &skill.manifest;
            let is_plain = input_schema.is_none()
                && triggers.is_empty()
                && *capability == Default::default()
                && *graph == Default::default();
            !is_plain || is_named_so(&skill.path)
        }
    };
    let meant: HashSet<PathBuf> = skills.iter().filter(is_meant).map(|skill| skill.path.clone()).collect();
    skills.retain(|skill| meant.contains(&skill.path));
    report.warnings.retain(|warning| meant.contains(&warning.path));
    report.skipped.retain(|file| meant.contains(&file.path) || is_named_so(&file.path) || !file.reason.is_problem());
}
