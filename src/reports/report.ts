import type { Attempt } from "../evidence/rows.ts";
import type { Span } from "../evidence/span.ts";
import type { Need, ReportDatasets } from "./datasets.ts";

export type Inputs = ReportDatasets & { attempts: Attempt };
export type InputName = keyof Inputs;

/** Null is unknown. */
export type Cell = string | number | boolean | null;
export type Row = Record<string, Cell>;

export type Format = "text" | "hash" | "time" | "number" | "large" | "share" | "percent" | "seconds" | "ms";

export type Column = {
  title: string;
  format: Format;
  /** It names the row, so rows of two windows that agree on it stand side by side. */
  names?: true;
  /** Left out of the narrow table that a phone shows. */
  minor?: true;
  /** What null means here, if not that it is unknown. */
  absent?: string;
  /** The column that counts what this sum lacks, which makes it a lower bound. */
  lacks?: string;
};

export type Table = {
  title: string;
  columns: Record<string, Column>;
  /** `totals` has a row or a few, shown on their side. The rows of `events` belong to one window, and have no counterpart. */
  shape?: "totals" | "events";
  /** A comment folds it away. */
  folded?: true;
};

export type Rates = {
  unit: string;
  per: number;
  models: Record<string, { input: number; cached: number; output: number }>;
};

export type Input<D extends InputName = InputName> = {
  span: Span;
  /** The projects asked for by name. */
  projects: readonly string[];
  /** Every host's rows in the span. Of `merges`, only each item's first, and its first strict one. */
  rows: { [K in D]: Inputs[K][] };
  /** The same rows apart, for joins that hold only within a host. */
  hosts: { host: string; rows: { [K in D]: Inputs[K][] } }[];
  /** What some host of a project left unread, and what all did. A null project is the fleet. */
  gaps: (project: string | null) => { some: Span[]; all: Span[] };
  rates: Rates | undefined;
  /** When the operator says that the deployed build began to run. */
  deployed: number | undefined;
};

export type Point = { from: number; median: number; p90: number; max: number };

export type Findings<Tables = Record<string, Row[]>> = {
  /** One sentence, of this window alone. */
  answer: string;
  /** In place of the report's own, where that would not help. */
  next?: string;
  tables: Tables;
  notes?: (string | false)[];
  points?: Point[];
};

export type Report<D extends InputName = InputName, T extends Record<string, Table> = Record<string, Table>> = {
  question: string;
  /** The one that the runbook attaches to it. */
  caveat: string;
  next: string;
  /** Its source of tokens and its definitions, which the runbook wants recorded with every result. */
  method?: string;
  /** A host that lacks one of these is left out, as a gap. */
  datasets: D[];
  /** These add to the answer on the hosts that have them. */
  optional?: D[];
  sums?: readonly Need[];
  /** In the order shown. `rows` is the report proper, with the runbook's column names where it has a query. */
  tables: T & { rows: Table };
  find(input: Input<D>): Findings<{ [K in keyof T]: Record<keyof T[K]["columns"], Cell>[] }>;
};

/** Checks that a report reads the datasets and fills the columns that it declares. */
export function report<D extends InputName, T extends Record<string, Table>>(declared: Report<D, T>): Report {
  return declared as unknown as Report;
}

export function label(title: string, format: Format = "text", absent = "none"): Column {
  return { title, format, names: true, absent };
}

export function figure(title: string, format: Format = "number", more: Pick<Column, "absent" | "lacks"> = {}): Column {
  return { title, format, ...more };
}

export function minor(column: Column): Column {
  return { ...column, minor: true };
}
