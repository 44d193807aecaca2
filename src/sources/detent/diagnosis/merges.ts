import { within } from "../../../evidence/span.ts";
import { SECOND } from "../../../input/duration.ts";
import type { ReportDatasets } from "../../../reports/datasets.ts";
import { attemptsNear, firstIdAt, laneEventsNear } from "../bounds.ts";
import { inJson, itemName, millis, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import { OF_ITEMS, rowsOfItems } from "../items.ts";
import { DONE_ENTRY, FOUND_MERGED, MERGED, NATIVE_LANDING } from "../landings.ts";
import { ATTEMPTS, EVENTS, type Metric, STARTED, type Timed, timedRows } from "./select.ts";

type Rest = [item: string, strict: Metric];

/** SQL for an attempt that the runbook takes for a merge. A native landing is one too, and writes no Done row. */
const MERGING = `(terminal_state = 'delivered' or (terminal_state = 'success' and ((${NATIVE_LANDING})
  or (status_message = 'worker reached terminal state' and ${inJson("worker_metadata_json", "run_mode")} = 'merge'))))`;

export function selectMerges(reading: Reading): ReportDatasets["merges"][] {
  const { database, span, projects, items } = reading;
  database.need(EVENTS, "phase_type", "phase_name", "status", "reason", "identifier", "started_at", "event_day");
  database.need(ATTEMPTS, "identifier", "status_message", "worker_metadata_json");
  const done = [itemName(database, EVENTS), `reason in ('${MERGED}', '${FOUND_MERGED}')`];
  const merged = [itemName(database, ATTEMPTS), NATIVE_LANDING];

  const high = firstIdAt(database, ATTEMPTS, "started_at", span.to);
  const ofItems = (asked: NonNullable<typeof items>) =>
    rowsOfItems<Timed<Rest>>(
      database,
      asked,
      `select project_id, ${millis("started_at")} as at, ${done.join(", ")} from ${EVENTS}
       where ${OF_ITEMS} and started_at < :to and ${DONE_ENTRY} and at is not null
       union all select project_id, ${millis("completed_at")} as at, ${merged.join(", ")} from ${ATTEMPTS}
       where ${OF_ITEMS} and +id < :high and +completed_at < :to and ${MERGING} and at is not null`,
      { to: stamp(span.to), high },
    );
  const ofSpan = (over: Reading) => {
    const { where, parameters } = laneEventsNear(database, over.span, projects, (lane) => lane === "done");
    // A second earlier, for an attempt that ends as the span begins.
    const attempts = attemptsNear(reading, { from: over.span.from - SECOND, to: span.to }).flatMap((near) =>
      timedRows<Rest>(over, ATTEMPTS, "completed_at", merged, `${near.where} and ${MERGING}`, near.parameters),
    );
    return timedRows<Rest>(
      over,
      EVENTS,
      "started_at",
      done,
      `${where} and status = 'entered' and ${STARTED}`,
      parameters,
    )
      .concat(attempts)
      .filter(([, at, item]) => within(over.span, at) && item !== null);
  };
  // Reading a short history whole is quicker than looking many items up in it.
  const earlier = (asked: NonNullable<typeof items>) =>
    high - firstIdAt(database, ATTEMPTS, "started_at", 0) < asked.length / 2
      ? ofSpan({ ...reading, span: { from: 0, to: span.to }, flaw: () => {} })
      : ofItems(asked);
  return (items ? earlier(items) : ofSpan(reading)).map(([project, at, item, strict]) => ({
    project,
    at,
    item,
    strict: strict === 1,
  }));
}
