import { share, type Tally } from "./series.ts";
import { failed, type Trial } from "./trial.ts";

/** A host with fewer attempts has no failure rate of its own to carry over. */
const FEWEST = 10;

/** How far the failed share would have moved had every host kept its rate, and only the split of work changed. */
export function hostShift(before: readonly Trial[], after: readonly Trial[], overall: number): number {
  const earlier = byHost(before);
  let moved = 0;
  let all = 0;
  for (const [host, tally] of byHost(after)) {
    const own = earlier.get(host);
    if (own && own.all >= FEWEST) moved += (share(own) - overall) * tally.all;
    all += tally.all;
  }
  return moved / all;
}

function byHost(trials: readonly Trial[]): Map<string, Tally> {
  const hosts = new Map<string, Tally>();
  for (const trial of trials) {
    const bad = failed(trial);
    if (bad === null) continue;
    let tally = hosts.get(trial.host);
    if (!tally) {
      tally = { bad: 0, all: 0 };
      hosts.set(trial.host, tally);
    }
    tally.all += trial.count;
    if (bad) tally.bad += trial.count;
  }
  return hosts;
}
