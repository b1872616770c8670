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
    const texts = Object.entries(JSON.parse(stdout)).filter(([, value]) => typeof value === "string");
    // `text` replaces a part of the system prompt, so it has to hold a listing still.
    return Object.fromEntries(texts.filter(([key, value]) => key !== "text" || value.includes("</available_skills>")));
  } catch {
    return {};
  }
};
