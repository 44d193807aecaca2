import { expect, test } from "vitest";
import { judgeHealth } from "../../../src/evidence/judge/health.ts";
import { judge } from "../../../src/evidence/judge/verdict.ts";
import { MINUTE } from "../../../src/input/duration.ts";
import { clean, counters, sample, scattered } from "./samples.ts";

const INCIDENT = scattered(100, 200);

function health(windows, options) {
  const [baseline, before, after, later] = [
    windows.baseline,
    windows.before ?? INCIDENT,
    windows.after,
    windows.later ?? "",
  ].map((each, index) => (typeof each === "string" ? sample(index - 2, each, options) : each));
  return judgeHealth({ baseline, before, after, later, judgement: judge(before, after) });
}

test("back at the earlier level is healthy, and the reason gives both levels", () => {
  const { status, reason } = health({ baseline: scattered(10, 200), after: scattered(12, 200, 2) });
  expect(status).toBe("verified");
  expect(reason).toMatch(/^94% of 200 attempts succeeded, against 95% before the incident \(.* points .*\)\.$/);
});

test("seven green nights after seven green baseline nights get there, and fewer do not", () => {
  const nightly = { baseline: clean(7), before: "xxxxxxx" };
  expect(health({ ...nightly, after: clean(7) }).status).toBe("verified");
  for (const after of ["", "...", "..x...."]) expect(health({ ...nightly, after }).status).toBe("pending");
  expect(health({ ...nightly, after: clean(7), later: "x" }).status).toBe("pending");
});

test.each([
  ["a new failure", "y"],
  ["deferrals", "o"],
  ["hung attempts", "a"],
])("%s in place of the old failure refute it", (_, letter) => {
  expect(health({ baseline: scattered(6, 200), after: scattered(70, 200, 2, letter) }).status).toBe("refuted");
});

test("attempts that are still within their usual running time do not count against it", () => {
  const windows = { baseline: clean(200), after: clean(200), later: `${clean(196)}aaaa` };
  const lasting = (minutes) => {
    const samples = Object.entries(windows).map(([name, letters], index) => {
      const { span, trials } = sample([-2, 0, 1][index], letters);
      return [name, { span, trials: trials.map((trial) => ({ ...trial, ended: trial.started + minutes * MINUTE })) }];
    });
    return health(Object.fromEntries(samples)).status;
  };
  expect(lasting(45)).toBe("verified");
  expect(lasting(1)).not.toBe("verified");
});

test("without a baseline the verdict must be improved", () => {
  expect(health({ baseline: null, after: scattered(4, 200) }).status).toBe("verified");
  expect(health({ baseline: null, after: scattered(95, 200, 2) }).status).not.toBe("verified");
  expect(health({ baseline: null, after: scattered(4, 200), later: INCIDENT }).status).toBe("refuted");
});

test.each([
  [scattered(100, 200, 3), INCIDENT, scattered(100, 200, 2)],
  [scattered(60, 200, 3), scattered(60, 200), scattered(55, 200, 2)],
  [scattered(140, 200, 3), "x".repeat(200), scattered(130, 200, 2)],
])("a broken baseline does not make a broken project healthy (%#)", (baseline, before, after) => {
  expect(health({ baseline, before, after }).status).not.toBe("verified");
  expect(health({ baseline, before, after: clean(200) }).status).toBe("verified");
});

test("a relapse after the window keeps it from verified, even once it has passed", () => {
  const good = { baseline: scattered(4, 200), after: scattered(4, 200, 2) };
  expect(health({ ...good, later: scattered(4, 200, 3) }).status).toBe("verified");
  expect(health({ ...good, later: `${clean(100)}xx` }).status).toBe("pending");
  expect(health({ ...good, later: `${clean(500)}${scattered(15, 30)}${clean(500)}` }).status).toBe("refuted");
});

test("a 20-minute outage is not diluted into a day of counters", () => {
  const usual = (step) => 0.01 + 0.002 * Math.sin(step);
  const windows = { baseline: counters(-2, usual), before: counters(-1, () => 0.5), after: counters(0, usual) };
  const outage = (step) => (step >= 100 && step < 104 ? 1 : usual(step));
  expect(health({ ...windows, later: counters(1, usual) }).status).toBe("verified");
  expect(health({ ...windows, later: counters(1, outage) }).status).toBe("refuted");
  expect(health({ ...windows, after: counters(0, outage) }).status).toBe("refuted");
});

test("later work settles what the after window was too small to tell", () => {
  const windows = { baseline: clean(60), before: scattered(12, 60), after: clean(6) };
  expect(health(windows).reason).toMatch(/too little to tell: it takes about \d+ more attempts/);
  expect(health({ ...windows, later: clean(40) }).status).toBe("verified");
});
