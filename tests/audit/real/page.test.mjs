// The page of `asf measure --html`, in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";

import { home, installed, measure } from "./support.mjs";

const HOSTILE = `</script><img src=x onerror="document.title='broken'">`;

const browser = await installed("playwright-core").chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  env: { HOME: home, PATH: process.env.PATH },
});
after(() => browser.close());

/** The page for these manifests, and every error or request for something else that it makes. */
async function open(manifests) {
  const [catalog, file] = [join(home, "catalog.json"), join(home, "report.html")];
  writeFileSync(catalog, JSON.stringify(manifests));
  measure(catalog, "--html", file);
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, faults };
}

async function assertLabelsApart(page, atLeast) {
  const boxes = await page.locator("#map text").evaluateAll((labels) => labels.map((label) => label.getBBox()).map(({ x, y, width, height }) => ({ x, y, width, height })));
  assert.ok(boxes.length >= atLeast, `only ${boxes.length} labels`);
  const overlap = (a, b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 11;
  assert.deepEqual(boxes.filter((a) => a.height < 10 || boxes.some((b) => overlap(a, b))), []);
}

test("500 skills stay readable, and findings sort", async () => {
  const skill = (_, at) => ({
    id: `skill-${at}`,
    description: at % 100 === 7 ? "" : `Converts format${at} into target${at}`,
    category: `group ${at % 20}`,
    depends_on: at === 499 ? ["gone"] : [`skill-${at % 20}`].filter(() => at >= 20),
  });
  const { page, faults } = await open(Array.from({ length: 500 }, skill));
  assert.equal(await page.locator("#map .node").count(), 500);
  await assertLabelsApart(page, 20);
  await page.locator("#details button", { hasText: "group 3 " }).click();
  await assertLabelsApart(page, 25);
  await page.fill("#find", "skill-45");
  assert.match(await page.textContent("#details"), /skill-5 \(depends on\)/);

  const firstRule = () => page.textContent("#findings tbody td:nth-child(2)");
  assert.equal(await firstRule(), "missing-prerequisite");
  const heading = page.locator("#findings th button", { hasText: "Rule" });
  await heading.dblclick();
  assert.equal(await firstRule(), "no-description");
  await page.fill("#scorecards input", "skill-499");
  assert.equal(await page.locator("#scorecards tbody tr").count(), 1);
  assert.deepEqual(faults, []);
});

test("skill text stays text", async () => {
  const { page, faults } = await open([{ id: HOSTILE, description: HOSTILE, graph: { complements: [`${HOSTILE}2`] } }]);
  await page.locator("#map .node").click();
  assert.equal(await page.textContent("#details h3"), HOSTILE);
  assert.deepEqual([await page.title(), await page.locator("img").count(), faults], ["asf measure", 0, []]);
  assert.match(await page.textContent("#metrics"), /n\/aTLIS/);
});
