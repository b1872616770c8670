//! Reads constants, records and calls out of a syntax tree, the same way for each of the five grammars.

use std::cell::Cell;

use foldhash::HashMap;
use serde_json::Value;
use tree_sitter::{Node, Tree};

/// How many names one definition may follow. Constants can refer to one another without end.
const STEPS: usize = 2000;
const MAX_DEPTH: usize = 24;
/// Deeper code is not searched for tools.
const MAX_TREE_DEPTH: usize = 128;
const MAX_NAME_BYTES: usize = 256;

/// Many tools may use one large constant, so a file has a budget in proportion to its size. Copying a byte costs 1.
const BUDGET_PER_BYTE: usize = 32;
const MIN_BUDGET: usize = 4 << 20;
pub const VISIT_COST: usize = 8;
pub const PROPERTY_COST: usize = 256;

pub struct Syntax<'a> {
    source: &'a str,
    /// Every named node, in the order of the text.
    pub nodes: Vec<Node<'a>>,
    /// What a name stands for; `None` where the file gives it several meanings.
    constants: HashMap<String, Option<Node<'a>>>,
    steps: Cell<usize>,
    budget: Cell<usize>,
}

pub struct Call<'a> {
    /// The last name of what is called: `tool` for `server.tool(…)`.
    pub name: &'a str,
    /// What comes before that name: `server`.
    pub receiver: Option<Node<'a>>,
    pub arguments: Vec<Node<'a>>,
    pub keywords: Fields<'a>,
}

/// The keys and values of an object, a dictionary, a struct or a call's keyword arguments.
#[derive(Default)]
pub struct Fields<'a>(pub Vec<(String, Node<'a>)>);

impl<'a> Fields<'a> {
    /// The value under any of `keys`, which are given in lower case without underscores.
    pub fn get(&self, keys: &[&str]) -> Option<Node<'a>> {
        let is_wanted = |key: &str| keys.contains(&key.replace('_', "").to_lowercase().as_str());
        self.0.iter().find(|(key, _)| is_wanted(key)).map(|&(_, value)| value)
    }
}

/// A node's named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The first of these fields that a node has. The grammars name one thing differently.
pub fn field<'a>(node: Node<'a>, names: &[&str]) -> Option<Node<'a>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

impl<'a> Syntax<'a> {
    pub fn new(tree: &'a Tree, source: &'a str) -> Self {
        let (steps, budget) = (Cell::new(STEPS), Cell::new(MIN_BUDGET + BUDGET_PER_BYTE * source.len()));
        let mut syntax = Self { source, nodes: Vec::new(), constants: HashMap::default(), steps, budget };
        let mut stack = vec![(tree.root_node(), None, 0)];
        while let Some((node, owner, depth)) = stack.pop() {
            let name = field(node, &["name", "left"]).map(|name| syntax.written(name));
            let name = name.filter(|name| name.len() <= MAX_NAME_BYTES);
            let value = match node.kind() {
                "variable_declarator"
                | "const_item"
                | "static_item"
                | "const_spec"
                | "var_spec"
                | "enum_assignment"
                | "assignment"
                | "short_var_declaration"
                | "public_field_definition" => field(node, &["value", "right"]),
                "function_definition" | "class_definition" => Some(node),
                _ => None,
            };
            if let (Some(name), Some(value)) = (name, value) {
                let name = owner.map_or_else(|| name.to_owned(), |owner| format!("{owner}.{name}"));
                syntax.constants.entry(name).and_modify(|earlier| *earlier = None).or_insert(Some(value));
            }
            let owner = match node.kind() {
                "class_definition" | "class_declaration" | "enum_declaration" => name,
                "function_definition" | "method_definition" => None,
                _ => owner,
            };
            if depth < MAX_TREE_DEPTH {
                stack.extend(children(node).into_iter().rev().map(|child| (child, owner, depth + 1)));
            }
            syntax.nodes.push(node);
        }
        syntax
    }

