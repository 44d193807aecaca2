import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { renderComment } from "../../../src/render/comment.ts";
import { configureFleet, detentHistory } from "../../support/fleet.ts";
import { NEW_VERSION, OLD_VERSION, repaired, stall } from "../../support/incident.ts";
import { dashboard } from "../../support/serve.ts";
import { recoveryJson, scratch } from "../../support/terminal.ts";
import { NOW, ROLLOUT, story } from "./story.ts";

const MERGED = "merge_worker_programmatic_merge";

/** Compares two hosts that hold exactly the rows that `write` gives them, and cover all the time around. */
function compareRows(write, ...flags) {
  const folder = scratch();
  const hosts = ["a", "b"].map((name) => detentHistory(join(folder, `${name}.db`)));
  for (const host of hosts) {
    for (const at of [ROLLOUT - 20 * DAY, NOW]) host.add("scheduler_decisions", { project_id: "api", decision_at: at });
  }
  write(...hosts);
  for (const host of hosts) host.close();
  const config = configureFleet(folder, { a: { db: "a.db" }, b: { db: "b.db" } });
  return recoveryJson(["compare", "--config", config, "--at", iso(ROLLOUT), "--window", "24h", ...flags], { now: NOW });
}

test("rule 1, history, never a snapshot: a healthy readback does not outweigh recorded failures", async () => {
  const up = { dashboard: await dashboard({ status: "ok", version: NEW_VERSION }) };
  const failing = ({ at, random }) => (at > ROLLOUT - DAY && random() < 0.5 ? stall() : {});
  const [api] = (await story({ projects: { api: failing }, settings: { studio: up, laptop: up } }).verify()).projects;
  expect(api).toMatchObject({
    recovered: false,
    claims: { installed: { status: "verified" }, failure_gone: { status: "refuted" } },
  });
});

test("rule 2, equal, closed, half-open UTC windows", async () => {
  const { projects, windows } = await compareRows((a) => {
    for (const offset of [-DAY - 1000, -DAY, -1000, 0, DAY - 1000, DAY]) a.attempt({ started: ROLLOUT + offset });
  });
  expect(windows).toMatchObject({
    before: { from: iso(ROLLOUT - DAY), to: iso(ROLLOUT) },
    after: { to: iso(ROLLOUT + DAY) },
    closed: true,
  });
  expect([projects[0].before.attempts, projects[0].after.attempts]).toEqual([2, 2]);
});

test("rule 2: an open window is pending, with figures over equal spans so far", async () => {
  const write = (a) => [-7, -5, 1, 7].map((hours) => a.attempt({ started: ROLLOUT + hours * HOUR }));
  const { projects, windows, answer } = await compareRows(write, "--now", iso(ROLLOUT + 6 * HOUR));
  expect(windows.so_far.before).toEqual({ from: iso(ROLLOUT - 6 * HOUR), to: iso(ROLLOUT) });
  expect(projects).toMatchObject([{ verdict: "pending", before: { attempts: 1 }, after: { attempts: 1 } }]);
  expect(answer).toContain("Sep 15 21:12 UTC");
});

test("rule 2: aligned windows count an attempt that spans both only once", async () => {
  const write = (a) => a.attempt({ started: ROLLOUT - 6.5 * DAY, ended: ROLLOUT + DAY });
  const [api] = (await compareRows(write, "--align", "week")).projects;
  expect([api.before.attempts, api.after.attempts, api.after.concurrency.max]).toEqual([1, 0, 1]);
});

test("rule 2: without --window it fits the incident, or --since", async () => {
  const { config } = story({ days: 6 });
  const fitted = async (...flags) =>
    (await recoveryJson(["compare", "--config", config, "--at", iso(ROLLOUT), ...flags], { now: NOW })).windows.length;
  expect(await fitted()).toBe("24h");
  expect(await fitted("--since", iso(ROLLOUT - 10 * HOUR))).toBe("10h");
  expect(await fitted("--since", iso(ROLLOUT - 10 * MINUTE))).toMatch(/^[56]h$/);
});

