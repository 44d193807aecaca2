import { createHash } from "node:crypto";
import type { Read } from "../../evidence/read.ts";
import { intersect, type Span } from "../../evidence/span.ts";
import { DAY } from "../../input/duration.ts";
import type { Keep } from "../../store/kept.ts";
import { clip, overlay } from "./layers.ts";
import type { Shape } from "./shapes.ts";

/**
 * One host's rows of one kind, a UTC day to a key. A key holds the day's coverage and every row that overlaps it, so
 * a lost or expired key takes its coverage with it.
 */
export type Shelf<T> = { keep: Keep; prefix: string; shape: Shape<T>; pinned: boolean };

/** A read of all time would otherwise write a key for every day since 1970. */
const MOST_DAYS = 400;

/** The start of a shelf's keys. `identity` is everything that decides which rows the reader returns. */
export function prefixOf(use: "read" | "pinned" | "pushed", identity: unknown, rows: string): string {
  return `${use}/${createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 24)}/${rows}/`;
}

export function dayOf(instant: number): Span {
  const from = Math.floor(instant / DAY) * DAY;
  return { from, to: from + DAY };
}

export function keyOf(prefix: string, day: Span): string {
  return prefix + new Date(day.from).toISOString().slice(0, 10);
}

/** The keys of the days that a span touches, the latest first. */
export function keysIn(keep: Keep, prefix: string, span: Span): string[] {
  return keep
    .keys(prefix)
    .filter((key) => intersect(dayOf(Date.parse(key.slice(prefix.length))), span))
    .reverse();
}

/** What the shelf holds of a span, as layers for `overlay`. */
export function take<T>({ keep, prefix, shape }: Shelf<T>, span: Span): Read<T>[] {
  return keysIn(keep, prefix, span)
    .flatMap((key) => keep.get<Read<T>>(key) ?? [])
    .map((day) => clip(day, span, shape));
}

/** Lays a read over the days that it covers. */
export function shelve<T>({ keep, prefix, shape, pinned }: Shelf<T>, read: Read<T>): void {
  const days = new Set<number>();
  for (const { span } of read.covered) {
    for (let at = dayOf(Math.max(span.from, span.to - MOST_DAYS * DAY)).from; at < span.to; at += DAY) days.add(at);
  }
  for (const day of [...days].map(dayOf)) {
    const key = keyOf(prefix, day);
    const [fresh, held] = [clip({ ...read, causes: [] }, day, shape), keep.get<Read<T>>(key)];
    keep.put(key, held ? overlay([fresh, held], shape) : fresh, { pinned });
  }
}
