import type { Span } from "../../evidence/span.ts";
import { SECOND } from "../../input/duration.ts";
import type { Series } from "./api.ts";

export function timeOf([seconds]: [number, string]): number {
  return Math.round(seconds * SECOND);
}

/** One scraped process: when it was heard, and how far each of its counters rose. It is fed slice by slice. */
export class Target {
  /** Stretches in which it was heard without a gap. */
  readonly heard: Span[] = [];
  readonly projects = new Set<string>();
  /** The time between its last two samples. */
  #interval = 0;
  readonly #gap: number;
  /** When scrapes that failed before its first sample began, and when those after its last ended. */
  readonly #failing = { from: Number.POSITIVE_INFINITY, to: 0 };
  readonly #counters = new Map<string, { at: number; value: number }>();
  /** For each successful scrape of this slice, the one before it. */
  #previousScrape = new Map<number, number>();
  #lastScrape = 0;
  #processStart = new Map<number, number>();
  /** Whether its first values are work that happened just before, rather than over a life that nobody saw. */
  #young = false;

  constructor(gap: number) {
    this.#gap = gap;
  }

  /** Takes a slice's `up`, process start and counter series. `watched` tells if its job was scraped before a time. */
  hear(series: readonly Series[], watched: (at: number) => boolean): void {
    const times = new Set<number>();
    this.#previousScrape = new Map();
    this.#processStart = new Map();
    for (const { metric, values } of series) {
      for (const sample of values) {
        const at = timeOf(sample);
        if (metric.__name__ === "process_start_time_seconds") this.#processStart.set(at, Number(sample[1]) * SECOND);
        else if (metric.__name__ !== "up") times.add(at);
        else if (sample[1] === "0") Object.assign(this.#failing, { from: Math.min(this.#failing.from, at), to: at });
        else if (at > this.#lastScrape) {
          times.add(at);
          this.#previousScrape.set(at, this.#lastScrape);
          this.#lastScrape = at;
        }
      }
    }
    for (const at of Float64Array.from(times).sort()) {
      const last = this.heard.at(-1);
      const start = this.#processStart.get(at);
      if (!last) this.#young = start === undefined ? watched(at) : at - start <= this.#gap;
      if (!last && start !== undefined) this.#failing.from = Math.min(this.#failing.from, start);
      if (!last || at - last.to > this.#gap) this.heard.push({ from: at, to: at });
      else if (at > last.to) [this.#interval, last.to] = [at - last.to, at];
    }
  }

  /** Calls `rise` with each increase of a counter. What it gained during a gap has no known time, and is left out. */
  count(key: string, { values }: Series, rise: (at: number, by: number) => void): void {
    let last = this.#counters.get(key);
    for (const sample of values) {
      const [at, value] = [timeOf(sample), Number(sample[1])];
      // Before version 3, a range holds the sample at its start, which the previous slice had too.
      if (!Number.isFinite(value) || (last && at <= last.at)) continue;
      const by = this.#increase(last, at, value);
      if (by > 0) rise(at, by);
      last = { at, value };
    }
    if (last) this.#counters.set(key, last);
  }

  /** When it existed unheard for longer than the gap. */
  silences(): Span[] {
    const edges = [{ to: this.#failing.from }, ...this.heard];
    const ends = [...this.heard, { from: this.#failing.to }];
    return ends
      .map(({ from }, at) => ({ from: edges[at]?.to ?? from, to: from }))
      .filter(({ from, to }) => to - from > this.#gap);
  }

  #increase(last: { at: number; value: number } | undefined, at: number, value: number): number {
    const stretch = this.heard.findLast(({ from }) => from <= at);
    if (!stretch) return 0;
    if (!last || last.at < stretch.from) {
      const opening = at === stretch.from || (last !== undefined && at - stretch.from < this.#interval);
      // A labelled counter is born at its first increase, so one that a heard target lacked counts from zero.
      return !opening || (this.#young && stretch === this.heard[0]) ? value : 0;
    }
    const start = this.#processStart.get(at);
    // A counter may restart and pass its old value between two samples.
    const vanished = at - last.at > this.#gap || (this.#previousScrape.get(at) ?? 0) > last.at;
    const restarted = start === undefined ? vanished : start > last.at;
    return restarted || value < last.value ? value : value - last.value;
  }
}
