//! Finds the tools that source code defines, from its syntax alone. None of the code is run.

mod forms;
mod parameters;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use asf_core::catalog::decode::read_text;
use asf_core::catalog::{Skill, to_skill};
use rayon::prelude::*;
use serde_json::{Value, json};
use tree_sitter::{Language, Parser};

use self::syntax::Syntax;
use super::corpus::Starts;

/// A larger file is a bundle or generated.
const MAX_CODE_BYTES: u64 = 2 << 20;
/// Every form of definition has one of these, so a file without them is not parsed.
const MARKS: &[&str] = &["tool", "Tool", "inputSchema", "input_schema", "arameters", "FunctionDe"];

/// The tools of one file.
#[derive(Default)]
pub struct Tools {
    pub skills: Vec<Skill>,
    pub starts: Starts,
    /// Where a tool is registered under a name that only running the code would give.
    pub dynamic: Vec<usize>,
    /// The positions of the skills whose schema is in another file, with its name.
    imports: Vec<(usize, String)>,
}

struct Definition {
    /// `None` for a name that is computed.
    name: Option<String>,
    description: Option<String>,
    schema: Option<Value>,
    /// The name of a schema that another file defines.
    import: Option<String>,
    start: usize,
    line: usize,
}

pub fn is_code(path: &Path) -> bool {
    language(path).is_some()
}

/// Tests and copied dependencies define tools that the project does not offer.
pub fn is_test_or_dependency(relative: &Path) -> bool {
    let folders = ["test", "tests", "__tests__", "__mocks__", "testdata", "fixtures", "vendor", "venv"];
    let name = relative.file_name().unwrap_or_default().to_string_lossy();
    relative.iter().any(|part| folders.iter().any(|folder| part == *folder))
        || name.starts_with("test_")
        || [".test.", ".spec.", "_test.", ".d.ts", ".min."].iter().any(|mark| name.contains(mark))
}

/// The tools of each file, in order.
pub fn read_all(paths: &[&Path]) -> Vec<io::Result<Tools>> {
    let is_marked = |text: &str| MARKS.iter().any(|mark| text.contains(mark));
    let mut files: Vec<_> = paths.par_iter().map(|path| parse(path, is_marked, |syntax| tools(path, syntax))).collect();
    let wanted: BTreeSet<&str> =
        files.iter().flatten().flat_map(|tools| &tools.imports).map(|(_, name)| name.as_str()).collect();
    if wanted.is_empty() {
        return files;
    }
    let defined = |syntax: &Syntax<'_>| -> Vec<(String, Value)> {
        let schema = |&name: &&str| {
            syntax.start_afresh();
            Some((name.to_owned(), parameters::schema(syntax, syntax.constant(name)?).ok()?))
        };
        wanted.iter().filter_map(schema).collect()
    };
    let mentions = |text: &str| wanted.iter().any(|name| text.contains(name));
    let found = paths.par_iter().flat_map_iter(|path| parse(path, mentions, defined).unwrap_or_default());
    let schemas: BTreeMap<String, Value> = found.collect();
    for tools in files.iter_mut().flatten() {
        for (at, schema) in tools.imports.iter().filter_map(|(at, name)| Some((*at, schemas.get(name)?))) {
            tools.skills[at].manifest.input_schema = schema.as_object().cloned();
        }
    }
    files
}

/// Reads a file's syntax, if its text makes that worth the time.
fn parse<T: Default>(path: &Path, is_worth: impl Fn(&str) -> bool, read: impl Fn(&Syntax<'_>) -> T) -> io::Result<T> {
    let text = read_text(path, MAX_CODE_BYTES)?;
    let Some(language) = language(path).filter(|_| is_worth(&text)) else { return Ok(T::default()) };
    let mut parser = Parser::new();
    parser.set_language(&language).map_err(io::Error::other)?;
    let tree = parser.parse(&text, None).ok_or_else(|| io::Error::other("the parser gave up"))?;
    Ok(read(&Syntax::new(&tree, &text)))
}

fn tools(path: &Path, syntax: &Syntax<'_>) -> Tools {
    let mut tools = Tools::default();
    for definition in forms::definitions(syntax) {
        let schema = definition.schema.filter(Value::is_object).unwrap_or_else(|| json!({"type": "object"}));
        match to_skill(&json!({"name": definition.name, "description": definition.description, "inputSchema": schema}))
        {
            Ok(skill) if tools.starts.contains_key(skill.id()) => {}
            Ok(skill) => {
                tools.starts.insert(skill.id().to_owned(), definition.start);
                tools.imports.extend(definition.import.map(|name| (tools.skills.len(), name)));
                tools.skills.push(Skill { path: path.to_owned(), ..skill });
            }
            Err(_) => tools.dynamic.push(definition.line),
        }
    }
    tools
}

fn language(path: &Path) -> Option<Language> {
    let grammar = match path.extension()?.to_ascii_lowercase().to_str()? {
        "js" | "mjs" | "cjs" | "jsx" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "py" => tree_sitter_python::LANGUAGE,
        "rs" => tree_sitter_rust::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}
