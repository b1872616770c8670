//! The ways in which the MCP SDKs and the providers' SDKs define a tool.

use asf_core::catalog::json::parse_lenient;
use asf_core::catalog::to_skill;
use tree_sitter::Node;

use super::classes::class;
use super::definition::{Definition, Name, SCHEMA_KEYS};
use super::parameters::{of_function, of_options};
use super::syntax::{Call, Fields, Syntax, children, field};

const DECORATORS: &[&str] = &["tool", "function_tool", "beta_tool", "beta_async_tool", "tool_plain"];
const CONSTRUCTORS: &[&str] = &[
    "Tool",
    "ToolParam",
    "BetaToolParam",
    "FunctionTool",
    "FunctionDeclaration",
    "FunctionDefinition",
    "FunctionDefinitionParam",
];
/// A function that starts with one of these uses a tool, and defines none.
const USES: &[&str] = &["call", "exec", "run", "invoke", "handle", "use", "get", "find", "is", "has", "log", "render"];
const HANDLERS: &[&str] = &["func", "fn", "execute", "handler"];

pub fn definitions(syntax: &Syntax<'_>) -> Vec<Definition> {
    // Rust keeps its tests in the same file, by custom at the end.
    let is_test_module = |node: &&Node<'_>| {
        node.kind() == "attribute_item"
            && syntax.written(**node) == "#[cfg(test)]"
            && node
                .next_named_sibling()
                .is_some_and(|next| next.kind() == "mod_item" && field(next, &["body"]).is_some())
    };
    let definition = |&node: &Node<'_>| {
        syntax.reset_steps();
        match node.kind() {
            "decorated_definition" => decorated(syntax, node),
            "class" | "class_definition" | "class_declaration" | "impl_item" => class(syntax, node),
            "function_item" => attributed(syntax, node),
            "macro_invocation" => json_macro(syntax, node),
            "call" | "call_expression" | "new_expression" => {
                let call = syntax.call(node)?;
                registered(syntax, node, &call).or_else(|| made(syntax, node, call))
            }
            "object" | "dictionary" | "literal_value" | "struct_expression" => literal(syntax, node),
            _ => None,
        }
    };
    syntax
        .nodes
        .iter()
        .take_while(|node| !is_test_module(node) && !syntax.is_over_budget())
        .filter_map(definition)
        .collect()
}

/// `{name, description, inputSchema}`, as MCP and the providers write it, or as a struct of Go or Rust.
fn literal<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> Option<Definition> {
    let fields = syntax.record(node)?;
    // In `tools: {weather: {…}}` the key is the name.
    let key = |node: Node<'a>| field(node.parent().filter(|pair| pair.kind() == "pair")?, &["key"]);
    let is_among_tools = || Some(syntax.written(key(node.parent()?.parent()?)?).to_lowercase().contains("tools"));
    let name = match fields.get(&["name"]) {
        Some(_) => Name::Computed,
        None if fields.get(&["description"]).is_none() => return None,
        None if fields.get(HANDLERS).is_none() && is_among_tools() != Some(true) => return None,
        None => key(node).map(|key| match key.kind() {
            "property_identifier" => Name::Text(syntax.written(key).to_owned()),
            _ => Name::of(syntax, key),
        })?,
    };
    let is_described = fields.get(&["description"]).is_some();
    let has_schema = fields.get(SCHEMA_KEYS).is_some();
    let is_typed = || {
        let kind = field(node, &["name"])
            .or_else(|| field(node.parent().filter(|_| node.kind() == "literal_value")?, &["type"]));
        kind.and_then(|kind| syntax.written(kind).rsplit(['.', ':']).next())
            .is_some_and(|kind| CONSTRUCTORS.contains(&kind) || kind.ends_with("Tool"))
    };
    let has_parameters = || {
        let parameters = fields.get(&["parameters"]).map(|parameters| syntax.resolve(parameters));
        parameters.is_some_and(|parameters| !["array", "list"].contains(&parameters.kind()))
            || fields.get(&["schema"]).is_some() && fields.get(HANDLERS).is_some()
            || fields.get(&["args"]).is_some() && fields.get(&["execute"]).is_some()
    };
    if !(has_schema || is_described && (is_typed() || has_parameters())) {
        return None;
    }
    let definition = Definition::at(node, name).with(syntax, &fields);
    let is_tool = match &definition.name {
        Name::Text(name) => !name.contains(' '),
        Name::Imported(_) => true,
        // Code that copies one tool into another computes its description too, and defines nothing.
        Name::Computed => fields.get(&["description"]).is_some_and(|text| is_text(syntax, text)),
    };
    is_tool.then_some(definition)
}

