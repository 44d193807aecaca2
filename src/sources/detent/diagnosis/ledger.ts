import { eventsFinished, IN_PROJECTS } from "../bounds.ts";
import { inRun, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import { ATTEMPTS, boundsOf, EVENTS, LISTED, type Metric } from "./select.ts";
import { completedBy, finishedBy } from "./sessions.ts";

const SESSIONS = "codex_sessions";

/** Up to so many ids are cheaper to hand to SQLite as a list than to take all that lies between them. */
const FEW = 1000;

/** How many phase events each attempt's sessions have, and their tokens, by the attempt's id. */
export type Ledger = { sessions: (id: number) => number; tokens: (id: number) => Metric };

/** Ids lie close together, so arrays by id join them, several times faster than SQLite or a Map would. */
function rangeOf(ids: readonly number[]) {
  let first = ids[0] ?? 1;
  let last = ids[0] ?? 0;
  for (const id of ids) {
    first = Math.min(first, id);
    last = Math.max(last, id);
  }
  return { first, length: last - first + 1 };
}

/** For attempts that started in the span, with the last session that each names. */
export function ledgerOf(reading: Reading, attempts: readonly number[], named: readonly Metric[]): Ledger {
  const { first, length } = rangeOf(attempts);
  const sessions = new Uint32Array(length);
  const tokens = new Float64Array(length).fill(Number.NaN);
  if (length > 0) {
    const { attemptOf, few } = ownersOf(reading, attempts, named);
    const [events, totals] = sessionEvents(reading, few);
    events.forEach((session, event) => {
      const id = typeof session === "number" && attemptOf(session);
      if (!id) return;
      const total = totals[event];
      sessions[id - first] = (sessions[id - first] ?? 0) + 1;
      if (typeof total === "number") tokens[id - first] = (tokens[id - first] || 0) + total;
    });
  }
  return {
    sessions: (id) => sessions[id - first] ?? 0,
    tokens: (id) => (Number.isNaN(tokens[id - first]) ? null : (tokens[id - first] ?? null)),
  };
}

/** A session belongs to the attempt that it names or, if it names none, to the attempt that names it. */
function ownersOf({ database }: Reading, attempts: readonly number[], named: readonly Metric[]) {
  const sessionsWhere = (where: string, parameters: Record<string, string | number>) =>
    database.has(SESSIONS, "work_attempt_id")
      ? database.columns<[number, number]>(["id", "work_attempt_id"], `${SESSIONS} where ${where}`, parameters)
      : ([[], []] as [number[], number[]]);
  const run = rangeOf(attempts);
  const [sessions, owners] =
    attempts.length <= FEW
      ? sessionsWhere(`work_attempt_id ${LISTED}`, { ids: JSON.stringify(attempts) })
      : sessionsWhere(inRun("work_attempt_id"), { runFrom: run.first, runTo: run.first + run.length });
  const { first, length } = rangeOf(sessions);
  const owned = new Float64Array(length);
  sessions.forEach((session, index) => {
    owned[session - first] = owners[index] ?? 0;
  });
  const others = new Map<number, number | undefined>();
  named.forEach((session, index) => {
    if (typeof session === "number" && !owned[session - first]) others.set(session, attempts[index]);
  });
  const [taken] =
    others.size <= FEW
      ? sessionsWhere(`id ${LISTED} and +work_attempt_id is not null`, { ids: JSON.stringify([...others.keys()]) })
      : sessionsWhere("work_attempt_id < :first or work_attempt_id >= :first + :length", run);
  for (const session of taken) others.delete(session);
  return {
    attemptOf: (session: number) => owned[session - first] || others.get(session),
    few: attempts.length <= FEW ? [...sessions, ...others.keys()] : null,
  };
}

/** The session and the tokens of each phase event that an attempt which started in the span may have written. */
function sessionEvents(reading: Reading, only: readonly number[] | null) {
  const { database, span, now } = reading;
  const running = database.value(
    `select 1 from ${ATTEMPTS} where ${IN_PROJECTS} and completed_at is null and +started_at >= :from and +started_at < :to`,
    boundsOf(reading),
  );
  const finished = finishedBy(reading, running ? now : completedBy(reading, ATTEMPTS, span.to));
  const { where, parameters } = eventsFinished(database, stamp(span.from), finished);
  return database.columns<[unknown, unknown]>(
    ["session_id", "total_tokens"],
    `${EVENTS} where ${only ? `+session_id ${LISTED} and` : ""} +phase_type = 'agent_session' and ${where}`,
    { ...parameters, ids: JSON.stringify(only) },
  );
}
