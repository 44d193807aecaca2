import type { PostgresConfig } from "../../config/sources/postgres.ts";
import { MINUTE } from "../../input/duration.ts";
import { InputError, messageOf } from "../../input/error.ts";
import type { Zone } from "../../input/time.ts";
import { BadCell, Mapper } from "../columns/mapper.ts";
import {
  type Cells,
  guessNotes,
  type Layout,
  layoutOf,
  type Named,
  ROLES,
  type Role,
  requireRoles,
} from "../columns/roles.ts";
import type { Held } from "../columns/source.ts";
import { addRow, completeTo, noRows, type Starts, touches, unsureHoles, widened } from "../columns/table.ts";
import { Times } from "../columns/times.ts";
import type { Query, Surroundings } from "../source.ts";
import { type Ask, readOnly } from "./connection.ts";
import { type Column, columnOf, extentSql, selected, tableName, whereSql } from "./sql.ts";

const BATCH = 2000;
const SILENCE = 15 * MINUTE;
const LONGEST_TEXT = 2 ** 16;

type Shape = { layout: Layout; columns: Partial<Record<Role, Column>>; notes: string[] };

/** A table or view, and where it keeps each role. */
export type Relation = Shape & { name: string; config: PostgresConfig; zone: Zone };

export async function describe(config: PostgresConfig, named: Named): Promise<Shape> {
  const { fields } = await readOnly(config, (ask) => ask(`select * from ${tableName(config.table)} limit 0`));
  const names = fields.map((field) => field.name);
  const layout = layoutOf(names, named);
  requireRoles(layout, names, named, config.table);
  const columns: Shape["columns"] = {};
  for (const role of ROLES) columns[role] = layout[role] && columnOf(fields, layout[role]);
  return { layout, columns, notes: guessNotes(layout, names, named) };
}

/** Streams a span's rows in the order of their start, so that what was read before a failure stays covered. */
export async function selectRows(relation: Relation, query: Query, around: Surroundings): Promise<Held> {
  const { name, config, zone, layout, columns } = relation;
  const { started, finished } = columns;
  if (!started) throw new Error("it has no start column");
  const times = new Times(zone);
  const mapper = new Mapper(name, config, times);
  const roles = ROLES.filter((role) => columns[role] && (role !== "error" || query.texts));
  const table = tableName(config.table);
  const rows = noRows();
  let starts = null as Starts | null;
  let reached = query.span.from;

  function add(values: unknown[]): void {
    const cells: Cells = {};
    for (const [at, role] of roles.entries()) cells[role] = values[at];
    const attempt = mapper.attempt(cells, () => `in ${config.table}`);
    if (!attempt) return;
    starts = widened(starts, attempt.started);
    if (started?.kind === "instant" || started?.kind === "clock") reached = attempt.started;
    if (touches(attempt, query.span)) addRow(rows, attempt, cells);
  }

  async function stream(ask: Ask, start: Column): Promise<void> {
    for (const edge of (await ask(extentSql(table, start))).rows[0] ?? []) {
      const at = times.read(edge);
      if (at !== null) starts = widened(starts, at);
    }
    const list = roles.map((role) => valueSql(role, columns[role] ?? start));
    await ask(`declare attempts no scroll cursor for select ${list.map((sql, at) => `${sql} as "#${at}"`).join(", ")} from ${table}
      where ${whereSql(start, finished, query.span)} ${start.kind === "instant" || start.kind === "clock" ? `order by ${start.sql}` : ""}`);
    for (let full = true; full; ) {
      const batch = (await ask(`fetch ${BATCH} from attempts`)).rows;
      batch.forEach(add);
      full = batch.length === BATCH;
      around.progress(`Reading ${config.table}: ${rows.attempts.length} rows`);
    }
  }

  const holes = [];
  try {
    await readOnly(config, (ask) => stream(ask, started));
  } catch (error) {
    if (error instanceof BadCell) throw new InputError(`A row of ${config.table} cannot be read: ${error.message}`);
    if (error instanceof InputError) throw error;
    holes.push({ span: { from: reached, to: query.span.to }, cause: messageOf(error) });
  }
  if (Object.keys(times.orders).length > 0) {
    throw new InputError(`${config.table} has dates as text that is not year first. Convert them in a view.`);
  }
  const notes = [...mapper.finish(), ...relation.notes];
  // A table is written as work happens, so a recent last row shows that it is up to date.
  const live = starts !== null && around.now - starts.last <= (config.silence ?? SILENCE);
  return {
    rows,
    table: {
      name: config.table,
      layout,
      starts,
      completeTo: completeTo(config.complete_to, around.now, zone) ?? (live ? around.now : null),
      projects: "all",
      holes: [...holes, ...unsureHoles(times.unsure, zone)],
      notes,
    },
  };
}

function valueSql(role: Role, column: Column): string {
  if (role === "started" || role === "finished") return selected(column, column.sql);
  return `left(${column.sql}::text, ${LONGEST_TEXT})`;
}
