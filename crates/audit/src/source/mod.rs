//! Finds the tools that source code defines, from its syntax alone. None of the code is run.

mod classes;
mod definition;
mod forms;
mod imports;
mod parameters;
mod syntax;

use std::io;
use std::path::Path;

use asf_core::catalog::decode::read_text;
use asf_core::catalog::{Skill, to_skill};
use foldhash::HashSet;
use rayon::prelude::*;
use serde_json::json;
use tree_sitter::{Language, Parser};

use self::definition::{Definition, Name};
use self::imports::Imports;
use self::syntax::Syntax;
use super::corpus::Starts;

/// A larger file is a bundle or generated.
const MAX_CODE_BYTES: u64 = 2 << 20;
const MAX_TOOLS_PER_FILE: usize = 2000;
/// Every form of definition has one of these, so a file without them is not parsed.
const MARKS: &[&str] = &["tool", "Tool", "inputSchema", "input_schema", "arameters", "FunctionDe"];
/// Languages that have an MCP SDK and no grammar here, and what a tool's definition looks like in them.
const UNPARSED_EXTENSIONS: &[&str] = &["java", "kt", "scala", "cs", "swift", "rb", "php", "ex", "dart"];
const UNPARSED_MARKS: &[&str] =
    &["@Tool", "McpTool", "[McpServerTool", "::Tool", "addTool(", "inputSchema", "InputSchema", "input_schema"];

/// The tools of one file.
#[derive(Default)]
pub struct Tools {
    pub skills: Vec<Skill>,
    pub starts: Starts,
    /// The line of each tool that was seen and not counted, and the reason.
    pub uncounted: Vec<(usize, String)>,
}

pub fn is_code(path: &Path) -> bool {
    let is_unparsed = |own: &std::ffi::OsStr| UNPARSED_EXTENSIONS.iter().any(|known| own == *known);
    language(path).is_some() || path.extension().is_some_and(is_unparsed)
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
    let files: Vec<_> = paths.par_iter().map(|path| definitions(path)).collect();
    let all = || files.iter().flatten().flatten();
    let imports = Imports::find(paths, all().flat_map(Definition::imports));
    let counted: HashSet<&str> = all().filter(|it| it.is_complete).filter_map(|it| name(it, &imports)).collect();
    let read = |(path, file): (&&Path, &io::Result<Vec<Definition>>)| match file {
        Ok(definitions) => Ok(tools(path, definitions, &imports, &counted)),
        Err(error) => Err(io::Error::other(error.to_string())),
    };
    paths.iter().zip(&files).map(read).collect()
}

fn definitions(path: &Path) -> io::Result<Vec<Definition>> {
    if language(path).is_none() {
        let text = read_text(path, MAX_CODE_BYTES)?;
        if UNPARSED_MARKS.iter().any(|mark| text.contains(mark)) {
            return Err(io::Error::other("it seems to define tools, in a language that asf does not parse"));
        }
        return Ok(Vec::new());
    }
    let definitions = parse(path, |text| MARKS.iter().any(|mark| text.contains(mark)), forms::definitions)?;
    if definitions.len() > MAX_TOOLS_PER_FILE {
        return Err(io::Error::other(format!("it defines over {MAX_TOOLS_PER_FILE} tools")));
    }
    Ok(definitions)
}

/// Reads a file's syntax, if `is_relevant` accepts its text.
fn parse<T: Default>(
    path: &Path,
    is_relevant: impl Fn(&str) -> bool,
    read: impl Fn(&Syntax<'_>) -> T,
) -> io::Result<T> {
    let text = read_text(path, MAX_CODE_BYTES)?;
    let Some(language) = language(path).filter(|_| is_relevant(&text)) else { return Ok(T::default()) };
    let mut parser = Parser::new();
    parser.set_language(&language).map_err(io::Error::other)?;
    let tree = parser.parse(&text, None).ok_or_else(|| io::Error::other("the parser gave up"))?;
    let syntax = Syntax::new(&tree, &text);
    let result = read(&syntax);
    if syntax.is_over_budget() {
        return Err(io::Error::other("its constants expand to far more than the file's size"));
    }
    Ok(result)
}

fn name<'a>(definition: &'a Definition, imports: &'a Imports) -> Option<&'a str> {
    match &definition.name {
        Name::Text(name) => Some(name),
        Name::Imported(constant) => imports.text(constant),
        Name::Computed => None,
    }
}

fn tools(path: &Path, definitions: &[Definition], imports: &Imports, counted: &HashSet<&str>) -> Tools {
    let mut tools = Tools::default();
    for definition in definitions {
        let name = name(definition, imports);
        if !definition.is_complete {
            if !name.is_some_and(|name| counted.contains(name)) {
                tools
                    .uncounted
                    .push((definition.line, "it looks like a tool, but asf finds no description".to_owned()));
            }
            continue;
        }
        let description = definition.imported_description.as_ref().and_then(|constant| imports.text(constant));
        let schema = definition.imported_schema.as_ref().and_then(|constant| imports.get(constant));
        let schema = schema.or(definition.schema.as_ref()).filter(|schema| schema.is_object());
        let manifest = json!({
            "name": name,
            "description": description.or(definition.description.as_deref()),
            "inputSchema": schema.unwrap_or(&json!({"type": "object"})),
        });
        match (to_skill(&manifest), &definition.name) {
            (Ok(skill), _) if tools.starts.contains_key(skill.id()) => {}
            (Ok(skill), _) => {
                tools.starts.insert(skill.id().to_owned(), definition.start);
                tools.skills.push(Skill { path: path.to_owned(), ..skill });
            }
            (Err(_), Name::Imported(constant)) => {
                let reason = format!("the tool's name is `{constant}`, which has no single value in these files");
                tools.uncounted.push((definition.line, reason));
            }
            (Err(_), _) => tools.uncounted.push((definition.line, "the tool's name is computed".to_owned())),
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
