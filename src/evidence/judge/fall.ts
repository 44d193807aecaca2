import { type Contrast, contrast, zFor } from "./contrast.ts";
import { burstEffect, type Dependence } from "./dependence.ts";
import { onsets, type Series, share, total } from "./series.ts";
import { isSeveral, type Spell, usualShare, worstSpell } from "./spell.ts";

/**
 * How a fall was shown: in failures that began, over the whole window or its `late` half;
 * over all attempts; or in a spell that stopped at the rollout.
 */
export type Fall =
  { kind: "onsets" | "late" | "overall"; change: Contrast } | { kind: "edge"; change: Contrast; spell: Spell };

/** Mild failure rates drift from week to week by themselves and severe ones seldom do, so the bar slides between two. */
const MILD = { rate: 0.16, bar: zFor(0.0015) };
const SEVERE = { rate: 0.36, bar: zFor(0.025) };
/** Added to the bar for each failure that was due just before the rollout and did not come, up to five. */
const PER_MISSED = 0.1;
/** Added for the half of the window nearest the rollout, which is a second try at the same question. */
const SECOND_TRY = 1.3;
/** Whatever else is shown, the plain failed share must have fallen by this many standard errors. */
const VISIBLE = 0.7;
/** The size of a burst is poorly known from one window, so a fall that rests on it must be deep. */
const DEEP = 4;
/** Onsets are compared between stretches worth this many independent trials. */
const STRETCH = 50;
/** The score that a spell at the edge needs: more if it is a small part of its window, as everyday bursts are. */
const EDGE = { part: 0.15, long: 9, brief: 20, timesAnyOther: 3 };

/** Whether failures are rarer in `low` than in `high`, beyond what their bursts explain. The rollout lies between the two. */
export function findFall(high: Series, low: Series, effects: Dependence): Fall | null {
  if (contrast(high, low, effects.batch).z > -VISIBLE) return null;
  return (
    fallInOnsets("onsets", high, low, effects) ??
    fallOverall(high, low, effects) ??
    fallAtEdge(high, low, effects) ??
    fallInOnsets("late", total(high.batches.slice(high.batches.length >> 1)), low, effects)
  );
}

/** A rise is a fall with time running backwards. */
export function findRise(low: Series, high: Series, effects: Dependence): Fall | null {
  const backwards = (side: Series) => ({ ...side, batches: side.batches.toReversed() });
  const rise = findFall(backwards(high), backwards(low), effects);
  if (!rise) return null;
  const { before, after, low: least, high: most, z } = rise.change;
  return { ...rise, change: { before: after, after: before, low: -most, high: -least, z: -z } };
}

function fallInOnsets(kind: "onsets" | "late", high: Series, low: Series, effects: Dependence): Fall | null {
  const [a, b] = [onsets(high), onsets(low)];
  if (!isSeveral(a, effects.batch)) return null;
  const worth = (a.all + b.all) / (a.batches.length + b.batches.length) / effects.batch;
  const change = contrast(a, b, Math.max(effects.retry, burstEffect(a, b, Math.max(2, STRETCH / worth))));
  const mildness = Math.min(1, Math.max(0, (SEVERE.rate - share(a)) / (SEVERE.rate - MILD.rate)));
  const quiet = high.batches.length - 1 - high.batches.findLastIndex(({ bad }) => bad > 0);
  const bar = SEVERE.bar + (MILD.bar - SEVERE.bar) * mildness + PER_MISSED * Math.min(5, quiet * share(a));
  return change.z <= -bar - (kind === "late" ? SECOND_TRY : 0) && change.high < 0 ? { kind, change } : null;
}

function fallOverall(high: Series, low: Series, effects: Dependence): Fall | null {
  const change = contrast(high, low, effects.overall);
  return change.z <= -DEEP ? { kind: "overall", change } : null;
}

/** One burst is one event, however long. What makes it evidence is that it stopped just when the rollout came. */
function fallAtEdge(high: Series, low: Series, { batch }: Dependence): Fall | null {
  const usual = usualShare(low, batch);
  const spell = worstSpell(high.batches, usual, batch);
  const [length, window] = [spell.batches.length, high.batches.length];
  if (window - spell.to > Math.min(length / 10, window / 200) || !isSeveral(spell, batch)) return null;
  if (spell.score < (length >= EDGE.part * window ? EDGE.long : EDGE.brief)) return null;
  const others = [low.batches, high.batches.slice(0, spell.from)].map((rest) => worstSpell(rest, usual, batch).score);
  if (spell.score < EDGE.timesAnyOther * Math.max(...others)) return null;
  return { kind: "edge", change: contrast(spell, low, batch), spell };
}
