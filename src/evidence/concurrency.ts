import type { Concurrency } from "./results.ts";
import type { Span } from "./span.ts";

/** An unknown end adds nothing, like a zero length. */
export type Interval = { started: number; ended: number | null };

/** For each span, how long each number of intervals overlapped, idle time included. Spans are in order and apart. */
export function timeAtLevels(intervals: readonly Interval[], spans: readonly Span[]): number[][] {
  const allStarts = new Float64Array(intervals.length);
  const allEnds = new Float64Array(intervals.length);
  const [first, last] = [spans[0]?.from ?? 0, spans.at(-1)?.to ?? 0];
  let count = 0;
  for (const { started, ended } of intervals) {
    if (ended === null || ended <= Math.max(started, first) || started >= last) continue;
    allStarts[count] = started;
    allEnds[count++] = ended;
  }
  const starts = allStarts.subarray(0, count).sort();
  const ends = allEnds.subarray(0, count).sort();
  let begun = 0;
  let over = 0;
  return spans.map(({ from, to }) => {
    const time: number[] = [];
    for (let at = from; at < to; ) {
      while (begun < count && (starts[begun] as number) <= at) begun++;
      while (over < count && (ends[over] as number) <= at) over++;
      const next = Math.min(starts[begun] ?? to, ends[over] ?? to, to);
      while (time.length <= begun - over) time.push(0);
      time[begun - over] = (time[begun - over] as number) + next - at;
      at = next;
    }
    return time;
  });
}

/** The lowest level whose cumulative time reaches the share. */
function levelAt(time: readonly number[], share: number): number {
  // In tenths of a percent, so that 90% of a whole number of seconds is exact.
  let left = time.reduce((sum, each) => sum + each, 0) * Math.round(share * 1000);
  for (const [level, each] of time.entries()) {
    left -= each * 1000;
    if (left <= 0) return level;
  }
  return 0;
}

export function concurrencyOf(time: readonly number[]): Concurrency {
  return { median: levelAt(time, 0.5), p90: levelAt(time, 0.9), max: Math.max(0, time.length - 1) };
}
