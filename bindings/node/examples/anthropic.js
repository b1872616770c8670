// Sends Claude only the tools that fit a task, and maps its call back to a skill.
// Usage: ANTHROPIC_API_KEY=... node anthropic.js INDEX_DIR TASK

import Anthropic from "@anthropic-ai/sdk";
import { JITRouter } from "agent-skill-finder/router";

const [indexDir, task = ""] = process.argv.slice(2);
const { bundle } = await new JITRouter({ indexDir }).find({ task });

const message = await new Anthropic().messages.create({
  model: "claude-sonnet-4-6",
  max_tokens: 1024,
  messages: [{ role: "user", content: task }],
  tools: bundle.toAnthropic(),
});
for (const block of message.content) {
  if (block.type === "tool_use") console.log(bundle.skillId(block.name), JSON.stringify(block.input));
}
