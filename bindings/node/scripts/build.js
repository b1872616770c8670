// Compiles the addon and the `asf` executable into native/, for the platform that this runs on.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { basename } from "node:path";

/**
 * Builds in release mode, and gives the path of the one file of this kind.
 * @param {"bin" | "cdylib"} kind
 * @param {string[]} args
 * @returns {string}
 */
function build(kind, args) {
  const log = execFileSync("cargo", ["build", "--release", "--message-format=json-render-diagnostics", ...args], {
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = log.trim().split("\n").map((line) => JSON.parse(line));
  const artifact = messages.findLast((message) => message.filenames && message.target.kind.includes(kind));
  return artifact.executable ?? artifact.filenames[0];
}

rmSync("native", { recursive: true, force: true });
mkdirSync("native");
copyFileSync(build("cdylib", []), "native/asf.node");
const executable = build("bin", ["--locked", "--manifest-path", "../../Cargo.toml"]);
copyFileSync(executable, `native/${basename(executable)}`);
for (const notice of ["LICENSE", "NOTICE"].filter((name) => existsSync(`../../${name}`))) {
  copyFileSync(`../../${notice}`, notice);
}
