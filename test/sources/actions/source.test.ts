import fc from "fast-check";
import nock from "nock";
import { describe, expect, test } from "vitest";
import { actionsSource } from "../../../src/config/sources/actions.ts";
import { coverageOf } from "../../../src/evidence/coverage.ts";
import { within } from "../../../src/evidence/span.ts";
import { askers, askWithin } from "../../../src/github/ask.ts";
import { instant } from "../../../src/github/shapes.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { openActions } from "../../../src/sources/actions/source.ts";
import { readAll } from "../../../src/sources/read.ts";
import { API, memoryKeep, serveRepo, simulatedRepo, TOKEN } from "../../support/actions.ts";

const T = Date.parse("2026-03-10T00:00:00Z");
const SPAN = { from: T, to: T + DAY };
const TIMEOUT = "Error: connect ETIMEDOUT 10.0.0.7:443";
const MISSING = "Error: Cannot find module 'left-pad'";

/** A repository with one old run, which shows that nothing newer was pruned. Each `open` is a new command on one store. */
function setUp({ old = T - 10 * DAY } = {}) {
  const repo = simulatedRepo();
  if (old) repo.run("CI", old);
  const [github, keep] = [serveRepo(repo), memoryKeep()];
  const open = ({ now = T + 2 * DAY, replay = false, ...selection } = {}) => {
    repo.now = replay ? Number.POSITIVE_INFINITY : now;
    const around = { now, replay, repo: repo.name, github: async () => github, keep: async () => keep, progress() {} };
    return openActions("actions", actionsSource.parse({ type: "github-actions" }), around, selection);
  };
  async function read(query = {}, options = {}, dataset = "attempts") {
    const asked = { span: SPAN, ...query };
    const reads = await readAll(await open(options), dataset, asked);
    return { ...reads[0], ...coverageOf(reads, [asked.span], asked.projects) };
  }
  return { repo, github, open, read };
}

const outcomes = ({ rows }) => rows.map(({ outcome }) => outcome);

function fill(repo, count, every, options = {}) {
  for (let at = 0; at < count; at++) repo.run("CI", T + at * every, options);
}

describe("what is counted", () => {
  test("only the default branch: not a fork's branch of that name, nor a pull request from it", async () => {
    const { repo, read } = setUp();
    repo.run("CI", T + HOUR);
    repo.run("CI", T + 2 * HOUR, { event: "pull_request", fork: true, error: MISSING });
    repo.run("CI", T + 3 * HOUR, { event: "pull_request_target", fork: true, error: MISSING });
    repo.run("CI", T + 4 * HOUR, { event: "pull_request", error: MISSING });
    repo.run("CI", T + 5 * HOUR, { event: "pull_request", branch: "topic", conclusion: "timed_out" });
    repo.run("CI", T + 6 * HOUR, { event: "pull_request", branch: "topic", fork: true });
    expect((await read()).rows).toMatchObject([
      { project: "CI", outcome: "succeeded", build: { commit: repo.branches.main } },
    ]);
    expect((await read({}, { branch: "topic" })).rows).toMatchObject([{ outcome: "failed", class: "timed_out" }]);
  });

  test("each attempt counts in the span where it started, however old its run", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(
          fc.tuple(fc.integer({ min: -700, max: 47 }), fc.array(fc.integer({ min: 1, max: 240 }), { maxLength: 3 })),
          { maxLength: 12 },
        ),
        fc.array(fc.integer({ min: -96, max: 40 }), { minLength: 1, maxLength: 3 }),
        async (runs, asks) => {
          const { repo, read } = setUp({ old: T - 31 * DAY });
          for (const [hour, waits] of runs) {
            const run = repo.run("CI", T + hour * HOUR, { error: MISSING });
            for (const wait of waits) repo.rerun(run, run.attempts.at(-1).started + wait * HOUR);
          }
          const starts = repo.runs.flatMap(({ attempts }) => attempts.map(({ started }) => started));
          for (const [turn, hour] of asks.entries()) {
            const now = T + turn * DAY + 2 * MINUTE;
            const span = { from: Math.min(T + hour * HOUR, now - HOUR), to: Math.min(now, T + (hour + 48) * HOUR) };
            const { rows, status } = await read({ span }, { now });
            const inSpan = (times) => times.filter((time) => within(span, time)).sort();
            expect(inSpan(rows.map(({ started }) => started))).toEqual(inSpan(starts));
            expect(status).toBe("complete");
          }
        },
      ),
      { numRuns: 25 },
    ));

  test("a failure that was re-run green is still a failure", async () => {
    const { repo, read } = setUp();
    repo.rerun(repo.run("CI", T + HOUR, { error: MISSING }), T + 2 * HOUR);
    expect(outcomes(await read())).toEqual(["failed", "succeeded"]);
  });

  test("more runs than one search returns are read with no request to spare", async () => {
    const { repo, read } = setUp();
    fill(repo, 2650, 30 * SECOND);
    const { rows, status } = await read();
    expect([new Set(rows.map(({ run }) => run)).size, rows.length, status]).toEqual([2650, 2650, "complete"]);
    expect(repo.takeDownloads().filter((path) => path === "/actions/runs")).toHaveLength(27);
  });

  test("a workflow goes by its name or its file, and two of one name stay apart", async () => {
    const { repo, read } = setUp();
    repo.run("CI", T + HOUR);
    repo.run(repo.workflow("Deploy", { file: "eu.yml" }), T + HOUR);
    repo.run(repo.workflow("Deploy", { file: "us.yml" }), T + 2 * HOUR);
    const projects = async (query) => (await read(query)).rows.map(({ project }) => project).sort();
    expect(await projects({ projects: ["us.yml"] })).toEqual(["us.yml"]);
    expect(repo.requests.filter(({ query }) => query.has("branch"))).toMatchObject([
      { route: "/actions/workflows/{workflow_id}/runs" },
    ]);
    expect(await projects({})).toEqual(["CI", "Deploy (eu.yml)", "Deploy (us.yml)"]);
    await expect(projects({ projects: ["Cl"] })).rejects.toThrow(/no workflow "Cl". Did you mean CI/);
  });

  test("--job counts a job and its matrix, but not what a re-run only carried over", async () => {
    const { repo, read } = setUp();
    const run = repo.run("CI", T + HOUR, {
      conclusion: "failure",
      jobs: [{ name: "test (20)" }, { name: "test (22)", error: TIMEOUT }, { name: "tester" }],
    });
    repo.rerun(run, T + 2 * HOUR, {
      jobs: [{ name: "test (20)", started: T + HOUR, ended: T + HOUR + MINUTE }, { name: "test (22)" }],
    });
    expect((await read({}, { job: ["Test"] })).rows.map(({ item, outcome }) => `${item} ${outcome}`)).toEqual([
      "test (20) succeeded",
      "test (22) failed",
      "test (22) succeeded",
    ]);
    await expect(read({}, { job: ["tset"] })).rejects.toThrow('no job "tset"');
  });
});

