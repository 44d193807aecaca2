import { expect, test } from "vitest";
import { judgeAbsence } from "../../../src/evidence/judge/absence.ts";
import { DAY, HOUR, WEEK } from "../../../src/input/duration.ts";
import { seeded } from "../../support/random.ts";
import { clean, ROLLOUT, sample, scattered } from "./samples.ts";

const struck = ({ letter }) => letter === "x";
const absent = (history, since, options) =>
  judgeAbsence(sample(-1, history, options), sample(0, since, options), struck);

test("a frequent failure is gone after few clean runs, and a 5% flake only after many", () => {
  const [frequent, flake] = [scattered(100, 200), scattered(10, 200)];
  expect(absent(frequent, clean(40))).toMatchObject({ status: "verified", clean: 40, resumedAt: null });
  expect(absent(flake, clean(40)).status).toBe("pending");
  expect(absent(flake, clean(40)).needed).toBeGreaterThan(Math.log(0.01) / Math.log(0.95));
  expect(absent(flake, clean(300)).status).toBe("verified");
});

test("until then it counts, and names the day from the pace of work", () => {
  const history = `${clean(12)}x`.repeat(9);
  const { reason, needed } = absent(history, clean(15));
  // Fifteen runs in the Monday after the rollout.
  expect(Math.floor(needed / 15)).toBe(4);
  expect(reason).toBe(`15 of ${needed} clean runs, expected Friday.`);
  expect(absent(history, "").reason).toBe(`0 of ${needed} clean runs; nothing has run since the rollout.`);
  const stalled = { ...sample(0, clean(5)), span: { from: ROLLOUT, to: ROLLOUT + 4 * DAY } };
  expect(judgeAbsence(sample(-1, history), stalled, struck).reason).toContain("nothing has run for 3 days");
});

test("seven nightly failures take seven green nights, whatever came before the incident", () => {
  for (const history of ["xxxxxxx", `${clean(300)}xxxxxxx`]) {
    expect(absent(history, clean(6), { window: WEEK })).toMatchObject({ status: "pending", needed: 7 });
    expect(absent(history, clean(7), { window: WEEK }).status).toBe("verified");
  }
});

test("a single failure is a rare one, not an outage", () => {
  expect(absent(`${clean(100)}x`, clean(50)).status).toBe("pending");
});

test("deferred, hung and otherwise failed attempts are not clean", () => {
  expect(absent(scattered(50, 100), "oay".repeat(50))).toMatchObject({ status: "pending", clean: 0 });
});

test("a failure that comes in bursts must stay away for longer than its quiet spells", () => {
  const history = `${"x".repeat(20)}${clean(40)}`.repeat(3) + "x".repeat(20);
  expect(absent(history, clean(80))).toMatchObject({ status: "pending", needed: 120 });
  expect(absent(history, clean(120)).status).toBe("verified");
});

test("a rush of runs does not outlast a lull of hours", () => {
  const rush = sample(0, clean(500), { window: HOUR });
  const { status, reason } = judgeAbsence(sample(-1, "xx.....".repeat(3).concat("xx")), rush, struck);
  expect(status).toBe("pending");
  expect(reason).toMatch(/stayed away for [\d.]+ h before and come back/);
});

test("the jobs of one run are one sample", () => {
  const each = (index) => ({ run: `run ${Math.floor(index / 50)}` });
  const history = sample(-1, scattered(50, 100));
  expect(judgeAbsence(history, sample(0, clean(100), { each }), struck)).toMatchObject({ status: "pending", clean: 2 });
});

test.each([
  ["one success after four stalls", `${clean(50)}xxxx`, "."],
  ["a long calm after a partial fault", `${scattered(30, 60)}x`, clean(60)],
])("%s shows that it had stopped before the rollout", (_, trouble, calm) => {
  const history = sample(-1, trouble + calm);
  const { resumedAt } = judgeAbsence(history, sample(0, clean(200)), struck);
  expect(resumedAt).toBe(history.trials[trouble.length].started);
});

test("a failure that is still there seldom stays away for long enough, however often one looks", () => {
  const random = seeded(7);
  let fooled = 0;
  for (let round = 0; round < 2000; round++) {
    const rate = 0.03 + 0.6 * random() ** 2;
    const history = `x${Array.from({ length: 100 }, () => (random() < rate ? "x" : ".")).join("")}`;
    // The best moment to look is just before it strikes again.
    const quiet = Math.floor(Math.log(1 - random()) / Math.log(1 - rate));
    if (absent(history, clean(quiet)).status === "verified") fooled++;
  }
  expect(fooled).toBeLessThan(20);
});
