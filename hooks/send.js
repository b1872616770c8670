import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = ["{{argv}}"];
let hasHung = false;

/**
 * Sends asf an event. The reply is empty if asf has nothing to say, is gone or hangs. Once it has hung, it is left alone.
 * @type {(name: string, fields: object) => Promise<{ text?: string, context?: string, summary?: string }>}
 */
export const send = async (name, fields) => {
  if (hasHung) return {};
  try {
    const stdout = await new Promise((resolve) => {
      const limits = /** @type {const} */ ({ timeout: 10_000, killSignal: "SIGKILL", maxBuffer: 64 << 20 });
      const child = execFile(PROGRAM, ARGUMENTS, { ...limits, windowsHide: true }, (error, output) => {
        hasHung ||= error?.killed === true;
        resolve(error ? "" : output);
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: name, ...fields }));
    });
    return Object.fromEntries(Object.entries(JSON.parse(stdout)).filter(([, value]) => typeof value === "string"));
  } catch {
    return {};
  }
};
