import { roughDuration } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import { countOf } from "../phrases.ts";
import { lengthOf } from "../span.ts";
import { type Contrast, contrast, type Effect, NOISE, zFor } from "./contrast.ts";
import { batchEffect, type Dependence, dependenceOf } from "./dependence.ts";
import { type Fall, findFall, findRise } from "./fall.ts";
import { hostShift } from "./hosts.ts";
import { countQuietSpells } from "./quiet-spells.ts";
import { findResumption } from "./resumption.ts";
import { type Series, seriesOf } from "./series.ts";
import { failed, type Sample, unsuccessful } from "./trial.ts";
import { interval, outOf, percent } from "./words.ts";

export type Judgement = {
  verdict: "improved" | "worse" | "unchanged" | "inconclusive";
  /** Why, with the effect and its interval, and how much more is needed when it is too little to tell. */
  reason: string;
  /** Failed shares of the attempts that succeeded or failed, and the interval for after minus before; null when a side is empty. */
  effect: Effect | null;
  /** When success had already resumed before the rollout, so that the fix is not shown to be the cause. */
  resumedAt: number | null;
  /** Earlier history could change this verdict: read it, and judge again. */
  wantsEarlier: boolean;
};

type Ruling = Pick<Judgement, "verdict" | "reason"> & Partial<Judgement>;

type Side = Sample & Series;

type Comparison = { before: Side; after: Side; effects: Dependence; change: Contrast };

/** No change is shown by fewer batches on a side, whatever their outcomes. */
const FEWEST = 4;
/** A fall this many standard errors deep is not worth a read of earlier history. */
const BEYOND_DOUBT = 6;
/** A fall this deep survives one like it in earlier history, which may have been another fix. */
const STRONG = zFor(0.0005);

/** Judges the failure rate of one project. `earlier` ends where `before` starts. */
export function judge(beforeSample: Sample, afterSample: Sample, earlier?: Sample): Judgement {
  const before = { ...beforeSample, ...seriesOf(beforeSample.trials, failed) };
  const after = { ...afterSample, ...seriesOf(afterSample.trials, failed) };
  const plain = { effect: null, resumedAt: null, wantsEarlier: false };
  if (before.all === 0 || after.all === 0)
    return { ...plain, verdict: "inconclusive", reason: whyEmpty(before, after) };
  const effects = dependenceOf(before, after);
  const change = contrast(before, after, effects.overall);
  const { z: _, ...effect } = change;
  return { ...plain, effect, ...rule({ before, after, effects, change }, earlier) };
}

function whyEmpty(before: Side, after: Side): string {
  const [side, when] = after.all === 0 ? [after, "after"] : [before, "before"];
  const what = side.trials.length === 0 ? "Nothing ran" : "No attempt succeeded or failed";
  return `${what} in the ${when} window, so there is no rate to compare. It takes at least ${FEWEST} finished runs on each side.`;
}

function rule(comparison: Comparison, earlier?: Sample): Ruling {
  const { before, after, effects, change } = comparison;
  if (Math.min(before.batches.length, after.batches.length) < FEWEST) return tooLittle(comparison);
  const moved = change.after - change.before;
  // With enough traffic any drift is significant; under a tenth of the rate it is no change to an operator.
  const slight = Math.abs(moved) < 0.1 * Math.max(change.before, change.after);
  const shown = slight ? null : moved < 0 ? findFall(before, after, effects) : findRise(before, after, effects);
  const resumed =
    moved < 0 ? findResumption(before, after, effects.batch, shown?.kind === "onsets" || shown?.kind === "late") : null;
  if (resumed && !resumed.moments) {
    const reason = `${went(comparison)}, but success had resumed by ${shortTime(resumed.at)}, before the rollout, so the fix is not shown to be the cause.`;
    return { verdict: "inconclusive", reason, resumedAt: resumed.at };
  }
  const same = !shown && Math.max(-change.low, change.high) <= sameWithin(change);
  if (!shown && !same) return { ...tooLittle(comparison), resumedAt: resumed?.at ?? null };
  const shift = hostShift(before.trials, after.trials, change.before);
  if (shown ? shift / moved > 0.5 : Math.abs(shift) > sameWithin(change)) {
    const reason = `${went(comparison)}, but work moved between hosts, which alone would give ${percent(change.before + shift)}. Compare again once the hosts share the work as before.`;
    return { verdict: "inconclusive", reason };
  }
  if (!shown) return { verdict: "unchanged", reason: `${went(comparison)}: about the same.` };
  if (moved > 0) return { verdict: "worse", reason: describe(comparison, shown) };
  const ruling = credit(comparison, shown, earlier);
  if (!resumed) return ruling;
  const reason = `${ruling.reason} Success resumed at ${shortTime(resumed.at)}, just before the rollout: check its time.`;
  return { ...ruling, reason, resumedAt: resumed.at };
}

