import * as z from "zod";
import { DELIVERY_KINDS, LANDING_STAGES } from "../../evidence/rows.ts";
import { redact } from "../../fingerprint/redact.ts";
import { DAY } from "../../input/duration.ts";
import { REPORT_SCHEMAS } from "../../reports/schemas.ts";
import type { DatasetName } from "../source.ts";

// A host parses its rows with these schemas before it sends them, and the server again: both redact.

export const VERSION = 1;

/** Of one request's body, before and after decompression. */
export const MOST_BYTES = 2 ** 20;

const LONGEST_TEXT = 65_536;

const name = z.string().max(2000);
const text = z.string().overwrite((raw) => redact(raw.slice(0, 2 * LONGEST_TEXT)).slice(0, LONGEST_TEXT));
const instant = z.number().min(0).max(8.64e15);
const count = z.int().nonnegative();
const span = z.object({ from: instant, to: instant });
const projects = z.union([z.literal("all"), z.array(name).max(1000)]);
const build = z.object({ version: text.nullable(), commit: name.nullable() }).nullable();
const item = { project: name, item: name };

/** A fingerprint is derived where it is read, so the host's masks do not matter. */
const failure = z
  .object({ item: name.nullable(), text: text.nullable() })
  .transform((each) => ({ ...each, fingerprint: null }));

export const ROWS = {
  attempts: z.object({
    project: name,
    item: name.nullable(),
    host: name,
    run: name.nullable(),
    started: instant,
    ended: instant.nullable(),
    outcome: z.enum(["succeeded", "failed", "other", "active"]),
    count,
    build,
    class: text.nullable(),
    failures: z.array(failure).max(100),
  }),
  landings: z.object({
    ...item,
    at: instant,
    by: z.enum(DELIVERY_KINDS),
    observed: z.object({ repo: name.regex(/^[\w.-]+\/[\w.-]+$/), number: count }).nullable(),
  }),
  receipts: z.object({
    ...item,
    stage: z.enum(LANDING_STAGES),
    result: z.enum(["passed", "failed", "running"]),
    at: instant,
    ref: text,
    scope: text.nullable(),
    base: name.nullable(),
    head: name.nullable(),
    build,
  }),
  stays: z.object({ project: name, stage: text, at: instant, length: z.number().nonnegative() }),
  holds: z.object({
    ...item,
    lane: text,
    reason: text.nullable(),
    human: z.boolean(),
    since: instant,
    until: instant.nullable(),
  }),
  signals: z.object({ project: name, item: name.nullable(), kind: z.enum(["refusal", "blocked"]), at: instant, text }),
  ...REPORT_SCHEMAS,
} satisfies Record<DatasetName, z.ZodType>;

export const DATASETS = Object.keys(ROWS) as DatasetName[];

/** These are asked by item over all time, so they are sent from the start of history. */
export const BY_ITEM: readonly DatasetName[] = ["landings", "merges", "receipts"];

const dataset = z.enum(DATASETS);
const day = z.int().min(0).max(4e12).multipleOf(DAY);
const digest = z.string().regex(/^[\da-f]{32}$/);

/** One read of one dataset's day: what it covered, and the pages that hold its rows. */
export const dayRead = z.object({
  dataset,
  day,
  read_at: instant,
  covered: z.array(z.object({ span, projects })).max(5000),
  causes: z
    .array(z.object({ span, cause: text, cursor: text.optional(), beforeHistory: z.literal(true).optional() }))
    .max(100),
  notes: z.array(text).max(20),
  pages: z.array(digest).max(5000),
});

/** How far a host has read. */
const cursor = z.object({
  read_at: instant,
  /** When it last read the recent weeks again in full. */
  swept_at: instant,
  /** Each dataset that it supplies, with the days that may still change. */
  revisit: z.record(name, z.array(day).max(100)),
});

export const standing = z.object({
  cursor,
  /** Where the history that it sent in full begins. */
  from: instant,
  serves: projects,
  readback: z.object({
    projects,
    answer: z.enum(["answered", "silent", "unasked"]),
    running: build,
    staged: build,
    observed: instant.nullable(),
    detail: text,
    custody: z.object({ leases: count, unpublished: count }).nullable(),
  }),
});

export const message = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("hello") }),
  z.object({ kind: z.literal("offer"), days: z.array(dayRead).max(100) }),
  z.object({
    kind: z.literal("pages"),
    pages: z.array(z.object({ dataset, day, digest, rows: z.array(z.unknown()).max(5000) })).max(100),
  }),
  standing.extend({ kind: z.literal("done") }),
]);

/** What the server answers to each kind of message. */
export const ANSWERS = {
  hello: z.object({ source: name, host: name, datasets: z.array(name), standing: standing.nullable() }),
  /** The pages that it lacks, by day of the offer. A day is stored only once it lacks none. */
  offer: z.object({ wanted: z.array(z.array(digest)) }),
  pages: z.object({}),
  done: z.object({}),
};

export type DayRead = z.infer<typeof dayRead>;
export type Standing = z.infer<typeof standing>;
export type Message = z.infer<typeof message>;
export type Answer<K extends Message["kind"]> = z.infer<(typeof ANSWERS)[K]>;

/** The first thing wrong with a value and its place, never the value itself. */
export function flawIn(error: z.ZodError): string {
  const [issue] = error.issues;
  return redact(`${issue?.path.join(".") || "the body"}: ${issue?.message}`).slice(0, 300);
}
