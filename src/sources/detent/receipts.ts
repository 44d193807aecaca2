import type { Item, Receipt } from "../../evidence/rows.ts";
import { within } from "../../evidence/span.ts";
import { attemptsNear, firstIdAt, laneEventsNear } from "./bounds.ts";
import { type Database, inJson, millis, stamp } from "./database.ts";
import { generationAt, generationsOf } from "./generations.ts";
import type { Reading } from "./history.ts";
import { AMONG_ITEMS, OF_ITEMS, rowsOfItems } from "./items.ts";
import { DONE_ENTRY, FOUND_MERGED, MERGED, NATIVE_LANDING } from "./landings.ts";

type Text = string | null;
type Row = [
  id: number,
  project: string,
  item: string,
  at: number | null,
  result: Receipt["result"],
  pull: number | null,
  base: Text,
  head: Text,
  generation: number | null,
];

/** How one table shows one stage: SQL for each part of a receipt. */
type Trace = {
  stage: Receipt["stage"];
  table: string;
  label: string;
  at: string;
  result: string;
  pull: string;
  base: string;
  head: string;
  where: string;
};

export function selectReceipts(reading: Reading): Receipt[] {
  const { database, host, span } = reading;
  const items = reading.items ?? itemsInPlay(reading);
  const generations = generationsOf(database);
  return tracesOf(reading, items).flatMap(({ stage, table, label, at, result, pull, base, head, where }) =>
    rowsOfItems<Row>(
      database,
      items,
      `select rowid, project_id, identifier, ${millis(at)}, ${result}, ${pull}, nullif(${base}, ''), nullif(${head}, ''),
         ${database.optional(table, "owner_generation")} from ${table} where ${where}`,
    ).flatMap(([id, project, item, time, outcome, number, baseSha, headSha, generation]) => {
      if (time === null || (reading.items ? time >= span.to : !within(span, time))) return [];
      const { build = null } =
        generations.find(({ gen }) => gen === generation) ?? generationAt(generations, time) ?? {};
      const scope = number === null ? null : `PR ${number}`;
      return [
        {
          project,
          item,
          stage,
          result: outcome,
          at: time,
          ref: `${host}: ${label} ${id}`,
          scope,
          base: baseSha,
          head: headSha,
          build,
        },
      ];
    }),
  );
}

/** The items that may have a receipt in the span. */
function itemsInPlay(reading: Reading): Item[] {
  const { database, span, projects } = reading;
  const lanes = laneEventsNear(database, span, projects, () => true);
  const bounds: [string, { where: string; parameters: typeof lanes.parameters }][] = [
    ...attemptsNear(reading, span).map((bound): [string, typeof bound] => ["work_attempts", bound]),
    ["workflow_phase_events", lanes],
    ...(["security_audit_runs", "validator_verdicts"] as const)
      .map((table) => [table, table === "validator_verdicts" ? "updated_at" : "completed_at"] as const)
      .filter(([table, column]) => database.has(table, column, "identifier"))
      .map(([table, column]): [string, typeof lanes] => [
        table,
        { where: `${column} >= :from and ${column} < :to`, parameters: lanes.parameters },
      ]),
  ];
  return bounds
    .flatMap(([table, { where, parameters }]) =>
      database.rows<[string, string]>(
        `select distinct project_id, identifier from ${table} where ${where} and identifier <> ''`,
        parameters,
      ),
    )
    .map(([project, item]) => ({ project, item }));
}

