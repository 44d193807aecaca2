import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { iso } from "../../src/input/time.ts";
import { renderComment } from "../../src/render/comment.ts";
import { NOW, ROLLOUT, story } from "../commands/evidence/story.ts";
import { openDesk } from "../support/desk.ts";
import { NEW_VERSION, repaired } from "../support/incident.ts";
import { findProgram } from "../support/programs.ts";
import { recovery, scratch } from "../support/terminal.ts";

const executablePath = findProgram("chromium", "chromium");
const HOSTILE = '"]<img src=x onerror=alert(1)>';

describe.skipIf(!executablePath)("in a browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  });
  afterAll(() => browser?.close());

  /** SCREENSHOTS names a folder, for looking at what the tests saw. */
  const keep = (page, name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });

  test("Mermaid renders a comparison's chart, with the rollout marked", async () => {
    const value = await story({ projects: { [`api${HOSTILE}`]: repaired } }).json("compare");
    const [, diagram] = /```mermaid\n([\s\S]*?)```/.exec(renderComment("reply:1", [{ template: "compare", value }]));
    const page = await browser.newPage({ viewport: { width: 390, height: 220 } });
    await page.addScriptTag({ path: createRequire(import.meta.url).resolve("mermaid/dist/mermaid.min.js") });
    await page.evaluate(
      async (text) => (document.body.innerHTML = (await globalThis.mermaid.render("chart", text)).svg),
      diagram,
    );
    await keep(page, "chart");
    const labels = await page.locator(".bottom-axis .label text").allTextContents();
    expect(labels).toEqual(["−6", "−5", "−4", "−3", "−2", "−1", "fix", "+1", "+2", "+3", "+4", "+5", "+6"]);
    const failed = await page
      .locator(".bar-plot-1 rect")
      .evaluateAll((bars) => bars.map((bar) => bar.getBBox().height));
    expect(Math.min(...failed.slice(0, 6))).toBeGreaterThan(2 * Math.max(...failed.slice(6)));
  });

  test.each([360, 1000])("the exported page stands alone, keeps text as text, and fits %i pixels", async (width) => {
    const folder = scratch();
    const stuck = (attempt) => ({
      ...repaired(attempt),
      auditedHead: attempt.at > ROLLOUT ? "f".repeat(40) : undefined,
    });
    const desk = openDesk(folder, { now: NOW, rollout: ROLLOUT, projects: { api: repaired, web: stuck } });
    await desk.say(
      `/recovery open --source fleet\n/recovery rollout --at ${iso(ROLLOUT)} --window 24h --version ${NEW_VERSION}`,
    );
    await desk.say(`/recovery verify\n/recovery note ${HOSTILE} ${"w".repeat(120)}`);
    await desk.say(
      '/recovery exception add web --owner @writer --next "audit the landed heads" --trigger "the audit is fixed"',
    );
    const { out } = await recovery(["export", "acme/ops#12", "--html"], { env: { RECOVERY_DB: desk.path } });
    writeFileSync(join(folder, "page.html"), out);

    const page = await browser.newPage({ viewport: { width, height: 800 } });
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(join(folder, "page.html")).href);
    await keep(page, `page-${width}`);
    expect(requests).toHaveLength(1);
    expect(await page.locator("h2").allTextContents()).toEqual([
      "api: recovered",
      "web: not verified",
      "Exceptions",
      "Timeline",
      "Builds and coverage",
    ]);
    expect(await page.locator("svg").count()).toBe(2);
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await page.locator("ol").innerText()).toContain(HOSTILE);
    await page.locator("summary").last().click();
    expect(await page.locator("details").last().innerText()).toMatch(/audit: passed on another head/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  });
});
