import { groupBy } from "../evidence/group.ts";
import { atLeast } from "./format.ts";
import type { Column, Row, Table } from "./report.ts";

const GLANCE_ROWS = 12;

type Grid = { columns: { title: string; numeric: boolean }[]; rows: string[][] };

/** `glance` is what a comment shows unfolded; `whole` has every row and column, and is null if `glance` has too. */
export type Layout = { title: string; sided: boolean; glance: Grid | null; whole: Grid | null };

type Columns = [string, Column][];

function cell(row: Row | undefined, [key, { format, absent, lacks }]: Columns[number]): string {
  if (!row) return "–";
  const value = row[key] ?? null;
  return value === null && absent ? absent : atLeast(value, lacks && row[lacks], format);
}

/** Each line holds one row, or the rows of both windows that have the same name. */
function lines(table: Table, sides: Row[][]): (Row | undefined)[][] {
  if (sides.length === 1 || table.shape === "events") return sides.flat().map((row) => [row]);
  const names = Object.keys(table.columns).filter((key) => table.columns[key]?.names);
  const named = sides.map((rows) => groupBy(rows, (row) => JSON.stringify(names.map((key) => row[key]))));
  // By rank in either window, so that what is new after the rollout is near the top too.
  const ranked = named.flatMap((side) => [...side.keys()].map((key, rank) => ({ key, rank })));
  const keys = new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ key }) => key));
  return [...keys].map((key) => named.map((side) => side.get(key)?.[0]));
}

function grid(columns: Columns, shown: (Row | undefined)[][]): Grid {
  return {
    columns: columns.map(([, { title, format }]) => ({ title, numeric: !["text", "hash", "time"].includes(format) })),
    rows: shown.map((line) =>
      columns.map((column) =>
        column[1].names || line.length === 1
          ? cell(line[0] ?? line[1], column)
          : line.map((row) => cell(row, column)).join(" → "),
      ),
    ),
  };
}

/** A table's rows from one window, or from two side by side. Null if it has none. */
export function layOut(table: Table, sides: Row[][]): Layout | null {
  const { title, shape, folded } = table;
  const columns = Object.entries(table.columns);
  if (sides.every((rows) => rows.length === 0)) return null;
  const sided = sides.length > 1 && shape !== "events";
  if (shape === "totals") {
    const records = lines(table, sides);
    const turned = grid(columns, records);
    const glance = {
      columns: [{ title: "Measure", numeric: false }, ...records.map(() => ({ title: "Value", numeric: true }))],
      rows: turned.columns.map((column, index) => [column.title, ...turned.rows.map((row) => row[index] ?? "")]),
    };
    return { title, sided, glance, whole: null };
  }
  const apart = shape === "events" && sides.length > 1;
  const all: Columns = apart ? [["window", { title: "Window", format: "text" }], ...columns] : columns;
  const major = all.filter(([, column]) => !column.minor);
  const every = lines(table, sides);
  const first = apart
    ? sides.flatMap((rows) => lines(table, [rows.slice(0, GLANCE_ROWS / 2)]))
    : every.slice(0, GLANCE_ROWS);
  const hides = folded || major.length < all.length || first.length < every.length;
  return { title, sided, glance: folded ? null : grid(major, first), whole: hides ? grid(all, every) : null };
}
