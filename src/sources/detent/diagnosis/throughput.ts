import { inSpan, type ReportDatasets } from "../../../reports/datasets.ts";
import { closeTogether, IN_PROJECTS, laneEventsNear } from "../bounds.ts";
import { itemName, millis } from "../database.ts";
import type { Reading } from "../history.ts";
import {
  ATTEMPTS,
  attemptRows,
  boundsOf,
  DECISIONS,
  EVENTS,
  type Metric,
  STARTED,
  type Text,
  timedColumns,
  timedRows,
  wordReader,
} from "./select.ts";

type Refusal = ReportDatasets["refusals"];

export function selectDispatches(reading: Reading): ReportDatasets["dispatches"][] {
  const { database, span } = reading;
  database.need(ATTEMPTS, "lane", "lease_expires_at", "heartbeat_at");
  const words = wordReader();
  return attemptRows<[end: Metric, item: Text, lane: Text, reclaimed: Metric]>(
    reading,
    [
      millis("coalesce(completed_at, lease_expires_at, heartbeat_at)"),
      itemName(database, ATTEMPTS),
      "lane",
      `${database.optional(ATTEMPTS, "error_class")} in ('service_restart', 'lease_expired')`,
    ],
    "true",
  )
    .map(([project, at, end, item, lane, reclaimed]) => ({
      project,
      at,
      // An end in the tracker's time can precede the start.
      until: Math.max(at, end ?? at),
      item,
      lane: words(lane),
      reclaimed: reclaimed === 1,
    }))
    .filter((row) => inSpan(row, span));
}

export function selectCodeAttempts(reading: Reading): ReportDatasets["codeAttempts"][] {
  const { database, span } = reading;
  database.need(ATTEMPTS, "worker_type", "worker_host", "heartbeat_at", "identifier");
  return attemptRows<[end: Metric, item: Text, worker: string]>(
    reading,
    [millis("coalesce(completed_at, heartbeat_at)"), "identifier", "ifnull(worker_host, '')"],
    "worker_type in ('agent', 'code', 'rework', 'implementation')",
  )
    .map(([project, at, end, item, worker]) => ({ project, at, until: Math.max(at, end ?? at), item, worker }))
    .filter((row) => inSpan(row, span));
}

/** By `reason`, since `wait_reason` can be prose. A poll refuses many issues in one second. */
export function selectRefusals(reading: Reading): Refusal[] {
  const { database } = reading;
  database.need(DECISIONS, "project_id", "result", "reason", "decision_at");
  const words = wordReader();
  const conditions = [IN_PROJECTS, "decision_at >= :from", "decision_at < :to"];
  const { where, parameters } = closeTogether(database, DECISIONS, conditions, boundsOf(reading));
  const [projects, times, reasons] = timedColumns<[reason: Text]>(
    reading,
    DECISIONS,
    "decision_at",
    [`coalesce(nullif(reason, ''), ${database.optional(DECISIONS, "wait_reason")})`],
    `${where} and result = 'skipped'`,
    parameters,
  );
  const rows: Refusal[] = [];
  // A second's decisions come together, so a row is counted up for as long as its second lasts.
  const latest = new Map<string, Map<Text, Refusal>>();
  times.forEach((at, index) => {
    const project = projects[index] as string;
    const reason = words(reasons[index] ?? null);
    const ofProject = latest.get(project) ?? new Map<Text, Refusal>();
    const row = ofProject.get(reason);
    if (row?.at === at) {
      row.count++;
      return;
    }
    const next = { project, at, reason, count: 1 };
    rows.push(next);
    latest.set(project, ofProject.set(reason, next));
  });
  return rows;
}

export function selectBlocks(reading: Reading): ReportDatasets["blocks"][] {
  const { database, span, projects } = reading;
  database.need(EVENTS, "phase_type", "phase_name", "status", "reason", "started_at", "event_day");
  const { where, parameters } = laneEventsNear(database, span, projects, (lane) => lane === "blocked");
  const words = wordReader();
  const entered = `${where} and status = 'entered' and ${STARTED}`;
  return timedRows<[reason: Text]>(reading, EVENTS, "started_at", ["reason"], entered, parameters).map(
    ([project, at, reason]) => ({ project, at, reason: words(reason) }),
  );
}
