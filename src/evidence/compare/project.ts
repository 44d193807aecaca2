import { roughDuration } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import { hostsWithGaps } from "../coverage.ts";
import { firstLandings } from "../deliveries.ts";
import { attemptsOf, coveredEnd, type History, rowsOf, sampleOf } from "../history.ts";
import type { Sample } from "../judge/trial.ts";
import { type Judgement, judge } from "../judge/verdict.ts";
import { countOf, listOf } from "../phrases.ts";
import { type HostRead, includes } from "../read.ts";
import type { ProjectComparison } from "../results.ts";
import type { Attempt } from "../rows.ts";
import { isoSpan, lengthOf, type Span } from "../span.ts";
import { earlierThan, type Windows } from "../windows.ts";
import { changesBetween } from "./changes.ts";
import { type ProjectRows, sideOf } from "./side.ts";

const SLICES = 6;

/** A project's comparison, and what its claims build on. */
export type Compared = {
  comparison: ProjectComparison;
  judgement: Judgement;
  before: Sample<Attempt>;
  after: Sample<Attempt>;
};

/** `isOld` tells an attempt that ran on a build without the fix: it is counted, but not judged. */
export function compareProject(
  project: string,
  history: History,
  windows: Windows,
  isOld?: (attempt: Attempt) => boolean,
): Compared {
  const spans = [windows.counted.before, windows.counted.after];
  const gapped = hostsWithGaps(history.attempts, project, spans);
  const whole = history.attempts.filter(({ host, serves }) => includes(serves, project) && !gapped.includes(host));
  // With no host covered in both windows, partial figures are still better than none.
  const leftOut = whole.length ? gapped : [];
  const known = <T>(reads: HostRead<T>[] | null) => {
    const unread = reads && hostsWithGaps(reads, project, spans).filter((host) => !leftOut.includes(host));
    return unread?.length === 0 ? reads : null;
  };
  const [landings, stays, holds] = [known(history.landings), known(history.stays), known(history.holds)];
  const rows: ProjectRows = {
    attempts: attemptsOf(history.attempts, project, leftOut),
    deliveries: landings && deliveriesOf(landings, project, leftOut),
    stays: stays && rowsOf(stays, project, leftOut),
    holds: holds && rowsOf(holds, project, leftOut),
  };
  const [before, ran] = spans.map((span) => sampleOf(rows.attempts, span)) as [Sample<Attempt>, Sample<Attempt>];
  const after = isOld ? { span: ran.span, trials: ran.trials.filter((attempt) => !isOld(attempt)) } : ran;
  const judgement = judged(before, after, () => {
    const earlier = coveredEnd(whole, project, earlierThan(before.span));
    return whole.length && lengthOf(earlier) > 0 ? sampleOf(rows.attempts, earlier) : null;
  });
  const sides = { before: sideOf(before, rows), after: sideOf(ran, rows) };
  const changes = changesBetween(
    { side: sides.before, attempts: before.trials },
    { side: sides.after, attempts: ran.trials },
  );
  const old = ran.trials.length - after.trials.length;
  if (old)
    changes.push(
      `${countOf(old, "attempt")} after the rollout ran on a build without the fix, and the verdict leaves them out`,
    );
  if (leftOut.length) changes.push(`coverage: both sides leave out ${listOf(leftOut)}`);
  if (judgement.resumedAt !== null) {
    changes.push(
      `success had resumed at ${shortTime(judgement.resumedAt)}, ${roughDuration(windows.at - judgement.resumedAt)} before the rollout, so the cause is not established`,
    );
  }
  const comparison = {
    project,
    ...verdictOf(
      judgement,
      windows,
      gapped,
      whole.map(({ host }) => host),
    ),
    ...sides,
    left_out: leftOut,
    changes,
    slices: [before, ran].flatMap(slicesOf),
  };
  return { comparison, judgement, before, after };
}

/** A host that is left out still shows that an item had landed earlier. */
function deliveriesOf(landings: NonNullable<History["landings"]>, project: string, leftOut: string[]) {
  const first = firstLandings(rowsOf(landings, project));
  if (leftOut.length === 0) return first;
  const seen = new Set(rowsOf(landings, project, leftOut).map(({ item }) => item));
  return new Map([...first].filter(([item]) => seen.has(item)));
}

function judged(before: Sample, after: Sample, earlier: () => Sample | null): Judgement {
  const first = judge(before, after);
  const more = first.wantsEarlier && earlier();
  return more ? { ...judge(before, after, more), wantsEarlier: false } : first;
}

function verdictOf(
  judgement: Judgement,
  windows: Windows,
  gapped: string[],
  whole: string[],
): Pick<ProjectComparison, "verdict" | "reason" | "effect"> {
  const { verdict, reason, effect } = judgement;
  if (!windows.closed)
    return {
      verdict: "pending",
      reason: `The after window closes at ${shortTime(windows.after.to)}.`,
      effect: gapped.length ? null : effect,
    };
  if (gapped.length === 0) return { verdict, reason, effect };
  const partly = whole.length ? `On ${listOf(whole)} alone` : "On what was read";
  return {
    verdict: "unknown",
    reason: `The history of ${listOf(gapped)} does not cover both windows. ${partly}: ${reason}`,
    effect: null,
  };
}

function slicesOf({ span, trials }: Sample<Attempt>): ProjectComparison["slices"] {
  const length = lengthOf(span) / SLICES;
  const at = (index: number): Span => ({ from: span.from + index * length, to: span.from + (index + 1) * length });
  const slices = Array.from({ length: length > 0 ? SLICES : 0 }, (_, index) => ({
    ...isoSpan(at(index)),
    attempts: 0,
    failed: 0,
  }));
  for (const { started, outcome, count } of trials) {
    const slice = slices[Math.min(SLICES - 1, Math.floor((started - span.from) / length))];
    if (!slice) continue;
    slice.attempts += count;
    if (outcome === "failed") slice.failed += count;
  }
  return slices;
}