    pub fn written(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// Allows another definition its full number of steps.
    pub fn reset_steps(&self) {
        self.steps.set(STEPS);
    }

    /// Takes `cost` from the file's budget, and fails once that is used up.
    pub fn spend(&self, cost: usize) -> Option<()> {
        self.budget.set(self.budget.get().saturating_sub(cost));
        (!self.is_over_budget()).then_some(())
    }

    pub fn is_over_budget(&self) -> bool {
        self.budget.get() == 0
    }

    /// What an expression stands for, past brackets, casts and the names of constants.
    pub fn resolve(&self, mut node: Node<'a>) -> Node<'a> {
        for _ in 0..MAX_DEPTH {
            let Some(steps) = self.steps.get().checked_sub(1) else { break };
            self.steps.set(steps);
            let inner = match node.kind() {
                "parenthesized_expression"
                | "as_expression"
                | "satisfies_expression"
                | "non_null_expression"
                | "expression_list"
                | "literal_element"
                | "reference_expression"
                | "unary_expression"
                | "type" => children(node).first().copied(),
                "identifier" | "shorthand_property_identifier" => self.constant(self.written(node)),
                "attribute" | "member_expression" => self.member(node),
                _ => None,
            };
            match inner {
                Some(inner) => node = inner,
                None => break,
            }
        }
        node
    }

    fn constant(&self, name: &str) -> Option<Node<'a>> {
        *self.constants.get(name).filter(|_| name.len() <= MAX_NAME_BYTES)?
    }

    /// Every constant with one meaning, and each key of a constant object as `Owner.key`.
    pub fn constants(&self) -> Vec<(String, Node<'a>)> {
        let mut all = Vec::new();
        for (name, node) in self.constants.iter().filter_map(|(name, node)| Some((name, (*node)?))) {
            let object = if node.kind() == "as_expression" { node.named_child(0).unwrap_or(node) } else { node };
            let members = self.record(object).unwrap_or_default().0.into_iter();
            all.extend(members.map(|(key, value)| (format!("{name}.{key}"), value)));
            all.push((name.clone(), node));
        }
        all
    }

    /// The constant that an expression stands for, where this file does not define it. Constants are taken to
    /// have a capital letter at the start of a part, unlike `name` and `tool.name`.
    pub fn imported(&self, node: Node<'a>) -> Option<String> {
        let node = self.resolve(node);
        let path = match self.call(node) {
            Some(call) => self.written(self.resolve(self.wrapped_text(&call)?)),
            None => self.written(node),
        };
        let path = Some(path.strip_suffix(".value").unwrap_or(path)).filter(|path| path.len() <= MAX_NAME_BYTES)?;
        let is_path = path.chars().all(|c| c.is_alphanumeric() || "_.:".contains(c));
        let last = path.rsplit(['.', ':']).next()?;
        let is_field = ["Name", "Description"].contains(&last);
        let is_constant = path.starts_with(char::is_uppercase) || last.starts_with(char::is_uppercase) && !is_field;
        (is_path && is_constant).then(|| path.to_owned())
    }

    /// An expression as it is written, past the names of constants.
    pub fn expression(&self, node: Node<'a>) -> Option<String> {
        let written = self.written(self.resolve(node));
        self.spend(written.len()).map(|()| written.trim_matches('`').to_owned())
    }

    /// The docstring of a Python function or class.
    pub fn docstring(&self, definition: Node<'a>) -> Option<String> {
        let first = children(field(definition, &["body"])?).first()?.named_child(0)?;
        self.text(Some(first).filter(|first| first.kind() == "string")?)
    }

    /// `Names.STATUS`, `Names.STATUS.value`, and a key of a constant object.
    fn member(&self, node: Node<'a>) -> Option<Node<'a>> {
        let path = Some(self.written(node)).filter(|path| path.len() <= MAX_NAME_BYTES)?;
        self.constant(path.strip_suffix(".value").unwrap_or(path)).or_else(|| {
            let (owner, key) = path.split_once('.')?;
            let is_key = |pair: &Node<'_>| field(*pair, &["key"]).is_some_and(|own| self.written(own) == key);
            let mut object = self.constant(owner)?;
            if object.kind() == "as_expression" {
                object = object.named_child(0)?;
            }
            self.spend(VISIT_COST * object.named_child_count())?;
            field(children(object).into_iter().find(is_key)?, &["value"])
        })
    }

    /// The value of an expression that is constant text.
    pub fn text(&self, node: Node<'a>) -> Option<String> {
        // A long `a + b + c` leans to the left, so it is taken apart with a stack.
        let (mut text, mut stack) = (String::new(), vec![node]);
        while let Some(node) = stack.pop() {
            let node = Some(self.resolve(node)).filter(|_| self.steps.get() > 0)?;
            match node.kind() {
                "string_fragment"
                | "string_content"
                | "interpreted_string_literal_content"
                | "raw_string_literal_content" => {
                    self.spend(node.byte_range().len())?;
                    text.push_str(&self.written(node).replace("\\\n", "").replace("\\n", "\n").replace("\\\"", "\""));
                }
                "escape_sequence" => text.push_str(&unescape(self.written(node))),
                "string_start" | "string_end" => {}
                "string"
                | "template_string"
                | "concatenated_string"
                | "string_literal"
                | "raw_string_literal"
                | "interpreted_string_literal"
                | "binary_expression"
                | "binary_operator"
                | "template_substitution"
                | "interpolation" => {
                    self.spend(VISIT_COST * node.named_child_count())?;
                    stack.extend(children(node).into_iter().rev());
                }
                _ => stack.push(self.wrapped_text(&self.call(node)?)?),
            }
        }
        Some(text)
    }

    /// The text in `Some("…")`, `"…".into()`, `openai.String("…")` or a translation's `t("KEY", "…")`.
    fn wrapped_text(&self, call: &Call<'a>) -> Option<Node<'a>> {
        match call.name {
            "into" | "to_string" | "to_owned" | "trim" | "strip" => call.receiver,
            "Some" | "from" | "Borrowed" | "String" | "string" | "dedent" | "t" | "_" => call.arguments.last().copied(),
            _ => None,
        }
    }

    pub fn call(&self, node: Node<'a>) -> Option<Call<'a>> {
        let callee = match node.kind() {
            "call" | "call_expression" | "new_expression" => field(node, &["function", "constructor"])?,
            _ => return None,
        };
        let name = field(callee, &["property", "attribute", "field", "name"]).unwrap_or(callee);
        let list = field(node, &["arguments"]).filter(|_| !self.is_over_budget())?;
        let arguments = children(list).into_iter().filter(|argument| argument.kind() != "keyword_argument").collect();
        let receiver = field(callee, &["object", "value", "operand", "path"]);
        Some(Call { name: self.written(name), receiver, arguments, keywords: self.pairs(list) })
    }

    /// The fields of a literal record, in any of the languages.
    pub fn record(&self, node: Node<'a>) -> Option<Fields<'a>> {
        match node.kind() {
            "object" | "dictionary" | "literal_value" => Some(self.pairs(node)),
            "composite_literal" | "struct_expression" => Some(self.pairs(field(node, &["body"])?)),
            _ => None,
        }
    }

    fn pairs(&self, list: Node<'a>) -> Fields<'a> {
        let pair = |node: Node<'a>| {
            let (key, value) = match node.kind() {
                "shorthand_property_identifier" => (node, node),
                "method_definition" => (field(node, &["name"])?, node),
                "pair" | "keyword_argument" | "field_initializer" | "keyed_element" => {
                    (field(node, &["key", "name", "field"])?, field(node, &["value"])?)
                }
                _ => return None,
            };
            self.spend(key.byte_range().len())?;
            Some((self.written(key).trim_matches(['"', '\'']).to_owned(), value))
        };
        let affordable = self.spend(VISIT_COST * list.named_child_count()).map(|()| children(list));
        Fields(affordable.into_iter().flatten().filter_map(pair).collect())
    }

    /// A literal as JSON, with null for whatever is computed.
    pub fn json(&self, node: Node<'a>, depth: usize) -> Value {
        let node = self.resolve(node);
        if self.spend(PROPERTY_COST).is_none() || depth > MAX_DEPTH || self.steps.get() == 0 {
            return Value::Null;
        }
        if let Some(Fields(fields)) = self.record(node).filter(|fields| !fields.0.is_empty()) {
            let is_go = node.kind() == "composite_literal" && !self.written(node).starts_with("map[");
            let key = |key: String| if is_go { key.to_lowercase() } else { key };
            return fields.into_iter().map(|(name, value)| (key(name), self.json(value, depth + 1))).collect();
        }
        match node.kind() {
            "array" | "list" => children(node).into_iter().map(|item| self.json(item, depth + 1)).collect(),
            _ => self.text(node).map(Value::from).or_else(|| self.written(node).parse().ok()).unwrap_or_default(),
        }
    }
}

fn unescape(sequence: &str) -> String {
    let escaped = sequence.get(1..).unwrap_or_default();
    let digits = escaped.strip_prefix(['u', 'U', 'x']).map(|digits| digits.trim_matches(['{', '}']));
    match (digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)), escaped) {
        (Some(c), _) => c.to_string(),
        (None, "n" | "t" | "r") => " ".to_owned(),
        (None, other) => other.trim().to_owned(),
    }
}
