//! The ways in which the MCP SDKs and the providers' SDKs define a tool.

use asf_core::catalog::json::parse_lenient;
use asf_core::catalog::to_skill;
use tree_sitter::Node;

use super::Definition;
use super::parameters::{of_function, of_options, schema};
use super::syntax::{Call, Fields, Syntax, children, field};

const SCHEMA_KEYS: &[&str] = &["inputschema", "parametersjsonschema", "argsschema"];
/// Other things have these too, so they mark a tool only beside a description.
const LOOSE_SCHEMA_KEYS: &[&str] = &["parameters", "schema"];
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
        syntax.start_afresh();
        match node.kind() {
            "decorated_definition" => decorated(syntax, node),
            "function_item" => attributed(syntax, node),
            "macro_invocation" => json_macro(syntax, node),
            "call" | "call_expression" | "new_expression" => registered(syntax, node, &syntax.call(node)?),
            "object" | "dictionary" | "literal_value" | "struct_expression" => literal(syntax, node),
            _ => None,
        }
    };
    syntax.nodes.iter().take_while(|node| !is_test_module(node)).filter_map(definition).collect()
}

impl Definition {
    fn at(node: Node<'_>, name: Option<String>) -> Self {
        Self {
            name,
            description: None,
            schema: None,
            import: None,
            start: node.start_byte(),
            line: node.start_position().row + 1,
        }
    }

    /// Fills in what `fields` say.
    fn with<'a>(self, syntax: &Syntax<'a>, fields: &Fields<'a>) -> Self {
        let parameters = fields.get(SCHEMA_KEYS).or_else(|| fields.get(LOOSE_SCHEMA_KEYS));
        Self {
            name: fields.get(&["name", "nameoverride"]).map_or(self.name, |name| syntax.text(name)),
            description: fields.get(&["description"]).map(|text| description(syntax, text)).or(self.description),
            ..self
        }
        .with_parameters(syntax, parameters)
    }

    fn with_parameters<'a>(self, syntax: &Syntax<'a>, parameters: Option<Node<'a>>) -> Self {
        match parameters.map(|parameters| schema(syntax, parameters)) {
            Some(Ok(schema)) => Self { schema: Some(schema), ..self },
            Some(Err(import)) => Self { import: import.map(str::to_owned), ..self },
            None => self,
        }
    }
}

/// A description that is computed is stood in for by its expression, which has much the same words.
fn description<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> String {
    syntax.text(node).unwrap_or_else(|| syntax.written(syntax.resolve(node)).trim_matches('`').to_owned())
}

/// `{name, description, inputSchema}`, as MCP and the providers write it, or as a struct of Go or Rust.
fn literal<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> Option<Definition> {
    let fields = syntax.record(node)?;
    fields.get(&["name"])?;
    let is_described = fields.get(&["description"]).is_some();
    let has_schema = fields.get(SCHEMA_KEYS).is_some();
    let is_typed = || {
        let kind = field(node, &["name"])
            .or_else(|| field(node.parent().filter(|_| node.kind() == "literal_value")?, &["type"]));
        kind.and_then(|kind| syntax.written(kind).rsplit(['.', ':']).next())
            .is_some_and(|kind| CONSTRUCTORS.contains(&kind))
    };
    let has_parameters = || {
        let parameters = fields.get(&["parameters"]).map(|parameters| syntax.resolve(parameters));
        parameters.is_some_and(|parameters| !["array", "list"].contains(&parameters.kind()))
            || fields.get(&["schema"]).is_some() && fields.get(&["func", "execute", "handler"]).is_some()
    };
    if !(has_schema || is_described && (is_typed() || has_parameters())) {
        return None;
    }
    // Code that copies one tool into another has a computed name, and defines nothing.
    let definition = Definition::at(node, None).with(syntax, &fields);
    definition.name.as_deref().is_some_and(|name| !name.contains(' ')).then_some(definition)
}

