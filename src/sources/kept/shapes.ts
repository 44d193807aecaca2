import { type Attempt, type Failure, failureOf, type Hold, NO_FAILURES } from "../../evidence/rows.ts";
import type { Span } from "../../evidence/span.ts";
import { UNFINISHED } from "../../reports/datasets.ts";
import type { DatasetName, Datasets } from "../source.ts";

/** What keeping needs to know about one kind of row. */
export type Shape<T> = {
  /** A query returns the row if it overlaps this. Its start never changes. */
  extent: (row: T) => Span;
  /** Whether the source may still change it. */
  unsettled?: (row: T) => boolean;
  /** The row as it stood at an earlier moment, for a replay. */
  asOf?: (row: T, now: number) => T;
};

const event: Shape<{ at: number; until?: number }> = {
  extent: ({ at, until = at }) => ({ from: at, to: Math.max(until, at + 1) }),
  unsettled: ({ until }) => until === UNFINISHED,
};

export const ATTEMPT: Shape<Attempt> = {
  extent: ({ started, ended }) => ({ from: started, to: Math.max(ended ?? 0, started + 1) }),
  unsettled: ({ outcome }) => outcome === "active",
  asOf: (row, now) =>
    row.ended !== null && row.ended > now
      ? { ...row, ended: now, outcome: "active", class: null, failures: NO_FAILURES }
      : row,
};

const hold: Shape<Hold> = {
  extent: ({ since, until }) => ({ from: since, to: Math.max(until ?? Number.POSITIVE_INFINITY, since + 1) }),
  unsettled: ({ until }) => until === null,
  asOf: (row, now) => (row.until !== null && row.until > now ? { ...row, until: null } : row),
};

const SHAPES: Partial<Record<DatasetName, unknown>> = { attempts: ATTEMPT, holds: hold };

/** Every other dataset's rows are events, which happen `at` one moment and may last `until` another. */
export function shapeOf<D extends DatasetName>(dataset: D): Shape<Datasets[D]> {
  return (SHAPES[dataset] ?? event) as Shape<Datasets[D]>;
}

/** Kept attempts as a query wants them. Fingerprints come from today's masks, so that better ones hide no failure. */
export function withTexts(rows: readonly Attempt[], texts: boolean | undefined): Attempt[] {
  const derived = new Map<string | null, Failure>();
  const derive = ({ item, text }: Failure) => {
    const failure = derived.get(text) ?? failureOf(null, text);
    derived.set(text, failure);
    return { ...failure, item };
  };
  return rows.map((row) =>
    row.failures.length === 0 ? row : { ...row, failures: texts ? row.failures.map(derive) : NO_FAILURES },
  );
}