/** A fall is an improvement unless the failures only changed their name, or have come and gone like this before. */
function credit(comparison: Comparison, fall: Fall, earlier?: Sample): Ruling {
  const { before, after, effects } = comparison;
  const lost = decidedShare(after) < decidedShare(before) && changeInUnsuccessful(comparison);
  if (lost && lost.z > -NOISE) {
    const reason = `${went(comparison)}, but the succeeded share of all attempts did not clearly rise (${percent(1 - lost.before)} to ${percent(1 - lost.after)}): more were deferred, cancelled or are still running.`;
    return { verdict: "inconclusive", reason };
  }
  const improved: Ruling = { verdict: "improved", reason: describe(comparison, fall) };
  if (fall.kind !== "edge" && fall.change.z <= -BEYOND_DOUBT) return improved;
  if (!earlier) return { ...improved, wantsEarlier: true };
  const history = seriesOf(earlier.trials, failed).batches.concat(before.batches);
  const spells = countQuietSpells(history, fall.kind === "edge" ? fall.spell : before, after, effects.batch);
  if (spells < (fall.change.z <= -STRONG ? 2 : 1)) return improved;
  const reason = `${went(comparison)}, but they fell as far ${spells === 1 ? "once" : `${spells} times`} in the ${roughDuration(before.span.to - earlier.span.from)} before the rollout. Try a window of ${roughDuration(3 * lengthOf(after.span))}, to outlast such quiet spells.`;
  return { verdict: "inconclusive", reason };
}

function decidedShare({ all, trials }: Side): number {
  return all / trials.reduce((sum, { count }) => sum + count, 0);
}

function changeInUnsuccessful({ before, after }: Comparison): Contrast {
  const [a, b] = [seriesOf(before.trials, unsuccessful), seriesOf(after.trials, unsuccessful)];
  return contrast(a, b, batchEffect(a, b));
}

/** The largest change that is still about the same: a quarter of the rate, but from 2 to 10 points. */
function sameWithin({ before, after }: Effect): number {
  const rate = Math.max(before, after);
  const tenfold = rate > 0.002 && rate > 10 * Math.min(before, after);
  return tenfold ? rate / 4 : Math.min(0.1, Math.max(0.02, rate / 4));
}

function went({ before, after, change }: Comparison, verb = "went", detail = `, ${interval(change)}`): string {
  return `Failures ${verb} from ${percent(change.before)} to ${percent(change.after)} (${outOf(before)}, then ${outOf(after)}${detail})`;
}

function describe(comparison: Comparison, shown: Fall): string {
  const { before, after, z } = shown.change;
  const { low, high } = comparison.change;
  const verb = z < 0 ? "fell" : "rose";
  const fresh = comparison.before.bad === 0 ? " They are new since the rollout." : "";
  if (shown.kind !== "edge" && (high < 0 || low > 0)) return `${went(comparison, verb)}.${fresh}`;
  const lead = went(comparison, verb, "");
  if (shown.kind !== "edge") {
    const half = shown.kind === "late" ? ", in the half window nearest the rollout" : "";
    return `${lead}. Counting each burst once${half}, they ${verb} from ${percent(before)} to ${percent(after)} (${interval(shown.change)}).${fresh}`;
  }
  const edge = z < 0 ? "stopped at" : "began with";
  return `${lead}. A spell in which ${outOf(shown.spell)} failed ${edge} the rollout (${interval(shown.change)} against it).`;
}

function tooLittle(comparison: Comparison): Ruling {
  const { before, after, effects, change } = comparison;
  // Enough either to show the change that is seen, or to show that there is none; an interval narrows with the root of the count.
  const toShow = (zFor(0.01) / change.z) ** 2;
  const toRuleOut = ((change.high - change.low) / 2 / sameWithin(change)) ** 2;
  const toFill = FEWEST / Math.min(before.batches.length, after.batches.length);
  const times = Math.max(1.5, toFill, Math.min(toShow, 2 * toRuleOut));
  const why = effects.overall > 2 * effects.batch ? "Failures come in bursts or retries, so that is" : "That is";
  const more = `about ${countOf(Math.ceil(after.all * (times - 1)), "more attempt")} (a window of ${roughDuration(lengthOf(after.span) * times)})`;
  return { verdict: "inconclusive", reason: `${went(comparison)}. ${why} too little to tell: it takes ${more}.` };
}
