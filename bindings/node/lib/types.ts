/** A skill or tool, as `asf schema` describes it. Keys that asf does not know are kept. */
export interface Manifest {
  id: string;
  name: string;
  description: string;
  version?: string;
  risk?: string;
  inputSchema?: ObjectSchema;
  /** Inputs and outputs are written `name:type`. */
  capability: { type?: string; inputs: string[]; outputs: string[] };
  graph: { depends_on: string[]; complements: string[]; co_used_with: string[] };
  [key: string]: unknown;
}

/** A skill of the bundle, and why it is there. */
export interface Entry {
  id: string;
  description: string;
  /** The file that it came from; empty for a manifest that was passed in memory. */
  path: string;
  reason: "match" | "depends_on" | "related" | "flow" | "pinned";
  /** The estimated probability that suggesting it is right, from 0 to 1. */
  confidence: number;
  /** The id of the skill that brought it in. */
  via?: string;
  caveat?: "muted" | "manual_only" | "in_conflict";
}

/** A skill in running order. */
export interface Step {
  /** From 1. */
  step: number;
  /** The skill's id. */
  skill: string;
  inputs: string[];
  outputs: string[];
  /** The ids of the earlier steps that it has to wait for. */
  dependsOn: string[];
}

/** What is wrong with the order of the steps. */
export interface Plan {
  /** Pairs of ids that wait for each other, directly or not. */
  deadlocks: [string, string][];
  /** `from` gives an input of `to`, but with another type. */
  ioViolations: { from: string; to: string }[];
}

/** A skill and how well it matches. Scores are comparable only within one bundle. */
export interface Ranked {
  id: string;
  score: number;
  /** The estimated probability that suggesting it is right, from 0 to 1. */
  confidence: number;
}

/** Milliseconds. */
export interface Timings {
  recall: number;
  /** Includes the wait for `rerankerFn`. */
  rerank: number;
  graph: number;
  plan: number;
  /** Making the JavaScript objects. */
  hydrate: number;
  total: number;
}

export interface ObjectSchema {
  type: "object";
  properties?: Record<string, object>;
  required?: string[];
  [keyword: string]: unknown;
}

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: ObjectSchema;
}

export interface OpenAITool {
  type: "function";
  function: { name: string; description: string; parameters: ObjectSchema };
}

export interface GeminiTool {
  functionDeclarations: { name: string; description: string; parameters?: object; parametersJsonSchema?: object }[];
}

export interface McpTool {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  [field: string]: unknown;
}
