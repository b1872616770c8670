//! A project's languages, frameworks and dependencies, read from its manifests.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use asf_core::catalog::decode::read_text;
use asf_core::catalog::is_vendored;
use asf_core::route::Stack;
use asf_core::text::language_of_extension;
use serde_json::Value;

// A conversation's start waits for this, so the work is bounded whatever the project's size.
const MAX_FOLDERS: usize = 80;
const MAX_ENTRIES_PER_FOLDER: usize = 200;
const MAX_DEPTH: usize = 2;
/// Manifests are read until they add up to this.
const MAX_BYTES: usize = 256 << 10;
const MAX_MANIFEST_BYTES: u64 = 64 << 10;
const MAX_NAMES: usize = 150;

/// Folders whose manifests describe something other than the project.
const ASIDE: &[&str] = &[
    "docs",
    "examples",
    "fixtures",
    "samples",
    "target",
    "test",
    "testdata",
    "tests",
    "third_party",
    "vendor",
    "venv",
];

/// Takes a manifest's text, and gives the names of its dependencies.
type Reader = fn(&str) -> Vec<String>;

/// A manifest's name, the language or tool that it shows, and how to read it.
const MANIFESTS: &[(&str, &str, Option<Reader>)] = &[
    ("package.json", "javascript", Some(json_dependencies)),
    ("deno.json", "typescript", None),
    ("tsconfig.json", "typescript", None),
    ("composer.json", "php", Some(json_dependencies)),
    ("Cargo.toml", "rust", Some(toml_dependencies)),
    ("pyproject.toml", "python", Some(toml_dependencies)),
    ("Pipfile", "python", Some(toml_dependencies)),
    ("requirements.txt", "python", Some(requirements)),
    ("setup.py", "python", None),
    ("manage.py", "django", None),
    ("go.mod", "golang", Some(go_modules)),
    ("Gemfile", "ruby", Some(gems)),
    ("pom.xml", "java", Some(jvm_frameworks)),
    ("build.gradle", "java", Some(jvm_frameworks)),
    ("build.gradle.kts", "java", Some(jvm_frameworks)),
    ("build.sbt", "scala", None),
    ("Package.swift", "swift", None),
    ("pubspec.yaml", "flutter", None),
    ("mix.exs", "elixir", None),
    ("CMakeLists.txt", "cpp", None),
    ("project.godot", "godot", None),
    ("Dockerfile", "docker", None),
    ("Chart.yaml", "helm", None),
    ("main.tf", "terraform", None),
    ("turbo.json", "turborepo", None),
    ("nx.json", "nx", None),
    ("MODULE.bazel", "bazel", None),
    (".gitlab-ci.yml", "gitlab", None),
];

