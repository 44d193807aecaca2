import { DAY } from "../../../input/duration.ts";
import type { ReportDatasets } from "../../../reports/datasets.ts";
import { eventsFinished, firstIdAt, IN_PROJECTS } from "../bounds.ts";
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

/** The rows of a table of usage whose session started in the span. */
function sessionColumns<Rest extends unknown[]>(reading: Reading, table: string, columns: string[], condition: string) {
  reading.database.need(table, "project_id", "session_id", "started_at", "finished_at", "total_tokens");
  const bounds = boundsOf(reading);
  const finished = finishedBy(reading, reading.span.to);
  const { where, parameters } =
    table === EVENTS
      ? eventsFinished(reading.database, stamp(reading.span.from), finished)
      : { where: "finished_at between :from and :finished", parameters: { finished } };
  return timedColumns<Rest>(reading, table, "started_at", columns, `${condition} and ${where} and ${STARTED}`, {
    ...bounds,
    ...parameters,
  });
}

const AGENT_SESSION = `+phase_type = 'agent_session' and +${IN_PROJECTS}`;

/** Each session's tokens, and a column of `more` about it. */
function tokensIn(reading: Reading, table: string, condition: string, more: string[] = []) {
  const columns = ["session_id", ...[...TOKENS, ...more].map((column) => reading.database.optional(table, column))];
  const [projects, starts, ids, input, cached, output, reasoning, total, further] = sessionColumns<
    [Metric, unknown, unknown, unknown, unknown, unknown, Text?]
  >(reading, table, columns, condition);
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
  return tokensIn(reading, EVENTS, AGENT_SESSION).sessions;
}

export function selectUsage(reading: Reading): ReportDatasets["usage"][] {
  const words = wordReader();
  const { sessions, further: models } = tokensIn(reading, "usage_events", IN_PROJECTS, ["model"]);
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
    ...[itemName(database, EVENTS), "session_id", ofSession("agent_role"), "total_tokens", ofSession("turns")],
    ...["duration_seconds", database.optional(EVENTS, "model_context_window")],
    ...["lane", "terminal_state", "error_class"].map(ofAttempt),
  ];
  const large = `total_tokens > ${LARGE} and typeof(total_tokens) in ('integer', 'real') and ${AGENT_SESSION}`;
  return rowsOf(sessionColumns<Rest>(reading, EVENTS, columns, large)).map(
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
