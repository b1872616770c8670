// Compiles the addon and both executables into native/, for the platform that this runs on.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { basename } from "node:path";

/**
 * Builds with these arguments, and gives the paths of the files of this kind.
 * @param {"bin" | "cdylib"} kind
 * @param {string[]} args
 * @returns {string[]}
 */
function build(kind, args) {
  const log = execFileSync("cargo", ["build", "--locked", "--message-format=json-render-diagnostics", ...args], {
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = log.trim().split("\n").map((line) => JSON.parse(line));
  const artifacts = messages.filter((message) => message.filenames && message.target.kind.includes(kind));
  return artifacts.map((artifact) => artifact.executable ?? artifact.filenames[0]);
}

rmSync("native", { recursive: true, force: true });
mkdirSync("native");
for (const addon of build("cdylib", ["--profile=optimized"])) copyFileSync(addon, "native/asf.node");
for (const executable of build("bin", ["--release", "--manifest-path", "../../Cargo.toml"])) {
  copyFileSync(executable, `native/${basename(executable)}`);
}
for (const notice of ["LICENSE", "NOTICE"].filter((name) => existsSync(`../../${name}`))) {
  copyFileSync(`../../${notice}`, notice);
}
