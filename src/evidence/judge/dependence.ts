import { plus, type Series, share, type Tally, total } from "./series.ts";
import { failed, type Sample, type Trial } from "./trial.ts";

/**
 * Design effects, each how many attempts are worth one independent trial:
 * from batches alone, with retries, and with bursts too.
 */
export type Dependence = { batch: number; retry: number; overall: number };

export function dependenceOf(before: Series & Sample, after: Series & Sample): Dependence {
  const batch = batchEffect(before, after);
  const retry = Math.max(batch, retryEffect(before.trials, after.trials));
  return { batch, retry, overall: Math.max(retry, burstEffect(before, after, 4)) };
}

/** From attempts that share a batch. The spread is about the common share, so evidence never outgrows the number of batches. */
export function batchEffect(a: Series, b: Series): number {
  const both = plus(a, b);
  if (both.all === a.batches.length + b.batches.length) return 1;
  const rate = share(both);
  if (rate === 0 || rate === 1) return 1;
  return Math.max(1, (spread(a.batches, rate) + spread(b.batches, rate)) / (both.all * rate * (1 - rate)));
}

/** From bursts and drift: how much more stretches of each window differ than independent attempts would. */
export function burstEffect(a: Series, b: Series, shortest: number): number {
  let effect = 1;
  const batches = Math.max(a.batches.length, b.batches.length);
  for (const stretches of [24, 6]) {
    const length = Math.max(shortest, Math.ceil(batches / stretches));
    const [x, y] = [scatter(a, length), scatter(b, length)];
    if (x.expected + y.expected > 0) effect = Math.max(effect, (x.seen + y.seen) / (x.expected + y.expected));
  }
  return effect;
}

function scatter(series: Series, length: number): { seen: number; expected: number } {
  const { batches } = series;
  const count = Math.round(batches.length / length);
  if (count < 2) return { seen: 0, expected: 0 };
  const edge = (index: number) => Math.ceil((index * batches.length) / count);
  const stretches: Tally[] = [];
  for (let index = 0; index < count; index++) stretches.push(total(batches.slice(edge(index), edge(index + 1))));
  const rate = share(series);
  return { seen: spread(stretches, rate), expected: series.all * rate * (1 - rate) * (1 - 1 / count) };
}

/** From retries: one item that fails thirty times is one piece of bad luck. */
function retryEffect(before: readonly Trial[], after: readonly Trial[]): number {
  const items = new Map<string, Tally & { passed: boolean; recurs: boolean }>();
  const sides = [before, after];
  for (const trials of sides) {
    for (const { item, outcome, run } of trials) {
      if (outcome === "failed" && item !== null && run === null && !items.has(item)) {
        items.set(item, { bad: 0, all: 0, passed: false, recurs: false });
      }
    }
  }
  if (items.size === 0) return 1;
  const both = { bad: 0, all: 0 };
  for (const trials of sides) {
    for (const trial of trials) {
      const bad = failed(trial);
      if (bad === null) continue;
      both.all += trial.count;
      if (bad) both.bad += trial.count;
      const item = trial.item === null ? undefined : items.get(trial.item);
      if (!item) continue;
      // What runs again after it passed is a standing job or test, not a piece of work being retried.
      item.recurs ||= item.passed;
      item.passed ||= !bad;
      item.all += trial.count;
      if (bad) item.bad += trial.count;
    }
  }
  const rate = share(both);
  let excess = 0;
  for (const { bad, all, recurs } of items.values()) {
    if (!recurs) excess += (bad - rate * all) ** 2 - bad * (1 - rate) ** 2 - (all - bad) * rate ** 2;
  }
  return rate < 1 ? Math.max(1, 1 + excess / (both.all * rate * (1 - rate))) : 1;
}

function spread(tallies: readonly Tally[], rate: number): number {
  let sum = 0;
  for (const { bad, all } of tallies) sum += (bad - rate * all) ** 2;
  return sum;
}
