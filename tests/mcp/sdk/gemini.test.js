// The real Gemini CLI against a mock model, through the rig in the shared folder.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { Home, beside, names } from "./support.js";

const RIG = `${process.env.ASF_SHARED}/hosts/rig`;
const skip = !fs.existsSync(RIG) && `no rig in ${RIG}`;

/** The requests that the model got, as text, when it replies with `script`. */
function gemini(home, script, ...args) {
  const folders = ["--home", home.root, "--project", home.path("project"), "--out", home.path("out")];
  const options = ["--bin", beside("node_modules/.bin/gemini"), "--timeout", "150", "--script", JSON.stringify(script)];
  const env = { PATH: process.env.PATH, HOME: home.root };
  const run = spawnSync("python3", [`${RIG}/gemini/run.py`, ...folders, ...options, ...args], { env, encoding: "utf8" });
  assert.equal(run.status, 0, run.stdout + run.stderr + home.read("out/stderr"));
  const requests = fs.readdirSync(home.path("out")).filter((name) => name.startsWith("req-"));
  return requests.sort().map((name) => home.read(`out/${name}`));
}

const declared = (request) => names(JSON.parse(request).tools[0].functionDeclarations);
const lastResult = (request) => JSON.stringify(JSON.parse(request).contents.at(-1));
const YOLO = ["--", "--approval-mode", "yolo"];

test("behind the gateway 200 tools leave the request, and are still found and called", { skip }, (t) => {
  const home = new Home(t);
  const big = { command: "python3", args: [`${RIG}/fixtures.py`, "mcp", "200"], trust: true };
  home.write(".gemini/settings.json", { mcpServers: { big } });
  home.write(".gemini/skills/brew/SKILL.md", "---\nname: brew\ndescription: Make coffee\n---\nBoil.");
  const settings = home.read(".gemini/settings.json");
  const [before] = gemini(home, [], ...YOLO);
  assert.equal(declared(before).filter((name) => name.startsWith("mcp_big_")).length, 200);

  home.asf(["install", "gemini", "--gateway"]);
  const script = [
    { name: "mcp_asf_search_tools", args: { task: "kafka_op_018" } },
    { name: "mcp_asf_big__kafka_op_018", args: { query: "x" } },
    { name: "mcp_asf_call_tool", args: { name: "big__redis_op_199", arguments: { query: "x" } } },
  ];
  const [first, searched, called, calledThrough] = gemini(home, script, ...YOLO);
  const [was, is] = [before, first].map((request) => Buffer.byteLength(request));
  t.diagnostic(`first request: ${was} bytes without the gateway, ${is} with it`);
  assert.ok(is <= 0.35 * was);
  assert.match(lastResult(searched), /big__kafka_op_018/);
  // Whether the host declares it one request earlier depends on the host's speed.
  assert.ok(declared(called).includes("mcp_asf_big__kafka_op_018"));
  assert.match(lastResult(called), /CALLED kafka_op_018/);
  assert.match(lastResult(calledThrough), /CALLED redis_op_199/);

  // With nobody to ask, the host declares only the tools of servers that it trusts.
  assert.deepEqual(declared(gemini(home, [])[0]).filter((name) => name.startsWith("mcp_")), []);
  home.asf(["uninstall", "gemini"]);
  assert.equal(home.read(".gemini/settings.json"), settings);
});

test("a secret that the host hides from its servers still reaches the one that names it", { skip }, (t) => {
  const home = new Home(t);
  home.write(".gemini/settings.json", { mcpServers: { fix: home.fixture("good", { env: { API_TOKEN: "$FORGE_TOKEN" } }) } });
  home.asf(["install", "gemini", "--gateway"]);
  const script = [{ name: "mcp_asf_call_tool", args: { name: "fix__environment" } }];
  const [, called] = gemini(home, script, "--env", "FORGE_TOKEN=made-up-secret", ...YOLO);
  assert.match(lastResult(called), /API_TOKEN\\":\\"made-up-secret/);
  assert.doesNotMatch(lastResult(called), /FORGE_TOKEN/);
});