function tracesOf({ database, span, now, replay }: Reading, items: readonly Item[]): Trace[] {
  database.need("work_attempts", "identifier", "worker_metadata_json");
  database.need("workflow_phase_events", "identifier", "metadata_json");
  const work = (...keys: string[]) =>
    `coalesce(${keys.map((key) => `nullif(${inJson("worker_metadata_json", key)}, '')`).join(", ")}, null)`;
  const attempt = {
    table: "work_attempts",
    label: "attempt",
    at: "completed_at",
    result: "'passed'",
    pull: work("pr_number"),
  };
  const source = { base: work("native_base_sha", "pr_base_sha"), head: work("native_head_sha", "pr_head_sha") };
  const unfinished = { at: "started_at", result: "'running'", pull: "null", base: "null", head: "null" };
  const running = replay ? `(completed_at is null or completed_at > '${stamp(now)}')` : "completed_at is null";
  const traces: Trace[] = [
    {
      stage: "publication",
      ...attempt,
      ...source,
      where: `${OF_ITEMS} and ((${work("work_product_pushed")} = 1 and ${attempt.pull} is not null) or ${work("native_version_id")} is not null)`,
    },
    { stage: "publication", ...attempt, ...unfinished, where: `${OF_ITEMS} and ${running}` },
    { stage: "landing", ...attempt, ...source, where: `${OF_ITEMS} and ${NATIVE_LANDING}` },
    {
      stage: "landing",
      table: "workflow_phase_events",
      label: "lane event",
      at: "started_at",
      result: "'passed'",
      pull: inJson("metadata_json", "pull_request.number"),
      base: "null",
      head: inJson("metadata_json", "pull_request.head_sha"),
      where: `${OF_ITEMS} and ${DONE_ENTRY} and reason in ('${MERGED}', '${FOUND_MERGED}')`,
    },
  ];
  if (database.has("security_audit_runs", "identifier", "base_sha", "head_sha")) {
    // The table has no index of identifiers, so it is read from when this host first saw one of the items.
    const firstSeen = ["work_attempts", "workflow_phase_events"]
      .flatMap((table) =>
        rowsOfItems<[number | null]>(
          database,
          items,
          `select min(${millis("started_at")}) from ${table} where ${OF_ITEMS}`,
        ),
      )
      .reduce((first, [at]) => Math.min(first, at ?? first), span.from);
    const low = firstIdAt(database, "security_audit_runs", "completed_at", firstSeen);
    const passed = `exit_status = 'success' and (verdict = 'pass' or ${dispositioned(database)})`;
    traces.push({
      stage: "audit",
      table: "security_audit_runs",
      label: "audit run",
      at: "completed_at",
      result: `iif(${passed}, 'passed', 'failed')`,
      pull: "pr_number",
      base: "base_sha",
      head: "head_sha",
      where: `id >= ${low} and ${AMONG_ITEMS}`,
    });
  }
  if (database.has("validator_verdicts", "identifier", "head_sha")) {
    traces.push({
      stage: "validation",
      table: "validator_verdicts",
      label: "validator verdict",
      at: `coalesce(${database.optional("validator_verdicts", "updated_at")}, recorded_at)`,
      result: "case verdict when 'pass' then 'passed' when 'wait' then 'running' else 'failed' end",
      pull: database.optional("validator_verdicts", "pr_number"),
      base: database.optional("validator_verdicts", "base_sha"),
      head: "head_sha",
      // Its index is of issue ids, which the item's attempts or lane moves on this host give.
      where: `project_id = :project and issue_id in (select issue_id from work_attempts where ${OF_ITEMS}
        union select issue_id from workflow_phase_events where ${OF_ITEMS})`,
    });
  }
  // An audit's table holds only results: one that is under way shows as its session.
  if (database.has("codex_sessions", "project_id", "identifier", "agent_role")) {
    for (const [stage, role] of [
      ["audit", "security_audit"],
      ["validation", "validator"],
    ] as const) {
      traces.push({
        stage,
        table: "codex_sessions",
        label: "session",
        ...unfinished,
        // Its index of identifiers does not lead with the project.
        where: `+${OF_ITEMS} and agent_role = '${role}' and ${running}`,
      });
    }
  }
  return traces;
}

/** SQL for a failed audit whose blocking findings were all set aside as false positives. */
function dispositioned(database: Database): string {
  if (!database.has("security_audit_dispositions", "audit_run_id", "finding_id", "status")) return "0";
  const blocking = "select 1 from json_each(findings_json) f where lower(f.value ->> 'severity') is not 'p3'";
  return `(verdict = 'fail' and json_valid(findings_json) and exists (${blocking}) and not exists (${blocking} and not exists (
    select 1 from security_audit_dispositions d
    where d.audit_run_id = security_audit_runs.id and d.finding_id = f.value ->> 'id' and d.status = 'false_positive')))`;
}