describe("failures", () => {
  test("each failed job gives the cause in its log, and a gate gives none", async () => {
    const { repo, read } = setUp();
    const late = { started: T + 6 * MINUTE, ended: T + 6 * MINUTE + 20 * SECOND };
    repo.run("CI", T, {
      conclusion: "failure",
      jobs: [
        { name: "unit", error: MISSING },
        { name: "lint" },
        { name: "deploy", error: TIMEOUT, ...late },
        { name: "all-green", error: "Error: some jobs failed", ...late },
      ],
    });
    expect((await read({ texts: true })).rows[0].failures).toMatchObject([
      { item: "unit", text: expect.stringContaining("left-pad") },
      { item: "deploy", text: expect.stringContaining("ETIMEDOUT") },
    ]);
    expect(repo.logTokens).toEqual([undefined, undefined]);
  });

  test("an expired log has no text and is not asked for again; an unread one is", async () => {
    const { repo, read } = setUp();
    const [expired] = [1, 2].map((hour) => repo.run("CI", T + hour * HOUR, { error: MISSING }).attempts[0].jobs[0].id);
    repo.fault = (path) => (path.endsWith("/logs") ? [path.includes(expired) ? 410 : 502, {}] : null);
    const first = await read({ texts: true });
    expect(first.rows.flatMap(({ failures }) => failures)).toMatchObject([
      { item: "build", text: null },
      { text: null },
    ]);
    expect(first.gaps).toMatchObject([{ from: iso(T + 2 * HOUR), cause: expect.stringContaining("502") }]);
    expect(first.notes.join()).toMatch(/retention.*502|502.*retention/);
    repo.fault = () => null;
    expect((await read({ texts: true })).rows.map(({ failures }) => failures[0].text)).toEqual([
      null,
      expect.stringContaining("left-pad"),
    ]);
  });

  test("past the budget for logs, every attempt still has a text, and the next command reads the rest", async () => {
    const { repo, read } = setUp();
    const jobs = Array.from({ length: 30 }, (_, shard) => ({ name: `test (${shard})`, error: MISSING }));
    fill(repo, 8, HOUR, { conclusion: "failure", jobs });
    const worded = ({ rows }) => rows.map(({ failures }) => failures.filter(({ text }) => text).length);
    const first = await read({ texts: true });
    expect([worded(first), first.status]).toEqual([Array(8).fill(25), "complete"]);
    expect(worded(await read({ texts: true }))).toEqual(Array(8).fill(30));
    expect(repo.logTokens).toHaveLength(240);
  });

  test("a workflow that cannot start is a failure of the whole run, which a green run then passes", async () => {
    const { repo, read } = setUp();
    repo.run("CI", T + HOUR, { conclusion: "startup_failure", jobs: [] });
    repo.run("CI", T + 2 * HOUR);
    const [{ item, fingerprint }] = (await read({ texts: true })).rows[0].failures;
    expect(fingerprint).toMatch(/^fp-/);
    const { rows } = await read({ items: [{ project: "CI", item }] }, {}, "receipts");
    expect(rows.map(({ result }) => result)).toEqual(["failed", "passed"]);
  });
});

