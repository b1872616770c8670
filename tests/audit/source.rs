//! The forms in which source code defines tools.

use crate::column;
use crate::support::Home;

/// Each expected tool is `name: description`.
#[track_caller]
fn check(file: &str, code: &str, expected: &[&str]) {
    let skills = &Home::new().write(file, code).asf(&["measure", "--json"]).exits(0).json()["skills"];
    let tools = column(skills, "id").into_iter().zip(column(skills, "description"));
    let mut tools: Vec<String> = tools.map(|(id, description)| format!("{id}: {description}")).collect();
    tools.sort();
    assert_eq!(tools, expected);
}

#[test]
fn javascript_and_typescript() {
    let code = r#"
        const Names = { C: "c" }, SUFFIX = "two";
        server.tool("a", "One " + `and ${SUFFIX}`, { path: z.string() }, handler);
        server.registerTool("b", { description: 'It\'s b', inputSchema: Shape.shape }, handler);
        const list = [{ name: Names.C, description: "MCP", inputSchema: convert(Schema) }];
        client.create({ tools: [{ name: "d", description: "Anthropic", input_schema: { type: "object" } }] });
        const openai = { type: "function", function: { name: "e", description: "OpenAI", parameters: {} } };
        const tools = { f: tool({ description: "AI SDK", inputSchema: z.object({}) }) };
        const g = tool(async () => 1, { name: "g", description: "LangChain", schema: z.object({}) });
        // server.tool("commented", "Out", {}, handler);
        const server = { name: "mine", description: "No tool", version: "1" };
        const route = { name: "id", description: "No tool", parameters: [] };
        const copies = list.map((tool) => ({ name: tool.name, inputSchema: tool.schema }));"#;
    let expected = ["a: One and two", "b: It's b", "c: MCP", "d: Anthropic", "e: OpenAI", "f: AI SDK", "g: LangChain"];
    for file in ["index.js", "index.ts", "index.tsx"] {
        check(file, code, &expected);
    }
    let typed =
        r#"enum Name { A = "a" } const A: Tool = { name: Name.A, description: "Typed", inputSchema } as const;"#;
    check("index.ts", typed, &["a: Typed"]);
}

#[test]
fn python() {
    let code = r#"
class Names(str, Enum):
    B = "b"
    C = "c"

@mcp.tool()
async def a(path: str, ctx: Context) -> str:
    """A docstring
    of two lines."""

@server.tool(name=Names.B.value, description=("Two " "parts"))
@other
def renamed(): ...

TOOLS = [
    types.Tool(name=Names.C, description="Low level", inputSchema=Model.model_json_schema()),
    {"name": "d", "description": "Anthropic", "input_schema": {"type": "object"}},
    types.FunctionDeclaration(name="e", description="Gemini"),
]

@function_tool
def f():
    "Agents"

def g():
    "Added"
mcp.add_tool(g)

@mcp.prompt()
def no_tool(): ...
"#;
    let expected = [
        "a: A docstring of two lines.",
        "b: Two parts",
        "c: Low level",
        "d: Anthropic",
        "e: Gemini",
        "f: Agents",
        "g: Added",
    ];
    check("server.py", code, &expected);
}

#[test]
fn rust() {
    let code = r#"
        const C: &str = "c";
        #[tool_router]
        impl Server {
            #[tool(description = "An attribute")]
            async fn a(&self) {}
            /// A doc
            /// comment
            #[rmcp::tool(name = "b")]
            fn renamed(&self) {}
            fn no_tool(&self) {
                Tool::new(C, "A constructor", schema());
                Tool { name: "d".into(), description: Some("A struct".into()), input_schema: schema() };
                json!({"name": "e", "description": "A macro", "input_schema": {"type": "object"}});
            }
        }
        #[cfg(test)]
        mod tests { #[tool] fn only_in_tests() {} }"#;
    check("main.rs", code, &["a: An attribute", "b: A doc comment", "c: A constructor", "d: A struct", "e: A macro"]);
}

#[test]
fn go() {
    let code = r#"package main
        const name = "b"
        func main() {
            a := mcp.NewTool("a", mcp.WithDescription("Options"), mcp.WithString("path", mcp.Description("Where")))
            mcp.AddTool(server, &mcp.Tool{Name: name, Description: `A struct`}, handler)
            c := anthropic.ToolParam{Name: "c", Description: anthropic.String("Anthropic")}
            d := []*genai.FunctionDeclaration{{Name: "d", Description: "Gemini", Parameters: schema}}
            e := cli.Command{Name: "no-tool", Description: "A command"}
        }"#;
    check("main.go", code, &["a: Options", "b: A struct", "c: Anthropic", "d: Gemini"]);
}

#[test]
fn a_schema_from_another_file_costs_what_an_inline_one_does() {
    let shape = r#"z.object({ owner: z.string().describe("Who owns the repository") })"#;
    let cost = |schema: &str| {
        let home = Home::new();
        home.write("schemas.js", format!("export const Fork = {shape};"));
        home.write(
            "index.js",
            format!(r#"list = [{{ name: "fork", description: "Fork", inputSchema: convert({schema}) }}]"#),
        );
        home.asf(&["measure", "--json"]).json()["cost"]["listing_tokens"].as_u64().unwrap()
    };
    assert_eq!(cost("schemas.Fork"), cost(shape));
    assert!(cost("schemas.Fork") > cost("schemas.Unknown"));
}

#[test]
fn computed_names_are_accounted_for_and_odd_code_does_no_harm() {
    let home = Home::new();
    home.write("a.js", "server.tool('a', 'Adds numbers', f);\nfor (const name of names) server.tool(name, 'x', f);");
    home.write(
        "b.js",
        "const x = x + x, y = { properties: { y, z: y } }; server.tool(x, y, y, f); server.tool('b', y, f)",
    );
    home.write("c.js", format!("tool = {}{}", "[".repeat(50_000), "]".repeat(50_000)));
    home.write("a.test.js", "server.tool('tested', 'x', f)");
    let report = home.asf(&["measure", "--json"]).exits(0).json();
    assert_eq!(report["not_read"][0], "a.js:2: the tool's name is computed");
    assert_eq!(column(&report["skills"], "id"), ["b", "a"]);
}
