//! Bundles as each provider's tools. `.ci/steps/exports.sh` checks them against the providers' SDKs.

mod providers;
#[path = "../support/mod.rs"]
mod support;

use asf::{IndexBuilder, Query, Router, ToolFormat};
use serde_json::{Value, json};

fn router(manifests: impl IntoIterator<Item = Value>) -> Router {
    Router::new(manifests.into_iter().fold(IndexBuilder::new(), IndexBuilder::manifest).build().unwrap())
}

fn export(mut manifest: Value, format: ToolFormat) -> Value {
    manifest["description"] = "Paint a fence".into();
    let router = router([manifest]);
    router.tools(&router.find("paint a fence"), format).into()
}

fn for_openai(schema: Value) -> Value {
    export(json!({"id": "paint", "inputSchema": schema}), ToolFormat::OpenAi)[0]["function"]["parameters"].take()
}

/// What becomes of one argument's schema.
fn for_gemini(argument: Value) -> Value {
    let manifest = json!({"id": "paint", "inputSchema": {"type": "object", "properties": {"x": argument}}});
    export(manifest, ToolFormat::Gemini)[0]["functionDeclarations"][0]["parameters"]["properties"]["x"].take()
}

#[test]
fn each_format_has_its_shape() {
    let skill = || json!({"id": "fence-painter", "capability": {"inputs": ["colour:str"]}});
    let schema =
        |object, string| json!({"type": object, "properties": {"colour": {"type": string}}, "required": ["colour"]});
    let tool = |name, key: &str, schema| json!({"name": name, "description": "Paint a fence", key: schema});
    let (plain, capitals) = (|| schema("object", "string"), schema("OBJECT", "STRING"));
    assert_eq!(export(skill(), ToolFormat::Anthropic), json!([tool("fence_painter", "input_schema", plain())]));
    assert_eq!(
        export(skill(), ToolFormat::OpenAi),
        json!([{"type": "function", "function": tool("fence_painter", "parameters", plain())}])
    );
    assert_eq!(
        export(skill(), ToolFormat::Gemini),
        json!([{"functionDeclarations": [tool("fence_painter", "parameters", capitals)]}])
    );
    assert_eq!(export(skill(), ToolFormat::Mcp), json!([tool("fence-painter", "inputSchema", plain())]));
}

#[test]
fn items_enums_required_and_nesting_are_kept() {
    let schema = json!({"type": "object", "required": ["coats"], "properties": {
        "tags": {"type": "array", "items": {"type": "string"}},
        "coats": {"type": "array", "items": {
            "type": "object", "required": ["finish"], "properties": {"finish": {"type": "string", "enum": ["matt", "gloss"]}},
        }},
    }});
    assert_eq!(for_openai(schema.clone()), schema);
    let capitals = ["object", "array", "string"]
        .iter()
        .fold(schema.to_string(), |text, kind| text.replace(kind, &kind.to_uppercase()));
    assert_eq!(for_gemini(schema), serde_json::from_str::<Value>(&capitals).unwrap());
}

#[test]
fn typed_inputs_become_a_schema() {
    let inputs = ["a:list", "b:List[int]", "c:float[][]", "d:Dict[str, int]", "e:DataFrame", "f", "g h:BOOL"];
    let tools = export(json!({"id": "paint", "capability": {"inputs": inputs}}), ToolFormat::OpenAi);
    let expected = json!({
        "a": {"type": "array", "items": {"type": "string"}},
        "b": {"type": "array", "items": {"type": "integer"}},
        "c": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}},
        "d": {"type": "object"},
        "e": {"type": "string", "description": "DataFrame"},
        "f": {"type": "string"},
        "g_h": {"type": "boolean"},
    });
    assert_eq!(tools[0]["function"]["parameters"]["properties"], expected);
}