describe("receipts", () => {
  const items = [{ project: "CI", item: "e2e" }];

  test("a skipped job is no pass, and a running one is running", async () => {
    const { repo, read } = setUp();
    repo.run("CI", T + HOUR, { conclusion: "failure", jobs: [{ name: "e2e", error: TIMEOUT }, { name: "lint" }] });
    repo.run("CI", T + 2 * HOUR, { jobs: [{ name: "e2e", conclusion: "skipped" }] });
    const head = repo.commit("Fix");
    repo.run("CI", T + 3 * HOUR, { ended: T + 9 * DAY, jobs: [{ name: "e2e" }] });
    expect((await read({ items }, {}, "receipts")).rows).toMatchObject([
      { item: "e2e", stage: "job", result: "failed" },
      { result: "running", head, build: { commit: head } },
    ]);
  });

  test("one pass is enough, but not that of a re-run", async () => {
    const { repo, read } = setUp();
    fill(repo, 50, MINUTE, { jobs: [{ name: "e2e" }] });
    repo.rerun(repo.runs[0], T + 2 * HOUR, { jobs: [{ name: "e2e" }] });
    const { rows } = await read({ items }, {}, "receipts");
    expect(rows.map(({ ref }) => ref)).toContain(`acme/ops: run ${repo.runs.at(-1).id}`);
    expect(repo.takeDownloads().filter((path) => path.endsWith("/jobs"))).toHaveLength(3);
  });
});

describe("downloading once", () => {
  test("settled spans cost no page, attempt, job or log again", async () => {
    const { repo, read } = setUp();
    fill(repo, 250, MINUTE);
    repo.rerun(repo.run("CI", T + 9 * HOUR, { error: MISSING }), T + 10 * HOUR);
    const { rows } = await read({ texts: true });
    repo.requests = [];
    expect((await read({ texts: true }, { now: T + 3 * DAY })).rows).toEqual(rows);
    expect(repo.requests.map(({ path }) => path).sort()).toEqual(["", "/actions/workflows"]);
    repo.fault = () => [503, {}];
    expect(await read({ texts: true }, { now: T + 4 * DAY })).toMatchObject({ rows, status: "complete" });
  });

  test("a later re-run of an old run is noticed, and only its page is downloaded again", async () => {
    const { repo, read } = setUp();
    fill(repo, 250, MINUTE);
    const until = (now) => read({ span: { from: T, to: now } }, { now });
    await until(T + 2 * DAY);
    repo.rerun(repo.runs[5], T + 20 * DAY, { error: TIMEOUT });
    repo.requests = [];
    expect((await until(T + 21 * DAY)).rows.filter(({ outcome }) => outcome === "failed")).toMatchObject([
      { started: T + 20 * DAY },
    ]);
    expect(repo.requests.filter(({ status, body }) => status === 200 && body.workflow_runs?.length)).toHaveLength(1);
  });

  test("a run that was still going is read again", async () => {
    const { repo, read } = setUp();
    repo.run("CI", T + HOUR, { ended: T + 3 * DAY, error: MISSING });
    expect(outcomes(await read())).toEqual(["active"]);
    expect(outcomes(await read({}, { now: T + 4 * DAY }))).toEqual(["failed"]);
  });

  test("many checks do not make each one dearer", async () => {
    const { repo, read } = setUp();
    for (let now = T + HOUR; now < T + 40 * HOUR; now += HOUR) {
      repo.run("CI", now - 30 * MINUTE);
      expect((await read({ span: { from: T, to: now } }, { now })).rows).toHaveLength((now - T) / HOUR);
      expect(repo.requests.splice(0).length).toBeLessThanOrEqual(16);
    }
  });

  test("past the budget is a gap, from which the next command resumes", async () => {
    const { repo, read } = setUp();
    fill(repo, 570, MINUTE);
    const first = await read({}, { job: ["build"] });
    expect(repo.takeDownloads()).toHaveLength(550);
    expect(first.gaps).toMatchObject([{ cursor: iso(T), cause: expect.stringContaining("budget") }]);
    expect(await read({}, { job: ["build"] })).toMatchObject({ status: "complete", rows: { length: 570 } });
    expect(repo.takeDownloads()).toHaveLength(28);
  });
});

