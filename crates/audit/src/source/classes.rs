//! Tools that are written as a class, or as an implementation of a trait, whose base has `Tool` in its name.

use tree_sitter::Node;

use super::definition::{Definition, Name};
use super::parameters::of_function;
use super::syntax::{Fields, Syntax, children, field};

/// What frameworks call the method that does a tool's work.
const RUN_METHODS: &[&str] = &["apply", "run", "arun", "execute", "forward", "call", "invoke"];

pub fn class<'a>(syntax: &Syntax<'a>, class: Node<'a>) -> Option<Definition> {
    // A bundler writes `var Search = class extends Tool {…}`.
    let class_name = syntax.written(field(class, &["name", "type"]).or_else(|| field(class.parent()?, &["name"]))?);
    let is_base = class_name.starts_with("Base") || class_name.starts_with("Abstract");
    if is_base || !bases(syntax, class).any(|base| base.contains("Tool")) {
        return None;
    }
    let body = field(class, &["body"])?;
    let members: Vec<Node<'a>> = children(body).into_iter().map(unwrapped).collect();
    let values = Fields(members.iter().filter_map(|&member| value(syntax, member)).collect());
    // A base such as `ToolError` or `CallableTool2` does not settle it.
    let is_named_so = bases(syntax, class).chain([class_name]).any(|name| name.ends_with("Tool"));
    if !is_named_so && values.get(&["name"]).is_none() {
        return None;
    }
    let mut definition = Definition::at(class, Name::Computed);
    if class.kind() == "class_definition" {
        let method = run_method(syntax, class_name, &members);
        if method.is_none() && values.get(&["name"]).is_none() {
            return None;
        }
        let docstring = syntax.docstring(class).or_else(|| syntax.docstring(method?));
        if docstring.is_some() {
            definition.name = Name::Text(snake_case(class_name.strip_suffix("Tool").unwrap_or(class_name)));
        }
        definition = definition.described(docstring);
        definition.schema = method.and_then(|method| Some(of_function(syntax, field(method, &["parameters"])?)));
    }
    let definition = definition.with(syntax, &values);
    // Without a description, the class probably wraps a definition that is written elsewhere.
    Some(Definition { is_complete: definition.description.is_some(), ..definition })
}

/// The last name of each base class or implemented trait, without its type arguments.
fn bases<'a>(syntax: &Syntax<'a>, class: Node<'a>) -> impl Iterator<Item = &'a str> {
    let heritage = || children(class).into_iter().find(|child| child.kind() == "class_heritage");
    let written = field(class, &["superclasses", "trait"]).or_else(heritage).map_or("", |node| syntax.written(node));
    written.split(['<', '[']).next().unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn unwrapped(member: Node<'_>) -> Node<'_> {
    let inner = match member.kind() {
        "decorated_definition" => field(member, &["definition"]),
        "expression_statement" => member.named_child(0),
        _ => None,
    };
    inner.unwrap_or(member)
}

/// A field and its value, or a method and the expression that it ends with.
fn value<'a>(syntax: &Syntax<'a>, member: Node<'a>) -> Option<(String, Node<'a>)> {
    let name = syntax.written(field(member, &["name", "left", "property"])?);
    let result = || {
        let last = children(field(member, &["body"])?).pop()?;
        if last.kind() == "return_statement" { last.named_child(0) } else { Some(last) }
    };
    Some((name.to_owned(), field(member, &["value", "right"]).or_else(result)?))
}

/// A method with a usual name, else the only public one of a documented class that is named `…Tool`.
fn run_method<'a>(syntax: &Syntax<'a>, class_name: &str, members: &[Node<'a>]) -> Option<Node<'a>> {
    let name = |method: Node<'a>| field(method, &["name"]).map_or("", |name| syntax.written(name));
    let methods = || members.iter().copied().filter(|member| member.kind() == "function_definition");
    let public: Vec<Node<'a>> = methods().filter(|&method| !name(method).starts_with('_')).collect();
    let has_docstring = members.first().is_some_and(|first| first.kind() == "string");
    let usual = methods().find(|&method| RUN_METHODS.contains(&name(method).trim_matches('_')));
    usual.or_else(|| {
        public.first().copied().filter(|_| public.len() == 1 && has_docstring && class_name.ends_with("Tool"))
    })
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut previous = '_';
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
        previous = c;
    }
    snake
}
