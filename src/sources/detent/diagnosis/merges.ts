import { within } from "../../../evidence/span.ts";
import { SECOND } from "../../../input/duration.ts";
import type { ReportDatasets } from "../../../reports/datasets.ts";
import { attemptsNear, firstIdAt, laneEventsNear } from "../bounds.ts";
import { inJson, itemName, millis, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import { OF_ITEMS, rowsOfItems } from "../items.ts";
import { DONE_ENTRY, FOUND_MERGED, MERGED, NATIVE_LANDING } from "../landings.ts";
import { ATTEMPTS, EVENTS, type Metric, type Timed, timedRows } from "./select.ts";

type Rest = [item: string, strict: Metric];

/** SQL for an attempt that the runbook takes for a merge. A native landing is one too, and writes no Done row. */
const MERGING = `(terminal_state = 'delivered' or (terminal_state = 'success' and ((${NATIVE_LANDING})
  or (status_message = 'worker reached terminal state' and ${inJson("worker_metadata_json", "run_mode")} = 'merge'))))`;

export function selectMerges(reading: Reading): ReportDatasets["merges"][] {
  const { database, span, projects, items } = reading;
  database.need(EVENTS, "phase_type", "phase_name", "status", "reason", "identifier", "started_at", "event_day");
  database.need(ATTEMPTS, "identifier", "status_message", "worker_metadata_json");
  const select = (table: string, time: string, strict: string) =>
    `select project_id, ${millis(time)} as at, ${itemName(database, table)} as item, ${strict} from ${table} where item is not null and`;
  const done = select(EVENTS, "started_at", `reason in ('${MERGED}', '${FOUND_MERGED}')`);
  const merged = select(ATTEMPTS, "completed_at", NATIVE_LANDING);

  const ofItems = (asked: NonNullable<typeof items>) =>
    rowsOfItems<Timed<Rest>>(
      database,
      asked,
      `${done} ${OF_ITEMS} and started_at < :to and ${DONE_ENTRY} and at is not null
       union all ${merged} ${OF_ITEMS} and +id < :high and +completed_at < :to and ${MERGING} and at is not null`,
      { to: stamp(span.to), high: firstIdAt(database, ATTEMPTS, "started_at", span.to) },
    );
  const ofSpan = () => {
    const { where, parameters } = laneEventsNear(database, span, projects, (lane) => lane === "done");
    const entered = "status = 'entered' and ((started_at >= :from and started_at < :to) or at is null)";
    return [
      timedRows<Rest>(reading, EVENTS, `${done} ${where} and ${entered}`, parameters),
      // A second earlier, for an attempt that ends as the span begins.
      ...attemptsNear(database, { from: span.from - SECOND, to: span.to }, projects).map((near) =>
        timedRows<Rest>(reading, ATTEMPTS, `${merged} ${near.where} and ${MERGING}`, near.parameters).filter(([, at]) =>
          within(span, at),
        ),
      ),
    ].flat();
  };
  return (items ? ofItems(items) : ofSpan()).map(([project, at, item, strict]) => ({
    project,
    at,
    item,
    strict: strict === 1,
  }));
}
