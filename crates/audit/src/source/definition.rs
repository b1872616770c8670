//! One tool as a single file defines it, with the names of the parts that other files hold.

use serde_json::Value;
use tree_sitter::Node;

use super::parameters::schema;
use super::syntax::{Fields, Syntax};

pub const SCHEMA_KEYS: &[&str] = &["inputschema", "parametersjsonschema", "argsschema"];
/// Other things have these too, so they mark a tool only beside a description.
const LOOSE_SCHEMA_KEYS: &[&str] = &["parameters", "schema"];

pub struct Definition {
    pub name: Name,
    pub description: Option<String>,
    /// The constant of another file that holds the description.
    pub imported_description: Option<String>,
    pub schema: Option<Value>,
    /// The constant of another file that holds the schema.
    pub imported_schema: Option<String>,
    /// Whether enough of it was read to count it.
    pub is_complete: bool,
    pub start: usize,
    pub line: usize,
}

pub enum Name {
    Text(String),
    /// A constant of another file.
    Imported(String),
    /// Only running the code would give it.
    Computed,
}

impl Name {
    pub fn of<'a>(syntax: &Syntax<'a>, node: Node<'a>) -> Self {
        let imported = || syntax.imported(node).map(Self::Imported);
        syntax.text(node).map(Self::Text).or_else(imported).unwrap_or(Self::Computed)
    }
}

impl Definition {
    pub fn at(node: Node<'_>, name: Name) -> Self {
        Self {
            name,
            description: None,
            imported_description: None,
            schema: None,
            imported_schema: None,
            is_complete: true,
            start: node.start_byte(),
            line: node.start_position().row + 1,
        }
    }

    /// Fills in what `fields` say.
    pub fn with<'a>(mut self, syntax: &Syntax<'a>, fields: &Fields<'a>) -> Self {
        if let Some(name) = fields.get(&["name", "nameoverride"]) {
            self.name = Name::of(syntax, name);
        }
        let parameters = fields.get(SCHEMA_KEYS).or_else(|| fields.get(LOOSE_SCHEMA_KEYS));
        self.with_description(syntax, fields.get(&["description"])).with_parameters(syntax, parameters)
    }

    pub fn described(self, description: Option<String>) -> Self {
        Self { description, ..self }
    }

    /// The expression stands in for a computed description, since it has much the same words.
    pub fn with_description<'a>(self, syntax: &Syntax<'a>, node: Option<Node<'a>>) -> Self {
        let Some(node) = node else { return self };
        let description = syntax.text(node).or_else(|| syntax.expression(node));
        Self { description, imported_description: syntax.imported(node), ..self }
    }

    pub fn with_parameters<'a>(self, syntax: &Syntax<'a>, parameters: Option<Node<'a>>) -> Self {
        match parameters.map(|parameters| schema(syntax, parameters)) {
            Some(Ok(schema)) => Self { schema: Some(schema), ..self },
            Some(Err(import)) => Self { imported_schema: import.map(str::to_owned), ..self },
            None => self,
        }
    }

    /// The constants that it takes from other files.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        let name = if let Name::Imported(constant) = &self.name { Some(constant) } else { None };
        [name, self.imported_description.as_ref(), self.imported_schema.as_ref()].into_iter().flatten().map(|it| &**it)
    }
}
