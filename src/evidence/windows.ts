import { DAY, formatDuration, MINUTE, SECOND, WEEK } from "../input/duration.ts";
import { InputError } from "../input/error.ts";
import { iso } from "../input/time.ts";
import { lengthOf, type Span } from "./span.ts";

export const ALIGNS = ["day", "week"] as const;
export type Align = (typeof ALIGNS)[number];

export const LONGEST_WINDOW = 400 * DAY;

export type Pair = { before: Span; after: Span };

export type Windows = Pair & {
  /** When the rollout began. */
  at: number;
  closed: boolean;
  /** What is counted: both windows or, while the after window is open, their longest equal closed spans. */
  counted: Pair;
};

export type WindowRequest = { at: number; until?: number; window: number; align?: Align };

export function windowsOf({ at, until = at, window, align }: WindowRequest, now: number): Windows {
  if (window < MINUTE || window > LONGEST_WINDOW) {
    throw new InputError(
      `A window of ${formatDuration(window)} is outside the limits. Give --window from 1m to ${formatDuration(LONGEST_WINDOW)}.`,
    );
  }
  // A minute's grace, for a clock that runs a little ahead of this one.
  if (at > now + MINUTE) {
    throw new InputError(
      `The rollout time ${iso(at)} is in the future; it is now ${iso(now)}. Check --at and its time zone.`,
    );
  }
  if (until < at) {
    throw new InputError(
      `The rollout cannot end (--until ${iso(until)}) before it begins (--at ${iso(at)}). Correct one of them.`,
    );
  }
  const period = align === "week" ? WEEK : DAY;
  const from = align ? until - Math.ceil((until - at + window) / period) * period : at - window;
  const before = { from, to: from + window };
  const after = { from: until, to: until + window };
  const elapsed = Math.min(window, Math.max(0, Math.floor((now - until) / SECOND) * SECOND));
  // Aligned spans keep the same clock hours; otherwise the one nearest the rollout is the fairest.
  const beforeSoFar = align ? { from, to: from + elapsed } : { from: at - elapsed, to: at };
  return {
    at,
    before,
    after,
    closed: elapsed === lengthOf(after),
    counted: { before: beforeSoFar, after: { from: until, to: until + elapsed } },
  };
}

/** The stretch before a window that shows its usual quiet spells, and its level before the incident. */
export function earlierThan(window: Span): Span {
  return { from: Math.max(0, window.from - 2 * lengthOf(window)), to: window.from };
}
