import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { coverageOf } from "../../../src/evidence/coverage.ts";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { hostReader } from "../../../src/sources/detent/source.ts";
import { detentHistory, itemColumns } from "../../support/fleet.ts";
import { scratch } from "../../support/terminal.ts";

const NOW = Date.parse("2026-11-20T12:00:00Z");
const SPAN = { from: NOW - 2 * DAY, to: NOW - DAY };

function historyWith(write, { from = NOW - 50 * DAY, to = NOW } = {}) {
  const path = join(scratch(), "alpha.db");
  const history = detentHistory(path);
  for (const at of [from, to]) history.add("scheduler_decisions", { project_id: "api", decision_at: at });
  write(history);
  history.close();
  return path;
}

async function read(db, dataset = "attempts", query = {}, settings = {}) {
  const { span = SPAN } = query;
  const found = await hostReader("alpha", { db, ...settings }, { now: NOW, replay: false, progress() {} }).read[
    dataset
  ]({ ...query, span });
  return { ...found, gaps: coverageOf([{ ...found, host: "alpha" }], [span]).gaps };
}

test("it finds every attempt that touches a span, however long it ran and wherever it ended", async () => {
  const attempt = fc.tuple(fc.integer({ min: -96, max: -1 }), fc.option(fc.integer({ min: -30, max: 90 })));
  await fc.assert(
    fc.asyncProperty(fc.array(attempt, { maxLength: 25 }), async (hours) => {
      const rows = hours
        .map(([start, length], index) => ({
          item: `#${index}`,
          started: NOW + start * HOUR,
          ended: length === null ? null : NOW + (start + length) * HOUR,
        }))
        .sort((a, b) => a.started - b.started);
      const found = await read(historyWith((history) => rows.map(history.attempt)));
      const touching = rows.filter(
        ({ started, ended }) => started < SPAN.to && (started >= SPAN.from || ended > SPAN.from),
      );
      expect(found.rows.map(({ item }) => item).sort()).toEqual(touching.map(({ item }) => item).sort());
    }),
    { numRuns: 40 },
  );
});

test("an attempt that was written out of order is found", async () => {
  const db = historyWith((history) => {
    for (let hour = 60; hour > 0; hour--) history.attempt({ started: NOW - hour * HOUR });
    history.attempt({ item: "late", started: SPAN.from + HOUR });
  });
  expect((await read(db)).rows).toHaveLength(25);
});

test("an unfinished attempt ends at its lease, else its heartbeat", async () => {
  const db = historyWith(({ attempt }) => {
    attempt({ started: SPAN.from, ended: null, heartbeat_at: SPAN.from + MINUTE, lease_expires_at: SPAN.from + HOUR });
    attempt({ started: SPAN.from, ended: null, heartbeat_at: SPAN.from + MINUTE });
  });
  expect((await read(db)).rows.map(({ ended, outcome }) => [ended - SPAN.from, outcome])).toEqual([
    [HOUR, "active"],
    [MINUTE, "active"],
  ]);
});

test("it reads while Detent is in the middle of a write, and sees only what is committed", async () => {
  const db = historyWith(({ attempt }) => attempt({ started: SPAN.from }));
  const writer = new Database(db);
  writer.exec("begin immediate; update work_attempts set terminal_state = 'failure'");
  expect((await read(db)).rows).toMatchObject([{ outcome: "succeeded" }]);
  writer.exec("commit");
  expect((await read(db)).rows).toMatchObject([{ outcome: "failed" }]);
  writer.close();
});

test("an older Detent's missing columns and tables are unknown, not an error", async () => {
  const db = historyWith((history) => {
    history.attempt({ started: SPAN.from, state: "failure" });
    history.db.exec(
      "alter table work_attempts drop column owner_generation; drop table worker_generations; drop table security_audit_runs",
    );
  });
  expect(await read(db)).toMatchObject({ rows: [{ build: null, class: "failure" }], gaps: [] });
  expect((await read(db, "stays")).gaps).toEqual([]);
});

test.each([
  [{ state: "vanished" }, /row 1 ended as "vanished"/],
  [{ started_at: "last Tuesday" }, /row 1 has a time that cannot be read/],
])("a row that cannot be counted is a gap for its own project: %#", async (damage, cause) => {
  const db = historyWith(({ attempt }) => {
    attempt({ started: SPAN.from + HOUR, ...damage });
    attempt({ project: "web", started: SPAN.from + 2 * HOUR });
  });
  expect((await read(db)).gaps).toMatchObject([{ projects: ["api"], cause: expect.stringMatching(cause) }]);
});

test("pruning makes an old window partial, though rows survive in it", async () => {
  const fill = (history) => {
    for (let day = 45; day > 0; day--)
      history.attempt({ started: NOW - day * DAY, error_class: day % 5 ? null : "service_restart" });
  };
  const old = { span: { from: NOW - 41 * DAY, to: NOW - 39 * DAY } };
  expect((await read(historyWith(fill), "attempts", old)).gaps).toEqual([]);
  const pruned = historyWith((history) => {
    fill(history);
    history.db.exec(`delete from work_attempts where completed_at < '${iso(NOW - 30 * DAY)}' and error_class is null`);
  });
  expect(await read(pruned, "attempts", old)).toMatchObject({
    rows: [{}],
    gaps: [{ cause: expect.stringContaining("pruned") }],
  });
  expect((await read(pruned)).gaps).toEqual([]);
});

