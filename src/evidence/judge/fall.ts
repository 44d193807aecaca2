import { type Contrast, contrast } from "./contrast.ts";
import { burstEffect } from "./dependence.ts";
import { minus, onsets, type Series, total } from "./series.ts";
import { isOutage, type Spell, support, usualShare, worstSpell } from "./spell.ts";

export const K = {
  overall: 2.8,
  onset: 2.1,
  naive: 0.5,
  shortO: 4,
  shortN: 12,
  edge: 8,
  rival: 2,
  heal: 4,
  rest: 1.3,
  own: 0,
};

/** The design effects of a pair of windows: from batches alone, with retries, and with bursts too. */
export type Dependence = { batch: number; retry: number; overall: number };

/** How a fall was shown: over all attempts, in failures that began, or in a spell that stopped at the rollout. */
export type Fall = { kind: "overall" | "onsets"; change: Contrast } | { kind: "edge"; change: Contrast; spell: Spell };

/** Whether failures are rarer in `low` than in `high`, beyond what their bursts explain. The rollout lies between the two. */
export function findFall(high: Series, low: Series, effects: Dependence): Fall | null {
  if (contrast(high, low, effects.batch).z > -K.naive) return null;
  const overall = contrast(high, low, effects.overall);
  if (overall.z <= -K.overall) return { kind: "overall", change: overall };
  const [a, b] = [onsets(high), onsets(low)];
  const begun = contrast(a, b, Math.max(effects.retry, burstEffect(a, b, K.shortN)));
  if (begun.z <= -K.onset && begun.high < 0) return { kind: "onsets", change: begun };
  const usual = usualShare(low, effects.batch);
  const spell = worstSpell(high.batches, usual, effects.batch);
  const late = high.batches.length - spell.to;
  if (late > 0.1 * spell.batches.length || late > 0.02 * high.batches.length) return null;
  if (spell.bad < 2.5 * effects.batch || spell.score < K.edge) return null;
  const rival = worstSpell(low.batches, usual, effects.batch);
  if (spell.score < K.rival * rival.score) return null;
  return { kind: "edge", change: contrast(spell, low, effects.batch), spell };
}

/** When the before window's trouble had stopped by itself, and whether that was only moments before the rollout. */
export function findResumption(before: Series, after: Series, effect: number): { at: number; moments: boolean } | null {
  const usual = usualShare(after, effect);
  const spell = worstSpell(before.batches, usual, effect);
  const tail = total(before.batches.slice(spell.to));
  const [first] = tail.batches;
  if (!first || spell.score < K.edge || spell.bad < 2.5 * effect) return null;
  if (contrast(minus(before, spell), after, effect).z < -K.rest) return null;
  if (!isOutage(spell) && support(tail, usual, usualShare(spell, effect), effect) < K.heal) return null;
  return { at: first.at, moments: tail.batches.length <= 0.1 * spell.batches.length };
}
