import { expect, test } from "vitest";
import { iso } from "../../src/input/time.ts";
import { itemColumns } from "../support/fleet.ts";
import { at, fleet } from "./fleet.ts";

test("concurrency merges hosts by time, keeps idle hours, and is not lowered by an attempt of no length", async () => {
  const { json } = fleet({
    a: ({ attempt }) => {
      attempt({ started: at(2), ended: at(2, 40) });
      attempt({ started: at(2, 5), ended: at(2, 5) });
      attempt({ project: "web", started: at(2, 30), ended: null, lease_expires_at: at(2, 35) });
    },
    b: ({ attempt }) => attempt({ started: at(2, 30), ended: at(2, 37) }),
  });
  const { rows, fleet: whole, by_project } = await json("concurrency");
  const hour = (list, hours) => list.find((row) => row.hour_start === iso(at(hours)));
  const api = rows.filter((row) => row.project_id === "api");
  // 20 minutes at 0, 33 at 1 and 7 at 2.
  expect(hour(api, 2)).toMatchObject({ median_concurrency: 1, p90_concurrency: 2, max_concurrency: 2 });
  expect(hour(api, 3)).toMatchObject({ max_concurrency: 0, partial: false });
  expect(api).toHaveLength(24);
  expect(hour(whole, 2)).toMatchObject({ p90_concurrency: 2, max_concurrency: 3 });
  expect(by_project[0]).toMatchObject({ project_id: null, median_concurrency: 0, max_concurrency: 3 });
});

test("concurrency is unknown, not idle, in hours before the history begins", async () => {
  const { json } = fleet({ a: ({ attempt }) => attempt({ started: at(-71) }) });
  const { rows } = await json("concurrency", "--from", iso(at(-73)), "--to", iso(at(-70)));
  expect(rows.map((row) => row.max_concurrency)).toEqual([null, 0, 1]);
});

test("refusals match the reason, whatever the wait reason says, and stop at the window's end", async () => {
  const refuse = ({ add }, decision_at, reason = "provider_rate_window_backpressure") =>
    add("scheduler_decisions", {
      project_id: "api",
      result: "skipped",
      reason,
      wait_reason: "some prose",
      decision_at,
    });
  const { json } = fleet({
    a: (host) => [at(1), at(1), at(1, 59), at(24)].map((time) => refuse(host, time)),
    b: (host) => [refuse(host, at(1, 30)), refuse(host, at(5), "awaiting_gate")],
  });
  const { rows, by_reason } = await json("refusals");
  expect(rows).toEqual([{ project_id: "api", hour: iso(at(1)), sampled_refusals: 4 }]);
  expect(by_reason.map((row) => row.sampled_refusals)).toEqual([4, 1]);
});

test("dispatches count an issue across hosts, by its start, and fall back to its id", async () => {
  const { json } = fleet({
    a: ({ attempt }) => {
      attempt({ item: "api#1", started: at(-1), ended: at(1) });
      attempt({ item: "api#1", started: at(3) });
      attempt({ identifier: " ", issue_id: "I_9", started: at(4) });
      attempt({ started: at(5) });
    },
    b: ({ attempt }) => attempt({ item: "api#1", started: at(7) }),
  });
  const { rows, notes } = await json("dispatches");
  expect(rows).toMatchObject([
    { issue: "api#1", dispatches: 2, first_dispatch: iso(at(3)), latest_dispatch: iso(at(7)) },
    { issue: "I_9", dispatches: 1 },
  ]);
  expect(notes).toEqual(["Left out for want of an issue: 1 attempt."]);
});

test("lanes clip hours to the window, and never go below zero", async () => {
  const { json } = fleet({
    a: ({ attempt }) => {
      attempt({ lane: "Rework", started: at(-0.5), ended: at(0.5) });
      attempt({ lane: "rework", started: at(1), ended: at(2), error_class: "service_restart" });
      attempt({ lane: "Rework", started: at(6), ended: at(5) });
      attempt({ lane: "", started: at(23.75), ended: null, lease_expires_at: at(30) });
    },
  });
  expect((await json("lanes")).rows).toEqual([
    { project_id: "api", lane: "Rework", dispatches: 3, agent_hours: 1.5, reclaimed_hours: 1 },
    { project_id: "api", lane: "(unrecorded)", dispatches: 1, agent_hours: 0.25, reclaimed_hours: 0 },
  ]);
});

test("blocked counts entries in any letter case, and not exits", async () => {
  const { json } = fleet({
    a: ({ lane }) => {
      lane({ item: "api#1", at: at(1), lane: "Blocked", reason: "allowance" });
      lane({ item: "api#1", at: at(2), lane: "Blocked", reason: "allowance", status: "exited" });
      lane({ item: "api#2", at: at(3), lane: "Blocked" });
    },
    b: ({ lane }) => lane({ item: "api#3", at: at(9), lane: "BLOCKED", reason: " allowance " }),
  });
  expect((await json("blocked")).rows).toMatchObject([
    { recovery_reason: "allowance", blocked_entries: 2, first_seen: iso(at(1)), latest_seen: iso(at(9)) },
    { recovery_reason: "(unrecorded)", blocked_entries: 1 },
  ]);
});

test("audits set each wait against sessions, since only a finished audit has a result", async () => {
  const { json } = fleet({
    a: ({ add, session }) => {
      for (const item of ["api#1", "api#2", "api#3"]) {
        add("scheduler_decisions", {
          ...itemColumns("api", item),
          result: "skipped",
          reason: "security_audit_wait",
          decision_at: at(5, 5),
        });
      }
      const times = { started_at: at(5), completed_at: at(5, 9) };
      session({ item: "api#1", role: "security_audit", started: at(5), ended: at(5, 9) });
      add("security_audit_runs", { ...itemColumns("api", "api#1"), ...times, exit_status: "success", verdict: "fail" });
      session({ item: "api#3", started: at(5), ended: at(6) });
    },
    b: ({ add }) =>
      add("codex_sessions", { ...itemColumns("api", "api#2"), agent_role: "security_audit", started_at: at(5, 1) }),
  });
  expect((await json("audits")).rows).toMatchObject([
    { issue: "api#3", waits: 1, waits_during_audit: 0, finding: "no audit seen" },
    { issue: "api#1", waits_during_audit: 1, results: 1, passed: 0, finding: "audited: fail" },
    { issue: "api#2", waits_during_audit: 1, results: 0, finding: "audit unfinished" },
  ]);
});
