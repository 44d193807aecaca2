import { DAY } from "../../../input/duration.ts";
import type { ReportDatasets } from "../../../reports/datasets.ts";
import { closeTogether, firstIdAt, IN_PROJECTS } from "../bounds.ts";
import { itemName, millis, rowsOf, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import {
  ATTEMPTS,
  boundsOf,
  EVENTS,
  type Metric,
  metricOf,
  SESSIONS,
  STARTED,
  type Text,
  timedColumns,
  wordReader,
} from "./select.ts";

const LARGE = 30_000_000;
const TOKENS = ["input_tokens", "cached_input_tokens", "output_tokens", "reasoning_output_tokens", "total_tokens"];

/** When the rows of a table that began before an instant had all completed, by its index of completions. */
export function completedBy({ database, projects }: Reading, table: string, instant: number): number {
  if (!database.has(table, "project_id", "started_at", "completed_at")) return instant;
  const latest = database.value<number>(
    `select ${millis("max(completed_at)")} from ${table} where ${IN_PROJECTS} and completed_at >= :after and +id < :high`,
    {
      projects: JSON.stringify(projects),
      after: stamp(instant),
      high: firstIdAt(database, table, "started_at", instant),
    },
  );
  return latest ?? instant;
}

/** When every session that began before an instant had finished. Only finishes are indexed, so this bounds a read. */
export function finishedBy(reading: Reading, instant: number): string {
  const end = completedBy(reading, SESSIONS, instant) + DAY;
  return stamp(reading.replay ? Math.min(end, reading.now) : end);
}

/** SQL for a row that finished from the span's start up to what `finishedBy` gave. */
export const FINISHED = "finished_at between :from and :finished";

/** A table of usage: the conditions that its index of finishes serves, and the one that makes a row a session's. */
type Usage = { table: string; indexed: string[]; condition: string };

const PHASES: Usage = {
  table: EVENTS,
  indexed: [FINISHED],
  condition: `+phase_type = 'agent_session' and +${IN_PROJECTS}`,
};
const USAGE: Usage = { table: "usage_events", indexed: [IN_PROJECTS, FINISHED], condition: "true" };

/** The rows whose session started in the span. */
function sessionColumns<Rest extends unknown[]>(
  reading: Reading,
  { table, indexed, condition }: Usage,
  columns: string[],
) {
  reading.database.need(table, "project_id", "session_id", "started_at", "finished_at", "total_tokens");
  const bounds = { ...boundsOf(reading), finished: finishedBy(reading, reading.span.to) };
  const { where, parameters } = closeTogether(reading.database, table, indexed, bounds);
  return timedColumns<Rest>(
    reading,
    table,
    "started_at",
    columns,
    `${condition} and ${where} and ${STARTED}`,
    parameters,
  );
}

/** Each session's tokens, and a column of `more` about it. */
function tokensIn(reading: Reading, usage: Usage, more: string[] = []) {
  const columns = [
    "session_id",
    ...[...TOKENS, ...more].map((column) => reading.database.optional(usage.table, column)),
  ];
  const [projects, starts, ids, input, cached, output, reasoning, total, further] = sessionColumns<
    [Metric, unknown, unknown, unknown, unknown, unknown, Text?]
  >(reading, usage, columns);
  const sessions = projects.map((project, index): ReportDatasets["sessions"] => ({
    project,
    at: starts[index] as number,
    session: ids[index] ?? null,
    input: metricOf(input[index]),
    cached: metricOf(cached[index]),
    output: metricOf(output[index]),
    reasoning: metricOf(reasoning[index]),
    total: metricOf(total[index]),
  }));
  return { sessions, further };
}

export function selectSessions(reading: Reading): ReportDatasets["sessions"][] {
  reading.database.need(EVENTS, "phase_type");
  return tokensIn(reading, PHASES).sessions;
}

export function selectUsage(reading: Reading): ReportDatasets["usage"][] {
  const words = wordReader();
  const { sessions, further: models } = tokensIn(reading, USAGE, ["model"]);
  return sessions.map((session, index) => Object.assign(session, { model: words(models?.[index] ?? null) }));
}

export function selectLargeSessions(reading: Reading): ReportDatasets["largeSessions"][] {
  const { database } = reading;
  database.need(EVENTS, "phase_type", "identifier", "duration_seconds");
  database.need(SESSIONS, "agent_role");
  database.need(ATTEMPTS, "identifier", "lane", "error_class", "detent_session_id");
  const words = wordReader();
  const ofSession = (column: string) =>
    `(select ${database.optional(SESSIONS, column, "s")} from ${SESSIONS} s where s.id = e.session_id)`;
  const attempt = `coalesce(${ofSession("work_attempt_id")}, (select a.id from ${ATTEMPTS} a
    where a.project_id = e.project_id and a.identifier is e.identifier and +a.detent_session_id = e.session_id))`;
  const ofAttempt = (column: string) => `(select ${column} from ${ATTEMPTS} w where w.id = ${attempt})`;
  type Rest = [Text, Metric, Text, number, Metric, Metric, Metric, Text, Text, Text];
  // A phase event's own count of turns is always 1.
  const columns = [
    itemName(database, EVENTS),
    "session_id",
    ofSession("agent_role"),
    "total_tokens",
    ofSession("turns"),
    "duration_seconds",
    database.optional(EVENTS, "model_context_window"),
    ...["lane", "terminal_state", "error_class"].map(ofAttempt),
  ];
  const condition = `total_tokens > ${LARGE} and typeof(total_tokens) in ('integer', 'real') and ${PHASES.condition}`;
  return rowsOf(sessionColumns<Rest>(reading, { ...PHASES, condition }, columns)).map(
    ([project, at, item, session, role, total, turns, seconds, context, lane, state, errorClass]) => ({
      project,
      at,
      item,
      session,
      role: words(role),
      total,
      turns,
      seconds,
      context,
      lane: words(lane),
      state: words(state),
      class: words(errorClass),
    }),
  );
}