fn registered<'a>(syntax: &Syntax<'a>, node: Node<'a>, call: &Call<'a>) -> Option<Definition> {
    let named_by = |name| Definition::at(node, Name::of(syntax, name));
    let unnamed = || Definition::at(node, Name::Computed);
    let is_tool_type = || call.receiver.is_some_and(|path| syntax.written(path).rsplit("::").next() == Some("Tool"));
    let record = |node| syntax.record(syntax.resolve(node));
    match (call.name, &call.arguments[..]) {
        // A decorator, which is read with its function.
        ("tool", _) if node.kind() == "call" => None,
        ("add_tool", &[function, ..]) if syntax.resolve(function).kind() == "function_definition" => {
            Some(function_tool(syntax, node, syntax.resolve(function))?.with(syntax, &call.keywords))
        }
        (name, []) if CONSTRUCTORS.contains(&name) => {
            Some(unnamed().with(syntax, &call.keywords)).filter(|tool| !matches!(tool.name, Name::Computed))
        }
        ("NewTool" | "NewToolWithRawSchema", &[name, ref options @ ..]) => {
            let calls: Vec<Call<'_>> = options.iter().filter_map(|&option| syntax.call(option)).collect();
            let description = calls.iter().find(|call| call.name == "WithDescription");
            let description = description.and_then(|call| call.arguments.first()).copied();
            let description = description.or_else(|| options.first().copied().filter(|&text| is_text(syntax, text)));
            // A project's own `NewTool` wraps a `Tool{…}`, which is read on its own.
            let is_from_the_sdk = description.is_some() || is_text(syntax, name);
            let definition = named_by(name).with_description(syntax, description);
            is_from_the_sdk.then(|| Definition { schema: Some(of_options(syntax, options)), ..definition })
        }
        // The AI SDK's `weather: tool({…})` takes its name from what holds it.
        ("tool", &[options]) => {
            let fields = record(options).filter(|fields| fields.get(&["name"]).is_none())?;
            let name = syntax.written(field(node.parent()?, &["key", "name"])?).trim_matches(['"', '\'']);
            Some(Definition::at(node, Name::Text(name.to_owned())).with(syntax, &fields))
        }
        // LangChain's `tool(handler, {name, …})`.
        ("tool", &[handler, options])
            if record(options).is_some_and(|fields| fields.get(&["name"]).is_some()) && !is_text(syntax, handler) =>
        {
            Some(unnamed().with(syntax, &record(options)?))
        }
        ("registerTool", &[name, options, _]) => {
            let definition = unnamed().with(syntax, &record(options).unwrap_or_default());
            Some(Definition { name: Name::of(syntax, name), ..definition })
        }
        ("define", &[name, options]) if is_tool_type() => {
            let fields = record(options).unwrap_or_default();
            Some(Definition {
                is_complete: fields.get(&["description"]).is_some(),
                ..named_by(name).with(syntax, &fields)
            })
        }
        ("tool", &[name, ref middle @ .., _]) => Some(positional(syntax, named_by(name), middle)),
        ("new", &[name, ref rest @ ..]) if rest.len() == 2 && is_tool_type() => {
            Some(positional(syntax, named_by(name), rest))
        }
        _ => None,
    }
}

/// Any other call of a `…tool` function or of a method of a `…Tool` type, if it is given a description or a function.
fn made<'a>(syntax: &Syntax<'a>, node: Node<'a>, call: Call<'a>) -> Option<Definition> {
    let callee = call.name.trim_start_matches('_').to_lowercase();
    let receiver = call.receiver.map_or("", |receiver| syntax.written(receiver));
    let is_named_so =
        callee.ends_with("tool") || receiver.starts_with(char::is_uppercase) && receiver.ends_with("Tool");
    if !is_named_so || USES.iter().any(|verb| callee.starts_with(verb)) {
        return None;
    }
    let is_decorator = node.kind() == "call" && DECORATORS.contains(&call.name);
    // `decorated` reads these.
    let parent = node.parent().filter(|parent| !is_decorator || parent.kind() != "decorator")?;
    let mut arguments: Vec<Node<'a>> = call.arguments.iter().map(|&argument| syntax.resolve(argument)).collect();
    // `mcp.tool()(function)`
    let outer = syntax.call(parent).into_iter().flat_map(|outer| outer.arguments);
    arguments.extend(outer.chain(call.keywords.get(HANDLERS)).map(|argument| syntax.resolve(argument)));
    let record = arguments.iter().find_map(|&argument| Some((argument, syntax.record(argument)?)));
    if record.as_ref().is_some_and(|&(it, _)| literal(syntax, field(it, &["body"]).unwrap_or(it)).is_some()) {
        return None;
    }
    let options = record.map(|(_, fields)| fields).filter(|_| call.keywords.0.is_empty()).unwrap_or(call.keywords);
    let is_given = |text: &Node<'a>| is_text(syntax, *text) || syntax.imported(*text).is_some();
    let name = options.get(&["id"]).or(arguments.first().copied().filter(is_given));
    let named = || Definition::at(node, name.map_or(Name::Computed, |name| Name::of(syntax, name)));
    if let Some(&function) = arguments.iter().find(|argument| argument.kind() == "function_definition") {
        let definition = function_tool(syntax, node, function)?;
        let name = name.map_or(definition.name, |name| Name::of(syntax, name));
        return Some(Definition { name, ..definition }.with(syntax, &options));
    }
    let definition = match arguments[..] {
        _ if options.get(&["description"]).is_some_and(|text| is_given(&text)) => named(),
        [_, text, _, ..] if name.is_some() && is_text(syntax, text) => named().with_description(syntax, Some(text)),
        [_, .., last] if name.is_some() && last.kind().contains("func") => Definition { is_complete: false, ..named() },
        [function] if (is_decorator || call.name == "add_tool") && syntax.call(function).is_none() => named(),
        _ => return None,
    };
    Some(definition.with(syntax, &options))
}

