//! A tool's parameters as a JSON Schema, as far as the source spells them out.

use serde_json::{Map, Value, json};
use tree_sitter::Node;

use super::syntax::{PROPERTY_COST, Syntax, VISIT_COST, children, field};

const MAX_WRAPPERS: usize = 16;

/// A literal schema, a zod shape or a pydantic model, inside whatever calls convert it. Where this file does not
/// hold it, the error is the name to look for in others.
pub fn schema<'a>(syntax: &Syntax<'a>, mut node: Node<'a>) -> Result<Value, Option<&'a str>> {
    let mut import = None;
    for _ in 0..MAX_WRAPPERS {
        node = syntax.resolve(node);
        if let Some(body) = field(node, &["body"]).filter(|_| node.kind() == "class_definition") {
            let members = children(body).into_iter().filter_map(|statement| statement.named_child(0));
            let named = |member| Some((syntax.written(field(member, &["left"])?).to_owned(), member));
            return Ok(object(syntax, members.filter_map(named)));
        }
        if let Some(fields) = syntax.record(node) {
            let is_literal = fields
                .get(&["properties"])
                .or(fields.get(&["type"]).filter(|&kind| syntax.text(kind).is_some()))
                .is_some();
            return Ok(if is_literal { syntax.json(node, 0) } else { object(syntax, fields.0.into_iter()) });
        }
        let name = field(node, &["property", "attribute"]).or((node.kind() == "identifier").then_some(node));
        import = import.or(name.map(|name| syntax.written(name)).filter(|&name| name != "shape"));
        let inner = syntax.call(node).and_then(|call| call.arguments.first().copied().or(call.receiver));
        node = inner.or_else(|| field(node, &["object"])).ok_or(import)?;
    }
    Err(None)
}

/// The parameters of a Python function, except those that the SDK fills in.
pub fn of_function<'a>(syntax: &Syntax<'a>, parameters: Node<'a>) -> Value {
    let named = |parameter: Node<'a>| {
        let name =
            syntax.written(field(parameter, &["name"]).or_else(|| parameter.named_child(0)).unwrap_or(parameter));
        let is_context = field(parameter, &["type"]).is_some_and(|kind| syntax.written(kind).contains("Context"));
        (!is_context && !["self", "cls", "*", "/"].contains(&name)).then(|| (name.to_owned(), parameter))
    };
    object(syntax, children(parameters).into_iter().filter_map(named))
}

/// Go's `mcp.WithString("path", mcp.Description("…"))`.
pub fn of_options<'a>(syntax: &Syntax<'a>, options: &[Node<'a>]) -> Value {
    let named = |&option: &Node<'a>| {
        let call = syntax.call(option)?;
        let is_parameter =
            ["String", "Number", "Integer", "Boolean", "Array", "Object"].contains(&call.name.strip_prefix("With")?);
        Some((syntax.text(*call.arguments.first().filter(|_| is_parameter)?)?, option))
    };
    object(syntax, options.iter().filter_map(named))
}

fn object<'a>(syntax: &Syntax<'a>, members: impl Iterator<Item = (String, Node<'a>)>) -> Value {
    let property = |node| described(syntax, node).map_or_else(|| json!({}), |text| json!({"description": text}));
    let members = members.take_while(|(name, _)| syntax.spend(PROPERTY_COST + name.len()).is_some());
    let properties: Map<String, Value> = members.map(|(name, node)| (name, property(node))).collect();
    json!({"type": "object", "properties": properties})
}

/// The text of a `.describe("…")`, `Description("…")` or `description="…"` within `node`.
fn described<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> Option<String> {
    let mut stack = vec![node];
    while let Some(node) = stack.pop() {
        syntax.spend(VISIT_COST)?;
        let text = syntax.call(node).and_then(|call| match call.name {
            "describe" | "Description" => call.arguments.first().copied(),
            _ => call.keywords.get(&["description"]),
        });
        if let Some(text) = text {
            return syntax.text(text);
        }
        stack.extend(children(node));
    }
    None
}
