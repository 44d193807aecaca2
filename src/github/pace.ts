import { HOUR, MINUTE } from "../input/duration.ts";

export type Bucket = { level: (now: number) => number; take: (now: number) => void };

/** A token bucket that starts full. No `period` sees more than `burst + refill` tokens taken. */
export function bucket(burst: number, refill: number, period: number): Bucket {
  let tokens = burst;
  let takenAt = Number.NEGATIVE_INFINITY;
  const level = (now: number) => Math.min(burst, tokens + (Math.max(0, now - takenAt) * refill) / period);
  return {
    level,
    take(now) {
      tokens = level(now) - 1;
      takenAt = now;
    },
  };
}

export type Pace = ReturnType<typeof pace>;

/** One installation's writes, within GitHub's limits of 80 a minute and 500 new things an hour. */
export function pace() {
  const minute = bucket(30, 50, MINUTE);
  const hour = bucket(200, 300, HOUR);
  return {
    allows: (now: number) => minute.level(now) >= 1 && hour.level(now) >= 1,
    /** Whether there is room for something that can be left out, such as a reaction. */
    hasSpare: (now: number) => minute.level(now) >= 20 && hour.level(now) >= 150,
    spend(what: "create" | "edit", now: number) {
      minute.take(now);
      if (what === "create") hour.take(now);
    },
  };
}