/// Lower-case names, sorted, for a conversation that starts in `folder`. The packages of a monorepo count too, down to
/// two folders deep. `repository` is the root of the one that holds `folder`.
pub fn detect(folder: &Path, repository: Option<&Path>) -> Vec<String> {
    let root = repository.unwrap_or(folder);
    let is_aside =
        |folder: &Path| folder.strip_prefix(root).into_iter().flatten().any(|it| ASIDE.iter().any(|name| it == *name));
    let upwards: Vec<&Path> = folder.ancestors().take_while(|folder| folder.starts_with(root)).collect();
    let is_package = |folder: &Path| {
        let mut manifests = MANIFESTS.iter().filter(|(.., reader)| reader.is_some());
        !is_aside(folder) && manifests.any(|(name, ..)| folder.join(name).is_file())
    };
    let package = upwards.iter().copied().find(|&folder| folder == root || is_package(folder)).unwrap_or(root);
    // Of the other folders on the way up, only the files count: a workspace's root lists what its packages share.
    let depth_of = |folder: &Path| if folder == package { 0 } else { usize::MAX };
    let mut pending: VecDeque<_> = upwards.iter().map(|&folder| (folder.to_owned(), depth_of(folder))).collect();

    let (mut languages, mut dependencies) = (BTreeSet::new(), Vec::new());
    let (mut bytes_read, mut has_packages, mut skipped_files, mut skipped_manifests) = (0, false, false, false);
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = pending.pop_front() else { break };
        let mut entries: Vec<_> =
            fs::read_dir(&folder).into_iter().flatten().flatten().take(MAX_ENTRIES_PER_FOLDER).collect();
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        skipped_files |= entries.len() == MAX_ENTRIES_PER_FOLDER && depth < MAX_DEPTH;
        // A folder that only groups others, as `packages/backend` may, is no level of its own.
        let only_groups = depth == MAX_DEPTH && entries.iter().all(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
        for entry in entries {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let name = name.to_string_lossy();
            if kind.is_dir() {
                let is_searched = !name.starts_with('.') && !is_vendored(&*name) && !ASIDE.contains(&&*name);
                if is_searched && (depth < MAX_DEPTH || only_groups) {
                    pending.push_back((entry.path(), depth + 1));
                }
            } else if let Some(&(_, language, reader)) = MANIFESTS.iter().find(|(manifest, ..)| *manifest == name) {
                languages.insert(language);
                has_packages |= reader.is_some() && (1..usize::MAX).contains(&depth);
                skipped_manifests |= reader.is_some() && bytes_read >= MAX_BYTES;
                if let Some(reader) = reader.filter(|_| bytes_read < MAX_BYTES) {
                    let text = read_text(&entry.path(), MAX_MANIFEST_BYTES).unwrap_or_default();
                    bytes_read += text.len();
                    dependencies.extend(reader(&text));
                }
            } else {
                languages.extend(name.rsplit_once('.').and_then(|(_, extension)| language_of_extension(extension)));
            }
        }
        // A folder of unrelated projects, such as a home folder, has no stack of its own.
        if depth == 0 && languages.is_empty() && repository.is_none() {
            break;
        }
    }
    let mut names: BTreeSet<String> = languages.into_iter().map(str::to_owned).collect();
    for dependency in dependencies.iter().filter(|name| !name.is_empty()) {
        if names.len() < MAX_NAMES || Stack::knows(dependency) {
            names.insert(dependency.to_ascii_lowercase());
        }
    }
    // One package's folders hold more of the same, but a monorepo's may hold anything.
    if skipped_manifests || has_packages && (skipped_files || !pending.is_empty()) {
        names.insert(Stack::AND_OTHERS.to_owned());
    }
    names.into_iter().collect()
}

/// `@angular/core` and `laravel/framework` are known by their first part.
fn json_dependencies(text: &str) -> Vec<String> {
    let manifest: Value = serde_json::from_str(text).unwrap_or_default();
    let tables = ["dependencies", "devDependencies", "require", "require-dev"].map(|key| manifest[key].as_object());
    let names = tables.into_iter().flatten().flat_map(|table| table.keys());
    names.map(|name| package_name(name.trim_start_matches('@'))).collect()
}

/// The keys or the requirement strings of every table or array whose name says that it lists dependencies.
fn toml_dependencies(text: &str) -> Vec<String> {
    fn collect(table: &dyn toml_edit::TableLike, lists_dependencies: bool, names: &mut Vec<String>) {
        for (key, item) in table.iter() {
            let is_list = key.contains("dependenc") || key == "packages";
            match (item.as_array(), item.as_table_like()) {
                (Some(array), _) if is_list || lists_dependencies => {
                    names.extend(array.iter().filter_map(toml_edit::Value::as_str).map(package_name));
                }
                _ if lists_dependencies => names.push(key.to_owned()),
                (_, Some(inner)) => collect(inner, is_list, names),
                _ => {}
            }
        }
    }
    let mut names = Vec::new();
    if let Ok(document) = toml_edit::Document::parse(text) {
        collect(document.as_table(), false, &mut names);
    }
    names
}

fn requirements(text: &str) -> Vec<String> {
    text.lines().filter(|line| line.starts_with(char::is_alphabetic)).map(package_name).collect()
}

/// The repository's name, of each direct requirement: `cobra` for `github.com/spf13/cobra v1.8.0`.
fn go_modules(text: &str) -> Vec<String> {
    let direct = text.lines().filter(|line| line.contains(" v") && !line.contains("// indirect"));
    let paths = direct.filter_map(|line| line.split_whitespace().find(|word| word.contains('/')));
    paths.filter_map(|path| path.split('/').take(3).last()).map(package_name).collect()
}

fn gems(text: &str) -> Vec<String> {
    let declared = text.lines().filter_map(|line| line.trim_start().strip_prefix("gem "));
    declared.map(|rest| package_name(rest.trim_start_matches(['"', '\'']))).collect()
}

fn jvm_frameworks(text: &str) -> Vec<String> {
    ["spring", "quarkus", "android", "kotlin"]
        .into_iter()
        .filter(|name| text.contains(name))
        .map(str::to_owned)
        .collect()
}

/// The name that a requirement such as `fastapi[all]>=0.110` starts with.
fn package_name(requirement: &str) -> String {
    requirement.chars().take_while(|&c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).collect()
}
