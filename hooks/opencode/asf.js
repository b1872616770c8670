// Written by asf install. Has asf choose the listing and route prompts and actions; on any failure nothing changes.
import { send } from "../send.js";

const ROUTED_TOOLS = ["skill", "read", "edit", "write", "apply_patch", "bash"];

/**
 * A handler that throws would fail the prompt.
 * @type {<Arguments extends unknown[]>(handler: (...args: Arguments) => Promise<void>) => typeof handler}
 */
const safely = (handler) => async (...args) => handler(...args).catch(() => {});

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Asf = async ({ client, directory }) => {
  /** @type {Map<string, string>} The command that each conversation's next message is the expansion of. */
  const commands = new Map();
  /** @type {Map<string | undefined, object[] | undefined>} Which skills each conversation's agent may load. */
  const rules = new Map();
  /** @param {string} agent */
  const rulesOf = async (agent) => {
    const { data } = await client.app.agents();
    const all = data?.find(({ name }) => name === agent)?.permission;
    if (!Array.isArray(all)) return undefined;
    // An agent that is denied every tool but a few may still read a skill's file.
    return all.filter(({ permission, action }) => permission === "skill" || (permission === "*" && action !== "deny"));
  };
  /** @type {(id: string | undefined, name: string, fields?: object) => ReturnType<typeof send>} */
  const ask = async (id, name, fields) => {
    const reply = await send(name, { session_id: id, cwd: directory, skill_rules: rules.get(id), ...fields });
    if (reply.summary) client.tui.showToast({ body: { message: reply.summary, variant: "info" } }).catch(() => {});
    return reply;
  };
  return {
    "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
      const at = system.findLastIndex((text) => text.includes("<available_skills>"));
      if (at >= 0) system[at] = (await ask(sessionID, "Listing", { text: system[at] })).text ?? system[at];
    }),
    "command.execute.before": safely(async ({ sessionID, command }) => void commands.set(sessionID, `/${command}`)),
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const typed = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []));
      const prompt = commands.get(sessionID) ?? typed.join("\n");
      commands.delete(sessionID);
      rules.set(sessionID, await rulesOf(message.agent).catch(() => undefined));
      const { context: text } = await ask(sessionID, "Prompt", { prompt, turn: message.id, agent_type: message.agent });
      // Parts are sorted by id, and the hint follows the prompt.
      const id = `${parts[parts.length - 1].id}z`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),
    "tool.execute.after": safely(async ({ sessionID, tool, args }, result) => {
      if (!ROUTED_TOOLS.includes(tool)) return;
      const { context } = await ask(sessionID, "Action", { tool_name: tool, tool_input: args });
      if (context) result.output += `\n\n${context}`;
    }),
    event: safely(async ({ event: { type, properties } }) => {
      if (type === "session.compacted") await ask(properties.sessionID, "Forget");
      if (type === "message.removed") await ask(properties.sessionID, "Rewind", { turn: properties.messageID });
    }),
  };
};
