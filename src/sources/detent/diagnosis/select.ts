import { redact } from "../../../fingerprint/redact.ts";
import { attemptsNear, type Bound } from "../bounds.ts";
import { millis, type Parameters, stamp } from "../database.ts";
import type { Reading } from "../history.ts";

export const ATTEMPTS = "work_attempts";
export const DECISIONS = "scheduler_decisions";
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

/** The rows of a table, known as `e`, with their project and time. One whose time cannot be read is declared, and left out. */
export function timedRows<Rest extends unknown[]>(
  reading: Reading,
  table: string,
  time: string,
  columns: string,
  where: string,
  parameters: Parameters,
): Timed<Rest>[] {
  const { span, flaw } = reading;
  const rows = reading.database.bulk<[string, Metric, ...Rest]>(
    `project_id, ${millis(time)}, ${columns}`,
    `${table} e where ${where}`,
    parameters,
  );
  return rows.filter((row): row is Timed<Rest> => {
    if (row[1] === null)
      flaw({ project: row[0], at: span.from, cause: `a ${table} row has a ${time} that cannot be read` });
    return row[1] !== null;
  });
}

/** SQL for a row that started in the span, or at a time that cannot be read. */
export const STARTED = "((started_at >= :from and started_at < :to) or unixepoch(started_at) is null)";

/** The attempts near a span that meet a condition. */
export function attemptRows<Rest extends unknown[]>(
  reading: Reading,
  columns: string,
  condition: string,
): Timed<Rest>[] {
  const [inOrder, others] = attemptsNear(reading.database, reading.span, reading.projects);
  const read = ({ where, parameters }: Bound) =>
    timedRows<Rest>(reading, ATTEMPTS, "started_at", columns, `${where} and ${condition}`, parameters);
  return read(inOrder).concat(read(others));
}

/** SQL for a value that an attempt has only once it ends, which in a replay it may not have. */
export function onceEnded({ replay, now }: Reading, value: string): string {
  return replay ? `case when completed_at <= '${stamp(now)}' then ${value} end` : value;
}
