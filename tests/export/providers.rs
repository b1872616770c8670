//! Schemas that a provider would refuse or misread, through the executable.

use serde_json::{Value, json};

use crate::support::{Home, Run};

fn export(format: &str, schemas: &[(&str, Value)]) -> Run {
    let tool =
        |(id, schema): &(&str, Value)| json!({"id": id, "description": "List the orders", "inputSchema": schema});
    let home = Home::new();
    home.write("tools.json", json!(schemas.iter().map(tool).collect::<Vec<_>>()).to_string());
    let query = ["query", "list the orders", "--sources", "tools.json", "--budget", "100000000", "--format", format];
    home.asf(&query).exits(0)
}

fn declaration(schema: Value) -> Value {
    export("gemini", &[("orders", schema)]).json()[0]["functionDeclarations"][0].take()
}

fn with_argument(name: &str, schema: Value) -> Value {
    json!({"type": "object", "properties": {name: schema}})
}

#[test]
fn a_tool_whose_argument_anthropic_refuses_is_left_out_with_a_warning() {
    for name in ["$filter", "ids[]", "größe", "a b", "", &"x".repeat(65)] {
        let text = || json!({"type": "string"});
        let odd = with_argument(name, text());
        let tools = [("odd", odd.clone()), ("plain", with_argument("page.size-1", text()))];
        let run = export("anthropic", &tools).says("odd is left out").says(&format!("`{name}`"));
        assert_eq!(run.json().as_array().unwrap().iter().map(|tool| &tool["name"]).collect::<Vec<_>>(), ["plain"]);
        assert_eq!(export("openai", &tools).json().as_array().unwrap().len(), 2);
        assert_eq!(declaration(odd.clone())["parametersJsonSchema"], odd);
    }
}

#[test]
fn gemini_gets_a_free_form_object_as_json_schema() {
    let labels = json!({"type": "object", "properties": {}, "additionalProperties": {"type": "string"}});
    let schemas = [
        labels.clone(),
        json!({"type": "object", "properties": {}, "patternProperties": {"^x-": {"type": "number"}}}),
        json!({"type": "object", "properties": {"id": {"type": "string"}}, "additionalProperties": true}),
        with_argument("labels", labels.clone()),
        with_argument("body", json!({"type": "object"})),
        with_argument("body", json!({"type": "object", "properties": {}})),
        with_argument("body", json!({"description": "Any JSON"})),
        with_argument("body", json!({"additionalProperties": {"type": "string"}})),
        with_argument("body", json!({"anyOf": [{"type": "number"}, {}]})),
        with_argument("rows", json!({"type": "array", "items": {}})),
        with_argument("rows", json!({"type": "array", "items": {"anyOf": [labels, {"type": "null"}]}})),
    ];
    for schema in schemas {
        let expected = json!({"name": "orders", "description": "List the orders", "parametersJsonSchema": schema});
        assert_eq!(declaration(schema), expected);
    }
    assert_eq!(declaration(json!({"type": "object"}))["parametersJsonSchema"]["type"], "object");
    assert!(declaration(with_argument("rows", json!({"type": "array"})))["parametersJsonSchema"].is_object());
    let no_arguments = json!({"type": "object", "properties": {}});
    assert_eq!(declaration(no_arguments), json!({"name": "orders", "description": "List the orders"}));
}

#[test]
fn an_export_stays_in_proportion_to_its_schema() {
    let long = "word ".repeat(100_000);
    let references: Value = (0..250).map(|n| (format!("p{n}"), json!({"$ref": "#/$defs/long"}))).collect();
    let branches: Vec<_> = (0..2000).map(|n| json!({"const": format!("choice {n}")})).collect();
    for schema in [
        json!({"properties": references, "$defs": {"long": {"type": "string", "description": long}}}),
        with_argument("choice", json!({"description": long, "anyOf": branches})),
    ] {
        let size = schema.to_string().len();
        let exported = declaration(schema).to_string().len();
        assert!((size / 2..size * 4).contains(&exported), "{size} became {exported}");
    }
}
