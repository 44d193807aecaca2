import { closeTogether, IN_PROJECTS } from "../bounds.ts";
import { inRun, type Parameters, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import { ATTEMPTS, boundsOf, EVENTS, LISTED, type Metric, SESSIONS } from "./select.ts";
import { completedBy, FINISHED, finishedBy } from "./sessions.ts";

type Run = { first: number; end: number };

const NONE = -1;

/** Up to so many ids are cheaper to hand to SQLite as a list than to take all that lies between them. */
const FEW = 1000;

/** How many phase events each attempt's sessions have, and their tokens, by the attempt's id. */
export type Ledger = { sessions: (id: number) => number; tokens: (id: number) => Metric };

/** Finds each id's place in its list. Where ids lie close together, an array does that several times faster than a Map. */
function placesOf(ids: readonly number[]) {
  let first = ids[0] ?? 1;
  let end = first;
  for (const id of ids) {
    first = Math.min(first, id);
    end = Math.max(end, id + 1);
  }
  if (end - first > 16 * ids.length) {
    const places = new Map(ids.map((id, place) => [id, place]));
    return { first, end, of: (id: number) => places.get(id) ?? NONE };
  }
  const places = new Int32Array(end - first).fill(NONE);
  for (let place = 0; place < ids.length; place++) places[(ids[place] as number) - first] = place;
  return { first, end, of: (id: number) => places[id - first] ?? NONE };
}

/** For attempts that started in the span, with the last session that each names. */
export function ledgerOf(reading: Reading, attempts: readonly number[], named: readonly Metric[]): Ledger {
  const places = placesOf(attempts);
  const sessions = new Uint32Array(attempts.length);
  const tokens: Metric[] = attempts.map(() => null);
  if (attempts.length > 0) {
    const { attemptOf, few } = ownersOf(reading, attempts, named, places);
    const [events, totals] = sessionEvents(reading, few);
    events.forEach((session, event) => {
      const id = typeof session === "number" ? attemptOf(session) : undefined;
      const place = id === undefined ? NONE : places.of(id);
      if (place === NONE) return;
      const total = totals[event];
      sessions[place] = (sessions[place] ?? 0) + 1;
      if (typeof total === "number") tokens[place] = (tokens[place] ?? 0) + total;
    });
  }
  return { sessions: (id) => sessions[places.of(id)] ?? 0, tokens: (id) => tokens[places.of(id)] ?? null };
}

/** A session belongs to the attempt that it names or, if it names none, to the attempt that names it. */
function ownersOf({ database }: Reading, attempts: readonly number[], named: readonly Metric[], { first, end }: Run) {
  const sessionsWhere = (where: string, parameters: Parameters) =>
    database.has(SESSIONS, "work_attempt_id")
      ? database.columns<[number, number]>(["id", "work_attempt_id"], `${SESSIONS} where ${where}`, parameters)
      : ([[], []] as [number[], number[]]);
  const [sessions, owners] =
    attempts.length <= FEW
      ? sessionsWhere(`work_attempt_id ${LISTED}`, { ids: JSON.stringify(attempts) })
      : sessionsWhere(inRun("work_attempt_id"), { runFrom: first, runTo: end });
  const places = placesOf(sessions);
  const others = new Map<number, number | undefined>();
  named.forEach((session, index) => {
    if (typeof session === "number" && places.of(session) === NONE) others.set(session, attempts[index]);
  });
  const [ownedElsewhere] =
    others.size <= FEW
      ? sessionsWhere(`id ${LISTED} and +work_attempt_id is not null`, { ids: JSON.stringify([...others.keys()]) })
      : sessionsWhere("work_attempt_id < :first or work_attempt_id >= :end", { first, end });
  for (const session of ownedElsewhere) others.delete(session);
  return {
    attemptOf(session: number) {
      const place = places.of(session);
      return place === NONE ? others.get(session) : owners[place];
    },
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
  const { where, parameters } = closeTogether(database, EVENTS, [FINISHED], { from: stamp(span.from), finished });
  return database.columns<[unknown, unknown]>(
    ["session_id", "total_tokens"],
    `${EVENTS} where ${only ? `+session_id ${LISTED} and` : ""} +phase_type = 'agent_session' and ${where}`,
    { ...parameters, ids: JSON.stringify(only) },
  );
}
