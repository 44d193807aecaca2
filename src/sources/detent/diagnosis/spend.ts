import type { ReportDatasets } from "../../../reports/datasets.ts";
import { millis } from "../database.ts";
import type { Reading } from "../history.ts";
import { summed } from "./attempt-sums.ts";
import { type Own, ownColumns, type Spent, spentOf } from "./attempt-tokens.ts";
import { ATTEMPTS, attemptColumns, type Metric, onceEnded, STARTED, type Text, wordReader } from "./select.ts";

export function selectAttemptTokens(reading: Reading): Spent[] {
  return reading.sums
    ? summed(reading, reading.sums)
    : spentOf(reading, attemptColumns<Own>(reading, ownColumns(reading), STARTED));
}

export function selectRestarts(reading: Reading): ReportDatasets["restarts"][] {
  const restarted = `error_class = 'service_restart' and ${onceEnded(reading, "terminal_state")} = 'abandoned'`;
  const columns = attemptColumns<[...Own, ended: Metric]>(
    reading,
    [...ownColumns(reading), millis("completed_at")],
    `${restarted} and ${STARTED}`,
  );
  const ends = columns.at(-1) as Metric[];
  return spentOf(reading, columns).map((spent, index) => ({ ...spent, ended: ends[index] ?? spent.at }));
}

export function selectHeads(reading: Reading): ReportDatasets["heads"][] {
  reading.database.need(ATTEMPTS, "lane", "worker_metadata_json");
  const words = wordReader();
  const headOf = (name: string) => `nullif(worker_metadata_json ->> '$.dispatch_loop_start.fingerprint.${name}', '')`;
  const head = `case when json_valid(worker_metadata_json) then coalesce(${headOf("pr_head_sha")}, ${headOf("workspace_head")}) end`;
  const columns = attemptColumns<[...Own, lane: Text, head: unknown]>(
    reading,
    [...ownColumns(reading), "lane", head],
    STARTED,
  );
  const [lanes, heads] = columns.slice(-2) as [Text[], unknown[]];
  return spentOf(reading, columns)
    .map((spent, index) =>
      Object.assign(spent, { lane: words(lanes[index] ?? null), head: String(heads[index] || "") }),
    )
    .filter((row) => row.head);
}
