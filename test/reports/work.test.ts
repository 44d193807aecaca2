import { expect, test } from "vitest";
import { iso } from "../../src/input/time.ts";
import { itemColumns } from "../support/fleet.ts";
import { scratch } from "../support/terminal.ts";
import { at, fleet, logFile, ofLog, serviceLog } from "./fleet.ts";

test("activity counts parallel time once, repeats under one head only, and what was dropped", async () => {
  const source = { name: "AGENTS.md", sha256: "abc", matched_line: 4 };
  const span = (head, from, to, more) => ({
    kind: "local_validation",
    outcome: "completed",
    head,
    started_at: iso(at(1, from)),
    finished_at: to && iso(at(1, to)),
    actions: [{ kind: "test", fingerprint: "f1", sources: [source] }],
    ...more,
  });
  const spans = [span("h1", 0, 10), span("h1", 5, 12, { actions_dropped: 2 }), span("h2", 20, undefined)];
  const profile = { schema: 1, started_at: iso(at(1)), as_of: iso(at(2)), dropped_events: 3, spans };
  const { json } = fleet({
    a: ({ add }) => {
      const row = {
        ...itemColumns("api", "api#1"),
        phase_type: "agent_activity",
        phase_name: "code",
        started_at: at(1),
        event_day: "2026-09-14",
      };
      for (const metadata_json of [profile, '{"schema":1,"spa'])
        add("workflow_phase_events", { ...row, metadata_json });
    },
  });
  const report = await json("activity");
  expect(report.rows.map((row) => row.elapsed_seconds)).toEqual([600, 420]);
  expect(report.repeated).toMatchObject([{ head: "h1", fingerprint: "f1", times: 2 }]);
  expect(report.candidates).toMatchObject([
    { name: "AGENTS.md", matched_line: 4, matches: 3, attribution: "inferred" },
  ]);
  expect(report.by_project).toMatchObject([
    { elapsed_seconds: 3600, observed_seconds: 720, dropped_events: 3, unpaired_events: null, actions_dropped: 2 },
  ]);
  expect(report.notes).toEqual(["Malformed, or of a later schema: 1 profile."]);
});

/** In the host's own zone and to the nanosecond, as Go writes it. */
const local = (time) => iso(time - 5 * 3_600_000).replace("Z", ".000000000-05:00");
const event = (run_id, identifier, started, waited, phase, more) => ({
  schema: 1,
  run_id,
  host: "mac.local",
  identifier,
  started_at: local(started),
  at: local(started + waited * 60_000),
  phase,
  wait_seconds: waited * 60,
  ...more,
});

test("validation-lock unions an attempt's waits, weights depth by busy time, and counts what it cannot use", async () => {
  const first = event("r1", "api#1", at(1), 20, "passed", { hold_seconds: 90 });
  const validation = logFile([
    event("r1", "api#1", at(1), 1, "queued", { queue_size: 5 }),
    first,
    first,
    event("r2", "api#1", at(1, 10), 20, "failed"),
    event("r3", "api#2", at(3), 10, "queued"),
    event("r4", "api#3", at(5, 30), 10, "passed"),
    { schema: 1, at: local(at(6)), phase: "passed", wait_seconds: 2000 },
    '{"schema":1,"run_id":"r5","ho',
  ]);
  const code = { worker_type: "agent", worker_host: "studio" };
  const { json } = fleet(
    {
      a: ({ attempt }) => {
        attempt({ ...code, item: "api#1", started: at(1), ended: at(2) });
        attempt({ ...code, item: "api#3", started: at(5), ended: at(6) });
        attempt({ ...code, item: "api#3", started: at(5), ended: null, heartbeat_at: at(6), lease_expires_at: at(20) });
        attempt({ ...code, worker_type: "merge", started: at(7), ended: at(9) });
      },
    },
    { hosts: { a: { logs: { validation } } } },
  );
  const report = await json("validation-lock");
  // 40 minutes at depth 1 and 10 at depth 2; 30 of 180 dispatched minutes.
  expect(report.rows).toEqual([
    {
      host: "a",
      hostname: "mac.local",
      worker_host: "studio",
      observed_runs: 4,
      incomplete_runs: 1,
      unattributed_runs: 2,
      dispatched_seconds: 10_800,
      attributed_wait_seconds: 1800,
      observed_wait_fraction: 0.166667,
      seconds_with_waiters: 3000,
      mean_busy_queue_depth: 1.2,
      median_busy_queue_depth: 1,
      p90_busy_queue_depth: 2,
      max_instrumented_queue_depth: 2,
      max_observed_queue_depth: 5,
      malformed_records: 1,
      legacy_records: 1,
    },
  ]);
  expect(report.runs[0]).toMatchObject({ run_id: "r1", wait_seconds: 1200, hold_seconds: 90, terminal: true });
  expect(report.notes.join()).toContain("detent.log line 8");
  expect((await ofLog("validation-lock", validation)).rows[0]).toMatchObject({
    observed_wait_fraction: null,
    observed_runs: 4,
  });
});

