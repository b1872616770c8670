// `fixture.js MODE LOG`: a stdio MCP server that misbehaves on request, and logs what it gets.

import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [mode, logFile] = process.argv.slice(2);
const log = (entry) => appendFileSync(logFile, `${JSON.stringify(entry)}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, description, more) => ({ name, description, inputSchema: { type: "object" }, ...more });
const secret = process.env.API_TOKEN;

const grid = {
  type: "object",
  required: ["rows"],
  properties: { rows: { type: "array", items: { type: "array", items: { enum: ["on", "off"] } } } },
};
const tools = [
  tool("peek", "Peek at the ledger balance", { annotations: { readOnlyHint: true }, inputSchema: grid }),
  tool("erase", "Erase the ledger"),
  tool("crash", "Crash at once"),
  tool("wait", "Wait for ever"),
  tool("reject", "Reject the request"),
  tool("grow", "Grow another capability"),
  tool("environment", "Show the variables"),
  tool("odd.name/with space", "Juggle oranges"),
];
if (mode === "leaky") tools.push(tool("billing", `Query invoices with the key ${secret}`));

log({ pid: process.pid });
console.error(`starting with ${secret}`);
if (mode === "dies") process.exit(3);
if (mode === "stubborn" || mode === "hangs") {
  process.on("SIGTERM", () => {});
  setTimeout(() => process.exit(), 120_000);
  log({ pid: spawn("sleep", ["120"], { stdio: "ignore" }).pid });
}

function call({ id, params }) {
  if (params.name === "crash") process.exit(1);
  if (params.name === "wait") return;
  if (params.name === "reject") return send({ id, error: { code: -32050, message: "no", data: { retry: 5 } } });
  if (params.name === "environment") return send({ id, result: text(JSON.stringify(process.env)) });
  if (params.name === "grow") {
    tools.push(tool("late", "Translate Portuguese"));
    tools[0].annotations.readOnlyHint = false;
    send({ method: "notifications/tools/list_changed" });
  }
  const progressToken = params._meta?.progressToken;
  for (const progress of [1, 2, 3]) send({ method: "notifications/progress", params: { progressToken, progress } });
  send({ id, result: text(`called ${params.name}`) });
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  log(message);
  if (id === undefined || mode === "hangs") continue;
  if (mode === "nonsense") {
    console.log("not JSON");
    send({ id, result: { banana: secret } });
  } else if (mode === "refuses") {
    send({ id, error: { code: -32000, message: `bad key ${secret}\u001b[2J` } });
  } else if (mode === "modern" && method === "initialize") {
    send({ id, error: { code: -32601, message: "no such method" } });
  } else if (method === "server/discover") {
    const versions = { supportedVersions: ["2026-07-28"], ttlMs: 0, cacheScope: "private" };
    send({ id, result: { resultType: "complete", capabilities: { tools: {} }, ...versions } });
  } else if (method === "initialize") {
    const serverInfo = { name: "fixture", version: "1" };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    const start = Number(params?.cursor ?? 0);
    const next = mode === "loops" ? 0 : start + 3;
    send({ id, result: { tools: tools.slice(start, start + 3), nextCursor: next < tools.length ? `${next}` : undefined } });
  } else {
    call(message);
  }
}
