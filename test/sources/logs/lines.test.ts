import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { iso } from "../../../src/input/time.ts";
import { instantOf } from "../../../src/sources/logs/fields.ts";
import { eachLine } from "../../../src/sources/logs/lines.ts";
import { at, logFile, ofLog, serviceLog } from "../../reports/fleet.ts";
import { scratch } from "../../support/terminal.ts";

test("lines are the same wherever the pieces of a file end, and whatever ends a line", () => {
  const path = join(scratch(), "log");
  const line = fc.tuple(fc.constantFrom("a", "é", "😀"), fc.nat(40_000)).map(([text, count]) => text.repeat(count));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), fc.constantFrom("\n", "\r\n"), (lines, ending) => {
      writeFileSync(path, `\uFEFF${lines.join(ending)}`);
      const found = [];
      eachLine(path, (text, number) => found.push([text, number]));
      expect(found).toEqual(lines.flatMap((text, index) => (text ? [[text, index + 1]] : [])));
    }),
    { numRuns: 20 },
  );
});

test("a time is read with its offset, as UTC without one, and never rolled over", () => {
  expect(["2026-09-13T20:00:00.000000123-05:00", "2026-09-14 01:00:00"].map(instantOf)).toEqual([at(1), at(1)]);
  expect(["2026-02-30T00:00:00Z", "0001-01-01T00:00:00Z", "soon", 5].map(instantOf)).toEqual([null, null, null, null]);
});

test("times that follow each other are read as Date.parse reads each", () => {
  const time = fc
    .tuple(
      fc.constantFrom("2026-09-14T01:00:", "2026-09-14T01:01:"),
      fc.stringMatching(/^[0-5]\d(\.\d{1,9})?$/),
      fc.constantFrom("Z", "+00:00", "-05:00", "+05:30"),
    )
    .map((parts) => parts.join(""));
  fc.assert(fc.property(fc.array(time), (times) => void expect(times.map(instantOf)).toEqual(times.map(Date.parse))));
});

test("a cut-off line is counted even when the next runs into it, and leaves coverage partial", async () => {
  const tick = JSON.stringify({ time: iso(at(1)), msg: "tick" });
  const report = await ofLog(
    "scans",
    serviceLog([tick, tick.slice(0, -4), tick.slice(0, -4) + tick, "panic: private"]),
  );
  expect(report).toMatchObject({ skipped_lines: [{ malformed: 3 }], coverage: { status: "partial" } });
  expect(report.notes.join()).toContain("detent.log line 3");
  expect(JSON.stringify(report)).not.toContain("private");
});

test("a log of another day or another format is unavailable, and says what it holds", async () => {
  const old = logFile([{ time: iso(at(-30)), msg: "tick" }]);
  expect((await ofLog("startup", old)).answer).toMatch(/unavailable.*runs from 2026-09-12T18:00:00Z/);
  expect((await ofLog("github-timing", logFile(["time=1 level=INFO msg=tick"]))).answer).toMatch(
    /unavailable.*no JSON log lines/,
  );
});
