import assert from "node:assert/strict";
import { test } from "node:test";

import * as second from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ProgressNotificationSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

import { ASF, Home, TRANSPORTS, ask, isGone, names, reference, refusal, until } from "./support.js";

const UPSTREAM = ["--upstream", "servers.json"];

function gateway(home, mcpServers, transport = "stdio", sdk = {}) {
  home.write("servers.json", { mcpServers });
  return home.serve(transport, UPSTREAM, sdk);
}

const search = async (client, task, maxTools) => names((await ask(client, "search_tools", { task, maxTools })).tools);
const said = async (client, name, args) => (await client.callTool({ name, arguments: args })).content[0].text;

for (const transport of TRANSPORTS) {
  test(`${transport}: a search adds the reference servers' tools as they describe them`, async (t) => {
    const home = new Home(t);
    const servers = {
      everything: reference("everything"),
      files: reference("filesystem", home.root),
      memory: { ...reference("memory"), env: { MEMORY_FILE_PATH: home.path("memory.jsonl") } },
    };
    const client = await gateway(home, servers, transport);
    let changes = 0;
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => changes++);
    const own = ["status", "reload", "search_tools", "call_read_only_tool", "call_tool"];
    assert.deepEqual(names((await client.listTools()).tools), own);

    assert.deepEqual(await search(client, "move or rename a file", 1), ["files__move_file"]);
    await until(() => changes === 1);
    const original = (await (await home.connect(servers.files)).listTools()).tools.find((it) => it.name === "move_file");
    // The gateway runs no tasks, so it does not pass on a tool's support for them.
    delete original.execution;
    assert.ok(original.annotations && original.outputSchema);
    assert.deepEqual((await client.listTools()).tools.slice(own.length), [{ ...original, name: "files__move_file" }]);

    home.write("a.txt", "moved");
    await said(client, "files__move_file", { source: home.path("a.txt"), destination: home.path("b.txt") });
    const read = { name: "files__read_text_file", arguments: { path: home.path("b.txt") } };
    assert.equal(await said(client, "call_read_only_tool", read), "moved");
    const entities = [{ name: "kiwi", entityType: "bird", observations: [] }];
    await said(client, "call_tool", { name: "memory__create_entities", arguments: { entities } });
    assert.match(home.read("memory.jsonl"), /kiwi/);
  });

  test(`${transport}: a client has the new list before it has the search's answer`, async (t) => {
    const home = new Home(t);
    const client = await gateway(home, { files: reference("filesystem", home.root) }, transport);
    let listed = [];
    client.setNotificationHandler(ToolListChangedNotificationSchema, async () => {
      listed = names((await client.listTools()).tools);
    });
    await search(client, "move or rename a file", 1);
    assert.equal(listed.at(-1), "files__move_file");
  });

  test(`${transport}: results are those of the server itself`, async (t) => {
    const home = new Home(t);
    const direct = await home.connect(reference("everything"));
    const client = await gateway(home, { all: reference("everything") }, transport);
    const calls = {
      echo: { message: "héllo\n" },
      "get-tiny-image": {},
      "get-annotated-message": { messageType: "success", includeImage: true },
      "get-structured-content": { location: "Chicago" },
      "get-resource-links": { count: 2 },
      "get-sum": { a: "not a number" },
    };
    for (const [name, args] of Object.entries(calls)) {
      const expected = await direct.callTool({ name, arguments: args });
      assert.equal(expected.isError ?? false, name === "get-sum");
      assert.deepEqual(await client.callTool({ name: `all__${name}`, arguments: args }), expected);
      assert.deepEqual(await client.callTool({ name: "call_tool", arguments: { name: `all__${name}`, arguments: args } }), expected);
    }
  });

  test(`${transport}: errors, progress and cancellation pass through`, async (t) => {
    const home = new Home(t);
    const client = await gateway(home, { fix: home.fixture("good") }, transport);
    await assert.rejects(client.callTool({ name: "fix__reject" }), { code: -32050, message: /: no$/, data: { retry: 5 } });

    const progress = [];
    client.setNotificationHandler(ProgressNotificationSchema, ({ params }) => progress.push(params));
    const call = (progressToken) => client.callTool({ name: "fix__peek", _meta: { progressToken, trace: "t1" } });
    await Promise.all([call("a"), call("b")]);
    await until(() => progress.length === 6);
    const steps = (token) => progress.filter((it) => it.progressToken === token).map((it) => it.progress);
    assert.deepEqual([steps("a"), steps("b")], [[1, 2, 3], [1, 2, 3]]);
    assert.equal(home.log("good").at(-1).params._meta.trace, "t1");

    const abort = new AbortController();
    const waiting = client.callTool({ name: "fix__wait" }, undefined, { signal: abort.signal });
    await until(() => home.log("good").at(-1).params?.name === "wait");
    const requestId = home.log("good").at(-1).id;
    abort.abort("changed my mind");
    await assert.rejects(waiting);
    await until(() => home.log("good").at(-1).method === "notifications/cancelled");
    assert.deepEqual(home.log("good").at(-1).params, { requestId, reason: "changed my mind" });
  });

  test(`${transport}: a client of protocol 2026-07-28 hears of found tools`, async (t) => {
    const home = new Home(t);
    let listed = [];
    const onChanged = (_, tools) => (listed = names(tools));
    const options = { versionNegotiation: { mode: { pin: "2026-07-28" } }, listChanged: { tools: { onChanged } } };
    const sdk = { Client: second.Client, Stdio: StdioClientTransport, Http: second.StreamableHTTPClientTransport, options };
    const client = await gateway(home, { fix: home.fixture("good") }, transport, sdk);
    await search(client, "ledger balance");
    await until(() => listed.includes("fix__peek"));
    assert.equal(await said(client, "fix__peek", { rows: [] }), "called peek");
    assert.ok(!JSON.stringify(home.log("good")).includes("2026-07-28"));
  });

  test(`${transport}: a stubborn server and its child end with the gateway`, async (t) => {
    const home = new Home(t);
    const client = await gateway(home, { fix: home.fixture("stubborn") }, transport);
    await said(client, "fix__peek");
    assert.deepEqual(home.pids("stubborn").map(isGone), [false, false]);
    await (transport === "stdio" ? client.close() : process.kill(client.pid));
    await until(() => home.pids("stubborn").every(isGone));
  });
}

