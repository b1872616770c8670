//! Whether a skill is written for the project's languages and frameworks, or for others.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::subject::{is_subject_word, name_words};

/// Languages and application frameworks, of which a project uses some and not the others. Each row has the words
/// that name one (the first is its usual name), the rows that it implies, and its file extensions.
#[rustfmt::skip]
const TECHNOLOGIES: &[(&[&str], &[&str], &[&str])] = &[
    (&["python", "pytest", "pydantic", "asyncio"], &[], &["py", "pyi", "ipynb"]),
    (&["javascript", "js", "nodejs", "node", "jest", "vitest", "npm", "pnpm"], &[], &["js", "mjs", "cjs", "jsx"]),
    (&["typescript", "ts"], &["javascript"], &["ts", "mts", "cts", "tsx"]),
    (&["golang", "go"], &[], &["go"]),
    (&["rust", "cargo", "tokio"], &[], &["rs"]),
    (&["java", "junit", "maven"], &[], &["java"]),
    (&["kotlin"], &[], &["kt", "kts"]),
    (&["scala"], &[], &["scala"]),
    (&["csharp", "c#", ".net", "dotnet", "aspnet", "msbuild", "nuget"], &[], &["cs", "csproj", "sln"]),
    (&["fsharp"], &[], &["fs", "fsproj"]),
    (&["cpp", "c++", "cmake"], &[], &["cpp", "cc", "cxx", "hpp"]),
    (&["swift", "swiftui"], &[], &["swift"]),
    (&["php"], &[], &["php"]),
    (&["ruby", "rspec"], &[], &["rb"]),
    (&["perl"], &[], &["pl", "pm"]),
    (&["elixir"], &[], &["ex", "exs"]),
    (&["haskell"], &[], &["hs"]),
    (&["clojure"], &[], &["clj"]),
    (&["dart"], &[], &["dart"]),
    (&["lua"], &[], &["lua"]),
    (&["zig"], &[], &["zig"]),
    (&["julia"], &[], &["jl"]),
    (&["solidity"], &[], &["sol"]),
    (&["django"], &["python"], &[]),
    (&["fastapi"], &["python"], &[]),
    (&["flask"], &["python"], &[]),
    (&["react"], &["javascript"], &[]),
    (&["nextjs", "next"], &["javascript", "react"], &[]),
    (&["vue", "vuejs"], &["javascript"], &["vue"]),
    (&["nuxt"], &["javascript", "vue"], &[]),
    (&["angular"], &["javascript", "typescript"], &[]),
    (&["svelte", "sveltekit"], &["javascript"], &["svelte"]),
    (&["astro"], &["javascript"], &["astro"]),
    (&["nestjs"], &["javascript", "typescript"], &[]),
    (&["expo"], &["javascript", "react"], &[]),
    (&["electron"], &["javascript"], &[]),
    (&["tauri"], &["rust"], &[]),
    (&["springboot", "spring"], &["java"], &[]),
    (&["quarkus"], &["java"], &[]),
    (&["android"], &[], &[]),
    (&["laravel"], &["php"], &[]),
    (&["symfony"], &["php"], &[]),
    (&["wordpress"], &["php"], &[]),
    (&["rails"], &["ruby"], &[]),
    (&["flutter"], &["dart"], &[]),
    (&["blazor"], &["csharp"], &[]),
    (&["unity"], &["csharp"], &[]),
    (&["godot"], &[], &["gd"]),
];

/// Names that are ordinary words too. They count in a manifest, and not in a skill's name or a prompt.
const AMBIGUOUS: &[&str] = &["next", "node"];

/// How a skill relates to a project's stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StackFit {
    /// Its name holds one of the project's languages, frameworks or dependencies.
    Same,
    /// Its name holds a language or a framework that the project does not use.
    Other,
    Neutral,
}

/// A project's stack, prepared for comparing many skills with it.
#[derive(Debug, Clone, Default)]
pub struct Stack<'a> {
    technologies: Technologies,
    names: &'a [String],
    is_partial: bool,
}

/// A set of the rows of [`TECHNOLOGIES`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Technologies(u64);

impl<'a> Stack<'a> {
    /// Among the names, it says that the project may use more than they list.
    pub const AND_OTHERS: &'static str = "…";

    /// `names` are as [`Context::stack`](super::Context::stack) takes them.
    pub fn new(names: &'a [String]) -> Self {
        let technologies = Technologies(names.iter().fold(0, |all, name| all | with_implied(name)));
        Self { technologies, names, is_partial: names.iter().any(|name| name == Self::AND_OTHERS) }
    }

    /// Whether skills for other stacks are told apart by this name.
    pub fn knows(name: &str) -> bool {
        row(name).is_some()
    }

    pub fn fit(&self, id: &str) -> StackFit {
        self.fit_of(id, Technologies::named_by(name_words(id)))
    }

    /// `own` are the technologies that `id` names.
    pub(super) fn fit_of(&self, id: &str, own: Technologies) -> StackFit {
        let is_dependency = |word: &str| {
            self.names.iter().any(|name| name == word) && is_subject_word(word) && !AMBIGUOUS.contains(&word)
        };
        match (own.is_empty(), self.technologies.is_empty()) {
            (true, _) if name_words(id).any(is_dependency) => StackFit::Same,
            (true, _) | (_, true) => StackFit::Neutral,
            _ if self.technologies.contains(own) => StackFit::Same,
            _ if self.is_partial => StackFit::Neutral,
            _ => StackFit::Other,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

impl Technologies {
    pub fn named_by<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        words.map(Self::of_word).fold(Self::default(), Self::with)
    }

    /// Empty unless the word names a technology.
    pub fn of_word(word: &str) -> Self {
        let rows = with_implied(word);
        Self(if rows != 0 && AMBIGUOUS.contains(&word) { 0 } else { rows })
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

pub fn is_technology(word: &str) -> bool {
    !Technologies::of_word(word).is_empty()
}

/// The usual name of the language that files with this extension are written in.
pub fn language_of_extension(extension: &str) -> Option<&'static str> {
    TECHNOLOGIES.iter().find(|(.., extensions)| extensions.contains(&extension)).map(|(names, ..)| names[0])
}

/// Each name of a technology, with its row.
static ROWS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
    let rows = TECHNOLOGIES.iter().enumerate();
    rows.flat_map(|(row, (names, ..))| names.iter().map(move |&name| (name, row))).collect()
});

fn row(word: &str) -> Option<usize> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return ROWS.get(word.to_ascii_lowercase().as_str()).copied();
    }
    ROWS.get(word).copied()
}

fn with_implied(word: &str) -> u64 {
    row(word).map_or(0, |row| TECHNOLOGIES[row].1.iter().fold(1 << row, |all, implied| all | with_implied(implied)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_word_names_no_technology() {
        let names = ["next".to_owned()];
        let fit = |id| Stack::new(&names).fit(id);
        for id in ["next-steps", "go-to-market", "go-no-go", "good-to-go", "spring-cleaning"] {
            assert_eq!(fit(id), StackFit::Neutral, "{id}");
        }
        assert_eq!(["go-testing", "effective-go", "spring-security"].map(fit), [StackFit::Other; 3]);
        assert_eq!(["nextjs-routing", "react-patterns"].map(fit), [StackFit::Same; 2]);
    }
}
