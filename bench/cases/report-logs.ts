import { closeSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { figure, recovery, scratch, seconds } from "../measure.ts";

const START = Date.parse("2026-09-14T00:00:00Z");
const MEGABYTE = 1e6;

const stamp = (at) => new Date(at).toISOString().replace("Z", "123456+00:00");

function refresh(at, index) {
  const of = { time: stamp(at), level: "INFO", project_id: `project-${index % 8}`, refresh_id: `refresh-${index}` };
  const timings = Array.from({ length: 8 }, (_, step) => ({
    Stage: "tracker_fetch",
    Step: `step_${step >> 1}`,
    EndpointFamily: "repository issues",
    Outcome: "200",
    QueryPurpose: "",
    Boundary: step % 2 ? "http_transport" : "token_resolution_inclusive",
    AttemptCount: 3,
    TimedCount: 3,
    ElapsedSumNS: 4e8 + index,
    ElapsedMaxNS: 2e8 + index,
    FirstObservedAt: of.time,
    LastObservedAt: of.time,
  }));
  return [
    ...Array.from({ length: 16 }, (_, step) => ({
      ...of,
      msg: "project refresh sub-step completed",
      stage: "reconciliation",
      step: `step_${step}`,
      duration: index,
    })),
    { ...of, msg: "github rest scope usage", scope: "refresh", request_count: 12, timings },
    { ...of, msg: "project refresh timing", completed: true, total_duration: 3e9, tracker_fetch_duration: 2e9 },
  ];
}

function gate(at, index) {
  const run = {
    schema: 1,
    run_id: `run-${index}`,
    host: "studio.local",
    identifier: `acme/api#${index % 500}`,
    workspace: `/srv/workspaces/api-${index}`,
    pid: 4242,
  };
  return ["waiting", "queued", "running", "passed"].map((phase, step) => ({
    ...run,
    started_at: stamp(at),
    at: stamp(at + step * 20_000),
    phase,
    command_sha256: "ab".repeat(32),
    wait_seconds: Math.min(step, 2) * 20,
    hold_seconds: step === 3 ? 20 : 0,
    queue_size: step === 1 ? 2 : 0,
  }));
}

function turn(at, index) {
  const record = (type, payload) => ({ timestamp: new Date(at).toISOString(), type, payload });
  const usage = (calls) => ({
    input_tokens: calls * 9e4,
    cached_input_tokens: calls * 8e4,
    output_tokens: calls * 300,
    total_tokens: calls * 90_300,
  });
  const count = record("event_msg", {
    type: "token_count",
    info: { total_token_usage: usage(index + 1), last_token_usage: usage(1) },
  });
  return [
    ...(index ? [] : [record("session_meta", { id: "thread", originator: "detent-orchestrator" })]),
    record("response_item", { type: "custom_tool_call", call_id: `call_${index}`, input: "go test ./..." }),
    record("response_item", {
      type: "custom_tool_call_output",
      call_id: `call_${index}`,
      output: 'ok\t"pkg/store"\t0.41s\n'.repeat(150),
    }),
    count,
    count,
  ];
}

/** About this many megabytes of records, spread evenly over some days that end with the report's window. */
function write(records, megabytes, days) {
  const path = join(scratch(), "log.jsonl");
  const text = (at, index) =>
    `${records(at, index)
      .map((record) => JSON.stringify(record))
      .join("\n")}\n`;
  const count = Math.ceil((megabytes * MEGABYTE) / text(START, 1).length);
  const file = openSync(path, "w");
  for (let index = 0; index < count; index++)
    writeSync(file, text(START + DAY - Math.floor(days * DAY * (1 - index / count)), index));
  closeSync(file);
  return path;
}

// Every service and transcript line is in the window. A lock passes a few thousand runs a day at most.
for (const [name, records, megabytesADay] of [
  ["github-timing", refresh, null],
  ["startup", refresh, null],
  ["validation-lock", gate, 2],
  ["transcripts", turn, null],
]) {
  const [small, large] = [50, 200].map((megabytes) =>
    write(records, megabytes, megabytesADay ? megabytes / megabytesADay : 1),
  );
  const words = (path) => ["report", name, "--log", path, "--from", iso(START), "--to", iso(START + DAY), "--json"];
  const speed = statSync(large).size / MEGABYTE / (await seconds(() => recovery(words(large)), 3));
  figure(`${name} over a 200 MB log, start-up included`, `${speed.toFixed(0)} MB/s`, "100 MB/s", speed >= 100);
  const [less, more] = [small, large].map((path) => recovery(words(path), { memory: true }).megabytes);
  figure(
    "its peak memory at 50 and 200 MB",
    `${less.toFixed(0)} and ${more.toFixed(0)} MB`,
    "the same, within 1.25",
    more <= 1.25 * less,
  );
}
