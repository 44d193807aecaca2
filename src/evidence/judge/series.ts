import type { Marker, Trial } from "./trial.ts";

export type Tally = { bad: number; all: number };

/** Attempts that share their luck: the jobs of a run, a counter's step, or whatever started at one instant. */
export type Batch = Tally & { at: number };

/** Batches, oldest first, with their totals. */
export type Series = Tally & { batches: readonly Batch[] };

/** Past this many attempts, neighbours share a batch: more batches would cost memory and show nothing more. */
const MOST_BATCHES = 100_000;

export function seriesOf<T extends Trial>(trials: readonly T[], mark: Marker<T>): Series {
  const batches: Batch[] = [];
  const runs = new Map<string, Batch>();
  const least = Math.ceil(trials.length / MOST_BATCHES);
  let loose: Batch | undefined;
  for (const trial of trials) {
    const bad = mark(trial);
    if (bad === null || trial.count <= 0) continue;
    const run = least > 1 ? null : trial.run;
    const joins = loose && (loose.at === trial.started || loose.all < least);
    let batch = run === null ? (joins ? loose : undefined) : runs.get(run);
    if (!batch) {
      batch = { at: trial.started, bad: 0, all: 0 };
      batches.push(batch);
      if (run === null) loose = batch;
      else runs.set(run, batch);
    }
    batch.all += trial.count;
    if (bad) batch.bad += trial.count;
  }
  return total(batches);
}

export function total(batches: readonly Batch[]): Series {
  let bad = 0;
  let all = 0;
  for (const batch of batches) {
    bad += batch.bad;
    all += batch.all;
  }
  return { batches, bad, all };
}

export function share({ bad, all }: Tally): number {
  return all > 0 ? bad / all : 0;
}

export function plus(a: Tally, b: Tally): Tally {
  return { bad: a.bad + b.bad, all: a.all + b.all };
}

export function minus(a: Tally, b: Tally): Tally {
  return { bad: a.bad - b.bad, all: a.all - b.all };
}

/** Each batch, counted only as far as the one before it went well: failures that began, not those that went on. */
export function onsets({ batches }: Series): Series {
  const fresh: Batch[] = [];
  let calm = 1;
  for (const batch of batches) {
    if (calm === 1) fresh.push(batch);
    else if (calm > 0) fresh.push({ at: batch.at, bad: batch.bad * calm, all: batch.all * calm });
    calm = 1 - share(batch);
  }
  return total(fresh);
}
