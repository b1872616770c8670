import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";

import { Home, TOKEN, TRANSPORTS, ask, ids, names, refusal } from "./support.js";

function withSkills(t) {
  const home = new Home(t);
  home.skill("auth", "description: Sign in to the forge\ncategory: git", "# Auth\nUse a key.\n");
  home.skill("review", "description: Review a pull request\ncategory: git\ndepends_on: [auth]", "# Steps\nLook.\n# Tips\nBe kind.\n");
  home.skill("atlas", "description: Draw maps", "é".repeat(20_000));
  home.asf(["ingest", "--sources", "skills"]);
  return home;
}

for (const transport of TRANSPORTS) {
  test(`${transport}: a model goes from little to much`, async (t) => {
    const client = await withSkills(t).serve(transport, []);
    const { tools } = await client.listTools();
    assert.deepEqual(names(tools), ["query_skills", "get_skill", "read_skill", "list_tools", "status", "reload"]);

    const answer = await ask(client, "query_skills", { task: "review my pull request", maxSkills: null });
    assert.deepEqual([ids(answer.bundle), ids(answer.plan), answer.bodies], [["review", "auth"], ["auth", "review"], undefined]);
    const { bodies } = await ask(client, "query_skills", { task: "review my pull request", includeBodies: true });
    assert.deepEqual([ids(bodies), bodies[0].text], [["auth", "review"], "# Auth\nUse a key.\n"]);

    const detail = await ask(client, "get_skill", { skillId: "review" });
    assert.deepEqual([detail.sections, detail.prerequisites], [["# Steps", "# Tips"], ["auth"]]);
    const read = await ask(client, "read_skill", { skillIds: ["review", "auth"], section: "tips" });
    assert.equal(read.bodies[0].text, "# Tips\nBe kind.\n");
    assert.deepEqual(read.warnings, ["auth: no section `tips`; it has auth"]);

    const page = await ask(client, "list_tools", { limit: 1 });
    assert.deepEqual([ids(page.skills), page.next, page.categories], [["auth"], 1, { git: 2, uncategorized: 1 }]);
    const last = await ask(client, "list_tools", { category: "git", offset: page.next });
    assert.deepEqual([ids(last.skills), last.next], [["review"], undefined]);
  });

  test(`${transport}: changes show without a restart`, async (t) => {
    const home = withSkills(t);
    const client = await home.serve(transport, []);
    const search = async (task) => ids((await ask(client, "query_skills", { task })).bundle);
    assert.deepEqual(await search("ledger"), []);
    home.skill("books", "description: Reconcile the ledger");
    assert.deepEqual(await search("ledger"), ["books"]);
    home.write("other.json", [{ id: "brew", description: "Make coffee" }]);
    home.asf(["ingest", "--sources", "other.json"]);
    assert.deepEqual([await search("ledger"), await search("coffee")], [[], ["brew"]]);
  });
}

test("the whole tool list, the gateway's included, is under 6 KB", async (t) => {
  const home = withSkills(t);
  const servers = Array.from({ length: 200 }, (_, n) => [`server-number-${n}`, home.fixture("good")]);
  home.write("servers.json", { mcpServers: Object.fromEntries(servers) });
  const { tools } = await (await home.serve("stdio", ["--upstream", "servers.json"])).listTools();
  assert.equal(tools.length, 9);
  assert.ok(JSON.stringify(tools).length < 6000, `${JSON.stringify(tools).length} bytes`);
});

test("a search answers where the hook stays silent", async (t) => {
  const home = withSkills(t);
  const task = "my workflow is slow, rename this variable and then draw breath";
  assert.deepEqual(JSON.parse(home.asf(["query", task, "--json"]).stdout).bundle, []);
  assert.deepEqual(ids((await ask(await home.serve("stdio", []), "query_skills", { task })).bundle), ["atlas"]);
});

test("a long body is cut, and can be read on", async (t) => {
  const client = await withSkills(t).serve("stdio", []);
  const [first, unread] = (await ask(client, "read_skill", { skillIds: ["atlas", "auth"] })).bodies;
  assert.deepEqual([first.next, unread.text, unread.next], [32_000, "", 0]);
  const [rest] = (await ask(client, "read_skill", { skillId: "atlas", offset: first.next })).bodies;
  assert.deepEqual([first.text + rest.text, rest.next], ["é".repeat(20_000), undefined]);
});

test("nothing outside the index is read, and bad arguments are explained", async (t) => {
  const home = withSkills(t);
  home.write("private/SKILL.md", "PRIVATE");
  const client = await home.serve("stdio", []);
  for (const skillId of ["../private", "private/SKILL.md", home.path("private/SKILL.md")]) {
    assert.match(await refusal(client, "read_skill", { skillId }), /^no skill/);
  }
  assert.match(await refusal(client, "query_skills"), /missing field `task`/);
  assert.match(await refusal(client, "query_skills", { task: "x", maxSkills: -1 }), /wrong arguments/);
  await assert.rejects(client.callTool({ name: "search_tools" }), { code: -32602 });
});

test("reload reads a file that looks unchanged", async (t) => {
  for (const args of [[], ["--sources", "skills"]]) {
    const home = withSkills(t);
    const client = await home.serve("stdio", args);
    const describe = async () => (await ask(client, "get_skill", { skillId: "books" })).description;
    const write = (description) => {
      home.skill("books", `description: ${description}`);
      fs.utimesSync(home.path("skills/books/SKILL.md"), 1e9, 1e9);
    };
    write("One");
    assert.equal(await describe(), "One");
    write("Two");
    assert.equal((await ask(client, "reload")).catalog.skills, 4);
    assert.equal(await describe(), "Two");
  }
});

test("a server without an index says how to make one, and then uses it", async (t) => {
  const home = withSkills(t);
  const client = await home.serve("stdio", ["--index-dir", "later"]);
  assert.match(await refusal(client, "list_tools"), /run `asf ingest/);
  home.asf(["ingest", "--sources", "skills", "--out", "later"]);
  assert.deepEqual((await ask(client, "status")).catalog.sources, [home.path("skills")]);
});

async function statusOf(url, headers) {
  const standard = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const request = http.request(url, { method: "POST", agent: false, headers: { ...standard, ...headers } });
  const [response] = await once(request.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })), "response");
  response.destroy();
  return response.statusCode;
}

test("HTTP checks Host and Origin", async (t) => {
  const args = ["--allow-host", "box.test", "--allow-origin", "https://app.test"];
  const { url } = await withSkills(t).listen(args, {});
  const cases = [
    [{}, 200],
    [{ Host: "box.test" }, 200],
    [{ Origin: "https://app.test" }, 200],
    [{ Host: "other.test" }, 403],
    [{ Origin: "https://other.test" }, 403],
    [{ Origin: "https://app.test:8443" }, 403],
    [{ Origin: "null" }, 403],
  ];
  for (const [headers, status] of cases) assert.equal(await statusOf(url, headers), status, JSON.stringify(headers));
});

test("HTTP checks the token", async (t) => {
  const { url } = await withSkills(t).listen([]);
  assert.equal(await statusOf(url, {}), 401);
  for (const [given, status] of [[TOKEN, 200], [`${TOKEN}x`, 401], [TOKEN.slice(0, -1), 401], [TOKEN.toUpperCase(), 401]]) {
    assert.equal(await statusOf(url, { Authorization: `Bearer ${given}` }), status);
  }
  assert.equal(await statusOf(url, { Authorization: `Bearer ${TOKEN}`, Origin: "http://localhost" }), 403);
});
