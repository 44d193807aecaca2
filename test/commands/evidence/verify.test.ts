import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fingerprint } from "../../../src/fingerprint/fingerprint.ts";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { NEW_VERSION, OLD_VERSION, repaired, stall } from "../../support/incident.ts";
import { dashboard, serving } from "../../support/serve.ts";
import { NOW, ROLLOUT, statuses, story } from "./story.ts";

const STALL = fingerprint(stall().error_message);

/** The incident of `repaired`, with another fate for the attempts after its rollout. */
const afterwards = (fate) => ({
  projects: { api: (attempt) => (attempt.at < ROLLOUT ? repaired(attempt) : fate(attempt)) },
});

test("a repaired project is recovered, with a receipt for each claim", async () => {
  const { verify, text } = story();
  const result = await verify();
  expect(new Set(Object.values(statuses(result.projects[0])))).toEqual(new Set(["verified"]));
  expect(result).toMatchObject({ recovered: true, answer: "api recovered.", detected: [] });
  expect(result.projects[0].claims.path_verified.receipts[0]).toMatch(/base \w{7}, head \w{7}, by v1\.8\.2/);
  expect(result.inferred.join()).toContain("most frequent");
  expect((await text("verify")).out).toMatch(/^api recovered \(not checked: installed\)\.\nNext: /);
});

describe("none of these is recovered", () => {
  const diskFull = { state: "failure", error_class: "workspace_preparation", error_message: "no space left on device" };
  test.each([
    [
      "the failure returns an hour after the window",
      ({ at }) => (Math.abs(at - ROLLOUT - 25 * HOUR) < 10 * MINUTE ? stall() : {}),
      { failure_gone: "refuted" },
    ],
    [
      "a new failure replaces the old",
      ({ random }) => (random() < 0.5 ? diskFull : {}),
      { failure_gone: "verified", healthy: "refuted" },
    ],
    [
      "failures turn into deferrals",
      ({ random }) => (random() < 0.5 ? { state: "capacity" } : {}),
      { healthy: "refuted" },
    ],
    ["failures hang", ({ random }) => (random() < 0.5 ? { ended: null } : {}), { healthy: "refuted" }],
    [
      "the failure returns as a deferral with its text",
      ({ random }) => (random() < 0.03 ? { ...stall(), state: "capacity" } : {}),
      { failure_gone: "refuted" },
    ],
    [
      "a failure leaves no text",
      ({ random }) => (random() < 0.02 ? { state: "failure" } : {}),
      { failure_gone: "unknown" },
    ],
    ["nothing ran", () => null, { failure_gone: "pending", healthy: "pending", path_verified: "pending" }],
    [
      "only new work landed",
      ({ item }) => ({ lands: item.born >= ROLLOUT }),
      { delivering: "verified", path_verified: "pending" },
    ],
    ["the audit passed on another head", () => ({ auditedHead: "f".repeat(40) }), { path_verified: "pending" }],
    [
      "an operator moved the cards",
      () => ({ landing: "operator_move" }),
      { path_verified: "pending", delivering: "refuted" },
    ],
    [
      "work still succeeds, but stops landing late in the window",
      ({ at }) => ({ lands: at < ROLLOUT + 18 * HOUR }),
      { healthy: "verified", path_verified: "verified", delivering: "pending" },
    ],
    ["work comes to a standstill", ({ at }) => (at < ROLLOUT + 14 * HOUR ? {} : null), { delivering: "pending" }],
    ["nobody knows who merged", () => ({ landing: "pull_request_merged" }), { path_verified: "pending" }],
  ])("%s", async (_, fate, expected) => {
    const result = await story(afterwards(fate)).verify();
    expect(statuses(result.projects[0])).toMatchObject(expected);
    expect(result.projects[0].recovered).toBe(false);
    expect(result.answer).not.toMatch(/recovered/);
    expect(result.next).not.toMatch(/again later/);
  });

  test.each([
    ["offline", () => serving((request) => request.destroy())],
    ["outdated", () => dashboard({ version: OLD_VERSION })],
    ["staged", () => dashboard({ version: OLD_VERSION, update: { last_applied_version: NEW_VERSION } })],
  ])("one runner is %s", async (state, start) => {
    const result = await story({ settings: { laptop: { dashboard: await start() } } }).verify();
    expect(result.builds.targets).toMatchObject([{ state: "running" }, { name: "laptop", state }]);
    expect(result.projects[0]).toMatchObject({
      recovered: false,
      claims: { installed: { status: "pending" }, path_verified: { status: "verified" } },
    });
    expect(result.detected).toMatchObject([
      { kind: "runner", subject: "laptop", next: expect.any(String), trigger: expect.any(String) },
    ]);
  });

  test("the fingerprint is mistyped", async () => {
    const typo = STALL.replace(/.$/, (last) => (last === "0" ? "1" : "0"));
    const [api] = (await story().verify("--fingerprint", typo)).projects;
    expect(api.recovered).toBe(false);
    expect(api.claims.failure_gone).toMatchObject({
      status: "unknown",
      reason: expect.stringContaining(`Did you mean ${STALL}?`),
    });
  });

  test("the September 9 stall, which stopped by itself before the revert, credited to that revert", async () => {
    // Every start-up stalls for a few minutes; one attempt then gets through, two minutes before the rollout.
    const fate = ({ at }) => (at >= ROLLOUT - 7 * MINUTE && at < ROLLOUT - 2 * MINUTE ? stall() : {});
    const [api] = (await story({ projects: { api: fate }, perHour: 50, days: 2 }).verify("--window", "2h")).projects;
    expect(api.recovered).toBe(false);
    expect(api.claims.failure_gone.reason).toMatch(/resumed .* before the rollout/);
  });

  test("the window is still open", async () => {
    const [api] = (await story().verify("--window", "31h")).projects;
    expect(api).toMatchObject({ recovered: false, verdict: "pending", claims: { healthy: { status: "pending" } } });
  });

  test("a host's database is missing", async () => {
    const { folder, verify } = story();
    rmSync(join(folder, "laptop.db"));
    const result = await verify();
    expect(Object.values(statuses(result.projects[0]))).not.toContain("verified");
    expect(result.detected).toContainEqual(expect.objectContaining({ kind: "host", subject: "laptop" }));
  });
});

