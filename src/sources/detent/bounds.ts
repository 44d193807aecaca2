import type { Span } from "../../evidence/span.ts";
import { DAY, HOUR } from "../../input/duration.ts";
import { type Database, inRun, millis, type Parameters, stamp } from "./database.ts";
import type { Reading } from "./history.ts";

/** A condition for a WHERE clause, with its parameters. */
export type Bound = { where: string; parameters: Parameters };

/** SQL that holds a project to the JSON list in `:projects`. Every time index of Detent's leads with the project. */
export const IN_PROJECTS = "project_id in (select value from json_each(:projects))";

/** A column's distinct values by one index probe each, where DISTINCT would read the whole index. */
export function distinct(
  database: Database,
  table: string,
  column: string,
  where = "1",
  parameters: Parameters = {},
): string[] {
  const least = `select min(${column}) from ${table} where ${where}`;
  const sql = `with recursive found(value) as (${least} union all select (${least} and ${column} > value) from found where value is not null)
    select value from found where value is not null`;
  return database.rows<[string]>(sql, parameters).flat();
}

/** The first id written at or after an instant, by bisection, since no index leads with a start time. */
export function firstIdAt(database: Database, table: string, column: string, instant: number): number {
  let low = database.value<number>(`select min(id) from ${table}`) ?? 1;
  let high = (database.value<number>(`select max(id) from ${table}`) ?? 0) + 1;
  const probe = `select ${millis(column)} as at from ${table} where id >= :id and at is not null order by id limit 1`;
  while (low < high) {
    const id = Math.floor((low + high) / 2);
    if ((database.value<number>(probe, { id }) ?? instant) < instant) low = id + 1;
    else high = id;
  }
  return low;
}

/**
 * The attempts that started in a span or held a slot during it, and a few more that the caller filters out.
 * Ids follow start times, so the first condition is one run of the table. The second finds the rest in the index of
 * completions: those that began earlier, and those written out of order.
 */
export function attemptsNear({ database, projects, narrowed }: Reading, span: Span): [Bound, Bound] {
  const low = firstIdAt(database, "work_attempts", "started_at", span.from);
  const high = firstIdAt(database, "work_attempts", "started_at", span.to);
  const parameters = {
    projects: JSON.stringify(projects),
    low,
    high,
    from: stamp(span.from),
    to: stamp(span.to),
    soon: stamp(span.to + HOUR),
  };
  const others = `select id from work_attempts where ${IN_PROJECTS} and`;
  return [
    {
      where: `${inRun()} and +${narrowed ? IN_PROJECTS : "project_id is not null"}`,
      parameters: { ...parameters, runFrom: low, runTo: high },
    },
    {
      where: `id in (${others} completed_at >= :from and (id < :low or (id >= :high and completed_at < :soon))
        union all ${others} completed_at is null and (id < :low or id >= :high)) and started_at < :to`,
      parameters,
    },
  ];
}

/**
 * The rows that meet every one of an index's conditions. Where they lie close together, that run of the table is read,
 * which is faster than the index points to each.
 */
export function closeTogether(database: Database, table: string, conditions: string[], parameters: Parameters): Bound {
  const indexed = conditions.join(" and ");
  const [[runFrom, runTo, count] = [0, 0, 0]] = database.rows<[number, number, number]>(
    `select min(id), max(id) + 1, count(*) from ${table} where ${indexed}`,
    parameters,
  );
  // One backdated row can stretch the run over the rest of the history.
  return runTo - runFrom < 4 * count
    ? { where: [inRun(), ...conditions].join(" and +"), parameters: { ...parameters, runFrom, runTo } }
    : { where: indexed, parameters };
}

/** The moves into or out of lanes near a span, by the index of their day. Lanes are named in any letter case. */
export function laneEventsNear(
  database: Database,
  span: Span,
  projects: readonly string[],
  wanted: (lane: string) => boolean,
): Bound {
  const lanes = projects.flatMap((project) =>
    distinct(database, "workflow_phase_events", "phase_name", "project_id = :project and phase_type = 'lane'", {
      project,
    }),
  );
  return {
    where: `${IN_PROJECTS} and phase_type = 'lane' and phase_name in (select value from json_each(:lanes))
      and event_day between :firstDay and :lastDay`,
    parameters: {
      projects: JSON.stringify(projects),
      lanes: JSON.stringify([...new Set(lanes)].filter((lane) => wanted(lane.trim().toLowerCase()))),
      firstDay: stamp(Math.max(0, span.from)).slice(0, 10),
      // A backdated move may carry the day on which it was written.
      lastDay: stamp(span.to + DAY).slice(0, 10),
      from: stamp(span.from),
      to: stamp(span.to),
    },
  };
}
