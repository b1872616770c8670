// The addon that ../src/lib.rs defines.

import { createRequire } from "node:module";
import { homedir } from "node:os";
import { resolve } from "node:path";

import type { Entry, Manifest, Ranked, Timings } from "./types.js";

export interface Request {
  task: string;
  budget?: number;
  maxSkills?: number;
  sensitivity?: string;
}

/** The output of `asf query --json`. */
export interface Answer {
  ranking: Ranked[];
  bundle: Entry[];
  plan: { id: string; after: string[]; mismatches?: { from: string }[]; deadlocks?: string[] }[];
  tokens: number;
  warnings: string[];
  timings: Omit<Timings, "hydrate">;
}

export interface Found {
  answer(): string;
  tools(format: "anthropic" | "openai" | "gemini" | "mcp"): string;
}

export interface Router {
  recall(task: string): string[];
  manifest(id: string): string;
  skillId(toolName: string): string | null;
  texts(request: Request): string[];
  find(request: Request, scores?: number[]): Found;
}

interface Addon {
  Router: new (dir: string) => Router;
  buildIndex(manifests: string, sources: string[], dir: string): Promise<string>;
}

export const addon: Addon = createRequire(import.meta.url)("../native/asf.node");

/** An absolute path, with a leading `~` read as the home folder. */
export function absolute(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, homedir));
}

/** asf leaves empty groups out, and callers of the Node tool count on them. */
export function manifestOf(router: Router, id: string): Manifest {
  const manifest = JSON.parse(router.manifest(id));
  manifest.capability ??= { inputs: [], outputs: [] };
  manifest.graph ??= { depends_on: [], complements: [], co_used_with: [] };
  return manifest;
}

/** Passed on as it is, a negative number would wrap around and a fraction be cut without a word. */
export function count(name: string, value: number | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (value === Infinity || (Number.isInteger(value) && value >= 0)) return Math.min(value, 2 ** 32 - 1);
  throw new RangeError(`${name} must be a whole number from 0 up, not ${String(value)}`);
}
