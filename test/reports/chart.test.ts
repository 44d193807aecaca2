import { createRequire } from "node:module";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { renderComment } from "../../src/render/comment.ts";
import { findProgram } from "../support/programs.ts";
import { at, fleet } from "./fleet.ts";

const executablePath = findProgram("chromium", "chromium");

describe.skipIf(!executablePath)("the concurrency chart on a phone", () => {
  let page;
  beforeAll(async () => {
    const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
    page = await browser.newPage({ viewport: { width: 390, height: 220 } });
    await page.addScriptTag({ path: createRequire(import.meta.url).resolve("mermaid/dist/mermaid.min.js") });
  });
  afterAll(() => page?.context().browser().close());

  /** Busier as each day goes on, and idle from 03:00 to 06:00. */
  const busy = ({ attempt }) => {
    for (let hour = -72; hour < 24; hour++) {
      const ofDay = (hour + 72) % 24;
      for (let slot = 0; (ofDay < 3 || ofDay > 5) && slot <= ofDay / 4; slot++)
        attempt({ started: at(hour), ended: at(hour, 60 / (slot + 1)) });
    }
  };

  test.each([
    ["24h", 24],
    ["36h", 8],
    ["3d", 8],
  ])("over %s has %i steps, with labels that do not touch", async (window, steps) => {
    const value = await fleet({ a: busy }).json("concurrency", "--window", window);
    const [, diagram] = /```mermaid\n([\s\S]*?)```/.exec(renderComment("reply:1", [{ template: "report", value }]));
    await page.evaluate(async (text) => {
      document.body.innerHTML = "";
      document.body.innerHTML = (await globalThis.mermaid.render("chart", text)).svg;
    }, diagram);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `concurrency-${window}.png`) });
    const boxes = (selector) =>
      page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    const labels = await boxes(".bottom-axis .label text");
    expect(labels).toHaveLength(steps);
    for (const [index, { left }] of labels.slice(1).entries()) expect(left - labels[index].right).toBeGreaterThan(2);
    expect(labels.at(-1).right).toBeLessThanOrEqual(390);
    const peaks = await boxes(".bar-plot-0 rect");
    expect(peaks).toHaveLength(steps);
    expect(peaks.at(-1).height).toBe(Math.max(...peaks.map(({ height }) => height)));
  });
});
