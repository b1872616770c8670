import { type Answer, type Found, manifestOf, type Router } from "./native.js";
import type { AnthropicTool, Entry, GeminiTool, Manifest, McpTool, OpenAITool, Plan, Ranked, Step } from "./types.js";

/** The skills for one task. */
export class SkillBundle {
  /** The best match first, each match followed by what it brought in. */
  readonly manifests: Manifest[];
  /** The same skills, each with its path and the reason why it is here. */
  readonly entries: Entry[];
  /** The same skills in running order. */
  readonly steps: Step[];
  readonly plan: Plan;
  /** The best ten, even when the bundle is empty. */
  readonly ranking: Ranked[];
  /** An estimate of what the tools take. */
  readonly tokens: number;
  /** Cycles, missing prerequisites, unmet inputs and an exceeded budget, in words. */
  readonly warnings: string[];
  readonly #router: Router;
  readonly #found: Found;

  /** @internal */
  constructor(router: Router, found: Found, { bundle, plan, ranking, tokens, warnings }: Answer) {
    this.#router = router;
    this.#found = found;
    this.manifests = bundle.map(({ id }) => manifestOf(router, id));
    this.entries = bundle;
    const capabilities = new Map(this.manifests.map(({ id, capability }) => [id, capability]));
    this.steps = plan.map(({ id, after }, at) => {
      const { inputs = [], outputs = [] } = capabilities.get(id) ?? {};
      return { step: at + 1, skill: id, inputs, outputs, dependsOn: after };
    });
    this.plan = {
      deadlocks: plan.flatMap(({ id, deadlocks = [] }) => deadlocks.map((other): [string, string] => [id, other])),
      ioViolations: plan.flatMap(({ id, mismatches = [] }) => mismatches.map(({ from }) => ({ from, to: id }))),
    };
    this.ranking = ranking;
    this.tokens = tokens;
    this.warnings = warnings;
  }

  /** The `tools` of a request to Anthropic's Messages API. */
  toAnthropic(): AnthropicTool[] {
    return JSON.parse(this.#found.tools("anthropic"));
  }

  /** The `tools` of a request to OpenAI's Chat Completions API. */
  toOpenAI(): OpenAITool[] {
    return JSON.parse(this.#found.tools("openai"));
  }

  /** The `tools` of a request to the Gemini API. */
  toGemini(): GeminiTool[] {
    return JSON.parse(this.#found.tools("gemini"));
  }

  /** The `tools` of a reply to MCP's `tools/list`. */
  toMcp(): McpTool[] {
    return JSON.parse(this.#found.tools("mcp"));
  }

  /** The id of the skill behind a tool that a model called, in this bundle or any other of the same index. */
  skillId(toolName: string): string | undefined {
    return this.#router.skillId(toolName) ?? undefined;
  }
}