test("a failure on a runner that still has the old build is an exception, not a regression", async () => {
  const { verify, sql } = story(
    afterwards(({ host }) => (host === "laptop" ? { ...stall(), owner_generation: 1 } : {})),
  );
  sql("laptop", "delete from worker_generations where gen = 2; update worker_generations set exited_at = null");
  const result = await verify();
  expect(statuses(result.projects[0])).toMatchObject({ installed: "pending", failure_gone: "verified" });
  expect(result.projects[0]).toMatchObject({ recovered: false, verdict: "improved" });
  expect(result.detected[0]).toMatchObject({ subject: "laptop", detail: expect.stringContaining("no regression") });
});

test("a failure during a gradual rollout counts only on a build that holds the fix", async () => {
  const during = (generation) =>
    afterwards(({ at }) => (at < ROLLOUT + HOUR ? { ...stall(), owner_generation: generation } : {}));
  const gone = async (generation) =>
    (await story(during(generation)).verify("--until", iso(ROLLOUT + HOUR))).projects[0].claims.failure_gone.status;
  expect([await gone(null), await gone(2)]).toEqual(["verified", "refuted"]);
});

test("a rollout that is recorded late is still credited when the builds show the fix already running", async () => {
  const outage = ({ at }) => (at >= ROLLOUT - DAY && at < ROLLOUT ? stall() : {});
  const { json } = story({ projects: { api: outage } });
  const gone = async (...fix) =>
    (await json("verify", "--at", iso(ROLLOUT + HOUR), ...fix)).projects[0].claims.failure_gone;
  expect(await gone("--version", NEW_VERSION)).toMatchObject({ status: "verified" });
  expect(await gone()).toMatchObject({ status: "pending", next: expect.stringMatching(/--at 2026-09-14T21:/) });
});

test("a late rollout time is credited although the last run on the old build happened to pass", async () => {
  const fate = ({ at, random }) => (at >= ROLLOUT - DAY && at < ROLLOUT - 20 * MINUTE && random() < 0.5 ? stall() : {});
  const [api] = (await story({ projects: { api: fate } }).verify("--at", iso(ROLLOUT + 5 * HOUR))).projects;
  expect(api.claims.failure_gone.status).toBe("verified");
});

