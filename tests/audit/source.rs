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

/// The sorted `name: description` of each tool, and the lines about what was not counted.
fn measured(home: &Home) -> (Vec<String>, Vec<String>) {
    let report = home.asf(&["measure", "--json"]).exits(0).json();
    let tools = column(&report["skills"], "id").into_iter().zip(column(&report["skills"], "description"));
    let mut tools: Vec<String> = tools.map(|(id, description)| format!("{id}: {description}")).collect();
    tools.sort();
    (tools, serde_json::from_value(report["not_read"].clone()).unwrap())
}

#[test]
fn names_and_descriptions_are_followed_into_other_files() {
    let home = Home::new();
    let names = "export const READ = 'a', ABOUT = 'Imported', TWICE = 'x'; export const Names = { B: 'b' } as const;";
    home.write("names.ts", names).write("more.ts", "export const TWICE = 'y'; export enum Kinds { C = 'c' }");
    let tools = "const all = [{ name: READ, description: 'Reads', parametersJsonSchema: { type: 'object' } },
        { name: Names.B, description: ABOUT, inputSchema },
        { name: TWICE, description: 'Ambiguous', inputSchema },
        { name: prefix(), description: 'Computed', inputSchema }];
        server.tool(Kinds.C, ABOUT, shape, handler);
        class ReadTool extends BaseTool<Params> { static readonly Name = READ; }";
    home.write("tools.ts", tools).write("names.py", "D = 'd'");
    home.write("tools.py", "Tool(name=names.D, description='Python')");
    let (tools, not_read) = measured(&home);
    assert_eq!(tools, ["a: Reads", "b: Imported", "c: Imported", "d: Python"]);
    let ambiguous = "tools.ts:3: the tool's name is `TWICE`, which has no single value in these files";
    assert_eq!(not_read, [ambiguous, "tools.ts:4: the tool's name is computed"]);
}

#[test]
fn classes() {
    let python = r#"
class Tool(Component):
    "The base"
    def apply(self): ...

class EditingTool(Tool):
    def _check(self): ...

class ReadFileTool(Tool, Optional):
    """Reads a file."""
    def apply(self, path: str) -> str: ...

class ToolWithChecks(Tool):
    "A base with a helper"
    def check(self): ...

class EditTool(ToolWithChecks):
    def apply(self):
        "Edits."

class Search(BaseTool):
    name: str = "b"
    description: str = "Attributes"
    def _run(self, query): ...
"#;
    check("tools.py", python, &["b: Attributes", "edit: Edits.", "read_file: Reads a file."]);
    check(
        "a.ts",
        "class A extends StructuredTool { name = 'a'; get description() { return 'Class'; } }",
        &["a: Class"],
    );
    let rust = r#"impl Tool for A { const NAME: &str = "a"; fn description(&self) -> String { "Trait".into() } }"#;
    check("a.rs", rust, &["a: Trait"]);
}

#[test]
fn a_wrapped_definition_is_counted_once_and_unreadable_ones_are_named() {
    let home = Home::new();
    let go = r#"package main
        func A() Server { return NewTool(ToolsetMeta, mcp.Tool{Name: "a", Description: t("KEY", "Wrapped")}, run) }"#;
    home.write("a.go", go).write("b.ts", "class B extends BaseTool { constructor() { super(make()); } }");
    home.write("C.java", "class C { @Tool(description = \"Java\") void c() {} }").write("D.java", "class D {}");
    let (tools, not_read) = measured(&home);
    assert_eq!(tools, ["a: Wrapped"]);
    home.asf(&["measure"]).prints("There may be tools in 2 other places").prints("C.java: it seems to define tools");
    assert_eq!(not_read.iter().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>(), ["C.java", "b.ts"]);
}

#[test]
fn the_tools_of_other_libraries_are_counted_or_named() {
    let home = Home::new();
    let typescript = "createTool({ id: 'a', description: 'Factory', inputSchema });
        generate({ tools: { b: { description: 'Keyed', inputSchema } } });
        export default tool({ description: 'Named by its file', args: {} });
        createStep({ id: 'step', description: 'No tool', inputSchema, execute });
        callTool('a', 'No tool', done);
        var I = class extends Tool { name = 'i'; description = 'Bundled' };";
    let python = r#"
def c():
    "Applied"
def d():
    "Passed"
mcp.tool()(c)
mcp.tool(d)
StructuredTool.from_function(func=c, name="e", description="Method")
mcp.tool()(self.elsewhere)
class F(CallableTool2[Params]):
    name: str = "f"
    description: str = "Class"
class Later(CallableTool2[Params]):
    name = "later"
class Failure(ToolError):
    description = "No tool"
"#;
    let go = r#"package main
        var g = agents.NewAgentTool("g", "Positional", run)
        var h = agents.NewAgentTool("h", describe(), func() {})"#;
    let (tools, not_read) = measured(home.write("a.ts", typescript).write("b.py", python).write("c.go", go));
    assert_eq!(
        tools,
        ["a: Factory", "b: Keyed", "c: Applied", "d: Passed", "e: Method", "f: Class", "g: Positional", "i: Bundled"]
    );
    let places: Vec<_> = not_read.iter().map(|line| line.split(": ").next().unwrap()).collect();
    assert_eq!(places, ["a.ts:3", "b.py:9", "b.py:13", "c.go:3"]);
}

#[test]
fn a_tool_may_have_args_or_a_type_of_its_own() {
    check(
        "tools.ts",
        r#"export const tool = { name: "a", description: "Args", args: {}, async execute() {} };"#,
        &["a: Args"],
    );
    let code = r#"fn b() -> Spec { FreeformTool { name: "b".to_string(), description: "Free".to_string(), format } }"#;
    check("tools.rs", code, &["b: Free"]);
}
