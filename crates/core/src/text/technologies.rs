//! The languages and frameworks that a word can name.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Languages and application frameworks, of which a project uses some and not the others. Each row has the words
/// that name one (the first is its usual name), the rows that it implies, and its file extensions.
/// An index refers to rows by position, so a change needs a new [`ANALYZER_VERSION`](super::ANALYZER_VERSION).
#[rustfmt::skip]
const TECHNOLOGIES: &[(&[&str], &[&str], &[&str])] = &[
    (&["python"], &[], &["py", "pyi", "ipynb"]),
    (&["javascript", "js", "nodejs", "node"], &[], &["js", "mjs", "cjs", "jsx"]),
    (&["typescript", "ts"], &["javascript"], &["ts", "mts", "cts", "tsx"]),
    (&["golang", "go"], &[], &["go"]),
    (&["rust"], &[], &["rs"]),
    (&["java"], &[], &["java"]),
    (&["kotlin"], &[], &["kt", "kts"]),
    (&["scala"], &[], &["scala"]),
    (&["csharp", "c#", ".net", "dotnet", "aspnet"], &[], &["cs", "csproj", "sln"]),
    (&["fsharp"], &[], &["fs", "fsproj"]),
    (&["cpp", "c++"], &[], &["cpp", "cc", "cxx", "hpp"]),
    (&["swift", "swiftui", "uikit"], &[], &["swift"]),
    (&["php"], &[], &["php"]),
    (&["ruby"], &[], &["rb"]),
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

/// Tools and libraries that belong to one technology. Each names that technology, and a small part of the work in it.
const TOOLS: &[(&str, &[&str])] = &[
    ("python", &["pytest", "pyunit", "pydantic", "asyncio"]),
    ("javascript", &["jest", "vitest", "mocha", "npm", "pnpm"]),
    ("rust", &["cargo", "tokio"]),
    ("java", &["junit", "testng", "maven"]),
    ("csharp", &["msbuild", "nuget", "xunit", "nunit", "mstest"]),
    ("cpp", &["cmake"]),
    ("swift", &["swiftdata", "xctest"]),
    ("php", &["phpunit"]),
    ("ruby", &["rspec", "minitest"]),
    ("solidity", &["hardhat"]),
];

/// Names that are ordinary words too. They count in a manifest, and not in a skill's name or a prompt.
const AMBIGUOUS: &[&str] = &["next", "node"];

/// A set of the rows of [`TECHNOLOGIES`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Technologies(pub(crate) u64);

impl Technologies {
    pub fn named_by<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        words.map(Self::of_word).fold(Self::default(), Self::with)
    }

    /// Empty unless the word names a technology.
    pub fn of_word(word: &str) -> Self {
        let rows = with_implied(word);
        Self(if rows != 0 && AMBIGUOUS.contains(&word) { 0 } else { rows })
    }

    /// The same for a name from a manifest, which is never an ordinary word.
    pub fn of_dependency(name: &str) -> Self {
        Self(with_implied(name))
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

/// Whether the word names a technology by one of its tools, as `junit` does Java.
pub fn is_tool_of_technology(word: &str) -> bool {
    TOOLS.iter().any(|(_, tools)| tools.iter().any(|tool| tool.eq_ignore_ascii_case(word)))
}

/// The usual name of the language that files with this extension are written in.
pub fn language_of_extension(extension: &str) -> Option<&'static str> {
    TECHNOLOGIES.iter().find(|(.., extensions)| extensions.contains(&extension)).map(|(names, ..)| names[0])
}

/// Each name of a technology or of one of its tools, with its row.
static ROWS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
    let mut rows = HashMap::with_capacity_and_hasher(4 * TECHNOLOGIES.len(), Default::default());
    for (row, (names, ..)) in TECHNOLOGIES.iter().enumerate() {
        rows.extend(names.iter().map(|&name| (name, row)));
    }
    for (technology, tools) in TOOLS {
        let row = rows[technology];
        rows.extend(tools.iter().map(|&tool| (tool, row)));
    }
    rows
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