#[test]
fn a_name_is_legal_for_gemini_and_maps_back() {
    let long = "games-".repeat(20) + "x";
    let ids = ["3d-games", "board-games", "board_games", "board.games", "游戏", &long];
    let router = router(ids.map(|id| json!({"id": id, "description": format!("Design games of the kind {id}")})));
    for id in ids {
        let mut answer = router.find(Query::new(&format!("design games `{id}`")).max_skills(10));
        answer.bundle.retain(|entry| entry.id == id);
        let tools = router.tools(&answer, ToolFormat::Gemini);
        let name = tools[0]["functionDeclarations"][0]["name"].as_str().unwrap();
        assert!(name.len() <= 64 && name.is_ascii() && !name.starts_with(char::is_numeric), "{name}");
        assert_eq!(router.skill_id(name), Some(id));
    }
    assert_eq!(router.skill_id("made_up"), None);
}

#[test]
fn references_are_inlined_and_recursion_ends() {
    let node = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}});
    let schema = json!({"$defs": {"Node": node}, "properties": {
        "first": {"$ref": "#/$defs/Node", "description": "The head"},
        "lost": {"$ref": "other.json"},
    }});
    let first = json!({"description": "The head", "type": "object", "properties": {"next": {"type": "object"}}});
    assert_eq!(for_openai(schema), json!({"type": "object", "properties": {"first": first, "lost": {}}}));
}

#[test]
fn references_that_double_at_each_level_stay_small() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", n + 1)});
        (n.to_string(), json!({"type": "object", "properties": {"a": next, "b": next}}))
    };
    let schema = json!({"$ref": "#/$defs/0", "$defs": (0..60).map(level).collect::<Value>()});
    assert!(for_openai(schema).to_string().len() < 20_000);
}

#[test]
fn a_choice_at_the_root_is_flattened() {
    let branch = |kind: &str| json!({"properties": {"kind": {"const": kind}, kind: {"type": "string"}}, "required": ["kind", kind]});
    let expected = json!({"type": "object", "required": ["kind"], "properties": {
        "kind": {"anyOf": [{"const": "url"}, {"const": "file"}]}, "url": {"type": "string"}, "file": {"type": "string"},
    }});
    assert_eq!(for_openai(json!({"oneOf": [branch("url"), branch("file")]})), expected);
}

#[test]
fn older_drafts_and_loose_spellings_are_accepted() {
    let schema = json!({"type": "dict", "required": null, "properties": {
        "a": {"type": "float", "minimum": 0, "exclusiveMinimum": true, "required": true},
        "b": {"type": "array", "items": [{"type": "string"}]},
        "c": "string",
        "e": {"maximum": "2.5", "minItems": 1.0, "maxItems": "3", "minLength": -1},
        "d": {"type": "any", "description": null},
    }});
    let expected = json!({"type": "object", "required": ["a"], "properties": {
        "a": {"type": "number", "exclusiveMinimum": 0},
        "b": {"type": "array", "prefixItems": [{"type": "string"}], "items": {}},
        "c": {"type": "string"},
        "d": {},
        "e": {"maximum": 2.5, "minItems": 1, "maxItems": 3},
    }});
    assert_eq!(for_openai(schema), expected);
}

