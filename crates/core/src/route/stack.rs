//! Whether a skill is written for the project's languages and frameworks, or for others.

use crate::text::words;

/// A set of the rows of [`TECHNOLOGIES`].
type Set = u128;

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
    (&["csharp", "dotnet", "aspnet", "msbuild", "nuget"], &[], &["cs", "csproj", "sln"]),
    (&["fsharp"], &[], &["fs", "fsproj"]),
    (&["cpp", "cmake"], &[], &["cpp", "cc", "cxx", "hpp"]),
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
pub struct Stack {
    technologies: Set,
}

impl Stack {
    /// `names` are as [`Context::stack`](super::Context::stack) takes them.
    pub fn new(names: &[String]) -> Self {
        Self { technologies: names.iter().fold(0, |all, name| all | named(name)) }
    }

    pub fn fit(&self, id: &str) -> StackFit {
        let own = words(id).fold(0, |all, (_, word)| all | named(word));
        match own {
            _ if own == 0 || self.technologies == 0 => StackFit::Neutral,
            _ if own & !self.technologies == 0 => StackFit::Same,
            _ => StackFit::Other,
        }
    }
}

fn named(word: &str) -> Set {
    let row = TECHNOLOGIES.iter().position(|(names, ..)| names.iter().any(|name| name.eq_ignore_ascii_case(word)));
    row.map_or(0, |row| TECHNOLOGIES[row].1.iter().fold(1 << row, |all, implied| all | named(implied)))
}

/// The usual name of the language that files with this extension are written in.
pub fn language_of_extension(extension: &str) -> Option<&'static str> {
    TECHNOLOGIES.iter().find(|(.., extensions)| extensions.contains(&extension)).map(|(names, ..)| names[0])
}
