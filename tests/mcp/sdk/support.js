// A throwaway home, and the official SDK's client connected to the real executable inside it.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const ASF = process.env.ASF ?? assert.fail("set ASF to the executable");
export const TOKEN = "made-up-token";
export const TRANSPORTS = ["stdio", "http"];
export const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The settings entry of one of the protocol's reference servers. */
export const reference = (name, ...args) => ({
  command: process.execPath,
  args: [beside(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

export class Home {
  #cleanups = [];

  constructor(t) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "asf-mcp-")));
    this.env = { HOME: this.root, PATH: "/usr/bin:/bin" };
    t.after(async () => {
      for (const cleanup of this.#cleanups.reverse()) await cleanup();
      fs.rmSync(this.root, { recursive: true, force: true });
    });
  }

  path(name) {
    return path.join(this.root, name);
  }

  write(name, contents) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), typeof contents === "string" ? contents : JSON.stringify(contents, null, 2));
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  skill(id, frontmatter, body = "") {
    this.write(`skills/${id}/SKILL.md`, `---\n${frontmatter}\n---\n${body}`);
  }

  /** The settings entry of fixture.js in this mode. */
  fixture(mode, more = {}) {
    return { command: process.execPath, args: [beside("fixture.js"), mode, this.path(`${mode}.log`)], ...more };
  }

  /** What the fixture in this mode has logged: its starts, and the messages that it got. */
  log(mode) {
    const text = fs.existsSync(this.path(`${mode}.log`)) ? this.read(`${mode}.log`) : "";
    return text.split("\n").slice(0, -1).map(JSON.parse);
  }

  pids(mode) {
    return this.log(mode).flatMap((entry) => entry.pid ?? []);
  }

  /** The bytes of every file that asf has stored. */
  stored() {
    const files = fs.readdirSync(this.path(".local"), { recursive: true }).map((name) => this.path(`.local/${name}`));
    return files.flatMap((file) => (fs.statSync(file).isFile() ? fs.readFileSync(file, "latin1") : [])).join();
  }

  asf(args, { status = 0, input } = {}) {
    const run = spawnSync(ASF, args, { cwd: this.root, env: this.env, encoding: "utf8", input });
    assert.equal(run.status, status, run.stderr);
    return run;
  }

  /** Starts a server that ends with the test, and waits for the line of stderr that says it is ready. */
  async start(command, args, env, ready) {
    const child = spawn(command, args, { cwd: this.root, env: { ...this.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
    const ended = once(child, "exit");
    this.#cleanups.push(() => (child.kill(), ended));
    let stderr = "";
    child.stderr.on("data", (text) => (stderr += text));
    await until(() => ready.test(stderr) || child.exitCode !== null);
    return { child, said: (stderr.match(ready) ?? assert.fail(stderr))[1] };
  }

  async listen(args, env = { ASF_TOKEN: TOKEN }) {
    const { child, said } = await this.start(ASF, ["serve", "--http", "0", ...args], env, /Serving MCP at (\S+)\n/);
    return { child, url: new URL(said) };
  }

  /** A client of `asf serve`, from the SDK's first major version unless `sdk` holds another's classes. */
  async serve(transport, args, sdk = {}) {
    if (transport === "stdio") return this.connect({ command: ASF, args: ["serve", ...args] }, sdk);
    const { child, url } = await this.listen(args);
    const requestInit = { headers: { Authorization: `Bearer ${TOKEN}` } };
    const client = await this.#client(new (sdk.Http ?? StreamableHTTPClientTransport)(url, { requestInit }), sdk);
    return Object.assign(client, { pid: child.pid });
  }

  async connect(entry, sdk = {}) {
    const transport = new (sdk.Stdio ?? StdioClientTransport)({ ...entry, cwd: this.root, env: this.env, stderr: "ignore" });
    return Object.assign(await this.#client(transport, sdk), { pid: transport.pid });
  }

  async #client(transport, sdk) {
    const client = new (sdk.Client ?? Client)({ name: "test", version: "1" }, sdk.options);
    this.#cleanups.push(() => client.close());
    await client.connect(transport);
    return client;
  }
}

/** The JSON that one of asf's own tools answers with. */
export async function ask(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  return JSON.parse(result.content[0].text);
}

/** Why a call failed. */
export async function refusal(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, true, JSON.stringify(result));
  return JSON.parse(result.content[0].text).error;
}

export const ids = (list) => list.map((item) => item.id);
export const names = (list) => list.map((item) => item.name);

export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    assert.ok(tries < 1500, `never came true: ${condition}`);
    await sleep(20);
  }
}

/** A process that has ended counts as gone, even if nothing has reaped it yet. */
export function isGone(pid) {
  try {
    return /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}
