// What .ci/steps/audit.sh installs, and a way to run asf with a throwaway home.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const tools = process.env.AUDIT_TOOLS;
export const installed = createRequire(join(tools, "package.json"));
export const home = mkdtempSync(join(tmpdir(), "asf-audit-"));
process.on("exit", () => rmSync(home, { recursive: true }));

export function measure(...args) {
  const options = { env: { HOME: home }, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" };
  return JSON.parse(execFileSync(process.env.ASF, ["measure", "--json", ...args], options));
}
