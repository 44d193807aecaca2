import * as z from "zod";
import { redact } from "../../fingerprint/redact.ts";
import { buildOf } from "../endpoint.ts";

// The parts of the Hub's answers that are used. What passes through these is redacted, and so may be kept.

/** Go writes an empty list as null. */
const listOf = <T>(entry: z.ZodType<T>) =>
  z
    .array(entry)
    .nullable()
    .transform((entries) => entries ?? []);

const time = z.iso.datetime({ offset: true }).transform(Date.parse);
/** Go writes a time that was never set as the year 1. */
const maybeTime = time.nullish().transform((at) => (at && at > 0 ? at : null));
const id = z.string().regex(/^[\w.:-]{1,200}$/);
const word = z.string().max(200).overwrite(redact);
const text = z.string().overwrite(redact).nullish();
const sha = z
  .string()
  .nullish()
  .transform((value) => buildOf(null, value)?.commit ?? null);
const actor = z.object({ kind: word }).nullish();
const build = z
  .object({ version: z.unknown().optional(), commit: z.unknown().optional() })
  .nullish()
  .transform((said) => buildOf(said?.version, said?.commit));

const summary = z.object({
  work_item_id: id,
  number: z.int(),
  runner_id: word.nullish(),
  attempt_id: id,
  started_at: time,
});

export const activity = z.object({
  running: listOf(summary),
  finished: listOf(summary.extend({ outcome: word, finished_at: time })),
  partial: z.boolean(),
  issues_partial: z.boolean().optional(),
});

export const workItem = z.object({
  work_item_id: id,
  number: z.int(),
  updated_at: time,
  archived: z.boolean().optional(),
  terminal: z.boolean().optional(),
});

const gate = z.object({ command: text, exit_code: z.int(), head_sha: sha }).nullish();
const verdict = z.object({ verdict: word }).nullish();

export const attempt = z.object({
  attempt_id: id,
  runner_id: word.nullish(),
  status: word,
  outcome: word.nullish(),
  started_at: time,
  updated_at: time,
  terminal_failure: z.object({ error: text, summary: text, error_class: word.nullish() }).nullish(),
  finalization: z.object({ error: text, version_error: text }).nullish(),
  runtime: z
    .object({
      worker_launch: z
        .object({ execution_version: z.unknown().optional(), execution_commit: z.unknown().optional() })
        .nullish()
        .transform((launch) => buildOf(launch?.execution_version, launch?.execution_commit)),
      validation: gate,
      landing: z
        .object({ version_id: word.nullish(), observed_at: maybeTime, gate, security_audit: verdict })
        .nullish(),
    })
    .nullish(),
});

export const event = z.object({
  type: z.string(),
  recorded_at: time,
  actor,
  data: z.object({ from_state: word.nullish(), to_state: word.nullish(), reason: text, reason_detail: text }).nullish(),
});

const change = z.object({
  change_id: id,
  work_item_id: id,
  landed: z.object({ version_id: id, head_sha: sha, actor, landed_at: time }).nullish(),
});

/** A bare list, unlike the Hub's others. */
export const changes = z.union([listOf(change), z.object({ items: listOf(change) }).transform(({ items }) => items)]);

export const changeDetail = z.object({
  change,
  versions: listOf(
    z.object({
      version_id: id,
      base_sha: sha,
      head_sha: sha,
      attempt_id: word.nullish(),
      created_at: time,
      checks: listOf(z.object({ check_run_id: word })).optional(),
    }),
  ),
  reviews: listOf(
    z.object({ version_id: id, decision: word, created_at: time, security_audit: verdict, validator: verdict }),
  ),
  checks: listOf(z.object({ version_id: id, check_run_id: word, conclusion: word, completed_at: time })),
});

export const hubBuild = build;

export const runners = listOf(
  z.object({
    runner_id: id,
    display_name: word.nullish(),
    state: word,
    health: word,
    connection_health: word.nullish(),
    scope: word.nullish(),
    project_ids: listOf(id).optional(),
    last_heartbeat_at: maybeTime,
    leases: listOf(z.object({})),
    update: z
      .object({
        running: build,
        observed_at: maybeTime,
        received_at: maybeTime,
        receipt: z.object({ status: word, applied: build }).nullish(),
      })
      .nullish(),
  }),
);

export const diagnostics = z.object({
  runner_id: id.optional(),
  status: word,
  running_build: build,
  observed_at: maybeTime,
  received_at: maybeTime,
  records: listOf(z.object({ operation_pending: z.boolean() })),
  truncated: z.boolean(),
  next_cursor: z.string().nullish(),
});

const milliseconds = z.number().nullable().default(null);

export const requests = z.object({
  route_latency: z.object({
    from: time,
    to: time,
    bucket: z.string(),
    buckets: listOf(
      z.object({
        from: time,
        route: word,
        status_class: word,
        count: z.number(),
        sum_ms: milliseconds,
        p50_ms: milliseconds,
        p95_ms: milliseconds,
        max_ms: milliseconds,
      }),
    ),
  }),
});

export type WorkItem = z.infer<typeof workItem>;
export type HubAttempt = z.infer<typeof attempt>;
export type ChangeDetail = z.infer<typeof changeDetail>;
