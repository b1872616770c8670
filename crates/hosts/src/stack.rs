//! A project's languages, frameworks and dependencies, read from its manifests.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use asf_core::catalog::decode::read_text;
use asf_core::catalog::is_vendored;
use asf_core::route::language_of_extension;
use serde_json::Value;

// A conversation's start waits for this, so the work is bounded whatever the project's size.
const MAX_FOLDERS: usize = 40;
const MAX_ENTRIES_PER_FOLDER: usize = 200;
const MAX_DEPTH: usize = 2;
const MAX_MANIFESTS: usize = 12;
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

/// Lower-case names, sorted. The packages of a monorepo count too, down to two folders deep.
pub fn detect(project: &Path) -> Vec<String> {
    let (mut languages, mut dependencies) = (BTreeSet::new(), Vec::new());
    let mut pending = VecDeque::from([(project.to_owned(), 0)]);
    let mut manifests_read = 0;
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = pending.pop_front() else { break };
        let mut entries: Vec<_> =
            fs::read_dir(&folder).into_iter().flatten().flatten().take(MAX_ENTRIES_PER_FOLDER).collect();
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let name = name.to_string_lossy();
            if kind.is_dir() {
                if depth < MAX_DEPTH && !name.starts_with('.') && !is_vendored(&*name) && !ASIDE.contains(&&*name) {
                    pending.push_back((entry.path(), depth + 1));
                }
            } else if let Some(&(_, language, reader)) = MANIFESTS.iter().find(|(manifest, ..)| *manifest == name) {
                languages.insert(language);
                if let Some(reader) = reader.filter(|_| manifests_read < MAX_MANIFESTS) {
                    manifests_read += 1;
                    dependencies
                        .extend(read_text(&entry.path(), MAX_MANIFEST_BYTES).iter().flat_map(|text| reader(text)));
                }
            } else {
                languages.extend(name.rsplit_once('.').and_then(|(_, extension)| language_of_extension(extension)));
            }
        }
        // A folder of unrelated projects, such as a home folder, has no stack of its own.
        if depth == 0 && languages.is_empty() && !project.join(".git").exists() {
            break;
        }
    }
    let mut names: BTreeSet<String> = languages.into_iter().map(str::to_owned).collect();
    for dependency in dependencies.iter().filter(|name| !name.is_empty()) {
        if names.len() < MAX_NAMES {
            names.insert(dependency.to_ascii_lowercase());
        }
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
