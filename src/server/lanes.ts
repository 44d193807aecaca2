import { SECOND } from "../input/duration.ts";
import type { Core } from "./core.ts";

const AFTER_ERROR = 5 * SECOND;

export type Lanes = ReturnType<typeof createLanes>;

type Work = {
  slots: number;
  /** While false, no step starts. */
  open: () => boolean;
  /** Does a lane's next piece of work. Gives the time to look at the lane again, or null if it is empty. */
  step: (lane: string) => Promise<number | null>;
};

/**
 * Decides whose turn it is; the work itself stays in the store. A lane takes one step at a time. Groups of lanes take
 * turns, and a group gets another slot only while it holds fewer than are free, so a busy one leaves room for the rest.
 */
export function createLanes({ now, log }: Pick<Core, "now" | "log">, { slots, open, step }: Work) {
  const ready = new Map<string, Set<string>>();
  const asleep = new Map<string, { group: string; until: number }>();
  const running = new Map<string, { group: string; wokenBy: string | null; done: Promise<void> }>();

  function queue(group: string, lane: string, until: number): void {
    const busy = running.get(lane);
    if (busy) busy.wokenBy = group;
    else if (until > now()) asleep.set(lane, { group, until: Math.min(until, asleep.get(lane)?.until ?? until) });
    else ready.set(group, (ready.get(group) ?? new Set<string>()).add(lane));
  }

  function fill(): void {
    for (const [group, lanes] of ready) {
      const free = slots - running.size;
      if (free === 0 || !open()) return;
      if ([...running.values()].filter((each) => each.group === group).length >= free) continue;
      const [lane = ""] = lanes;
      lanes.delete(lane);
      // To the back of the line, which this loop will come to again.
      ready.delete(group);
      if (lanes.size > 0) ready.set(group, lanes);
      if (running.has(lane)) queue(group, lane, 0);
      else running.set(lane, { group, wokenBy: null, done: take(group, lane) });
    }
  }

  async function take(group: string, lane: string): Promise<void> {
    asleep.delete(lane);
    const again = await step(lane).catch((err) => {
      log.error({ err, lane }, "the queue is held up");
      return now() + AFTER_ERROR;
    });
    const wokenBy = running.get(lane)?.wokenBy;
    running.delete(lane);
    if (wokenBy) queue(wokenBy, lane, 0);
    else if (again !== null) queue(group, lane, again);
    fill();
  }

  return {
    /** Says that a lane has work, which is due at `until`. */
    wake(group: string, lane: string, until = 0): void {
      queue(group, lane, until);
      fill();
    },
    /** Starts whatever has come due. */
    tick(): void {
      const time = now();
      for (const [lane, { group, until }] of asleep) {
        if (until > time) continue;
        asleep.delete(lane);
        queue(group, lane, 0);
      }
      fill();
    },
    steps: (): Promise<void>[] => [...running.values()].map(({ done }) => done),
  };
}
