import type { DeliveryKind, Landing } from "../../evidence/rows.ts";
import { within } from "../../evidence/span.ts";
import { MINUTE } from "../../input/duration.ts";
import { attemptsNear, firstIdAt, laneEventsNear } from "./bounds.ts";
import { type Database, inJson, itemName, millis, stamp } from "./database.ts";
import type { Reading } from "./history.ts";
import { OF_ITEMS, rowsOfItems } from "./items.ts";

const EVENTS = "workflow_phase_events";

export const MERGED = "merge_worker_programmatic_merge";
/** Its origin says "detent" even when a person merged. */
export const FOUND_MERGED = "pull_request_merged";

/** SQL for an entry into Done, where the index of identifiers is the one to follow. */
export const DONE_ENTRY = "+phase_type = 'lane' and lower(trim(phase_name)) = 'done' and status = 'entered'";

/** SQL for an attempt that landed its own change, which writes no Done row. The search spares parsing the rest. */
export const NATIVE_LANDING = `worker_metadata_json glob '*"native_landed"*' and ${inJson("worker_metadata_json", "native_landed")} = 1`;

const KINDS = new Map<string | null, DeliveryKind>([
  [MERGED, "autonomous"],
  ["kanban_move", "correction"],
  ["kanban_move_field", "correction"],
  ["operator_move", "correction"],
]);

type DoneRow = [
  id: number,
  project: string,
  item: string | null,
  at: number | null,
  reason: string | null,
  pull: number | null,
];

export function selectLandings(reading: Reading): Landing[] {
  return [...doneEntries(reading), ...nativeLandings(reading)];
}

function doneEntries({ database, span, projects, items, flaw }: Reading): Landing[] {
  database.need(EVENTS, "phase_type", "phase_name", "status", "reason", "started_at", "event_day");
  const pull = `coalesce(${inJson(database.optional(EVENTS, "metadata_json"), "pull_request.number")}, ${database.optional(EVENTS, "pr_number")})`;
  const select = `select id, project_id, ${itemName(database, EVENTS)}, ${millis("started_at")} as at, reason,
    case when reason = '${FOUND_MERGED}' then ${pull} end from ${EVENTS} where`;
  const inSpan = () => {
    const { where, parameters } = laneEventsNear(database, span, projects, (lane) => lane === "done");
    return database.rows<DoneRow>(
      `${select} ${where} and status = 'entered' and ((started_at >= :from and started_at < :to) or at is null)`,
      parameters,
    );
  };
  const rows = items
    ? rowsOfItems<DoneRow>(database, items, `${select} ${OF_ITEMS} and started_at < :to and ${DONE_ENTRY}`, {
        to: stamp(span.to),
      })
    : inSpan();
  const routines = rows.length ? operatorRoutines(database) : [];
  const landings: Landing[] = [];
  for (const [id, project, item, at, reason, number] of rows) {
    if (at === null || item === null) {
      flaw({
        project,
        at: at ?? span.from,
        cause: `${EVENTS} row ${id} has no readable ${at === null ? "time" : "item"}`,
      });
      continue;
    }
    const byRoutine =
      reason === MERGED &&
      routines.some((each) => each[0] === project && each[1] === item && Math.abs(each[2] - at) < 10 * MINUTE);
    const repo = number === null ? undefined : /^([\w.-]+\/[\w.-]+)#/.exec(item)?.[1];
    const by = byRoutine ? "operator" : (KINDS.get(reason) ?? "unattributed");
    landings.push({ project, item, at, by, observed: repo && number ? { repo, number } : null });
  }
  return landings;
}

/** An operator's routine merges through the merge worker, and only the ledger tells. */
function operatorRoutines(database: Database): [project: string, item: string, at: number][] {
  if (
    !database.has("lane_ledger", "project_id", "issue_id", "to_state", "origin", "written_at") ||
    !database.has(EVENTS, "issue_id")
  )
    return [];
  return database.rows(
    `select l.project_id, (select ${itemName(database, EVENTS, "e")} from ${EVENTS} e where e.project_id = l.project_id and e.issue_id = l.issue_id),
       ${millis("l.written_at")} from lane_ledger l where l.origin = 'operator_routine' and lower(l.to_state) = 'done'`,
  );
}

function nativeLandings(reading: Reading): Landing[] {
  const { database, span, items } = reading;
  if (!database.has("work_attempts", "worker_metadata_json")) return [];
  const select = `select project_id, ${itemName(database, "work_attempts")} as item, ${millis("completed_at")} as at from work_attempts where`;
  const landed = `terminal_state = 'success' and ${NATIVE_LANDING} and item is not null and at is not null`;
  type Row = [project: string, item: string, at: number];
  const rows = items
    ? rowsOfItems<Row>(database, items, `${select} ${OF_ITEMS} and +id < :high and ${landed}`, {
        high: firstIdAt(database, "work_attempts", "started_at", span.to),
      })
    : // A second earlier, for an attempt that ends as the span begins.
      attemptsNear(reading, { from: span.from - 1000, to: span.to }).flatMap(({ where, parameters }) =>
        database.rows<Row>(`${select} ${where} and ${landed}`, parameters),
      );
  return rows
    .filter(([, , at]) => (items ? at < span.to : within(span, at)))
    .map(([project, item, at]) => ({ project, item, at, by: "autonomous", observed: null }));
}
