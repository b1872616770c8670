// Written by asf install. Has asf trim the skill listing; on any failure the listing stays whole.
const COMMAND = ["{{argv}}"];

/**
 * @typedef {{ text: string }} Attachment
 * @typedef {(argv: string[], options: { stdin: string, timeoutMs: number }) => Promise<{ stdout: string }>} Run
 * @typedef {($: { process: { run: Run } }, attachment: Attachment, next: (attachment: Attachment) => unknown) => unknown} Handler
 */

/** @param {(event: string, matcher: { type: string }, handler: Handler) => void} on */
export const register = (on) => {
  on("prompt.attachment", { type: "skill_listing" }, async ($, attachment, next) => {
    let text = attachment.text;
    try {
      const stdin = JSON.stringify({ hook_event_name: "SkillListing", listing: "{{listing}}", text });
      const { stdout } = await $.process.run(COMMAND, { stdin, timeoutMs: 5000 });
      text = JSON.parse(stdout).text ?? text;
    } catch {
      // asf is gone, or had nothing to trim.
    }
    return next({ ...attachment, text });
  });
};