describe("gaps", () => {
  const echo = { message: `Bad credentials: ${TOKEN}` };

  test.each([
    [[401, echo], /rejected the token \(401\)/],
    [[403, echo], /403.*"actions: read"/],
    [[404, echo], /404.*"actions: read"/],
    [[429, echo, { "retry-after": "60" }], /rate limit.*429/],
    [
      [403, echo, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "32503680000" }],
      /rate limit.*3000-01-01T00:00:00Z/,
    ],
    [[502, echo], /502/],
    [[200, { total_count: 250, workflow_runs: [{ id: TOKEN }] }], /unexpected shape, at workflow_runs.0.id/],
    [[200, { total_count: 250, workflow_runs: [] }], /left out some runs/],
  ])("fault %# on a later page names its cause, and never the token", async (answer, cause) => {
    const { repo, read } = setUp();
    fill(repo, 250, MINUTE);
    repo.fault = (_, query) => (query.get("page") === "3" ? answer : null);
    const partial = await read();
    expect(partial.gaps).toMatchObject([{ cause: expect.stringMatching(cause) }]);
    expect(partial.rows.length).toBeGreaterThan(190);
    expect(JSON.stringify(partial)).not.toContain(TOKEN);
    repo.fault = () => null;
    repo.requests = [];
    expect(await read()).toMatchObject({ status: "complete", rows: { length: 250 } });
    expect(repo.takeDownloads()).toEqual(["/actions/runs"]);
  });

  test("pages that repeat are a gap, not a loop", async () => {
    const { repo, read } = setUp();
    fill(repo, 250, MINUTE);
    repo.fault = (_, query) =>
      query.get("page") > 1 ? [200, repo.requests.find(({ body }) => body.workflow_runs).body] : null;
    expect((await read()).gaps[0].cause).toContain("repeated");
  });

  test("an unknown conclusion, or an unread earlier attempt, is a gap only where it lies", async () => {
    const { repo, read } = setUp();
    repo.run("CI", T + HOUR, { conclusion: "exploded" });
    repo.rerun(repo.run("CI", T + 3 * HOUR), T + 4 * HOUR);
    repo.fault = (path) => (path.includes("/attempts/") ? [500, {}] : null);
    expect((await read()).gaps).toMatchObject([
      { from: iso(T + HOUR), to: iso(T + HOUR + 5 * MINUTE), cause: expect.stringContaining("conclusion") },
      { from: iso(T + 3 * HOUR), to: iso(T + 4 * HOUR), cause: expect.stringContaining("500") },
    ]);
  });

  test("a request that hangs ends at its deadline, and stops the rest", async () => {
    const { github } = setUp();
    nock.cleanAll();
    nock(API).get(/./).delay(60_000).reply(200, "{}");
    const { ask } = askers(github, "acme/ops", 5);
    await expect(askWithin(ask, 20)("/tags", {}, instant)).rejects.toThrow("did not answer in time");
    await expect(ask("/tags", {}, instant)).rejects.toThrow("did not answer in time");
    nock.abortPendingRequests();
  });

  test("what retention may have deleted is a gap, unless an older run or the setting vouches for it", async () => {
    const gapsWith = async (change) => {
      const { repo, read } = setUp({ old: null });
      repo.run(repo.workflow("CI"), T + 6 * HOUR);
      change(repo);
      return (await read()).gaps;
    };
    const pruned = { from: iso(T), to: iso(T + 6 * HOUR), cause: expect.stringContaining("retention") };
    expect(await gapsWith(() => {})).toMatchObject([pruned]);
    expect(await gapsWith((repo) => (repo.retentionDays = 1))).toMatchObject([pruned]);
    expect(await gapsWith((repo) => (repo.retentionDays = 90))).toEqual([]);
    expect(await gapsWith((repo) => repo.run("CI", T - 80 * DAY, { branch: "other" }))).toEqual([]);
  });
});

test("self-hosted runners are shown where that is permitted, and serve no project", async () => {
  const { repo, open } = setUp();
  const readbacks = async (options) => (await open(options)).readers[0].readbacks();
  expect(await readbacks()).toEqual([]);
  repo.runners = [
    { name: "arm", status: "online", version: "2.331.0" },
    { name: "mac", status: "offline", version: null },
  ];
  expect(await readbacks()).toMatchObject([
    { target: "arm", answer: "answered", running: { version: "2.331.0" }, projects: [] },
    { target: "mac", answer: "silent", running: null },
  ]);
  expect(await readbacks({ replay: true })).toEqual([]);
});
