import { DAY } from "../../../input/duration.ts";
import { inSpan, type ReportDatasets, UNFINISHED } from "../../../reports/datasets.ts";
import { firstIdAt, IN_PROJECTS } from "../bounds.ts";
import { itemName, millis } from "../database.ts";
import type { Reading } from "../history.ts";
import { boundsOf, DECISIONS, type Metric, SESSIONS, type Text, timedRows, wordReader } from "./select.ts";

type Audit = ReportDatasets["audits"];

const WAIT = "'security_audit_wait'";

export function selectAudits(reading: Reading): Audit[] {
  const { database, span, now } = reading;
  database.need(DECISIONS, "project_id", "reason", "decision_at");
  database.need(SESSIONS, "project_id", "agent_role", "started_at", "completed_at");
  database.need("security_audit_runs", "project_id", "exit_status", "verdict", "started_at", "completed_at");
  const words = wordReader();
  const idAt = (table: string, column: string, instant: number) => firstIdAt(database, table, column, instant);
  const parameters = {
    ...boundsOf(reading),
    lastSession: idAt(SESSIONS, "started_at", span.to + DAY),
    // Results are written as they complete, and an audit takes minutes.
    firstResult: idAt("security_audit_runs", "completed_at", span.from - DAY),
    lastResult: idAt("security_audit_runs", "completed_at", span.to + DAY),
  };
  const rows = (
    kind: Audit["kind"],
    table: string,
    [start, end]: readonly [string, string],
    verdict: string,
    where: string,
  ) =>
    timedRows<[end: Metric, item: Text, verdict: Text]>(
      reading,
      table,
      start,
      [millis(end), itemName(database, table), verdict],
      where,
      parameters,
    ).map(([project, at, ended, item, said]) => ({
      project,
      at,
      until: ended === null || (reading.replay && ended > now) ? UNFINISHED : Math.max(at, ended),
      item,
      kind,
      verdict: words(said),
    }));
  const sessions = `select id from ${SESSIONS} where ${IN_PROJECTS} and id < :lastSession and completed_at`;
  const times = ["started_at", "completed_at"] as const;
  return [
    ...rows(
      "wait",
      DECISIONS,
      ["decision_at", "decision_at"],
      "null",
      `${IN_PROJECTS} and decision_at >= :from and decision_at < :to
       and ${WAIT} in (reason, ${database.optional(DECISIONS, "wait_reason")})`,
    ),
    ...rows(
      "session",
      SESSIONS,
      times,
      "null",
      `id in (${sessions} >= :from union all ${sessions} is null) and agent_role = 'security_audit'`,
    ),
    ...rows(
      "result",
      "security_audit_runs",
      times,
      "case when exit_status = 'success' then verdict else 'execution failed' end",
      `id >= :firstResult and id < :lastResult and +${IN_PROJECTS}`,
    ).filter(({ until }) => until !== UNFINISHED),
  ].filter((row) => inSpan(row, span));
}
