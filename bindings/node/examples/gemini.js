// Sends Gemini only the tools that fit a task, and maps its call back to a skill.
// Usage: GEMINI_API_KEY=... node gemini.js INDEX_DIR TASK

import { GoogleGenAI } from "@google/genai";
import { JITRouter } from "agent-skill-finder/router";

const [indexDir, task = ""] = process.argv.slice(2);
const { bundle } = await new JITRouter({ indexDir }).find({ task });

const response = await new GoogleGenAI({}).models.generateContent({
  model: "gemini-flash-latest",
  contents: task,
  config: { tools: bundle.toGemini() },
});
for (const { name = "", args } of response.functionCalls ?? []) {
  console.log(bundle.skillId(name), JSON.stringify(args));
}