test("rule 3, per project, never pooled: hosts are summed, and a delivery that two saw counts once", async () => {
  const { projects } = await compareRows((a, b) => {
    for (const host of [a, b]) host.attempt({ started: ROLLOUT + HOUR });
    b.attempt({ project: "web", started: ROLLOUT + HOUR, state: "failure" });
    a.lane({ item: "acme/api#1", at: ROLLOUT + HOUR, lane: "done", reason: "tracker_state_observed" });
    b.lane({ item: "acme/api#1", at: ROLLOUT + HOUR + MINUTE, lane: "Done", reason: MERGED });
    b.lane({ item: "acme/api#2", at: ROLLOUT - 9 * DAY, lane: "Done", reason: MERGED });
    a.lane({ item: "acme/api#2", at: ROLLOUT + HOUR, lane: "Done", reason: MERGED });
  });
  expect(projects.map(({ project, after }) => [project, after.attempts, after.failed])).toEqual([
    ["api", 2, 0],
    ["web", 1, 1],
  ]);
  expect(projects[0].after.delivered).toEqual({ autonomous: 1, operator: 0, correction: 0, unattributed: 0 });
});

test("rule 4, unknown is not zero: a gap touches only the projects that its host serves", async () => {
  const { folder, json } = story({
    projects: { api: repaired, web: repaired },
    settings: { laptop: { projects: ["web"] } },
  });
  rmSync(join(folder, "laptop.db"));
  const { coverage, projects } = await json("compare");
  expect(coverage).toMatchObject({
    status: "partial",
    gaps: [{ host: "laptop", projects: ["web"], cursor: iso(ROLLOUT - DAY) }],
  });
  expect(projects).toMatchObject([{ verdict: "improved" }, { verdict: "unknown", left_out: ["laptop"] }]);
});

test("rule 4: figures use only the hosts that are covered in both windows", async () => {
  const { json, sql } = story();
  const whole = (await json("compare")).projects[0];
  sql(
    "laptop",
    `delete from work_attempts where started_at > '${iso(ROLLOUT)}'; delete from scheduler_decisions where decision_at > '${iso(ROLLOUT)}'`,
  );
  const { coverage, projects } = await json("compare");
  expect(coverage.gaps[0].cause).toContain("silent");
  expect(projects[0].before.attempts).toBe(whole.before.attempts / 2);
});

test("rule 5, an attempt belongs to the window in which it started", async () => {
  const [api] = (
    await compareRows((a) =>
      a.attempt({ started: ROLLOUT - 10 * MINUTE, ended: ROLLOUT + 20 * MINUTE, state: "failure" }),
    )
  ).projects;
  expect([api.before.failed, api.after.failed, api.after.concurrency.max]).toEqual([1, 0, 1]);
});

test("rule 6, autonomous delivery stands apart", async () => {
  const { projects } = await compareRows((a) => {
    const reasons = [MERGED, "operator_move", "kanban_move", "pull_request_merged", "tracker_state_observed"];
    for (const [index, reason] of reasons.entries())
      a.lane({ item: `acme/api#${index}`, at: ROLLOUT + HOUR, lane: "Done", reason });
    a.attempt({ item: "native", started: ROLLOUT, worker_metadata_json: { native_landed: true } });
    a.attempt({ item: "refused", started: ROLLOUT, worker_metadata_json: { native_landed: false } });
    a.lane({ item: "wedged", at: ROLLOUT + HOUR, lane: "Done", reason: MERGED });
    a.db.exec("create table lane_ledger (project_id, issue_id, to_state, origin, written_at)");
    a.add("lane_ledger", {
      project_id: "api",
      issue_id: "I_wedged",
      to_state: "Done",
      origin: "operator_routine",
      written_at: ROLLOUT + HOUR,
    });
  });
  expect(projects[0].after.delivered).toEqual({ autonomous: 2, operator: 1, correction: 2, unattributed: 2 });
});

test("rule 7, each receipt proves only its own boundary: successes and pushes are no delivery", async () => {
  const unlanded = (attempt) => ({ ...repaired(attempt), lands: attempt.at < ROLLOUT - HOUR });
  const [api] = (await story({ projects: { api: unlanded } }).verify()).projects;
  expect(api).toMatchObject({ verdict: "improved", recovered: false, claims: { delivering: { status: "refuted" } } });
  expect(
    api.cohort.some(({ stages }) => stages.publication.status === "verified" && stages.landing.status === "pending"),
  ).toBe(true);
});

test("rule 8, only a fresh readback proves a build", async () => {
  const { config } = story();
  const stateAt = async (now) =>
    (await recoveryJson(["builds", "--config", config, "--version", NEW_VERSION], { now })).targets[0].state;
  expect([await stateAt(NOW), await stateAt(NOW + HOUR)]).toEqual(["running", "stale"]);
});

