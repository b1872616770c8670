// The time that the gateway adds to a tool call over stdio.
//
//     node eval/gateway_latency.mjs target/release/asf [CALLS]
//
// One client calls an echo tool of a 200-tool server in turn directly, under its name at the gateway, and
// through call_tool, so that all three meet the same noise. This file is the server too.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const WARM_UP = 200;
const PAYLOAD_BYTES = [100, 100_000];
const PEER = { name: "benchmark", version: "1" };
const SERVER = { command: process.execPath, args: [fileURLToPath(import.meta.url), "--serve"] };

/** @typedef {(method: string, params: object) => Promise<any>} Request */

/** @param {object} message */
const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

async function serve() {
  const inputSchema = { type: "object", properties: { text: { type: "string" } } };
  const tools = Array.from({ length: 200 }, (_, n) => ({ name: `echo_${n}`, description: "Echo", inputSchema }));
  for await (const text of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(text);
    if (method === "initialize") {
      const result = { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: PEER };
      process.stdout.write(line({ id, result }));
    } else if (method === "tools/list") {
      process.stdout.write(line({ id, result: { tools } }));
    } else if (method === "tools/call") {
      process.stdout.write(line({ id, result: { content: [{ type: "text", text: params.arguments.text }] } }));
    }
  }
}

/**
 * @param {{command: string, args: string[]}} server
 * @param {string} home
 * @returns {Promise<{request: Request, close: () => Promise<unknown>}>}
 */
async function connect({ command, args }, home) {
  const child = spawn(command, args, { cwd: home, env: { HOME: home }, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  /** @type {Request} */
  const request = async (method, params) => {
    child.stdin.write(line({ id: ++id, method, params }));
    return JSON.parse((await replies.next()).value).result;
  };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: PEER });
  child.stdin.write(line({ method: "notifications/initialized" }));
  return { request, close: () => (child.stdin.end(), once(child, "exit")) };
}

/**
 * @param {Record<string, (args: object) => Promise<any>>} ways
 * @param {number} bytes
 * @param {number} calls
 */
async function compare(ways, bytes, calls) {
  const text = "x".repeat(bytes);
  const runs = Object.entries(ways).map(([way, call]) => ({ way, call, times: /** @type {number[]} */ ([]) }));
  for (let round = -WARM_UP; round < calls; round++) {
    for (const { way, call, times } of runs) {
      const started = performance.now();
      const result = await call({ text });
      if (round >= 0) times.push(performance.now() - started);
      if (result.content[0].text !== text) throw new Error(`${way} answered ${JSON.stringify(result)}`);
    }
  }
  /** @type {(times: number[], share: number) => number} */
  const quantile = (times, share) => times.sort((a, b) => a - b)[Math.floor(share * times.length)];
  for (const { way, times } of runs) {
    const figures = [quantile(times, 0.5), quantile(times, 0.99), quantile(times, 0.5) - quantile(runs[0].times, 0.5)];
    console.log(`| ${bytes} | ${way} | ${figures.map((figure) => figure.toFixed(3)).join(" | ")} |`);
  }
}

/**
 * @param {string} asf
 * @param {number} calls
 */
async function measure(asf, calls) {
  const home = mkdtempSync(join(tmpdir(), "asf-latency-"));
  writeFileSync(join(home, "servers.json"), JSON.stringify({ mcpServers: { up: SERVER } }));
  const direct = await connect(SERVER, home);
  const gateway = await connect({ command: resolve(asf), args: ["serve", "--upstream", "servers.json"] }, home);
  /** @type {(peer: {request: Request}, name: string, args: object) => Promise<any>} */
  const call = (peer, name, args) => peer.request("tools/call", { name, arguments: args });
  /** @type {Parameters<typeof compare>[0]} */
  const ways = {
    direct: (args) => call(direct, "echo_199", args),
    gateway: (args) => call(gateway, "up__echo_199", args),
    call_tool: (args) => call(gateway, "call_tool", { name: "up__echo_199", arguments: args }),
  };
  console.log("| Bytes each way | Route | Median ms | p99 ms | Added to the median |\n|---|---|---|---|---|");
  for (const bytes of PAYLOAD_BYTES) await compare(ways, bytes, calls);
  await Promise.all([direct.close(), gateway.close()]);
  rmSync(home, { recursive: true });
}

const [first, calls = "2000"] = process.argv.slice(2);
if (first === undefined) {
  console.error("usage: node eval/gateway_latency.mjs ASF [CALLS]");
  process.exit(2);
}
await (first === "--serve" ? serve() : measure(first, Number(calls)));
