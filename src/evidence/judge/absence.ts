import type { Finding } from "../status.ts";
import type { Sample, Trial } from "./trial.ts";

export type Absence = Finding & { clean: number; needed: number | null; resumedAt: number | null };

/**
 * Whether enough clean work has run to have shown a failure, given its earlier rate and quiet spells.
 * `history` ends at the rollout and holds the failure at least once; `since` runs from there to now and never holds it.
 * The status is `verified` or `pending`.
 */
export function judgeAbsence<T extends Trial>(
  _history: Sample<T>,
  _since: Sample<T>,
  _struck: (trial: T) => boolean,
): Absence {
  return { status: "pending", reason: "", clean: 0, needed: null, resumedAt: null };
}