test("rule 9, only formerly failing work proves the repaired path", async () => {
  const { verify, sql } = story();
  for (const host of ["studio", "laptop"]) sql(host, "update security_audit_runs set base_sha = 'abcdef0123456789'");
  const [api] = (await verify()).projects;
  expect(api.claims.path_verified).toMatchObject({ status: "pending" });
  expect(api.cohort.find(({ landed }) => landed).stages.audit.reason).toContain("another base");
});

test("rule 10, explain before attributing", async () => {
  const rerouted = (attempt) =>
    attempt.at > ROLLOUT && attempt.host === "laptop" ? null : { ...repaired(attempt), lands: attempt.at < ROLLOUT };
  const [{ changes }] = (await story({ projects: { api: rerouted } }).json("compare")).projects;
  expect(changes).toEqual([
    "volume fell from 144 to 72 attempts",
    "it lost laptop, which ran 50% of its attempts before",
    `the build went from ${OLD_VERSION} to ${NEW_VERSION}`,
  ]);
});

test("rule 10: more slots, no more landings", async () => {
  const [{ changes }] = (
    await compareRows((a) => {
      a.attempt({ started: ROLLOUT - DAY, ended: ROLLOUT });
      for (let slot = 0; slot < 3; slot++) a.attempt({ started: ROLLOUT, ended: ROLLOUT + DAY });
    })
  ).projects;
  expect(changes.join()).toContain("more slots, no more landings");
});

test("rule 11, a human hold is an exception with a next action and a trigger, never a failure", async () => {
  const { verify, sql } = story({
    projects: {
      api: (attempt) => (attempt.at > ROLLOUT && attempt.item.born < ROLLOUT ? { lands: false } : repaired(attempt)),
    },
  });
  const { item } = (await verify()).projects[0].cohort.find(({ landed }) => !landed);
  sql(
    "studio",
    `insert into workflow_phase_events (project_id, identifier, phase_type, phase_name, status, started_at, event_day)
    values ('api', '${item}', 'lane', 'Human Review', 'entered', '${iso(ROLLOUT + HOUR)}', '${iso(ROLLOUT + HOUR).slice(0, 10)}')`,
  );
  const { detected, projects } = await verify();
  expect(detected).toContainEqual(
    expect.objectContaining({
      subject: item,
      detail: expect.stringContaining("Human Review"),
      trigger: "the hold ends",
    }),
  );
  expect(projects[0].after).toMatchObject({ failed: 0, holds: { "Human Review": 1 } });
});

test("rule 13, the bot observes: a source is not written to", async () => {
  const { folder, verify } = story();
  const digest = () =>
    createHash("sha256")
      .update(readFileSync(join(folder, "studio.db")))
      .digest("hex");
  const before = digest();
  await verify();
  expect(digest()).toBe(before);
});

test("rule 14, unsettled rows are read again", async () => {
  const { json, sql } = story();
  const row = `where id = (select min(id) from work_attempts where started_at > '${iso(ROLLOUT)}')`;
  sql("studio", `update work_attempts set completed_at = null, terminal_state = null ${row}`);
  expect((await json("compare")).projects[0].after).toMatchObject({ active: 1, failed: 0 });
  sql("studio", `update work_attempts set completed_at = heartbeat_at, terminal_state = 'timed_out' ${row}`);
  expect((await json("compare")).projects[0].after).toMatchObject({ active: 0, failed: 1 });
});

test("rule 15, publish only what is safe", async () => {
  const token = ["ghp", "a1B2".repeat(9)].join("_");
  const error_message = `push with ${token} from /home/ana/work failed @team see #12 <!-- recovery:status -->`;
  const leaky = (attempt) =>
    repaired(attempt).state ? { state: "failure", error_class: "@team | <b>", error_message } : {};
  const { json } = story({ projects: { api: leaky } });
  const value = await json("verify");
  const body = renderComment("reply:1", [
    { template: "verify", value },
    { template: "compare", value: await json("compare") },
  ]);
  expect(JSON.stringify(value)).not.toMatch(/ghp_a1|\/home\/ana/);
  expect(body).toContain("failed");
  expect(body).not.toMatch(/@team|<b>|<!-- recovery:status/);
});
