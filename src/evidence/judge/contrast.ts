import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import { plus, share, type Tally } from "./series.ts";

/** Two shares, and the 90% interval for after minus before. */
export type Effect = { before: number; after: number; low: number; high: number };

/** `z` is the change in standard errors: positive for a rise. */
export type Contrast = Effect & { z: number };

/** The standard errors that chance exceeds, in one direction, with probability `risk`. */
export function zFor(risk: number): number {
  return normalQuantile(1 - risk, 0, 1);
}

export const NOISE = zFor(0.05);

/** A score test and Newcombe's interval, on counts divided by their design effect. */
export function contrast(a: Tally, b: Tally, effect: number, reach = NOISE): Contrast {
  const [before, after, common] = [share(a), share(b), share(plus(a, b))];
  const [x, y] = [wilson(before, a.all / effect, reach), wilson(after, b.all / effect, reach)];
  const error = Math.sqrt(common * (1 - common) * effect * (1 / a.all + 1 / b.all));
  return {
    before,
    after,
    low: after - before - Math.hypot(after - y.low, x.high - before),
    high: after - before + Math.hypot(y.high - after, before - x.low),
    z: error > 0 ? (after - before) / error : 0,
  };
}

function wilson(rate: number, trials: number, z: number): { low: number; high: number } {
  const middle = rate * trials + z ** 2 / 2;
  const half = z * Math.sqrt(rate * (1 - rate) * trials + z ** 2 / 4);
  return { low: (middle - half) / (trials + z ** 2), high: (middle + half) / (trials + z ** 2) };
}
