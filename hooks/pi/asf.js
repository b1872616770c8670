// Written by asf install. Has asf choose the listing and route prompts and actions; on any failure nothing changes.
import process from "node:process";
import { send } from "../send.js";

const ROUTED_TOOLS = ["read", "edit", "write", "bash", "powershell"];
const WANTS_NO_SKILLS = process.argv.some((argument) => argument === "--no-skills" || argument === "-ns");
/** Whether the model has a tool with which to load a skill. */
let canRead = true;

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */

/** @type {(context: Context, name: string, fields?: object) => ReturnType<typeof send>} */
const ask = async (context, name, fields) => {
  if (WANTS_NO_SKILLS || !canRead) return {};
  try {
    const { cwd, sessionManager: session } = context;
    // Trust may be given for one run. A search that the model runs inherits this too.
    process.env.ASF_PI_TRUSTS = context.isProjectTrusted() ? cwd : "";
    const ids = { session_id: session.getSessionId(), turn: session.getLeafId() };
    const reply = await send(name, { cwd, transcript_path: session.getSessionFile(), ...ids, ...fields });
    if (reply.summary) context.ui.notify(reply.summary, "info");
    return reply;
  } catch {
    return {};
  }
};

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default (pi) => {
  pi.on("before_agent_start", async (event, context) => {
    const options = event.systemPromptOptions;
    canRead = options.selectedTools?.some((tool) => ["read", "bash", "powershell"].includes(tool)) ?? true;
    const section = /.*\n<skills>\n(.*)\n<\/skills>/s.exec(event.systemPrompt)?.[1];
    const { text } = section ? await ask(context, "Listing", { text: section }) : {};
    if (section && text) {
      options.sections.skills = text;
      // Another extension may have replaced the whole prompt, and sections then count for nothing.
      options.forceSystemPrompt &&= options.forceSystemPrompt.replace(section, () => text);
    }
    const reply = "prompt" in event ? await ask(context, "Prompt", { prompt: event.prompt }) : {};
    return reply.context ? { message: { customType: "asf", content: reply.context, display: false } } : undefined;
  });
  pi.on("tool_result", async ({ toolName, input, content, structuredContent, isError, parentToolCallId }, context) => {
    // The result of a nested call goes to a script, and not to the model.
    if (isError || parentToolCallId || !ROUTED_TOOLS.includes(toolName)) return undefined;
    const { context: text } = await ask(context, "Action", { tool_name: toolName, tool_input: input });
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });
  pi.on("session_compact", async (_, context) => void (await ask(context, "Forget")));
  pi.on("session_tree", async (_, context) => void (await ask(context, "Forget")));
};
