import { DAY, HOUR } from "../../../src/input/duration.ts";
import { seeded } from "../../support/random.ts";

export const ROLLOUT = Date.UTC(2026, 8, 14);

const OUTCOMES = { ".": "succeeded", x: "failed", y: "failed", o: "other", a: "active" };

function trial(started, letter, more = {}) {
  const outcome = OUTCOMES[letter];
  return Object.assign({ started, ended: null, outcome, count: 1, item: null, run: null, host: "alpha", letter }, more);
}

/**
 * Attempts spread evenly over a window, one letter each: `.` succeeded, `x` and `y` failed, `o` other, `a` active.
 * Window 0 follows the rollout and window -1 precedes it.
 */
export function sample(place, letters, { window = DAY, windows = 1, each = () => ({}) } = {}) {
  const span = { from: ROLLOUT + place * window, to: ROLLOUT + (place + windows) * window };
  const at = (index) => span.from + Math.floor((index * windows * window) / letters.length);
  return { span, trials: [...letters].map((letter, index) => trial(at(index), letter, each(index, letter))) };
}

/** A day of five-minute counter steps, each of a million requests, of which `shareAt(step)` failed. */
export function counters(place, shareAt, steps = 288) {
  const span = { from: ROLLOUT + place * DAY, to: ROLLOUT + (place + 1) * DAY };
  const trials = Array.from({ length: steps }, (_, step) => {
    const [at, bad] = [span.from + (step * 24 * HOUR) / steps, Math.round(1e6 * shareAt(step))];
    return [trial(at, "x", { count: bad }), trial(at, ".", { count: 1e6 - bad })];
  });
  return { span, trials: trials.flat() };
}

export function clean(count) {
  return ".".repeat(count);
}

/** Exactly `bad` of `all` letters, in a seeded order. */
export function scattered(bad, all, seed = 1, letter = "x") {
  const random = seeded(seed);
  let left = bad;
  return Array.from({ length: all }, (_, index) => (random() * (all - index) < left && left-- ? letter : ".")).join("");
}
