import { iso } from "../input/time.ts";

/** UTC milliseconds, half-open. */
export type Span = { from: number; to: number };

export type IsoSpan = { from: string; to: string };

export function isoSpan(span: Span): IsoSpan {
  return { from: iso(span.from), to: iso(span.to) };
}

export function lengthOf(span: Span): number {
  return span.to - span.from;
}

export function within(span: Span, instant: number): boolean {
  return span.from <= instant && instant < span.to;
}

export function intersect(a: Span, b: Span): Span | null {
  const span = { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
  return span.from < span.to ? span : null;
}

/** The same time as few spans as possible, in order. */
export function union(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.filter((each) => each.from < each.to).sort((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && span.from <= last.to) last.to = Math.max(last.to, span.to);
    else joined.push({ from: span.from, to: span.to });
  }
  return joined;
}

/** What is left of `span` without `others`, in order. */
export function subtract(span: Span, others: readonly Span[]): Span[] {
  const left: Span[] = [];
  let from = span.from;
  for (const other of union(others)) {
    left.push({ from, to: Math.min(other.from, span.to) });
    from = Math.max(from, other.to);
  }
  return [...left, { from, to: span.to }].filter((each) => each.from < each.to);
}
