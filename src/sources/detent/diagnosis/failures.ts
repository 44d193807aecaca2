import type { ReportDatasets } from "../../../reports/datasets.ts";
import { readObject } from "../../logs/fields.ts";
import { SCAN_ERROR, scansIn } from "../../logs/scan-error.ts";
import { startupOf } from "../../logs/startup-evidence.ts";
import { IN_PROJECTS } from "../bounds.ts";
import { inJson, itemName, millis } from "../database.ts";
import type { Reading } from "../history.ts";
import { ATTEMPTS, attemptRows, boundsOf, type Metric, onceEnded, STARTED, type Text, timedRows } from "./select.ts";

const ADMISSIONS = "backlog_admission_runs";

type Startup = ReportDatasets["startups"];

export function selectStartups(reading: Reading): Startup[] {
  const { database } = reading;
  database.need(ATTEMPTS, "error_class", "error_message", "worker_metadata_json");
  const evidence = inJson("worker_metadata_json", "backend_startup");
  const attempts = attemptRows<[ended: Metric, item: Text, evidence: Text, error: Text]>(
    reading,
    [millis("completed_at"), itemName(database, ATTEMPTS), evidence, "error_message"],
    `${STARTED} and ${onceEnded(reading, "terminal_state")} <> 'success' and (error_class glob 'backend_startup_*'
       or (worker_metadata_json glob '*"backend_startup"*' and ${evidence} is not null))`,
  ).map(([project, at, ended, item, recorded, error]): Startup => {
    const found = startupOf(readObject(recorded ?? ""), error);
    return { project, at, kind: "attempt", item, ...found, failed: found.failed ?? ended };
  });
  return [...attempts, ...admissionStartups(reading)];
}

function admissionStartups(reading: Reading): Startup[] {
  if (!reading.database.has(ADMISSIONS, "project_id", "completed_at", "outcome", "error")) {
    reading.note(`${reading.host} has no table ${ADMISSIONS}, so its admission runs are unknown.`);
    return [];
  }
  const rows = timedRows<[outcome: Text, error: Text]>(
    reading,
    ADMISSIONS,
    "completed_at",
    ["outcome", "error"],
    `${IN_PROJECTS} and completed_at >= :from and completed_at < :to and (error <> '' or
       ${reading.database.optional(ADMISSIONS, "deferred_reason")} = 'agent_backend_capacity')`,
    boundsOf(reading),
  );
  if (rows.some(([, , outcome, error]) => outcome === "deferred" && !error)) {
    reading.note(
      `${reading.host} deferred admission runs for capacity without an error, as older builds did for a failed start-up.`,
    );
  }
  return rows.flatMap(([project, at, , error]): Startup[] => {
    const found = startupOf(null, error);
    return found.stage === null ? [] : [{ project, at, kind: "admission", item: null, ...found }];
  });
}

export function selectScans(reading: Reading): ReportDatasets["scans"][] {
  reading.database.need(ATTEMPTS, "error_message");
  return attemptRows<[item: Text, error: string]>(
    reading,
    [itemName(reading.database, ATTEMPTS), "error_message"],
    `${STARTED} and instr(${onceEnded(reading, "error_message")}, '${SCAN_ERROR}')`,
  ).flatMap(([project, at, item, error]) =>
    scansIn(error).map((scan) => ({ project, at, kind: "attempt" as const, item, ...scan })),
  );
}
