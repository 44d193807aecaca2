import { isMainThread } from "node:worker_threads";
import type { Cause, Read } from "../../evidence/read.ts";
import { type Attempt, failureOf } from "../../evidence/rows.ts";
import { intersect, type Span, subtract, union } from "../../evidence/span.ts";
import { SECOND } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso, parseTime, type Zone } from "../../input/time.ts";
import type { Query, Surroundings } from "../source.ts";
import { textOf } from "./mapper.ts";
import { packer } from "./packed.ts";
import { detached, remembered } from "./remembered.ts";
import type { Cells, Layout } from "./roles.ts";

/** The most rows that one read returns, which take about 1 GB. */
const MOST_ROWS = 5_000_000;
/** Plain objects are quicker, so only a table of this many rows is packed. */
const MANY_ROWS = 150_000;

/** Attempts, and by their places the error texts, which are left raw until a query asks for them. */
export type Rows = { attempts: Attempt[]; errors: Map<number, string>; pack?: (attempt: Attempt) => Attempt };

export type Starts = { first: number; last: number };

/** What is known of a whole table, whichever rows were read. */
export type Table = {
  name: string;
  layout: Layout;
  /** The first and the last start; null without rows. */
  starts: Starts | null;
  completeTo: number | null;
  projects: string[] | "all";
  /** Spans between its first and last rows, or after them, that it does not cover after all. */
  holes: Cause[];
  notes: string[];
};

export function widened(starts: Starts | null, at: number): Starts {
  if (starts && at >= starts.first && at <= starts.last) return starts;
  return { first: Math.min(starts?.first ?? at, at), last: Math.max(starts?.last ?? at, at) };
}

export function completeTo(typed: string | undefined, now: number, zone: Zone): number | null {
  if (typed === undefined) return null;
  return typed.trim().toLowerCase() === "now" ? now : parseTime(typed, now, zone);
}

export function noRows(): Rows {
  return { attempts: [], errors: new Map() };
}

export function addRow(rows: Rows, attempt: Attempt, cells: Cells): void {
  const count = rows.attempts.push(rows.pack?.(attempt) ?? attempt);
  if (count === MANY_ROWS) saveMemory(rows);
  if (count > MOST_ROWS) {
    throw new InputError(`The span asked for holds more than the limit of ${MOST_ROWS} rows. Give a shorter --window.`);
  }
  const error = attempt.outcome === "failed" || attempt.outcome === "other" ? textOf(cells.error) : null;
  if (error) rows.errors.set(count - 1, detached(error));
}

function saveMemory(rows: Rows): void {
  rows.pack = packer();
  rows.attempts = rows.attempts.map(rows.pack);
  // V8 lets a heap grow to four times what is alive. The flag lasts for the process, so the server's threads leave it.
  if (isMainThread) process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=25");
}

/** Whether a row started in the span or may have held a slot during it. */
export function touches(row: Attempt, span: Span): boolean {
  if (row.started >= span.to) return false;
  return row.started >= span.from || (row.ended === null ? row.outcome === "active" : row.ended > span.from);
}

export function unsureHoles(unsure: readonly Span[], zone: Zone): Cause[] {
  const cause = `its rows there name a time that the clocks skip or repeat in ${zone.name}; export times with their offset`;
  return union(unsure).map((span) => ({ span, cause }));
}

/** Answers a query from a table's rows. They are shared between queries, so one that must differ is copied. */
export function readOf(table: Table, rows: Rows, query: Query, { now, replay }: Surroundings): Read<Attempt> {
  const { starts, layout } = table;
  // A span is half-open, so it must pass the last row's second to hold it.
  const lastSecond = starts ? Math.floor(starts.last / SECOND) * SECOND + SECOND : 0;
  const end = Math.min(now, table.completeTo ?? lastSecond);
  const failure = remembered((text) => failureOf(null, text));
  const seen = (row: Attempt, place: number): Attempt => {
    if (replay && row.ended !== null && row.ended > now) return { ...row, ended: now, outcome: "active", class: null };
    if (row.outcome === "active") return layout.finished ? { ...row, ended: Math.max(row.started, end) } : row;
    if (!query.texts || row.outcome === "succeeded") return row;
    const text = layout.error ? rows.errors.get(place) : row.class;
    return text || row.outcome === "failed" ? { ...row, failures: [{ ...failure(text ?? ""), item: row.item }] } : row;
  };
  const asked = { from: query.span.from, to: replay ? Math.min(query.span.to, now + 1) : query.span.to };
  // Made at its full size, since growing it would leave as much again in garbage.
  const found = new Array<Attempt>(rows.attempts.length);
  let count = 0;
  rows.attempts.forEach((row, place) => {
    const attempt = touches(row, asked) ? seen(row, place) : null;
    if (attempt && (attempt.started >= asked.from || (attempt.ended ?? 0) > asked.from)) found[count++] = attempt;
  });
  found.length = count;
  const held = starts && intersect(query.span, { from: starts.first, to: end });
  const holes = table.holes.map((hole) => hole.span);
  return {
    rows: found,
    covered: (held ? subtract(held, holes) : []).map((span) => ({ span, projects: "all" })),
    causes: [...table.holes, ...edgesOf(table, end, now, query.span)].filter(({ span }) => intersect(span, query.span)),
    serves: table.projects,
    notes: table.notes,
  };
}

function edgesOf({ name, starts, completeTo, holes }: Table, end: number, now: number, span: Span): Cause[] {
  if (!starts) return holes.length > 0 ? [] : [{ span, cause: `${name} has no rows` }];
  const ending =
    completeTo === null
      ? `its last row is at ${iso(starts.last)}; if nothing ran since, configure complete_to: now (for a path, give --complete-to now)`
      : `it is complete only to ${iso(end)}`;
  return [
    {
      span: { from: span.from, to: starts.first },
      cause: `its first row is at ${iso(starts.first)}`,
      beforeHistory: true,
    },
    { span: { from: end, to: span.to }, cause: end < now ? ending : "that time is still to come" },
  ];
}
