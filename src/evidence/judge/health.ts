import { countOf } from "../phrases.ts";
import { lengthOf } from "../span.ts";
import type { Finding } from "../status.ts";
import { type Contrast, contrast, NOISE, zFor } from "./contrast.ts";
import { batchEffect, burstEffect } from "./dependence.ts";
import { findRelapse } from "./relapse.ts";
import { type Series, seriesOf, share, total } from "./series.ts";
import { failed, type Marker, type Sample, unsuccessful } from "./trial.ts";
import type { Judgement } from "./verdict.ts";
import { interval, percent } from "./words.ts";

export type HealthEvidence = {
  /** The equal window before the incident; null when there is no such history. */
  baseline: Sample | null;
  before: Sample;
  after: Sample;
  /** From the end of the after window until now, where a relapse would show. */
  later: Sample;
  judgement: Judgement;
};

/** `byVerdict`: there is no level to return to, and it is the verdict that falls short. */
type Health = Finding & { byVerdict?: true };

/** No level is shown by fewer batches, whatever their outcomes. */
const FEWEST = 5;
/** A watch looks again and again, so the bar is high. A spotless after window is one look, and lets slow work through. */
const SPOTLESS = zFor(0.1);
const MANY_LOOKS = zFor(0.04);
const REFUTED = zFor(0.005);
/** A loss of a third of what the incident cost is suspect on this little evidence. */
const SUSPECT = zFor(0.2);
/** Drift is measured between stretches of at least this many batches. */
const STRETCH = 30;

/** Whether the succeeded share is back at its level before the incident. The status is `verified`, `pending` or `refuted`. */
export function judgeHealth(evidence: HealthEvidence): Health {
  const mark = unsuccessfulOnceDue(evidence);
  const [after, later] = [seriesOf(evidence.after.trials, mark), seriesOf(evidence.later.trials, mark)];
  const since = total(after.batches.concat(later.batches));
  if (since.all === 0) return { status: "pending", reason: "No attempt has finished since the rollout." };
  const baseline = seriesOf(evidence.baseline?.trials ?? [], mark);
  const unfit = whyUnfit(evidence, baseline);
  if (unfit) return judgeByVerdict(evidence, unfit, after, later);
  const before = seriesOf(evidence.before.trials, mark);
  const level = judgeLevel(baseline, before, after, after.bad === 0 ? SPOTLESS : MANY_LOOKS);
  const finding = level.status === "pending" && later.all > 0 ? judgeLevel(baseline, before, since, MANY_LOOKS) : level;
  if (finding.status === "refuted") return finding;
  return findRelapse(baseline, after, later) ?? finding;
}

/** An attempt that is still running counts against health once it is older than any that succeeded. */
function unsuccessfulOnceDue({ baseline, before, after, later }: HealthEvidence): Marker {
  let longest = -1;
  for (const sample of [baseline, before, after]) {
    for (const { outcome, started, ended } of sample?.trials ?? []) {
      if (outcome === "succeeded" && ended !== null) longest = Math.max(longest, ended - started);
    }
  }
  const due = Math.max(after.span.to, later.span.to) - (longest < 0 ? lengthOf(before.span) / 20 : longest);
  return (trial) => (trial.outcome === "active" && trial.started >= due ? null : unsuccessful(trial));
}

/** Why the window before the incident is no level to return to, if it is not. */
function whyUnfit(evidence: HealthEvidence, baseline: Series): string | null {
  if (!evidence.baseline || baseline.batches.length < FEWEST) {
    return "There is too little history from before the incident";
  }
  const [then, during] = [seriesOf(evidence.baseline.trials, failed), seriesOf(evidence.before.trials, failed)];
  const noBetter = contrast(then, during, batchEffect(then, during)).z < NOISE;
  const broken = share(then) > 0.5 || share(baseline) > 0.9 || (share(then) > 0.2 && noBetter);
  return broken ? `Only ${percent(1 - share(baseline))} succeeded even before the incident` : null;
}

function judgeByVerdict({ judgement }: HealthEvidence, why: string, after: Series, later: Series): Health {
  if (judgement.verdict !== "improved") {
    return {
      status: judgement.verdict === "inconclusive" ? "pending" : "refuted",
      reason: `${why}, so the failure rate has to improve, and it is ${judgement.verdict}.`,
      byVerdict: true,
    };
  }
  const now = `${percent(1 - share(after))} of attempts succeed`;
  if ((judgement.effect?.after ?? 0) > 0.5) {
    return { status: "pending", reason: `${why}. The failure rate improved, but only ${now}.`, byVerdict: true };
  }
  // The first half of the after window stands in for the baseline, so that a relapse in its second half shows.
  const half = Math.ceil(after.batches.length / 2);
  const relapse = findRelapse(total(after.batches.slice(0, half)), total(after.batches.slice(half)), later);
  return relapse ?? { status: "verified", reason: `${why}, but the failure rate improved and ${now}.` };
}

/** A non-inferiority test: the loss against the baseline must be shown to be small, and not be shown to be real. */
function judgeLevel(baseline: Series, before: Series, after: Series, reach: number): Finding {
  if (after.batches.length < FEWEST) {
    const reason = `Only ${countOf(after.batches.length, "run")} finished since the rollout; it takes at least ${FEWEST}.`;
    return { status: "pending", reason };
  }
  const batch = batchEffect(baseline, after);
  const effect = Math.max(batch, burstEffect(baseline, after, STRETCH));
  const loss = contrast(baseline, after, effect, reach);
  const harm = contrast(baseline, before, batchEffect(baseline, before));
  const figures = `${percent(1 - loss.after)} of ${countOf(after.all, "attempt")} succeeded, against ${percent(1 - loss.before)} before the incident (${interval(asSuccess(contrast(baseline, after, effect)))})`;
  const [lost, cost] = [loss.after - loss.before, harm.after - harm.before];
  // With enough traffic any drift is significant. It matters once it is a fifth of the usual rate and a trace of the incident.
  const matters = lost > Math.max(loss.before / 5, Math.min(0.01, cost / 20));
  if (matters && loss.z >= REFUTED) return { status: "refuted", reason: `${figures}.` };
  if (matters && loss.z >= (lost > cost / 3 ? SUSPECT : NOISE)) {
    return { status: "pending", reason: `${figures}. That may be a real loss; more work will tell.` };
  }
  const margin = marginFor(harm);
  if (loss.high <= margin) return { status: "verified", reason: `${figures}.` };
  const room = margin - Math.max(0, lost);
  const times = room > 0 ? Math.min(10, ((loss.high - lost) / room) ** 2) : 4;
  const more = countOf(Math.ceil(after.all * Math.max(0.5, times - 1)), "more attempt");
  return { status: "pending", reason: `${figures}. That is too little to tell: it takes about ${more}.` };
}

/** The loss to rule out: three fifths of what the incident cost, or 7 points when it made no clear dent. Never over 25. */
function marginFor(harm: Contrast): number {
  const most = 0.6 * (harm.after - harm.before);
  return Math.min(0.25, harm.z >= REFUTED ? most : Math.max(0.07, most));
}

function asSuccess({ before, after, low, high, z }: Contrast): Contrast {
  return { before: 1 - before, after: 1 - after, low: -high, high: -low, z: -z };
}
