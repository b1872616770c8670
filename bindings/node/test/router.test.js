// Tests the package as `npm pack` last built it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { buildIndex, recall } from "agent-skill-finder";
import { JITRouter } from "agent-skill-finder/router";

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const home = fs.mkdtempSync(join(tmpdir(), "asf-"));
process.env.HOME = process.env.USERPROFILE = home;
after(() => fs.rmSync(home, { recursive: true }));

const REVIEW = [
  { id: "github-auth", description: "Sign in to GitHub", capability: { outputs: ["token:string"] } },
  {
    id: "pr-reviewer",
    description: "Review a pull request",
    capability: { inputs: [{ name: "token", type: "string" }] },
    graph: { depends_on: ["github-auth"] },
    compatibility: { gemini: true },
  },
  { id: "book-critic", description: "Review a novel" },
];
const task = "review my pull request";
const ids = (skills) => skills.map(({ id }) => id);
const folder = () => fs.mkdtempSync(join(home, "index-"));

async function routerOver(manifests, rerankerFn) {
  const rootDir = folder();
  await buildIndex(manifests, { rootDir });
  return new JITRouter({ indexDir: rootDir, rerankerFn });
}

test("find gives the Node tool's shapes", async () => {
  const { bundle, timings } = await (await routerOver(REVIEW)).find({ task, maxSkills: 1 });
  assert.deepEqual(ids(bundle.manifests), ["pr-reviewer", "github-auth"]);
  assert.deepEqual(bundle.manifests[0].compatibility, { gemini: true });
  assert.deepEqual(bundle.manifests[1].graph.depends_on, []);
  assert.deepEqual(bundle.steps, [
    { step: 1, skill: "github-auth", inputs: [], outputs: ["token:string"], dependsOn: [] },
    { step: 2, skill: "pr-reviewer", inputs: ["token:string"], outputs: [], dependsOn: ["github-auth"] },
  ]);
  assert.deepEqual(bundle.plan, { deadlocks: [], ioViolations: [] });
  assert.equal(bundle.skillId(bundle.toAnthropic()[0].name), "pr-reviewer");
  assert.equal(bundle.skillId("made_up"), undefined);
  for (const stage of ["recall", "rerank", "graph", "hydrate", "total"]) assert.ok(timings[stage] >= 0, stage);
});

test("the plan names cycles and mismatched types", async () => {
  const router = await routerOver([
    { id: "hen", description: "Lay eggs", capability: { inputs: ["chick:bird"] }, graph: { depends_on: ["egg"] } },
    { id: "egg", description: "Hatch", capability: { outputs: ["chick:int"] }, graph: { depends_on: ["hen"] } },
  ]);
  const { bundle } = await router.find({ task: "lay" });
  assert.deepEqual(bundle.plan, { deadlocks: [["egg", "hen"]], ioViolations: [{ from: "egg", to: "hen" }] });
});

test("answers equal the command line's", async () => {
  const indexDir = folder();
  await buildIndex([], { rootDir: indexDir, sources: [inRepository("manifests")] });
  const router = new JITRouter({ indexDir });
  const asf = (...args) => {
    const options = { cwd: home, env: { HOME: home, USERPROFILE: home }, stdio: "pipe" };
    return JSON.parse(execFileSync(inRepository("bindings/node/native/asf"), ["query", "--index-dir", indexDir, ...args], options));
  };
  const lines = fs.readFileSync(inRepository("eval/starter.jsonl"), "utf8").trim().split("\n");
  for (const { query } of lines.filter((_, at) => at % 5 === 0).map((line) => JSON.parse(line))) {
    const { bundle } = await router.find({ task: query });
    const answer = asf("--search", "--json", query);
    assert.deepEqual([bundle.ranking, bundle.entries, bundle.warnings], [answer.ranking, answer.bundle, answer.warnings]);
    assert.deepEqual(bundle.steps.map(({ skill }) => skill), ids(answer.plan));
    const hinted = await router.find({ task: query, sensitivity: "normal" });
    assert.deepEqual(hinted.bundle.entries, asf("--json", query).bundle);
    const small = (await router.find({ task: query, tokenBudget: 90, maxSkills: 3 })).bundle;
    const formats = { anthropic: small.toAnthropic(), openai: small.toOpenAI(), gemini: small.toGemini(), mcp: small.toMcp() };
    for (const [format, tools] of Object.entries(formats)) {
      assert.deepEqual(tools, asf("--format", format, "--budget=90", "--max-skills=3", query));
    }
  }
});

