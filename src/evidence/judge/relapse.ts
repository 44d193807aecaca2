import { shortTime } from "../../input/time.ts";
import type { Finding } from "../status.ts";
import { batchEffect } from "./dependence.ts";
import { type Batch, plus, type Series, share, total } from "./series.ts";
import { isSeveral, type Spell, usualShare, worstSpell } from "./spell.ts";
import { outOf } from "./words.ts";

/** The score that a spell needs anywhere, on top of the logarithm of the number of places where it could have begun. */
const ANYWHERE = 6;
/** A spell that is still going on needs less: it holds the claim back only until it ends. */
const ONGOING = 4;

/** A spell since the rollout that is worse than the healthy `baseline` explains, which an average would dilute. */
export function findRelapse(baseline: Series, after: Series, later: Series): Finding | null {
  const since = total(after.batches.concat(later.batches));
  const effect = batchEffect(baseline, since);
  const calm = plus(baseline, after);
  const usual = usualShare(calm, effect);
  const known = worstSpell(baseline.batches, usual, effect).score;
  const worst = worstSpell(since.batches, usual, effect);
  if (isSeveral(worst, effect) && worst.score >= ANYWHERE + Math.log(since.batches.length) + 2 * known) {
    return { status: "refuted", reason: `${describe(worst)}, which is far worse than usual.` };
  }
  const latest = worstSpell(since.batches, usual, effect, true);
  const firstEver = calm.bad === 0 && latest.batches.length > 0 && share(latest) >= 0.5;
  if (firstEver || (latest.bad > 1.5 * effect && latest.score >= ONGOING)) {
    return { status: "pending", reason: `${describe(latest)}. That may be a relapse; the next runs will tell.` };
  }
  return null;
}

function describe(spell: Spell): string {
  return `From ${shortTime((spell.batches[0] as Batch).at)}, ${outOf(spell)} attempts did not succeed`;
}