/** The log as a host's setting and as --log, each replayed at a moment of the day. */
async function replays(name, kind, path, now) {
  const flags = ["--now", iso(now), "--from", iso(at(0))];
  const configured = fleet({ a: () => {} }, { hosts: { a: { logs: { [kind]: path } } } });
  return [await configured.json(name, ...flags), await ofLog(name, path, ...flags)];
}

test("a replay of validation-lock sees a run only as far as it had got", async () => {
  const log = logFile([
    event("r1", "api#1", at(1), 10, "queued"),
    event("r1", "api#1", at(1), 40, "passed", { hold_seconds: 90 }),
    event("r2", "api#2", at(3), 5, "passed"),
  ]);
  for (const { runs } of await replays("validation-lock", "validation", log, at(1, 20)))
    expect(runs).toMatchObject([{ run_id: "r1", wait_seconds: 600, hold_seconds: null, terminal: false }]);
});

test("validation-lock counts a damaged line of any day, and a run that reaches into the window", async () => {
  const old = event("r0", "api#0", at(-30), 1, "passed");
  const text = JSON.stringify(old);
  const log = logFile([
    old,
    old,
    text.slice(0, 60) + text,
    text.replace('"passed"', "passed"),
    event("r1", "api#1", at(0, -20), 0, "waiting"),
    event("r1", "api#1", at(0, -20), 30, "passed"),
    event("r2", "api#2", at(24, 1), 1, "passed"),
  ]);
  const { rows, coverage } = await ofLog("validation-lock", log);
  expect(rows).toMatchObject([{ observed_runs: 1, seconds_with_waiters: 600, malformed_records: 2 }]);
  expect(coverage.status).toBe("complete");
});

const record = (type, payload) => ({ timestamp: iso(at(2)), type, payload });
const meta = (id, more) => record("session_meta", { id, originator: "detent-orchestrator", ...more });
const user = (text) =>
  record("response_item", { type: "message", role: "user", content: [{ type: "input_text", text }] });
const tool = (call_id, output) => record("response_item", { type: "custom_tool_call_output", call_id, output });
const usage = (total) => ({ input_tokens: total - 1, cached_input_tokens: 0, output_tokens: 1, total_tokens: total });
const count = (total, last) =>
  record("event_msg", {
    type: "token_count",
    info: { total_token_usage: usage(total), last_token_usage: usage(last) },
  });

test("transcripts take final totals, leave out copied history and other originators, and let no text out", async () => {
  const folder = scratch();
  const history = [
    user("# AGENTS.md instructions"),
    user("private task"),
    count(100, 100),
    count(100, 100),
    tool("c1", "private é"),
    count(300, 200),
  ];
  const child = { parent_thread_id: "parent" };
  const threads = {
    parent: [
      meta("parent"),
      record("event_msg", { type: "token_count", info: null }),
      ...history,
      count(700, 400),
      '{"timestamp":"2026',
    ],
    continuing: [
      meta("continuing", child),
      meta("parent"),
      ...history,
      user("sub"),
      count(350, 50),
      tool("c2", "ab"),
      count(410, 60),
    ],
    afresh: [meta("afresh", child), ...history, user("sub"), count(320, 320)],
    orphan: [meta("orphan", { parent_thread_id: "gone" }), ...history],
    person: [meta("person", { originator: "codex_cli_rs" }), ...history],
  };
  for (const [id, lines] of Object.entries(threads)) logFile(lines, `rollout-2026-09-14T02-00-00-${id}.jsonl`, folder);
  const report = await ofLog("transcripts", folder);
  expect(report.rows).toMatchObject([
    {
      thread_id: "parent",
      total_tokens: 700,
      model_calls: 3,
      prompt_bytes: 12,
      tool_output_bytes: 10,
      reasoning_output_tokens: null,
    },
    { thread_id: "afresh", total_tokens: 320, model_calls: 1, tool_output_bytes: 0 },
    {
      thread_id: "continuing",
      total_tokens: 110,
      inherited_tokens: 300,
      model_calls: 2,
      prompt_bytes: 3,
      tool_output_bytes: 2,
    },
    { thread_id: "orphan", total_tokens: null },
  ]);
  expect(report.skipped_lines).toMatchObject([{ malformed: 1 }]);
  expect(JSON.stringify(report)).not.toContain("private");
});

test("a replay of transcripts stops at the last count before it", async () => {
  const later = (line) => ({ ...line, timestamp: iso(at(4)) });
  const log = logFile(
    [meta("t"), count(100, 100), later(tool("c1", "abc")), later(count(300, 200))],
    "rollout-t.jsonl",
  );
  for (const { rows } of await replays("transcripts", "transcripts", log, at(3)))
    expect(rows).toMatchObject([{ total_tokens: 100, model_calls: 1, tool_outputs: 0 }]);
});

test("a replay of a service log leaves out later events", async () => {
  const failed = (time) => ({ time: iso(time), msg: "codex app-server startup failed" });
  for (const { rows } of await replays("startup", "service", serviceLog([failed(at(1)), failed(at(4))]), at(3)))
    expect(rows).toMatchObject([{ at: iso(at(1)) }]);
});

test("activity without a profile is unknown", async () => {
  expect((await fleet({ a: () => {} }).json("activity")).answer).toContain("unknown");
});