/// A description and a schema, either of which may be left out.
fn positional<'a>(syntax: &Syntax<'a>, definition: Definition, rest: &[Node<'a>]) -> Definition {
    let is_imported = |text| rest.len() == 2 && syntax.imported(text).is_some();
    let text = rest.first().copied().filter(|&text| is_text(syntax, text) || is_imported(text));
    definition.with_description(syntax, text).with_parameters(syntax, rest.get(usize::from(text.is_some())).copied())
}

fn is_text<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> bool {
    syntax.text(node).is_some() || ["template_string", "string"].contains(&node.kind())
}

/// Python's `@mcp.tool()`, `@tool("name", "description")` and their like.
fn decorated<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> Option<Definition> {
    let is_tool = |decorator: &Node<'_>| {
        let callee = syntax.written(field(*decorator, &["function"]).unwrap_or(*decorator));
        callee.rsplit('.').next().is_some_and(|name| DECORATORS.contains(&name))
    };
    let decorators = children(node).into_iter().filter(|child| child.kind() == "decorator");
    let decorator = decorators.filter_map(|decorator| decorator.named_child(0)).find(is_tool)?;
    let mut definition = function_tool(syntax, node, field(node, &["definition"])?)?;
    let Some(call) = syntax.call(decorator) else { return Some(definition) };
    if let [name, rest @ ..] = &call.arguments[..] {
        definition.name = Name::of(syntax, *name);
        definition.description = rest.first().and_then(|&text| syntax.text(text)).or(definition.description);
    }
    Some(definition.with(syntax, &call.keywords))
}

fn function_tool<'a>(syntax: &Syntax<'a>, node: Node<'a>, function: Node<'a>) -> Option<Definition> {
    let name = Name::Text(syntax.written(field(function, &["name"])?).to_owned());
    let schema = field(function, &["parameters"]).map(|parameters| of_function(syntax, parameters));
    Some(Definition { schema, ..Definition::at(node, name).described(syntax.docstring(function)) })
}

/// Rust's `#[tool(description = "…")]`, or `#[tool]` with a doc comment.
fn attributed<'a>(syntax: &Syntax<'a>, function: Node<'a>) -> Option<Definition> {
    let above = std::iter::successors(function.prev_named_sibling(), Node::prev_named_sibling);
    let above: Vec<Node<'_>> =
        above.take_while(|node| ["attribute_item", "line_comment"].contains(&node.kind())).collect();
    let is_tool = |attribute: &Node<'_>| {
        attribute.kind() == "attribute"
            && attribute.named_child(0).is_some_and(|path| syntax.written(path).rsplit("::").next() == Some("tool"))
    };
    let attribute = above.iter().filter_map(|item| item.named_child(0)).find(is_tool)?;
    let tokens = field(attribute, &["arguments"]).map(children).unwrap_or_default();
    let fields = Fields(tokens.windows(2).map(|pair| (syntax.written(pair[0]).to_owned(), pair[1])).collect());
    let comment: String = above.iter().rev().filter_map(|&node| syntax.written(node).strip_prefix("///")).collect();
    let name = syntax.written(field(function, &["name"])?).to_owned();
    Some(Definition::at(attribute, Name::Text(name)).described(Some(comment)).with(syntax, &fields))
}

/// Rust's `json!({"name": …, "input_schema": …})`, where all of it is literal.
fn json_macro<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> Option<Definition> {
    let (name, rest) = syntax.written(node).split_once('!')?;
    let value =
        parse_lenient(rest.trim().get(1..rest.trim().len().checked_sub(1)?).filter(|_| name.ends_with("json"))?)
            .ok()?;
    let manifest = to_skill(&value).ok()?.manifest;
    Some(Definition {
        schema: Some(manifest.input_schema?.into()),
        description: Some(manifest.description),
        ..Definition::at(node, Name::Text(manifest.id))
    })
}
