import { redact } from "../../../fingerprint/redact.ts";
import { SECOND } from "../../../input/duration.ts";
import { attemptsNear } from "../bounds.ts";
import { type Columns, joined, type Parameters, rowsOf, stamp } from "../database.ts";
import type { Reading } from "../history.ts";

export const ATTEMPTS = "work_attempts";
export const DECISIONS = "scheduler_decisions";
export const EVENTS = "workflow_phase_events";
export const SESSIONS = "codex_sessions";

/** SQL that holds a value to the JSON list in `:ids`. */
export const LISTED = "in (select value from json_each(:ids))";

export type Text = string | null;
export type Metric = number | null;

const LONGEST_WORDS = 300;

/** SQLite keeps text in a column of numbers, if that is what it was given. */
export function metricOf(value: unknown): Metric {
  return typeof value === "number" ? value : null;
}

/** Makes a recorded word or reason safe to keep. The same few recur, so each is redacted once. */
export function wordReader(): (raw: Text) => Text {
  const read = new Map<Text, Text>([[null, null]]);
  return (raw) => {
    let words = read.get(raw);
    if (words === undefined) {
      words = redact(String(raw).trim()).slice(0, LONGEST_WORDS).toWellFormed() || null;
      read.set(raw, words);
    }
    return words;
  };
}

export function boundsOf({ span, projects }: Pick<Reading, "span" | "projects">): Parameters {
  return { projects: JSON.stringify(projects), from: stamp(span.from), to: stamp(span.to) };
}

export type Timed<Rest extends unknown[]> = [project: string, at: number, ...Rest];

/** The rows of a table, known as `e`, with their project and time. One whose time cannot be read is declared, and left out. */
export function timedColumns<Rest extends unknown[]>(
  { database, span, flaw }: Reading,
  table: string,
  time: string,
  columns: readonly string[],
  where: string,
  parameters: Parameters,
): Columns<Timed<Rest>> {
  const [projects, seconds, ...rest] = database.columns<[string, Metric, ...unknown[]]>(
    ["project_id", `unixepoch(${time})`, ...columns],
    `${table} e where ${where}`,
    parameters,
  );
  const all: unknown[][] = [projects, seconds.map((at) => (at ?? 0) * SECOND), ...rest];
  if (!seconds.includes(null)) return all as Columns<Timed<Rest>>;
  for (const project of projects.filter((_, index) => seconds[index] === null))
    flaw({ project, at: span.from, cause: `a ${table} row has a ${time} that cannot be read` });
  return all.map((column) => column.filter((_, index) => seconds[index] !== null)) as Columns<Timed<Rest>>;
}

export function timedRows<Rest extends unknown[]>(...asked: globalThis.Parameters<typeof timedColumns>): Timed<Rest>[] {
  return rowsOf<Timed<Rest>>(timedColumns<Rest>(...asked));
}

/** SQL for a row that started in the span, or at a time that cannot be read. */
export const STARTED = "((started_at >= :from and started_at < :to) or unixepoch(started_at) is null)";

/** The attempts near a span that meet a condition. */
export function attemptColumns<Rest extends unknown[]>(
  reading: Reading,
  columns: readonly string[],
  condition: string,
): Columns<Timed<Rest>> {
  return joined<Timed<Rest>>(
    attemptsNear(reading, reading.span).map(({ where, parameters }) =>
      timedColumns<Rest>(reading, ATTEMPTS, "started_at", columns, `${condition} and ${where}`, parameters),
    ),
  );
}

export function attemptRows<Rest extends unknown[]>(
  ...asked: globalThis.Parameters<typeof attemptColumns>
): Timed<Rest>[] {
  return rowsOf<Timed<Rest>>(attemptColumns<Rest>(...asked));
}

/** SQL for a value that an attempt has only once it ends, which in a replay it may not have. */
export function onceEnded({ replay, now }: Reading, value: string): string {
  return replay ? `case when completed_at <= '${stamp(now)}' then ${value} end` : value;
}
