import { expect, test } from "vitest";
import { iso } from "../../src/input/time.ts";
import { at, fleet, ofLog, serviceLog } from "./fleet.ts";

const STALL = {
  state: "failure",
  error_class: "backend_startup_timeout",
  error_message: "wait for thread/start response: context deadline exceeded",
};
const evidence = {
  stage: "thread/start",
  elapsed_ms: 5001,
  deadline_ms: 5000,
  before_cleanup: { ready: true, stderr_bytes: 0 },
  process: { ready: true, stderr_bytes: 12, read_failed: true, exit_status: "signal: killed" },
};
const logged = (time, startup) => ({ time: iso(time), level: "WARN", msg: "codex app-server startup failed", startup });

test("startup joins attempts, admission runs and the log, and keeps absent counters unknown", async () => {
  const service = serviceLog([
    logged(at(1, 1), evidence),
    logged(at(3), { Stage: "initialize", ElapsedMS: 300 }),
    logged(at(4), evidence),
  ]);
  const { json, text } = fleet(
    {
      a: ({ attempt, db, add }) => {
        attempt({ item: "api#1", started: at(1), ...STALL, worker_metadata_json: { backend_startup: evidence } });
        attempt({ item: "api#2", started: at(2), ...STALL });
        db.exec(
          "create table backlog_admission_runs (id integer primary key, project_id, completed_at, outcome, deferred_reason, error)",
        );
        const run = { project_id: "api", completed_at: at(3) + 2000 };
        add("backlog_admission_runs", { ...run, outcome: "failed", error: "wait for initialize response: EOF" });
        add("backlog_admission_runs", { ...run, outcome: "deferred", deferred_reason: "agent_backend_capacity" });
      },
    },
    { hosts: { a: { logs: { service } } } },
  );
  const { rows, notes } = await json("startup");
  expect(rows).toMatchObject([
    { origin: "log", project_id: null },
    { origin: "admission", project_id: "api", stage: "initialize", elapsed_ms: 300 },
    { identifier: "api#2", stage: "thread/start", elapsed_ms: null, before_cleanup: null },
    {
      identifier: "api#1",
      elapsed_ms: 5001,
      before_cleanup: "read_failed=unknown ready=true stderr_bytes=0",
      after_cleanup: "read_failed=true ready=true stderr_bytes=12",
    },
  ]);
  expect(notes.join()).toContain("deferred admission runs");
  expect((await text("startup")).out).toContain("Capture checklist");
});

const scanError = (pid, bytes) =>
  `scan /home/someone/work: workspace scan command stage=wait pid=${pid} start_elapsed=850µs wait_elapsed=1m0.5s deadline_set=true deadline_remaining=30s context_at_start=<nil> output_bytes=${bytes}: signal: killed`;

test("scans count one failure once, and take an old build's zero bytes as unknown", async () => {
  const line = (time, error) => ({ time: iso(time), level: "WARN", msg: "cleanup failed", error });
  const service = serviceLog([
    line(at(1), scanError(7, 0)),
    line(at(2), scanError(8, "unknown")),
    line(at(3), scanError(9, 2048)),
  ]);
  const { json } = fleet(
    {
      a: ({ attempt }) => attempt({ item: "api#1", started: at(1), state: "failure", error_message: scanError(7, 0) }),
    },
    { hosts: { a: { logs: { service } } } },
  );
  const report = await json("scans");
  expect(report.rows).toMatchObject([
    { pid: 9, output_bytes: 2048 },
    { pid: 8, output_bytes: null },
    { pid: 7, identifier: "api#1", start_ms: 0.85, wait_ms: 60_500, deadline_ms: 30_000, output_bytes: null },
  ]);
  expect(JSON.stringify(report)).not.toContain("someone");
  expect((await ofLog("scans", service)).rows).toHaveLength(3);
});
