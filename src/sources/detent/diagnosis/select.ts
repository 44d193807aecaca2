import { redact } from "../../../fingerprint/redact.ts";
import { attemptsNear } from "../bounds.ts";
import { millis, type Parameters, stamp } from "../database.ts";
import type { Reading } from "../history.ts";

export const ATTEMPTS = "work_attempts";
export const EVENTS = "workflow_phase_events";

export type Text = string | null;
export type Metric = number | null;

const LONGEST_WORDS = 300;

/** SQL for a column that holds a number; NULL for anything else. */
export function metric(column: string): string {
  return `case when typeof(${column}) in ('integer', 'real') then ${column} end`;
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

/** Rows that start with a project and a time. One whose time cannot be read is declared, and left out. */
export function timedRows<Rest extends unknown[]>(
  { database, span, flaw }: Reading,
  table: string,
  sql: string,
  parameters: Parameters,
): Timed<Rest>[] {
  return database.rows<[string, Metric, ...Rest]>(sql, parameters).filter((row): row is Timed<Rest> => {
    if (row[1] === null)
      flaw({ project: row[0], at: span.from, cause: `a ${table} row has a time that cannot be read` });
    return row[1] !== null;
  });
}

/** SQL for an attempt that started in the span, or at a time that cannot be read. */
export const STARTED = "(at is null or (at >= :start and at < :end))";

/** The attempts near a span that meet a condition, which may use `at`, and the span as `:start` and `:end`. */
export function attemptRows<Rest extends unknown[]>(
  reading: Reading,
  columns: string,
  condition: string,
): Timed<Rest>[] {
  const { database, span, projects } = reading;
  return attemptsNear(database, span, projects).flatMap(({ where, parameters }) =>
    timedRows<Rest>(
      reading,
      ATTEMPTS,
      `select project_id, ${millis("started_at")} as at, ${columns} from ${ATTEMPTS} where ${where} and ${condition}`,
      { ...parameters, start: span.from, end: span.to },
    ),
  );
}

/** SQL for a value that an attempt has only once it ends, which in a replay it may not have. */
export function onceEnded({ replay, now }: Reading, value: string): string {
  return replay ? `case when completed_at <= '${stamp(now)}' then ${value} end` : value;
}
