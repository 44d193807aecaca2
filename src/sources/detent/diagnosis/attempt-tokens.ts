import type { Need, ReportDatasets } from "../../../reports/datasets.ts";
import { type Columns, inJson, itemName } from "../database.ts";
import type { Reading } from "../history.ts";
import { type Ledger, ledgerOf } from "./ledger.ts";
import { ATTEMPTS, EVENTS, type Metric, metricOf, onceEnded, type Text, type Timed, wordReader } from "./select.ts";

export type Spent = ReportDatasets["attemptTokens"];
export type Own = [id: number, named: Metric, item: Text, state: Text, errorClass: Text, metrics: unknown];

/** SQL for the fields that a report may do without. */
export function fieldsOf(reading: Reading): Record<Need, string> {
  reading.database.need(ATTEMPTS, "error_class", "detent_session_id", "metrics_json");
  reading.database.need(EVENTS, "phase_type", "session_id", "finished_at", "total_tokens");
  return {
    state: onceEnded(reading, "terminal_state"),
    class: onceEnded(reading, "error_class"),
    metrics: onceEnded(reading, inJson("metrics_json", "total_tokens")),
  };
}

/** The columns that `spentOf` takes. */
export function ownColumns(reading: Reading): string[] {
  const { state, class: errorClass, metrics } = fieldsOf(reading);
  return ["id", "detent_session_id", itemName(reading.database, ATTEMPTS), state, errorClass, metrics];
}

export function spentOf(reading: Reading, columns: Columns<Timed<[...Own, ...unknown[]]>>, known?: Ledger): Spent[] {
  const [projects, starts, ids, named, items, states, classes, metrics] = columns;
  const ledger = known ?? ledgerOf(reading, ids, named);
  const words = wordReader();
  return ids.map((id, index) => ({
    project: projects[index] as string,
    at: starts[index] as number,
    item: items[index] ?? null,
    state: words(states[index] ?? null),
    class: words(classes[index] ?? null),
    launched: named[index] !== null || ledger.sessions(id) > 0,
    sessions: ledger.sessions(id),
    recorded: ledger.tokens(id),
    metrics: metricOf(metrics[index]),
  }));
}
