import { shortTime } from "../../input/time.ts";
import { countOf, whole } from "../phrases.ts";
import { lengthOf, type Span } from "../span.ts";
import type { Finding } from "../status.ts";
import { zFor } from "./contrast.ts";

/** Landings bunch up, so their counts vary this much more than independent arrivals would. */
const BUNCHING = 1.5;
/** A busy project's volume moves this much from one window to the next with nothing wrong. */
const DRIFT = 0.2;
const FALLEN = zFor(0.025);

/** Whether autonomous deliveries, given as their times in two equal windows, go on. `verified`, `pending` or `refuted`. */
export function judgeDelivery({ length: before }: readonly number[], { length: after }: readonly number[]): Finding {
  const fall = before - after;
  if (fall > DRIFT * before && fall > FALLEN * Math.sqrt(BUNCHING * (before + after))) {
    return {
      status: "refuted",
      reason: `Autonomous deliveries fell from ${whole(before)} to ${whole(after)}, which is more than noise.`,
    };
  }
  if (after === 0) {
    return { status: "pending", reason: `No autonomous delivery since the rollout, against ${whole(before)} before.` };
  }
  const landed = countOf(after, "autonomous delivery", "autonomous deliveries");
  return {
    status: "verified",
    reason: `${landed} after the rollout, against ${whole(before)} before${fall > 0 ? ": within noise" : ""}.`,
  };
}

/** The chance of so long a drought with nothing wrong, at the share of successes that usually lands. */
const DROUGHT_RISK = 0.001;
/** A drought must also be this many times the longest that ended, since some projects land in batches. */
const OUTLAST = 3;

/**
 * Whether work keeps succeeding while nothing lands any more, which a window's total hides.
 * Both lists are times, oldest first. A night or a weekend holds no successes, so it is no drought.
 */
export function findDrought(successes: readonly number[], deliveries: readonly number[]): Finding | null {
  let [passed, longest] = [0, 0];
  for (const at of deliveries) {
    const from = passed;
    while ((successes[passed] ?? at) < at) passed++;
    longest = Math.max(longest, passed - from);
  }
  const [dry, last] = [successes.length - passed, deliveries.at(-1)];
  const usual = Math.max(1, passed / deliveries.length);
  if (last === undefined || dry <= Math.max(OUTLAST * longest, -Math.log(DROUGHT_RISK) * BUNCHING * usual)) return null;
  return {
    status: "pending",
    reason: `Nothing has landed by itself since ${shortTime(last)}, though ${whole(dry)} attempts have succeeded since.`,
  };
}

/**
 * Whether work stopped during the after window and has not begun again, so that its total is only a good start.
 * `starts` are the times of all attempts, oldest first.
 */
export function findStandstill(starts: readonly number[], after: Span, now: number): Finding | null {
  const last = starts.at(-1);
  if (last === undefined || last >= after.to) return null;
  const longest = starts.reduce((most, at, index) => Math.max(most, at - (starts[index - 1] ?? at)), 0);
  if (now - last <= Math.max(lengthOf(after) / 2, OUTLAST * longest)) return null;
  return { status: "pending", reason: `Nothing has run since ${shortTime(last)}, far longer than any earlier pause.` };
}