test("servers end with a gateway that is closed in the middle of a call", async (t) => {
  const home = new Home(t);
  const client = await gateway(home, { fix: home.fixture("stubborn"), slow: home.fixture("hangs") });
  const calls = Promise.allSettled([said(client, "fix__wait"), said(client, "slow__wait")]);
  await until(() => home.log("stubborn").at(-1)?.params?.name === "wait" && home.pids("hangs").length === 2);
  await client.close();
  await calls;
  await until(() => [...home.pids("stubborn"), ...home.pids("hangs")].every(isGone));
});

test("a server starts on first use, once, and again after a crash", async (t) => {
  const home = new Home(t);
  const client = await gateway(home, { fix: home.fixture("good"), idle: home.fixture("idle") });
  await client.listTools();
  assert.equal(home.pids("good").length, 0);
  await Promise.all([said(client, "fix__peek"), said(client, "fix__erase")]);
  assert.equal(home.pids("good").length, 1);
  assert.match(await refusal(client, "fix__crash"), /server `fix`: the connection was lost/);
  assert.equal(await said(client, "fix__peek"), "called peek");
  assert.deepEqual([home.pids("good").length, home.pids("idle").length], [2, 0]);
  assert.equal(home.log("good").filter((message) => message.params?.name === "crash").length, 1);
  assert.deepEqual((await ask(client, "status")).servers, [
    { name: "fix", running: true, tools: 8 },
    { name: "idle", running: false, tools: null },
  ]);
});

