import type { Sample } from "./trial.ts";

export type Judgement = {
  verdict: "improved" | "worse" | "unchanged" | "inconclusive";
  /** Why, with the effect and its interval, and how much more is needed when it is too little to tell. */
  reason: string;
  /** Failed shares, and the interval for after minus before; null when a side is empty. */
  effect: { before: number; after: number; low: number; high: number } | null;
  /** When success had already resumed before the rollout, so that the fix is not shown to be the cause. */
  resumedAt: number | null;
  /** Earlier history could change this verdict: read it, and judge again. */
  wantsEarlier: boolean;
};

/** Judges the failure rate of one project. `earlier` ends where `before` starts. */
export function judge(_before: Sample, _after: Sample, _earlier?: Sample): Judgement {
  return { verdict: "inconclusive", reason: "", effect: null, resumedAt: null, wantsEarlier: false };
}
