// The tools that `asf measure` reads out of a server's source are those that the running server lists.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";

import { home, measure, tools } from "./support.mjs";

async function listTools(command, ...args) {
  const env = { HOME: home, PATH: process.env.PATH };
  const server = spawn(command, args, { env, cwd: home, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "test", version: "0" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  try {
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === 2) return result.tools;
      if (id !== 1) continue;
      send({ method: "notifications/initialized" });
      send({ id: 2, method: "tools/list" });
    }
    throw new Error("the server ended without listing its tools");
  } finally {
    server.kill();
  }
}

const npm = (name) => join(tools, "node_modules/@modelcontextprotocol", name);
const [python] = readdirSync(join(tools, "venv/lib"));
const servers = {
  filesystem: [npm("server-filesystem"), "node", join(npm("server-filesystem"), "dist/index.js"), home],
  github: [npm("server-github"), "node", join(npm("server-github"), "dist/index.js")],
  git: [join(tools, "venv/lib", python, "site-packages/mcp_server_git"), join(tools, "venv/bin/mcp-server-git")],
};

for (const [name, [source, ...command]] of Object.entries(servers)) {
  test(name, { timeout: 120_000 }, async (context) => {
    const live = (await listTools(...command)).map((tool) => [tool.name, tool.description.trim().replace(/\s+/g, " ")]);
    const found = measure(source).skills.map((skill) => [skill.id, skill.description]);
    assert.deepEqual(found.sort(), live.sort());
    context.diagnostic(`${live.length} tools`);
  });
}
