import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { Home, TOKEN, ids, isGone, reference, refusal, until } from "./support.js";

const json = (home, ...args) => JSON.parse(home.asf([...args, "--json"]).stdout);
const best = (home, task, ...args) => json(home, "query", task, "--search", ...args).bundle[0].id;

test("the reference servers are indexed with their schemas intact", async (t) => {
  const home = new Home(t);
  const mcpServers = { all: reference("everything"), files: reference("filesystem", home.root), memory: reference("memory") };
  home.write("servers.json", { mcpServers });
  home.asf(["ingest", "--mcp", "servers.json"]);
  for (const [server, entry] of Object.entries(mcpServers)) {
    const { tools } = await (await home.connect(entry)).listTools();
    assert.deepEqual(ids(json(home, "list", "--category", server).skills), tools.map((tool) => tool.name).sort());
    for (const tool of tools) assert.deepEqual(json(home, "show", tool.name).inputSchema, tool.inputSchema);
  }
  assert.equal(best(home, "move or rename a file"), "move_file");
});

test("a server that hangs, dies or answers nonsense is reported, and the others go on", async (t) => {
  const home = new Home(t);
  const env = { API_TOKEN: "made-up-secret" };
  const modes = ["dies", "nonsense", "refuses", "loops", "leaky"];
  const mcpServers = Object.fromEntries(modes.map((mode) => [mode, home.fixture(mode, { env })]));
  Object.assign(mcpServers, { hangs: home.fixture("hangs", { timeout: 3000 }), absent: { command: "./absent" }, empty: {} });
  home.write("servers.json", { mcpServers });
  const { stdout, stderr } = home.asf(["ingest", "--mcp", "servers.json"]);
  for (const line of [
    "leaky: 9 tools",
    "`dies`: it ended before it answered",
    "`nonsense`: its answer is not MCP",
    "`refuses`: it refused to start: bad key [redacted][2J",
    "`loops`: cannot list its tools",
    "`hangs`: no answer in 3s",
    "`absent`: cannot start",
    "`empty`: its entry needs a `command`",
  ]) {
    assert.ok(stderr.includes(line), `${line} in ${stderr}`);
  }
  assert.match(home.stored(), /Query invoices with the key \[redacted\]/);
  assert.doesNotMatch(stdout + stderr + home.stored(), /made-up-secret/);
  await until(() => home.pids("hangs").every(isGone));
});

test("hints spell tools as each host does, and only ingest --mcp starts a server", (t) => {
  const home = new Home(t);
  const { command, args } = home.fixture("good");
  const toml = `[mcp_servers.my-books]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\ndisabled_tools = ["erase"]\n`;
  home.write("config.toml", `${toml}[mcp_servers.off]\ncommand = "${command}"\nenabled = false\n`);
  home.write("mine.json", [{ id: "brew", description: "Make coffee" }]);
  home.asf(["ingest", "mine.json"]);
  assert.equal(home.asf(["ingest", "--mcp", "config.toml"]).stderr, "my-books: 7 tools\n");
  assert.equal(best(home, "coffee"), "brew");

  const spellings = [
    ["claude", "UserPromptSubmit", "mcp__my-books__peek"],
    ["codex", "UserPromptSubmit", "mcp__my_books__peek"],
    ["gemini", "BeforeAgent", "mcp_my-books_peek"],
  ];
  for (const [host, event, spelling] of spellings) {
    const hook = (hook_event_name) => {
      const input = JSON.stringify({ hook_event_name, session_id: host, cwd: home.root, prompt: "peek at the ledger balance" });
      return home.asf(["hook", host], { input }).stdout;
    };
    hook("SessionStart");
    assert.match(hook(event), new RegExp(spelling));
  }
  home.asf(["ingest"]);
  assert.equal(home.pids("good").length, 1);
});

test("a server that is down keeps its tools, and one that was removed loses them", (t) => {
  const home = new Home(t);
  const ingest = (mcpServers) => {
    home.write("servers.json", { mcpServers });
    home.asf(["ingest", "--mcp", "servers.json"]);
    return json(home, "list").categories;
  };
  assert.deepEqual(ingest({ a: home.fixture("good"), b: home.fixture("good") }), { a: 8, b: 8 });
  assert.deepEqual(ingest({ a: home.fixture("dies", { excludeTools: ["erase"] }) }), { a: 7 });
});

test("HTTP servers are sources and upstreams, by address or with headers", async (t) => {
  const home = new Home(t);
  home.write("mine.json", [{ id: "brew", description: "Make coffee" }]);
  // The port of a server that has just ended is free.
  const { child: scout, url } = await home.listen(["--sources", "mine.json"]);
  await Promise.all([once(scout, "exit"), scout.kill()]);
  const { command, args } = reference("everything", "streamableHttp");
  const start = () => home.start(command, args, { PORT: url.port }, /listening on port (\d+)/);
  const { child } = await start();

  assert.equal(best(home, "sum of two numbers", "--sources", `mcp://${url.host}`), "get-sum");
  home.asf(["ingest", "--sources", `mcp://${url.host}/mcp`]);
  assert.equal(best(home, "sum of two numbers"), "get-sum");

  const guarded = (await home.listen(["--sources", "mine.json"])).url.href;
  home.env.FORGE = TOKEN;
  const mcpServers = { all: { url: url.href }, near: { httpUrl: guarded, headers: { Authorization: "Bearer ${FORGE}" } } };
  home.write("servers.json", { mcpServers: { ...mcpServers, unsigned: { url: `${guarded}?key=in-the-address` } } });
  const { stderr } = home.asf(["ingest", "--mcp", "servers.json"]);
  assert.match(stderr, /near: 6 tools\nwarning: server `unsigned`: it wants a sign-in/);
  assert.doesNotMatch(stderr + home.stored(), new RegExp(`${TOKEN}|in-the-address`));

  const client = await home.serve("stdio", ["--upstream", "servers.json"]);
  const echo = async () => (await client.callTool({ name: "all__echo", arguments: { message: "hi" } })).content[0].text;
  assert.equal(await echo(), "Echo: hi");
  await Promise.all([once(child, "exit"), child.kill()]);
  assert.match(await refusal(client, "all__echo"), /connection was lost/);
  assert.match(await refusal(client, "all__echo"), /cannot connect.*Connection refused/);
  await start();
  assert.equal(await echo(), "Echo: hi");
});
