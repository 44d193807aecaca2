import { expect, test } from "vitest";
import { LANDING_STAGES } from "../../../src/evidence/rows.ts";
import { followToLanding, followToPass } from "../../../src/evidence/verify/stages.ts";

const ROLLOUT = 100_000;
const rules = { stages: LANDING_STAGES, rollout: ROLLOUT, fixNamed: true, holds: (build) => build?.holds ?? "unknown" };
const receipt = (stage, at, more) => ({
  project: "api",
  item: "x",
  stage,
  result: "passed",
  at,
  ref: "",
  scope: null,
  base: "aaaaaaa",
  head: "bbbbbbb",
  build: null,
  ...more,
});
const follow = (receipts, { by = "autonomous", stages = LANDING_STAGES } = {}) => {
  const landings = receipts.filter(({ stage }) => stage === "landing").map(({ at }) => ({ at, by }));
  return followToLanding(
    { item: "x", failedAt: 50_000, receipts: receipts.toSorted((a, b) => a.at - b.at), landings },
    { ...rules, stages },
  );
};
const path = (times = [101_000, 102_000, 103_000, 104_000], more = {}) =>
  LANDING_STAGES.map((stage, index) => receipt(stage, times[index], more[stage]));

test("an audit that is still running is running, not missing", () => {
  const { stages } = follow([
    receipt("publication", 101_000),
    receipt("audit", 102_000, { result: "running", base: null, head: null }),
  ]);
  expect(stages.audit).toMatchObject({ status: "pending", reason: expect.stringMatching(/^running since/) });
  expect(stages.validation.reason).toBe("not observed");
});

test("a pass for the same base and head survives a restart", () => {
  expect(follow(path([10_000, 20_000, 30_000, 104_000])).proves).toBe(true);
});

test("an item that got past the failure before the rollout proves nothing", () => {
  expect(follow(path([60_000, 102_000, 103_000, 104_000]))).toMatchObject({
    proves: false,
    reason: expect.stringContaining("without the fix"),
  });
});

test("a stage that an old build ran proves nothing", () => {
  expect(follow(path(undefined, { publication: { build: { version: "1", holds: "no" } } })).proves).toBe(false);
});

test("a check repeated on unchanged source is pointed out", () => {
  expect(follow([...path(), receipt("audit", 102_500)])).toMatchObject({
    proves: true,
    remarks: [expect.stringContaining("audit passed 2 times")],
  });
});

test("the latest result on the source decides", () => {
  expect(follow([...path(), receipt("audit", 102_500, { result: "failed" })]).stages.audit.status).toBe("pending");
});

test("a head that was replaced before the landing does not count", () => {
  expect(follow(path(undefined, { landing: { head: "ddddddd" } })).stages.publication.reason).toContain("another head");
});

test("a landing that names no head cannot be matched", () => {
  expect(follow(path(undefined, { landing: { head: null } }))).toMatchObject({
    proves: false,
    stages: { audit: { status: "verified" } },
    reason: "landing pending: passed, but its receipt names no head",
  });
});

test("a person's merge is not the repaired path", () => {
  expect(follow(path(), { by: "operator" }).stages.landing).toMatchObject({
    status: "pending",
    reason: "a person merged it",
  });
});

test("narrowed stages need only those", () => {
  const receipts = [receipt("publication", 101_000), receipt("landing", 104_000)];
  expect([follow(receipts).proves, follow(receipts, { stages: ["publication", "landing"] }).proves]).toEqual([
    false,
    true,
  ]);
});

test("a job must pass on a head that holds the fix", () => {
  const passes = (holds) =>
    followToPass({ item: "x", receipts: [receipt("job", 101_000, { build: { holds } })] }, rules).proves;
  expect(["yes", "no", "unknown"].map(passes)).toEqual([true, false, false]);
});