#[test]
fn gemini_gets_its_subset() {
    let cases = [
        (
            json!({"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}),
            json!({"type": "STRING", "nullable": true}),
        ),
        (json!({"type": ["integer", "null"], "exclusiveMinimum": 0}), json!({"type": "INTEGER", "nullable": true})),
        (json!({"const": "on"}), json!({"type": "STRING", "enum": ["on"]})),
        (json!({"type": "integer", "enum": [1, 2]}), json!({"type": "INTEGER", "description": "(one of [1,2])"})),
        (json!({"type": "string", "format": "uri", "maxLength": 9}), json!({"type": "STRING", "maxLength": "9"})),
        (
            json!({"type": "object", "properties": {}, "required": ["y"], "additionalProperties": false}),
            json!({"type": "OBJECT"}),
        ),
        (
            json!({"description": "Size", "oneOf": [{"type": "number"}, {"type": "string"}]}),
            json!({"anyOf": [{"type": "NUMBER", "description": "Size"}, {"type": "STRING", "description": "Size"}]}),
        ),
    ];
    for (given, expected) in cases {
        assert_eq!(for_gemini(given), expected);
    }
    let bare = json!([{"functionDeclarations": [{"name": "paint", "description": "Paint a fence"}]}]);
    assert_eq!(export(json!({"id": "paint"}), ToolFormat::Gemini), bare);
}

#[test]
fn an_mcp_tool_comes_back_as_it_went_in() {
    let tool = json!({
        "name": "paint", "description": "Paint a fence", "title": "Painter", "annotations": {"readOnlyHint": false},
        "inputSchema": {"type": "object", "properties": {"a": {"$ref": "#"}}, "x-vendor": 1},
    });
    assert_eq!(export(tool.clone(), ToolFormat::Mcp), json!([tool]));
}

#[test]
fn a_model_is_not_handed_a_manual_only_prerequisite_or_an_empty_group() {
    let router = router([
        json!({"id": "announce", "description": "Announce a release", "graph": {"depends_on": ["ship"]}}),
        json!({"id": "ship", "description": "Push to production", "disable-model-invocation": true}),
    ]);
    let answer = router.find("announce a release");
    assert_eq!(answer.bundle.len(), 2);
    assert_eq!(
        router.tools(&answer, ToolFormat::Mcp).iter().map(|tool| &tool["name"]).collect::<Vec<_>>(),
        ["announce"]
    );
    assert!(router.tools(&router.find("zebra"), ToolFormat::Gemini).is_empty());
}

#[test]
fn nested_choices_stay_small_for_gemini() {
    let nest = |inner, _| json!({"type": "object", "properties": {"a": inner}, "anyOf": [{"required": ["a"]}, {"title": "b"}]});
    assert!(for_gemini((0..40).fold(json!({"type": "string"}), nest)).to_string().len() < 4_000);
}

#[test]
#[ignore = "needs the shared catalog and the providers' SDKs; .ci/steps/exports.sh runs it"]
fn every_tool_of_a_real_catalog_suits_the_providers_sdks() {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let catalog = std::fs::read_to_string(variable("ASF_TEST_CATALOG")).unwrap();
    let manifests: Vec<Value> = catalog.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let router = router(manifests.clone());
    let mut answer = router.find("search the web");
    answer.bundle.truncate(1);
    let mut lines = tempfile::NamedTempFile::new().unwrap();
    for manifest in &manifests {
        answer.bundle[0].id = manifest["id"].as_str().unwrap().to_owned();
        let tools = |format| router.tools(&answer, format);
        let (anthropic, mcp) = (tools(ToolFormat::Anthropic), tools(ToolFormat::Mcp));
        for tool in [&anthropic[0], &mcp[0]] {
            assert_eq!(router.skill_id(tool["name"].as_str().unwrap()), manifest["id"].as_str());
        }
        let (openai, gemini) = (tools(ToolFormat::OpenAi), tools(ToolFormat::Gemini));
        let line = json!({"source": manifest, "anthropic": anthropic, "openai": openai, "gemini": gemini, "mcp": mcp});
        std::io::Write::write_all(&mut lines, format!("{line}\n").as_bytes()).unwrap();
    }
    let checker = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/export/check_sdk_types.py");
    let status = std::process::Command::new(variable("ASF_TEST_PYTHON"))
        .args(["-W", "error::UserWarning", checker])
        .arg(lines.path())
        .status()
        .unwrap();
    assert!(status.success());
}

#[test]
fn a_chain_of_deep_references_stays_shallow() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", n + 1)});
        (n.to_string(), (0..40).fold(next, |inner, _| json!({"type": "object", "properties": {"a": inner}})))
    };
    let schema = json!({"$ref": "#/$defs/0", "$defs": (0..100).map(level).collect::<Value>()});
    assert_eq!(for_openai(schema).to_string().matches("properties").count(), 40);
}
