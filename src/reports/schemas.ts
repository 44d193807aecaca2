import * as z from "zod";
import { redact } from "../fingerprint/redact.ts";

// Only a push needs these at run time; everything else takes their types from datasets.ts.

const name = z.string().max(2000);
const text = name.overwrite(redact);
const instant = z.number();
const count = z.number();
/** Null is unknown, never zero. */
const metric = z.number().nullable();

const event = { project: name, at: instant };
const hostEvent = { project: name.nullable(), at: instant };
const item = name.nullable();

/** One session's recorded usage. `session` is host-local. Input includes cached, and output includes reasoning. */
const tokens = { input: metric, cached: metric, output: metric, reasoning: metric, total: metric };
const session = z.object({ ...event, session: metric, ...tokens });

/** An attempt's tokens: `recorded` by its `sessions` phase events, and by its own `metrics`, the fallback. */
const attemptTokens = z.object({
  ...event,
  item,
  state: text.nullable(),
  class: text.nullable(),
  launched: z.boolean(),
  sessions: count,
  recorded: metric,
  metrics: metric,
});

/** Lines of a whole file that could not be used. Every read repeats them, so a host's largest count stands. */
const skipped = z.object({
  ...hostEvent,
  until: instant,
  kind: z.literal("skipped"),
  malformed: count,
  legacy: count,
  /** Where the first malformed lines are, never what they say. */
  places: z.array(text).max(10),
});

const counters = z.record(name, z.union([z.number(), z.boolean()])).nullable();

const startup = z.object({
  ...hostEvent,
  kind: z.enum(["attempt", "admission", "log"]),
  item,
  stage: text.nullable(),
  failed: instant.nullable(),
  elapsed_ms: metric,
  deadline_ms: metric,
  concurrent_startups: metric,
  active_workers: metric,
  before: counters,
  after: counters,
});

const scan = z.object({
  ...hostEvent,
  kind: z.enum(["attempt", "log"]),
  item,
  stage: name,
  pid: metric,
  start_ms: metric,
  wait_ms: metric,
  deadline_ms: metric,
  output_bytes: metric,
});

const profile = z.object({
  ...event,
  item,
  /** False for a profile that is not JSON, or of a later schema. */
  readable: z.boolean(),
  spans: count,
  /** Wall time, and the part of it in which any span ran. */
  elapsed_seconds: metric,
  observed_seconds: metric,
  dropped_events: metric,
  unpaired_events: metric,
  actions_dropped: metric,
  longest: z.array(z.object({ at: instant, kind: text, outcome: text, seconds: count, actions: metric })),
  actions: z.array(z.object({ head: name, fingerprint: name, kind: text, count })),
  candidates: z.array(
    z.object({ name: text, path_ref: name.nullable(), sha256: name.nullable(), line: metric, count }),
  ),
});

const lockRun = z.object({
  ...hostEvent,
  /** When it was last observed. */
  until: instant,
  kind: z.literal("run"),
  run: name,
  item,
  /** The OS hostname, and the `worker_host` of the attempts that it may belong to, if that is configured. */
  machine: name,
  worker: name.nullable(),
  wait_seconds: metric,
  hold_seconds: metric,
  wait_complete: z.boolean(),
  terminal: z.boolean(),
  /** Each queue lookup as [time, size]. */
  queue: z.array(z.tuple([instant, count])),
});

const timingKey = { stage: text, step: text, family: text, outcome: text, boundary: text, purpose: text };
const timing = z.object({ ...timingKey, attempts: count, timed: count, sum_ns: count, max_ns: count });

/** One project's scope events within one clock hour, from the first (`at`) to the last (`until`). */
const scopeHour = z.object({
  ...hostEvent,
  until: instant,
  kind: z.literal("hour"),
  events: count,
  untimed_events: count,
  requests: count,
  deferred: count,
  refused: count,
  timings: z.array(timing),
  /** The last refresh that completed with timings. */
  refresh: z
    .object({
      id: name,
      began: instant,
      wall_ms: count,
      stages: z.record(name, count),
      timings: z.array(timing),
    })
    .nullable(),
});

/** A transcript's own share, without what it copied from its parent. Nothing but ids and counts. */
const thread = z.object({
  ...hostEvent,
  kind: z.literal("thread"),
  thread: name,
  parent: name.nullable(),
  calls: metric,
  ...tokens,
  inherited: metric,
  prompt_bytes: metric,
  tool_outputs: metric,
  tool_output_bytes: metric,
});

export const REPORT_SCHEMAS = {
  /** Attempts, from start to end. `reclaimed`: it ended at a restart or a lease's expiry, so its end is too late. */
  dispatches: z.object({ ...event, until: instant, item, lane: text.nullable(), reclaimed: z.boolean() }),
  /** Coding attempts, which end at their last heartbeat while unfinished. */
  codeAttempts: z.object({ ...event, until: instant, item, worker: name }),
  /** Skipped scheduler decisions of one second. */
  refusals: z.object({ ...event, reason: text.nullable(), count }),
  /** Entries into Blocked. */
  blocks: z.object({ ...event, reason: text.nullable() }),
  /** A wait is an instant. A session that has not finished lasts `until` the end of time. */
  audits: z.object({
    ...event,
    until: instant,
    item,
    kind: z.enum(["wait", "session", "result"]),
    verdict: text.nullable(),
  }),
  attemptTokens,
  /** Those of attemptTokens that a service restart abandoned. */
  restarts: attemptTokens.extend({ ended: instant }),
  /** Those of attemptTokens whose dispatch head is known. */
  heads: attemptTokens.extend({ head: name, lane: text.nullable() }),
  /** From phase events. */
  sessions: session,
  /** From usage events. */
  usage: session.extend({ model: text.nullable() }),
  largeSessions: z.object({
    ...event,
    item,
    session: metric,
    role: text.nullable(),
    total: count,
    turns: metric,
    seconds: metric,
    context: metric,
    lane: text.nullable(),
    state: text.nullable(),
    class: text.nullable(),
  }),
  /** Evidence of the runbook's merge proxy; `strict` if it records a real merge. */
  merges: z.object({ ...event, item: name, strict: z.boolean() }),
  startups: startup,
  scans: scan,
  /** Activity profiles, by their start. */
  activity: profile,
  /** The versions that a host ran, each `until` the next began. */
  deployments: z.object({ ...hostEvent, until: instant, version: name.nullable() }),
  /** The Hub's route history: a bucket lasts from `at` to `until`, an hour unless the Hub coarsened it. */
  latency: z.object({
    ...hostEvent,
    until: instant,
    route: text,
    status_class: name,
    count,
    sum_ms: metric,
    p50_ms: metric,
    p95_ms: metric,
    max_ms: metric,
  }),
  // The rest come from log files.
  loggedStartups: z.union([startup, skipped]),
  loggedScans: z.union([scan, skipped]),
  lockRuns: z.union([lockRun, skipped]),
  githubTimings: z.union([scopeHour, skipped]),
  transcripts: z.union([thread, skipped]),
};
