import { intersect, type Span } from "../evidence/span.ts";

export function startOf(instant: number, length: number): number {
  return Math.floor(instant / length) * length;
}

/** The UTC hours or days that a span touches, each cut to the span. */
export function periodsOf(span: Span, length: number): Span[] {
  const periods: Span[] = [];
  for (let from = startOf(span.from, length); from < span.to; from += length) {
    periods.push({ from: Math.max(from, span.from), to: Math.min(from + length, span.to) });
  }
  return periods;
}

export function touches(spans: readonly Span[], span: Span): boolean {
  return spans.some((each) => intersect(each, span));
}

export function holds(outer: Span, inner: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}