test("an everyday failure is not followed in place of a commoner one that left no text", async () => {
  const everyday = { state: "failure", error_class: "runner_error", error_message: "push refused" };
  const fate = (attempt) => (attempt.random() < 0.05 ? everyday : repaired(attempt));
  const { verify, sql } = story({ projects: { api: fate } });
  for (const host of ["studio", "laptop"])
    sql(host, "update work_attempts set error_message = null where error_class != 'runner_error'");
  const [api] = (await verify()).projects;
  expect(api.failures).toEqual([]);
  expect(api.claims.failure_gone).toMatchObject({ status: "unknown", reason: expect.stringContaining("no text") });
});

describe("the reply", () => {
  const aboveTheFold = ({ out }) => out.slice(0, out.indexOf("Receipts, windows"));

  test("says once what projects share, and gives each claim's figure", async () => {
    const settings = { laptop: { dashboard: await serving((request) => request.destroy()) } };
    const { text } = story({ projects: { api: repaired, web: repaired }, settings });
    const reply = aboveTheFold(await text("verify", "--version", NEW_VERSION));
    expect(reply.match(/The fix runs on/g)).toHaveLength(1);
    expect(reply.match(/the build went from/g)).toHaveLength(1);
    expect(reply).toMatch(/^installed +⏳ 1 of 2 targets +⏳ 1 of 2 targets$/m);
    expect(reply).toMatch(/^path verified +✅ \d+ of \d+ +✅ \d+ of \d+$/m);
  });

  test("leads with a silent host, and with waking it", async () => {
    const { verify, sql } = story();
    const last = iso(ROLLOUT + 5 * HOUR);
    sql("laptop", `delete from work_attempts where started_at > '${last}'`);
    sql("laptop", `delete from scheduler_decisions where decision_at > '${last}'`);
    expect(await verify()).toMatchObject({
      answer: expect.stringMatching(/laptop has a gap: it has been silent for/),
      next: expect.stringMatching(/^Wake laptop/),
    });
  });

  test("does not ask to close a gap from before the history began", async () => {
    expect((await story().verify("--align", "week")).next).toMatch(/^Choose windows that begin after /);
  });

  test("names the closing time of an open window", async () => {
    expect((await story().verify("--window", "31h")).answer).toContain("closes at Sep 16 04:12 UTC");
  });
});

test("a tracked failure that spared a project says so, and blocks no other", async () => {
  const { projects } = await story({ projects: { api: repaired, docs: () => ({}) } }).verify(
    "--fingerprint",
    STALL.toUpperCase(),
  );
  expect(projects.map(({ recovered }) => recovered)).toEqual([true, false]);
  expect(projects[1].claims.failure_gone).toMatchObject({
    status: "unknown",
    next: expect.stringContaining("--project"),
  });
});

test("the level before the incident is found when the incident is longer than the window", async () => {
  const long = ({ at, random }) => (at >= ROLLOUT - 4 * DAY && at < ROLLOUT && random() < 0.5 ? stall() : {});
  const [api] = (await story({ projects: { api: long }, days: 9, perHour: 3 }).verify()).projects;
  expect(api.claims.healthy).toMatchObject({
    status: "verified",
    receipts: [expect.stringMatching(/Sep 9 .* to Sep 10 /)],
  });
});

test("a replay sees neither later rows nor live readbacks", async () => {
  const settings = { laptop: { dashboard: await dashboard({ version: OLD_VERSION }) } };
  const { verify } = story({ ...afterwards(({ at }) => (at > NOW - HOUR ? stall() : {})), settings });
  expect((await verify("--now", iso(NOW - 2 * HOUR))).recovered).toBe(true);
  expect((await verify()).recovered).toBe(false);
});

test("stages lists each item's receipts, and names the stage that is pending", async () => {
  const { text } = story(afterwards(() => ({ auditedHead: "f".repeat(40) })));
  const { out } = await text("stages");
  expect(out).toMatch(/audit: passed on another head \(fffffff, not \w{7}\)\. \w+: audit run \d+, PR \d+/);
  expect(out).toMatch(/^Item +publication +audit +validation +landing$/m);
});
