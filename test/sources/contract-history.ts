import fc from "fast-check";
import { HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";

export const SECRET = ["ghp", "R4nd0mT0k3n".repeat(4).slice(0, 36)].join("_");

const at = Date.parse("2026-09-14T12:00:00Z");
const [from, now] = [at - 26 * HOUR, at + 26 * HOUR];

/** Each project's share of failures before and after the rollout. */
const PROJECTS = { repaired: [0.6, 0], regressed: [0, 0.6], steady: [0.1, 0.1] };

function attemptsOf(project, shares, seed) {
  const dice = fc.sample(fc.noBias(fc.integer({ min: 0, max: 999 })), { seed, numRuns: 1000 });
  const roll = () => dice.pop() / 1000;
  const starts = [];
  // On the grid are both ends of the history, the rollout and the windows' edges.
  for (let start = from; start < now; start += 20 * MINUTE) starts.push(start);
  starts.push(at - 24 * HOUR - SECOND, at - SECOND, at + 24 * HOUR - SECOND, now - SECOND);
  return starts.map((started) => {
    const luck = roll();
    const fails = started === at - SECOND || luck < shares[started < at ? 0 : 1];
    const outcome = started === now - SECOND ? "succeeded" : fails ? "failed" : luck > 0.96 ? "other" : "succeeded";
    return {
      project,
      started,
      ended: Math.min(now, started + MINUTE + Math.floor(roll() * 900) * SECOND),
      outcome,
      class: outcome === "failed" ? "runner_error" : null,
      error: outcome === "failed" ? `push failed: status 504 with token ${SECRET}` : null,
    };
  });
}

/**
 * One history for every source: nothing before `from`, a rollout `at`, and nothing after `now`. Attempts are in the
 * order of their start, to the second, and all have ended.
 */
export const HISTORY = {
  from,
  at,
  now,
  projects: Object.keys(PROJECTS),
  attempts: Object.entries(PROJECTS)
    .flatMap(([project, shares], index) => attemptsOf(project, shares, 7 + index))
    .sort((a, b) => a.started - b.started)
    .map((attempt, index) => ({ id: index + 1, item: `#${index + 1}`, ...attempt })),
};

/** The attempts as flat rows whose keys are the column roles. */
export function tableOf({ attempts }) {
  return attempts.map(({ project, item, started, ended, outcome, class: kind, error }) => ({
    project,
    item,
    started: iso(started),
    finished: iso(ended),
    outcome,
    class: kind,
    error,
  }));
}
