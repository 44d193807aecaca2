import { type Attempt, failureOf, NO_FAILURES, type Outcome } from "../../evidence/rows.ts";
import { HOUR } from "../../input/duration.ts";
import { attemptsNear } from "./bounds.ts";
import { itemName, millis, rowsOf } from "./database.ts";
import { generationsOf } from "./generations.ts";
import type { Reading } from "./history.ts";

const STATES: Record<Exclude<Outcome, "active">, string[]> = {
  succeeded: ["success", "delivered"],
  failed: ["failure", "timed_out", "abandoned", "no_progress", "memory_ceiling_exceeded"],
  other: ["cancelled", "superseded", "capacity", "operator_stopped", "merge_revoked", "lane_revoked"],
};
const OUTCOMES = new Map(
  Object.entries(STATES).flatMap(([outcome, states]) => states.map((state) => [state, outcome as Outcome])),
);

type Text = string | null;
type Time = number | null;
type Row = [
  id: number,
  project: string,
  item: Text,
  started: Time,
  finished: 0 | 1,
  ended: Time,
  state: Text,
  errorClass: Text,
  generation: number | null,
  message: Text,
];

export function selectAttempts(reading: Reading): Attempt[] {
  const { database, host, span, texts, now, replay, flaw, note } = reading;
  const optional = (column: string) => database.optional("work_attempts", column);
  const columns = [
    "id",
    "project_id",
    itemName(database, "work_attempts"),
    millis("started_at"),
    "completed_at is not null",
    millis(`coalesce(completed_at, ${optional("lease_expires_at")}, ${optional("heartbeat_at")}, started_at)`),
    "terminal_state",
    `nullif(${optional("error_class")}, '')`,
    optional("owner_generation"),
    texts ? optional("error_message") : "null",
  ];
  const builds = new Map(generationsOf(database).map(({ gen, build }) => [gen, build]));
  const attempts: Attempt[] = [];
  let lastStart = span.from;

  for (const { where, parameters } of attemptsNear(reading, span)) {
    for (const row of rowsOf<Row>(database.columns<Row>(columns, `work_attempts where ${where}`, parameters))) {
      const [id, project, item, started, finished, end, state, errorClass, generation, message] = row;
      if (started === null || end === null) {
        flaw({
          project,
          at: Math.max(span.from, started ?? lastStart),
          cause: `work_attempts row ${id} has a time that cannot be read`,
        });
        continue;
      }
      const ended = Math.max(started, replay ? Math.min(end, now) : end);
      if (started >= span.to || (started < span.from && ended <= span.from)) continue;
      lastStart = started;
      const listed = !finished || (replay && end > now) ? "active" : OUTCOMES.get(state ?? "");
      if (!listed)
        flaw({
          project,
          at: started,
          cause: `work_attempts row ${id} ended as "${state}", a state that is not known here`,
        });
      const outcome = listed ?? "other";
      const troubled = outcome === "failed" || outcome === "other";
      if (ended - started > 6 * HOUR && (errorClass === "service_restart" || errorClass === "lease_expired")) {
        note(
          `${host} reclaimed attempts long after they began. Detent dates their end to that moment, so concurrency counts downtime as work.`,
        );
      }
      attempts.push({
        project,
        item,
        host,
        run: null,
        started,
        ended,
        outcome,
        count: 1,
        build: builds.get(generation ?? -1) ?? null,
        class: troubled ? (errorClass ?? state) : null,
        failures: texts && (outcome === "failed" || (troubled && message)) ? [failureOf(item, message)] : NO_FAILURES,
      });
    }
  }
  return attempts;
}
