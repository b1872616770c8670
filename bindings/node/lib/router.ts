import { statSync } from "node:fs";
import { join } from "node:path";

import { SkillBundle } from "./bundle.js";
import { absolute, addon, type Answer, count, type Request, type Router } from "./native.js";
import type { Timings } from "./types.js";

export type { SkillBundle };
export type * from "./types.js";

/** One score for each text, on any scale, higher for a better fit. A text is a skill's id and description. */
export type RerankerFn = (task: string, texts: string[]) => Iterable<number> | Promise<Iterable<number>>;

export interface RouterOptions {
  /** The folder of the index; `~` is the home folder. Default: the working directory. */
  indexDir?: string;
  /** Replaces stage 2 alone. It is not called where nothing matches. */
  rerankerFn?: RerankerFn;
}

export interface FindOptions {
  task: string;
  /** The estimated tokens that the tools may take. The best match and its prerequisites always come. Default: 4000. */
  tokenBudget?: number;
  /** The most skills, not counting their prerequisites. Default: 5. */
  maxSkills?: number;
  /** Answers as a hook does, with an empty bundle for small talk and weak matches. Default: the best matches anyway. */
  sensitivity?: "quiet" | "normal" | "eager";
}

/** Finds the skills for a task. The index is opened on first use, and again whenever it is replaced. */
export class JITRouter {
  readonly #dir: string;
  readonly #rerankerFn?: RerankerFn;
  #opened?: { stamp: string; router: Router };

  constructor({ indexDir = ".", rerankerFn }: RouterOptions = {}) {
    this.#dir = absolute(indexDir);
    this.#rerankerFn = rerankerFn;
  }

  async find(options: FindOptions): Promise<{ bundle: SkillBundle; timings: Timings }> {
    const request = toRequest(options);
    const router = this.#open();
    const started = performance.now();
    const scores = this.#rerankerFn && (await score(this.#rerankerFn, request.task, router.texts(request)));
    const scored = performance.now();
    const found = router.find(request, scores ?? undefined);
    const routed = performance.now();
    const answer: Answer = JSON.parse(found.answer());
    const bundle = new SkillBundle(router, found, answer);
    const ended = performance.now();
    const rerank = answer.timings.rerank + scored - started;
    return { bundle, timings: { ...answer.timings, rerank, hydrate: ended - routed, total: ended - started } };
  }

  #open(): Router {
    const stat = (name: string) => statSync(join(this.#dir, name), { throwIfNoEntry: false });
    const file = stat("index.asf") ?? stat("_index.json");
    const stamp = `${file?.ino} ${file?.size} ${file?.mtimeMs}`;
    if (this.#opened?.stamp !== stamp) this.#opened = { stamp, router: new addon.Router(this.#dir) };
    return this.#opened.router;
  }
}

function toRequest(options: FindOptions): Request {
  if (typeof options?.task !== "string") throw new TypeError("find takes { task }, where task is a string");
  const { task, tokenBudget, maxSkills, sensitivity } = options;
  return { task, budget: count("tokenBudget", tokenBudget), maxSkills: count("maxSkills", maxSkills), sensitivity };
}

async function score(rerankerFn: RerankerFn, task: string, texts: string[]): Promise<number[]> {
  try {
    const given = texts.length > 0 ? await rerankerFn(task, texts) : [];
    const scores = given?.[Symbol.iterator] && [...given];
    if (scores?.every((value) => typeof value === "number")) return scores;
    throw new TypeError("it has to return an array of numbers");
  } catch (cause) {
    throw new Error(`the reranker failed: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}
