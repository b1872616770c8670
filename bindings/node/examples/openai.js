// Sends an OpenAI model only the tools that fit a task, and maps its call back to a skill.
// Usage: OPENAI_API_KEY=... node openai.js INDEX_DIR TASK

import OpenAI from "openai";
import { JITRouter } from "agent-skill-finder/router";

const [indexDir, task = ""] = process.argv.slice(2);
const { bundle } = await new JITRouter({ indexDir }).find({ task });

const completion = await new OpenAI().chat.completions.create({
  model: "gpt-5-mini",
  messages: [{ role: "user", content: task }],
  tools: bundle.toOpenAI(),
});
for (const call of completion.choices[0]?.message.tool_calls ?? []) {
  if (call.type === "function") console.log(bundle.skillId(call.function.name), call.function.arguments);
}
