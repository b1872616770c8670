import { absolute, addon, count, manifestOf } from "./native.js";
import type { Manifest } from "./types.js";

export * from "./router.js";

export interface BuildOptions {
  /** The folder for the index, which is created if need be. Default: the working directory. */
  rootDir?: string;
  /** Folders of skills, notes or manifests, or such files, to index as well. */
  sources?: string[];
}

export interface BuildReport {
  /** How many skills the index holds. */
  count: number;
  /** A line for each file that was left out or has a flaw. */
  problems: string[];
}

/** Compiles manifests or MCP tools, and any `sources`, into an index. It does not block the event loop. */
export async function buildIndex(manifests: object[], options: BuildOptions = {}): Promise<BuildReport> {
  const { rootDir = ".", sources = [] } = options;
  if (!Array.isArray(manifests)) throw new TypeError("buildIndex takes an array of manifests, which may be empty");
  if (!Array.isArray(sources)) throw new TypeError("sources must be an array of paths");
  return JSON.parse(await addon.buildIndex(JSON.stringify(manifests), sources.map(absolute), absolute(rootDir)));
}

/** Stage 1 alone: the manifests that share words with `query`, best first, and 100 at most. */
export async function recall(query: string, topK = 100, { rootDir = "." } = {}): Promise<Manifest[]> {
  const router = new addon.Router(absolute(rootDir));
  return router.recall(query).slice(0, count("topK", topK)).map((id) => manifestOf(router, id));
}