test("attempts that were deleted sooner than 30 days are a gap too, though the rest of the history reaches back", async () => {
  const db = historyWith((history) => {
    for (let hour = 400; hour > 0; hour--) history.attempt({ started: NOW - hour * HOUR });
    history.db.exec(`delete from work_attempts where started_at < '${iso(NOW - 40 * HOUR)}' and id % 30`);
  });
  expect((await read(db)).gaps).toMatchObject([{ from: iso(SPAN.from), cause: expect.stringContaining("pruned") }]);
  expect((await read(db, "attempts", { span: { from: NOW - 40 * HOUR, to: NOW } })).gaps).toEqual([]);
});

test("silence is a gap only beyond the host's own habit, or its setting", async () => {
  const recent = { span: { from: NOW - DAY, to: NOW } };
  const every = (pause) =>
    historyWith(
      ({ attempt }) =>
        [9, 8, 7, 6, 5, 4, 3, 2, 1, 0].map((step) => attempt({ started: NOW - 5 * HOUR - step * pause })),
      { to: NOW - 5 * HOUR },
    );
  expect((await read(every(12 * HOUR), "attempts", recent)).gaps).toEqual([]);
  expect((await read(every(5 * MINUTE), "attempts", recent)).gaps).toMatchObject([
    { cause: "it has been silent for 5 h", cursor: iso(NOW - 5 * HOUR + MINUTE) },
  ]);
  expect((await read(every(5 * MINUTE), "attempts", recent, { silence: DAY })).gaps).toEqual([]);
});

test("a missing, corrupt, foreign or locked database is a gap that names the file and the cause", async () => {
  const causeOf = async (db) => (await read(db)).gaps[0].cause;
  const db = join(scratch(), "alpha.db");
  expect(await causeOf(db)).toMatch(/alpha\.db does not exist/);
  expect(existsSync(db)).toBe(false);
  writeFileSync(db, "not a database ".repeat(100));
  expect(await causeOf(db)).toMatch(/alpha\.db is corrupt/);
  expect(await causeOf(historyWith((history) => history.db.exec("drop table work_attempts")))).toMatch(
    /has no table work_attempts/,
  );
  const locked = historyWith(() => {});
  const writer = new Database(locked);
  writer.exec("pragma journal_mode = delete; begin exclusive");
  expect(await causeOf(locked)).toMatch(/alpha\.db is locked/);
  writer.close();
});

test("stays come from exits and audits, and a hold lasts until the item's next move", async () => {
  const db = historyWith(({ lane, add }) => {
    lane({ item: "a", lane: "Blocked", at: SPAN.from - 9 * DAY, reason: "needs a key" });
    lane({ item: "b", lane: "Blocked", at: SPAN.from - 2 * HOUR });
    lane({ item: "b", lane: "Todo", at: SPAN.from - HOUR });
    lane({
      item: "c",
      lane: "Rework",
      at: SPAN.from - HOUR,
      status: "exited",
      finished_at: SPAN.from + HOUR,
      duration_seconds: 7200,
    });
    add("security_audit_runs", { project_id: "api", started_at: SPAN.from, completed_at: SPAN.from + MINUTE });
  });
  expect((await read(db, "holds")).rows).toMatchObject([{ item: "a", reason: "needs a key", until: null }]);
  expect((await read(db, "stays")).rows).toMatchObject([
    { stage: "Rework", length: 2 * HOUR },
    { stage: "audit", length: MINUTE },
  ]);
});

test("an audit passes once its blocking findings are set aside, and shows as running until it ends", async () => {
  const db = historyWith((history) => {
    history.db.exec("create table security_audit_dispositions (audit_run_id, finding_id, status)");
    const findings = [
      { id: "f1", severity: "p1" },
      { id: "f2", severity: "p3" },
    ];
    const audit = {
      ...itemColumns("api", "a"),
      head_sha: "b".repeat(40),
      exit_status: "success",
      verdict: "fail",
      findings_json: findings,
      completed_at: SPAN.from,
    };
    history.add("security_audit_runs", audit);
    history.add("security_audit_dispositions", {
      audit_run_id: history.add("security_audit_runs", audit),
      finding_id: "f1",
      status: "false_positive",
    });
    history.add("codex_sessions", {
      ...itemColumns("api", "a"),
      agent_role: "security_audit",
      started_at: SPAN.from + HOUR,
    });
  });
  const { rows } = await read(db, "receipts", { items: [{ project: "api", item: "a" }] });
  expect(rows.map(({ stage, result }) => `${stage} ${result}`)).toEqual([
    "audit failed",
    "audit passed",
    "audit running",
  ]);
});