test("~ is the home folder, and a router follows its index", async () => {
  const router = new JITRouter({ indexDir: "~/.asf" });
  await assert.rejects(router.find({ task }), /no index in .*\.asf/);
  assert.deepEqual(await buildIndex(REVIEW, { rootDir: "~/.asf" }), { count: 3, problems: [] });
  assert.equal((await router.find({ task })).bundle.manifests[0].id, "pr-reviewer");
  await buildIndex(REVIEW.slice(2), { rootDir: join(home, ".asf") });
  assert.deepEqual(ids((await router.find({ task })).bundle.manifests), ["book-critic"]);
});

test("the Node tool's _index.json is read", async () => {
  const rootDir = folder();
  fs.writeFileSync(join(rootDir, "_index.json"), JSON.stringify(REVIEW));
  assert.equal((await new JITRouter({ indexDir: rootDir }).find({ task })).bundle.manifests[0].id, "pr-reviewer");
  assert.deepEqual(ids(await recall(task, 100, { rootDir })), ["pr-reviewer", "book-critic", "github-auth"]);
  assert.deepEqual(ids(await recall(task, 1, { rootDir })), ["pr-reviewer"]);
});

test("a reranker may be sync or async, and give a typed array", async () => {
  const preferNovels = (_, texts) => texts.map((text) => (text.includes("novel") ? 1 : -1));
  for (const rerankerFn of [preferNovels, async (...args) => Float32Array.from(preferNovels(...args))]) {
    const { bundle } = await (await routerOver(REVIEW, rerankerFn)).find({ task });
    assert.deepEqual(ids(bundle.ranking), ["book-critic", "github-auth", "pr-reviewer"]);
  }
});

test("a faulty reranker gives a clear error", async () => {
  const cause = new Error("out of memory");
  const faults = [
    [() => Promise.reject(cause), { message: "the reranker failed: out of memory", cause }],
    [() => [1], /the reranker failed: it gave 1 scores for 3 texts/],
    [() => [1, 2, NaN], /not a finite number/],
    [() => undefined, /array of numbers/],
    [() => ["1", "2", "3"], /array of numbers/],
  ];
  for (const [rerankerFn, expected] of faults) {
    const router = await routerOver(REVIEW, rerankerFn);
    await assert.rejects(router.find({ task }), expected);
    assert.deepEqual((await router.find({ task: "zebra" })).bundle.manifests, []);
  }
});

test("bad arguments are named", async () => {
  const router = await routerOver(REVIEW);
  await assert.rejects(router.find(task), /find takes \{ task \}/);
  await assert.rejects(router.find({ task, maxSkills: -1 }), /maxSkills must be/);
  await assert.rejects(router.find({ task, sensitivity: "loud" }), /sensitivity: .*`quiet`/);
  await assert.rejects(buildIndex([{}], { rootDir: folder() }), /index 0 has neither/);
  await assert.rejects(buildIndex([], { rootDir: folder(), sources: ["~/nowhere"] }), /nowhere: no such file/);
});

// Damage to a mapped index after its checksum was checked is the one known way to a panic.
test("a panic becomes an exception", async () => {
  const rootDir = folder();
  await buildIndex(REVIEW, { rootDir });
  const intact = fs.readFileSync(join(rootDir, "index.asf"));
  const overwrite = (bytes) => fs.writeFileSync(join(rootDir, "index.asf"), bytes, { flag: "r+" });
  for (const [at, byte] of intact.entries()) {
    const rerankerFn = (_, texts) => (overwrite(intact.with(at, ~byte)), texts.map(() => 1));
    const error = await new JITRouter({ indexDir: rootDir, rerankerFn }).find({ task }).catch((error) => error);
    overwrite(intact);
    if (/out of (bounds|range)/.test(error.message)) return;
  }
  assert.fail("no damage led to a panic");
});
