import { whole } from "../phrases.ts";
import type { Effect } from "./contrast.ts";
import type { Tally } from "./series.ts";

/** In hundredths, with decimals only where rounding would turn a small share into none or a large one into all. */
function hundredths(share: number): number {
  const edge = Math.min(share, 1 - share) * 100;
  const decimals = edge <= 0 || edge >= 3 ? 0 : Math.min(6, 1 - Math.floor(Math.log10(edge)));
  return Number((share * 100).toFixed(decimals));
}

export function percent(share: number): string {
  return `${hundredths(share)}%`;
}

export function outOf({ bad, all }: Tally): string {
  return `${whole(bad)} of ${whole(all)}`;
}

/** An interval in points, which mean the same from a zero baseline as from any other. */
export function interval({ low, high }: Effect): string {
  const [from, to] = [hundredths(Math.abs(low)), hundredths(Math.abs(high))];
  if (high < 0) return `likely down ${to} to ${from} points`;
  return low > 0 ? `likely up ${from} to ${to} points` : `anywhere from ${from} points down to ${to} up`;
}