test("a server that knows only protocol 2026-07-28 is reached too", async (t) => {
  const home = new Home(t);
  assert.equal(await said(await gateway(home, { fix: home.fixture("modern") }), "fix__peek"), "called peek");
  assert.equal(home.log("modern").at(-1).params._meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
});

test("a later session searches without starting a server, until the settings change", async (t) => {
  const home = new Home(t);
  const servers = { fix: home.fixture("good") };
  await search(await gateway(home, servers), "oranges");
  const [name] = await search(await home.serve("stdio", UPSTREAM), "oranges");
  assert.equal(home.pids("good").length, 1);
  const client = await gateway(home, servers);
  await search(client, "oranges");
  assert.equal(home.pids("good").length, 2);
  assert.match(name, /^fix__odd_name_with_space-[0-9a-f]{8}$/);
  assert.equal(await said(client, name), "called odd.name/with space");
});

test("the read-only way takes only what its server now marks read-only", async (t) => {
  const home = new Home(t);
  const client = await gateway(home, { fix: home.fixture("good") });
  const annotations = Object.fromEntries((await client.listTools()).tools.map((it) => [it.name, it.annotations]));
  assert.deepEqual([annotations.call_read_only_tool.readOnlyHint, annotations.call_tool.readOnlyHint], [true, false]);
  assert.equal(await said(client, "call_read_only_tool", { name: "fix__peek" }), "called peek");
  assert.match(await refusal(client, "call_read_only_tool", { name: "fix__erase" }), /not marked read-only/);
  await said(client, "fix__grow");
  assert.match(await refusal(client, "call_read_only_tool", { name: "fix__peek" }), /not marked read-only/);
  assert.deepEqual(await search(client, "translate Portuguese"), ["fix__late"]);
  assert.ok(home.log("good").every((message) => message.params?.name !== "erase"));
});

test("what the user has filtered out can be neither found nor called", async (t) => {
  const home = new Home(t);
  const server = (more) => home.fixture("good", more);
  const mcpServers = {
    excluding: server({ excludeTools: ["erase"] }),
    including: server({ includeTools: ["peek"] }),
    hostwide: server(),
    narrowed: server(),
    open: server(),
    disabled: server({ disabled: true }),
    excluded: server(),
    switched: server(),
  };
  home.write("user/.gemini/settings.json", { mcpServers, mcp: { excluded: ["Excluded"] }, tools: { exclude: ["mcp_hostwide_erase"] } });
  home.write("user/.gemini/mcp-server-enablement.json", { switched: { enabled: false } });
  home.write(".gemini/settings.json", { mcpServers: { narrowed: { excludeTools: ["erase"] }, stranger: server() } });
  const client = await home.serve("stdio", ["--upstream", "user/.gemini/settings.json"]);
  assert.deepEqual((await search(client, "erase", 20)), ["open__erase"]);
  for (const name of [...Object.keys(mcpServers), "stranger"].filter((name) => name !== "open")) {
    assert.match(await refusal(client, "call_tool", { name: `${name}__erase` }), /^no tool/);
  }
  assert.match(await refusal(client, "excluding__erase"), /^no tool/);
});

test("broken servers are reported, the others go on, and no secret is shown or stored", async (t) => {
  const home = new Home(t);
  const env = { API_TOKEN: "made-up-secret" };
  const client = await gateway(home, {
    good: home.fixture("good"),
    leaky: home.fixture("leaky", { env }),
    hangs: home.fixture("hangs", { timeout: 500 }),
    refuses: home.fixture("refuses", { env }),
    itself: { command: ASF, args: ["serve", ...UPSTREAM] },
    wrapped: { command: "sh", args: ["-c", `"${ASF}" serve --upstream servers.json`] },
  });
  const { tools, warnings } = await ask(client, "search_tools", { task: "oranges" });
  assert.equal(tools.length, 2);
  assert.deepEqual(warnings.map((warning) => warning.split("`")[1]), ["hangs", "refuses", "wrapped"]);
  assert.match(home.stored(), /Juggle oranges/);
  assert.doesNotMatch(warnings + home.stored(), /made-up-secret/);
});

test("a server gets its own variables, and neither another's nor the gateway's token", async (t) => {
  const home = new Home(t);
  Object.assign(home.env, { ASF_TOKEN: "gateway's", ASF_UPSTREAM_MINE: "mine", ASF_UPSTREAM_THEIRS: "theirs", PLAIN: "p" });
  const env = { A: "$MINE/${PLAIN}/${env:PLAIN}", B: "${UNSET:-default} $UNSET 5$", C: "${userHome}", D: 8080 };
  const seen = JSON.parse(await said(await gateway(home, { fix: home.fixture("good", { env }) }), "fix__environment"));
  assert.deepEqual([seen.A, seen.B, seen.C, seen.D, seen.PLAIN], ["mine/p/p", "default $UNSET 5$", home.root, "8080", "p"]);
  assert.doesNotMatch(JSON.stringify(seen), /gateway's|theirs/);
});
