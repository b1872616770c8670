// Written by asf install. Has asf choose what the listings describe; on any failure they stay whole.
const COMMAND = ["{{argv}}"];
const OPTIONS = { listing: "{{listing}}" };

/**
 * @typedef {{ text: string, agentId?: string }} Attachment
 * @typedef {(argv: string[], options: { stdin: string, timeoutMs: number }) => Promise<{ stdout: string }>} Run
 * @typedef {{ process: { run: Run }, session: { id: () => Promise<string>, turns: () => Promise<number> } }} Host
 * @typedef {($: Host, event: Attachment, next: (event: Attachment) => unknown) => unknown} Handler
 */

/** @type {($: Host, name: string, fields: object) => Promise<{ text?: string }>} */
const send = async ($, name, fields) => {
  try {
    const stdin = JSON.stringify({ hook_event_name: name, session_id: await $.session.id(), ...OPTIONS, ...fields });
    return JSON.parse((await $.process.run(COMMAND, { stdin, timeoutMs: 5000 })).stdout);
  } catch {
    // asf is gone, or has nothing to change.
    return {};
  }
};

/** @param {(event: string, ...matcherAndHandler: [Handler] | [{ type: string }, Handler]) => void} on */
export const register = (on) => {
  on("prompt.attachment", { type: "skill_listing" }, async ($, listing, next) => {
    const { text } = await send($, "SkillListing", { text: listing.text, agent_id: listing.agentId });
    return next({ ...listing, text: text ?? listing.text });
  });
  on("prompt.attachment", { type: "agent_listing_delta" }, async ($, listing, next) => {
    const { text } = await send($, "AgentListing", { text: listing.text, agent_id: listing.agentId });
    return next({ ...listing, text: text ?? listing.text });
  });
  // The count shows asf when a prompt was blocked or the conversation was rewound, and its hints went with it.
  on("prompt.submit", async ($, prompt, next) => {
    await send($, "TurnCount", { turns: await $.session.turns() });
    return next(prompt);
  });
};
