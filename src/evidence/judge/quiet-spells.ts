import { contrast, NOISE } from "./contrast.ts";
import { type Batch, minus, type Series, share, type Tally } from "./series.ts";

/** How often, with no rollout, trouble like that of `high` gave way to a stretch as long and nearly as calm as `low`. */
export function countQuietSpells(history: readonly Batch[], high: Series, low: Series, effect: number): number {
  const sums: Tally[] = [{ bad: 0, all: 0 }];
  for (const [index, { bad, all }] of history.entries()) {
    const sum = sums[index] as Tally;
    sums.push({ bad: sum.bad + bad, all: sum.all + all });
  }
  const between = (from: number, to: number) => minus(sums[to] as Tally, sums[from] as Tally);
  const [lead, length] = [high.batches.length, Math.ceil(0.8 * low.batches.length)];
  const step = Math.ceil(length / 50);
  const fall = share(high) - share(low);
  let spells = 0;
  for (let cut = Math.ceil(lead / 2); cut + length <= history.length; cut += step) {
    const [a, b] = [between(Math.max(0, cut - lead), cut), between(cut, cut + length)];
    if (share(b) > share(low) + fall / 4 || share(a) - share(b) < 0.75 * fall) continue;
    if (contrast(a, b, effect).z > -NOISE) continue;
    spells++;
    cut += length + Math.floor(lead / 2);
  }
  return spells;
}
