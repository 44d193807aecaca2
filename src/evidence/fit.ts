import { DAY, formatDuration, HOUR, MINUTE } from "../input/duration.ts";
import { shortTime } from "../input/time.ts";
import { attemptsOf, projectsIn, sampleOf } from "./history.ts";
import { commonestFingerprint, onsetOf, strikes } from "./onset.ts";
import type { HostRead } from "./read.ts";
import type { Attempt } from "./rows.ts";
import { lengthOf, type Span } from "./span.ts";
import { LONGEST_WINDOW } from "./windows.ts";

const FAIR_RUNS = 30;
/** Slow work, such as a nightly, makes do with the runs of two weeks. */
const LONGEST_FOR_RUNS = 14 * DAY;

export type Fit = { window: number; said: string; settled: boolean };

/**
 * A window that fits the incident, from the attempts of `looked`, which ends at the rollout.
 * It is not `settled` while looking further back could lengthen it.
 */
export function fitWindow(
  reads: readonly HostRead<Attempt>[],
  looked: Span,
  since: number | undefined,
  fingerprints: readonly string[],
): Fit {
  const all = projectsIn(reads).map((project) => sampleOf(attemptsOf(reads, project), looked).trials);
  const followed = fingerprints.length ? fingerprints : [commonestFingerprint(all.flat()) ?? []].flat();
  const struck = followed.length ? strikes(followed) : ({ outcome }: Attempt) => outcome === "failed";
  const affected = all.filter((attempts) => attempts.some(struck));
  const onsets = affected.flatMap((attempts) => onsetOf(attempts, struck) ?? []);
  const settledOnsets = onsets.filter(({ settled }) => settled).map(({ at }) => at);
  const began = since ?? (settledOnsets.length ? Math.min(...settledOnsets) : undefined);

  const spansForRuns = (affected.length ? affected : all).map((attempts) => {
    let runs = 0;
    const reached = attempts.findLast(({ count }) => {
      runs += count;
      return runs >= FAIR_RUNS;
    });
    return Math.min(LONGEST_FOR_RUNS, reached ? looked.to - reached.started : lengthOf(looked));
  });
  const forRuns = spansForRuns.sort((a, b) => a - b)[spansForRuns.length >> 1] ?? DAY;
  const length = began === undefined ? DAY : looked.to - began;
  const window = Math.min(LONGEST_WINDOW, rounded(Math.max(length, forRuns)));
  const why =
    forRuns > length
      ? "to hold a fair number of runs"
      : began === undefined
        ? "since the failure shows no clear beginning"
        : `the incident's length from ${shortTime(began)}${since === undefined ? ", when the failure first appeared" : ""}`;
  const enoughRuns = spansForRuns.length > 0 && (forRuns < lengthOf(looked) || forRuns === LONGEST_FOR_RUNS);
  return {
    window,
    said: `The window is ${formatDuration(window)}, ${why}.`,
    settled: enoughRuns && began !== undefined,
  };
}

function rounded(length: number): number {
  const step = length > 2 * DAY ? DAY : length > HOUR ? HOUR : 15 * MINUTE;
  return Math.max(1, Math.ceil(length / step)) * step;
}