fn registered<'a>(syntax: &Syntax<'a>, node: Node<'a>, call: &Call<'a>) -> Option<Definition> {
    let first_text = || syntax.text(*call.arguments.first()?);
    let is_tool_type = || call.receiver.is_some_and(|path| syntax.written(path).rsplit("::").next() == Some("Tool"));
    let record = |node| syntax.record(syntax.resolve(node));
    match (call.name, &call.arguments[..]) {
        // A decorator, which is read with its function.
        ("tool", _) if node.kind() == "call" => None,
        ("add_tool", &[function, ..]) if syntax.resolve(function).kind() == "function_definition" => {
            Some(function_tool(syntax, node, syntax.resolve(function))?.with(syntax, &call.keywords))
        }
        (name, []) if CONSTRUCTORS.contains(&name) => {
            Some(Definition::at(node, None).with(syntax, &call.keywords)).filter(|definition| definition.name.is_some())
        }
        ("NewTool" | "NewToolWithRawSchema", [_, options @ ..]) => {
            let is_description = |call: &Call<'_>| call.name == "WithDescription";
            let option = options.iter().filter_map(|&option| syntax.call(option)).find(is_description);
            let text = option.and_then(|option| option.arguments.first().map(|&text| description(syntax, text)));
            Some(Definition {
                description: text.or_else(|| syntax.text(*options.first()?)),
                schema: Some(of_options(syntax, options)),
                ..Definition::at(node, first_text())
            })
        }
        // The AI SDK's `weather: tool({…})` takes its name from what holds it.
        ("tool", &[options]) => {
            let fields = record(options).filter(|fields| fields.get(&["name"]).is_none())?;
            let name = syntax.written(field(node.parent()?, &["key", "name"])?).trim_matches(['"', '\'']);
            Some(Definition::at(node, Some(name.to_owned())).with(syntax, &fields))
        }
        // LangChain's `tool(handler, {name, …})`.
        ("tool", &[_, options])
            if record(options).is_some_and(|fields| fields.get(&["name"]).is_some()) && first_text().is_none() =>
        {
            Some(Definition::at(node, None).with(syntax, &record(options)?))
        }
        ("registerTool", &[_, options, _]) => {
            let name = first_text();
            Some(Definition { name, ..Definition::at(node, None).with(syntax, &record(options).unwrap_or_default()) })
        }
        ("tool", [_, middle @ .., _]) => Some(positional(syntax, node, first_text(), middle)),
        ("new", [_, rest @ ..]) if rest.len() == 2 && is_tool_type() => {
            Some(positional(syntax, node, first_text(), rest))
        }
        _ => None,
    }
}

/// A description and a schema, either of which may be left out.
fn positional<'a>(syntax: &Syntax<'a>, node: Node<'a>, name: Option<String>, rest: &[Node<'a>]) -> Definition {
    let is_text = |&node: &Node<'a>| syntax.text(node).is_some() || node.kind() == "template_string";
    let text = rest.first().copied().filter(is_text);
    Definition { description: text.map(|text| description(syntax, text)), ..Definition::at(node, name) }
        .with_parameters(syntax, rest.get(usize::from(text.is_some())).copied())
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
        definition.name = syntax.text(*name);
        definition.description = rest.first().and_then(|&text| syntax.text(text)).or(definition.description);
    }
    Some(definition.with(syntax, &call.keywords))
}

fn function_tool<'a>(syntax: &Syntax<'a>, node: Node<'a>, function: Node<'a>) -> Option<Definition> {
    let first_statement = children(field(function, &["body"])?).first().and_then(|statement| statement.named_child(0));
    Some(Definition {
        description: first_statement
            .filter(|first| first.kind() == "string")
            .and_then(|docstring| syntax.text(docstring)),
        schema: field(function, &["parameters"]).map(|parameters| of_function(syntax, parameters)),
        ..Definition::at(node, Some(syntax.written(field(function, &["name"])?).to_owned()))
    })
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
    Some(Definition { description: Some(comment), ..Definition::at(attribute, Some(name)) }.with(syntax, &fields))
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
        ..Definition::at(node, Some(manifest.id))
    })
}
