import { DAY, roughDuration } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import { countOf, whole } from "../phrases.ts";
import { lengthOf } from "../span.ts";
import type { Finding } from "../status.ts";
import { type Batch, type Series, seriesOf } from "./series.ts";
import type { Sample, Trial } from "./trial.ts";

export type Absence = Finding & { clean: number; needed: number | null; resumedAt: number | null };

/** The chance that a failure which is still there stays away for the work asked. */
const RISK = 0.01;
/** A quiet spell proves something only once it is this many times the longest that the failure came back from. */
const OUTLAST = 3;
/** An outage must be followed by as much clean work as it broke, up to this many batches. */
const LONG_OUTAGE = 30;
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** A failure's record in batches: those it struck, the clean ones before, between and after, and its longest lull. */
type Pattern = { strikes: number; lead: number; between: number; longest: number; tail: Batch[]; lull: number };

/**
 * Whether enough clean work has run to have shown a failure, given its earlier rate and quiet spells.
 * `history` ends at the rollout and holds the failure at least once; `since` runs from there to now and never holds it.
 * The status is `verified` or `pending`. The bar comes from `history` alone, so looking again and again cannot lower it.
 */
export function judgeAbsence<T extends Trial>(
  history: Sample<T>,
  since: Sample<T>,
  struck: (trial: T) => boolean,
): Absence {
  // An attempt that ended any other way may have stopped short of where the failure strikes.
  const mark = (trial: T) => (struck(trial) ? true : trial.outcome === "succeeded" ? false : null);
  const [past, work] = [seriesOf(history.trials, mark), seriesOf(since.trials, mark)];
  const pattern = patternOf(past);
  if (pattern.strikes === 0) {
    const reason = "The failure was not seen before the rollout, so no amount of clean work shows that it is gone.";
    return { status: "pending", reason, clean: work.all, needed: null, resumedAt: null };
  }
  const { batches, resumedAt } = barFor(pattern);
  const size = past.all / past.batches.length;
  const unit = size < 1.5 ? "clean run" : "clean attempt";
  const needed = Math.round(batches * size);
  // One huge batch is still one sample of the conditions.
  const clean = work.batches.length >= batches ? work.all : Math.min(work.all, Math.floor(work.batches.length * size));
  const counts = { clean, needed, resumedAt };
  if (clean < needed) {
    const reason = `${whole(clean)} of ${countOf(needed, unit)}${outlook(since, clean, needed)}.`;
    return { ...counts, status: "pending", reason };
  }
  if (lengthOf(since.span) < pattern.lull) {
    const reason = `${countOf(clean, unit)}, but it has stayed away for ${roughDuration(pattern.lull)} before and come back: expected ${when(since.span.from + pattern.lull, since.span.to)}.`;
    return { ...counts, status: "pending", reason };
  }
  const reason = `Not seen in ${countOf(clean, unit)} since the rollout; ${whole(needed)} would have shown it.`;
  return { ...counts, status: "verified", reason };
}

function patternOf({ batches }: Series): Pattern {
  const pattern = { strikes: 0, lead: 0, between: 0, longest: 0, lull: 0 };
  let last = -1;
  batches.forEach(({ bad, at }, index) => {
    if (bad === 0) return;
    const gap = index - last - 1;
    if (pattern.strikes++ === 0) pattern.lead = gap;
    else if (gap > 0) {
      pattern.between += gap;
      pattern.longest = Math.max(pattern.longest, gap);
      pattern.lull = Math.max(pattern.lull, at - (batches[last] as Batch).at);
    }
    last = index;
  });
  return { ...pattern, tail: batches.slice(last + 1) };
}

/** How many clean batches it takes, and when the failure stopped if that was before the rollout. */
function barFor({ strikes, lead, between, longest, tail }: Pattern): { batches: number; resumedAt: number | null } {
  const bar = (clean: number, quiet: number) =>
    Math.max(cleanToShow(strikes, clean), OUTLAST * quiet, Math.min(strikes, LONG_OUTAGE));
  // Clean work before the first strike may predate the fault. It counts only when the strikes are too few to give a rate.
  const clean = between + (strikes < 3 ? Math.min(lead, LONG_OUTAGE) : 0);
  const outage = strikes >= 3 && between <= strikes / 10;
  const stopped = tail.length >= bar(clean, longest) || (outage && tail.length > longest);
  const resumedAt = stopped ? (tail[0]?.at ?? null) : null;
  // A long quiet tail may be the end of the fault or its longest lull yet; without a cause, the fix has to outlast it.
  if (stopped) return { batches: Math.max(bar(clean, longest), tail.length), resumedAt };
  return { batches: bar(clean + tail.length, Math.max(longest, tail.length)), resumedAt };
}

/** The shortest clean stretch that is unlikely at any rate that the record allows: a beta-geometric tail. */
function cleanToShow(strikes: number, clean: number): number {
  let length = 0;
  for (let chance = 1; chance > RISK; length++) chance *= (clean + length + 1) / (strikes + clean + length + 2);
  return length;
}

function outlook({ span, trials }: Sample, clean: number, needed: number): string {
  if (trials.length === 0) return "; nothing has run since the rollout";
  if (clean === 0) return "; no attempt has succeeded since the rollout";
  const idle = span.to - (trials.at(-1) as Trial).started;
  if (idle > Math.max(DAY, lengthOf(span) / 2)) return `; nothing has run for ${roughDuration(idle)}`;
  return `, expected ${when(span.from + (lengthOf(span) * needed) / clean, span.to)}`;
}

function when(instant: number, now: number): string {
  if (instant - now < DAY) return `by ${shortTime(instant)}`;
  if (instant - now < 6 * DAY) return WEEKDAYS[new Date(instant).getUTCDay()] as string;
  return `in ${roughDuration(instant - now)}`;
}
