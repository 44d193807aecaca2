import { contrast, zFor } from "./contrast.ts";
import { minus, onsets, type Series, total } from "./series.ts";
import { isOutage, isSeveral, longestLull, support, usualShare, worstSpell } from "./spell.ts";

/** `moments`: so shortly before the rollout that its stated time may just be a little late. */
export type Resumption = { at: number; moments: boolean };

/** Log-likelihood ratios: for there having been a spell of trouble, and for the calm after it being no accident. */
const TROUBLE = 8;
const CALM = { spell: 3, scattered: 6 };
/** Outside the spell, the before window must look like the after window, or the trouble had only eased. */
const ELSEWHERE = zFor(0.1);

/** A calm that is not this many times the longest that the trouble came back from may be just another lull. */
const OUTLAST = 2;

/**
 * When the before window's trouble had stopped by itself. `scattered` says that failures kept beginning there,
 * so that one burst's end proves nothing and only a calm too long for that rate does.
 */
export function findResumption(before: Series, after: Series, effect: number, scattered: boolean): Resumption | null {
  const usual = usualShare(after, effect);
  const spell = worstSpell(before.batches, usual, effect);
  const tail = total(before.batches.slice(spell.to));
  const [first] = tail.batches;
  if (!first || spell.score < TROUBLE || !isSeveral(spell, effect)) return null;
  if (contrast(minus(before, spell), after, effect).z < -ELSEWHERE) return null;
  if (tail.batches.length <= OUTLAST * longestLull(spell, usual)) return null;
  const calm = support(
    tail,
    usual,
    usualShare(scattered ? onsets(total(before.batches.slice(0, spell.to))) : spell, effect),
    effect,
  );
  if (scattered ? calm < CALM.scattered : calm < CALM.spell && !isOutage(spell)) return null;
  return { at: first.at, moments: tail.batches.length <= 0.1 * spell.batches.length };
}
