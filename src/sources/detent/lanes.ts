import type { Hold, Signal, Stay } from "../../evidence/rows.ts";
import { redact } from "../../fingerprint/redact.ts";
import { SECOND } from "../../input/duration.ts";
import { firstIdAt, IN_PROJECTS, laneEventsNear } from "./bounds.ts";
import { inJson, itemName, millis, stamp } from "./database.ts";
import { RETENTION } from "./extent.ts";
import type { Reading } from "./history.ts";

const EVENTS = "workflow_phase_events";
const HOLDING_LANES = ["blocked", "human review"];
const FINAL_LANES = ["done", "closed", "cancelled", "canceled", "duplicate"];

/** SQL for when the item of the entry `e` next entered a lane. An observed move writes no `exited` row to say so. */
const NEXT_ENTRY = `(select min(n.started_at) from ${EVENTS} n where n.project_id = e.project_id and n.identifier = e.identifier
  and +n.phase_type = 'lane' and n.status = 'entered' and (n.started_at, n.id) > (e.started_at, e.id))`;

/** Time in each lane and in audits, by when it ended. */
export function selectStays({ database, span, projects }: Reading): Stay[] {
  database.need(EVENTS, "phase_type", "phase_name", "status", "finished_at", "duration_seconds");
  type Row = [project: string, stage: string, at: number, seconds: number];
  const exits = laneEventsNear(
    database,
    { from: span.from - RETENTION, to: span.to },
    projects,
    (lane) => !FINAL_LANES.includes(lane),
  );
  const rows = JSON.parse(String(exits.parameters.lanes)).length
    ? database.rows<Row>(
        `select project_id, phase_name, ${millis("finished_at")}, duration_seconds from ${EVENTS}
         where finished_at >= :from and finished_at < :to and +${IN_PROJECTS} and +phase_type = 'lane' and status = 'exited'
           and +phase_name in (select value from json_each(:lanes)) and duration_seconds >= 0`,
        { ...exits.parameters, from: stamp(span.from) },
      )
    : [];
  if (database.has("security_audit_runs", "started_at", "completed_at")) {
    const idAt = (instant: number) => firstIdAt(database, "security_audit_runs", "completed_at", instant);
    const audits = database.rows<Row>(
      `select project_id, 'audit', ${millis("completed_at")}, unixepoch(completed_at) - unixepoch(started_at) as seconds from security_audit_runs
       where id >= :low and id < :high and +${IN_PROJECTS} and seconds >= 0`,
      { projects: JSON.stringify(projects), low: idAt(span.from), high: idAt(span.to) },
    );
    for (const audit of audits) rows.push(audit);
  }
  return rows.map(([project, stage, at, seconds]) => ({ project, stage, at, length: seconds * SECOND }));
}

/** Holds that began up to 30 days before the span, which is as long as Detent keeps the rest of an item's history. */
export function selectHolds({ database, span, projects, now }: Reading): Hold[] {
  database.need(EVENTS, "phase_type", "phase_name", "status", "identifier", "started_at", "event_day");
  const { where, parameters } = laneEventsNear(
    database,
    { from: span.from - RETENTION, to: span.to },
    projects,
    (lane) => HOLDING_LANES.includes(lane),
  );
  const metadata = database.optional(EVENTS, "metadata_json");
  type Row = [string, string, string, reason: string | null, who: string | null, since: number, until: number | null];
  return database
    .rows<Row>(
      `select project_id, identifier, phase_name, ${database.optional(EVENTS, "reason")},
         coalesce(${inJson(metadata, "blocked_recovery.owner")}, ${inJson(metadata, "provenance.origin")}),
         ${millis("started_at")} as since, ${millis(NEXT_ENTRY)}
       from ${EVENTS} e where ${where} and status = 'entered' and started_at < :to and identifier <> '' and since is not null`,
      parameters,
    )
    .filter((row) => row[6] === null || row[6] > span.from)
    .map(([project, item, lane, reason, who, since, until]) => ({
      project,
      item,
      lane,
      reason: reason ? redact(reason) : null,
      human: lane.toLowerCase() !== "blocked" || who === "human" || who === "operator",
      since,
      until: until !== null && until <= now ? until : null,
    }));
}

export function selectSignals({ database, span, projects }: Reading): Signal[] {
  type Row = [kind: Signal["kind"], project: string, item: string | null, at: number, ...texts: (string | null)[]];
  database.need(EVENTS, "phase_type", "phase_name", "status", "reason", "started_at", "event_day");
  database.need("scheduler_decisions", "result", "reason", "decision_at");
  const { where, parameters } = laneEventsNear(database, span, projects, (lane) => lane === "blocked");
  const rows = database.rows<Row>(
    `select 'blocked', project_id, ${itemName(database, EVENTS)}, ${millis("started_at")}, reason,
       ${inJson(database.optional(EVENTS, "metadata_json"), "blocked_recovery.cause")}
     from ${EVENTS} where ${where} and status = 'entered' and started_at >= :from and started_at < :to
     union all
     select 'refusal', project_id, ${itemName(database, "scheduler_decisions")}, ${millis("decision_at")}, reason,
       ${database.optional("scheduler_decisions", "wait_reason")}
     from scheduler_decisions where ${IN_PROJECTS} and decision_at >= :from and decision_at < :to and result = 'skipped'`,
    parameters,
  );
  return rows.flatMap(([kind, project, item, at, reason, detail]) => {
    const text = [...new Set([reason, detail])].filter(Boolean).join(": ");
    return text ? [{ project, item, kind, at, text: redact(text) }] : [];
  });
}
