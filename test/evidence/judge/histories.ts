import { judge } from "../../../src/evidence/judge/verdict.ts";
import { seeded } from "../../support/random.ts";
import { sample } from "./samples.ts";

/**
 * Build histories in which nothing is ever fixed: builds in a window, the chance that a green build is followed by a
 * red one, the mean length of a red streak, and how far that chance drifts over weeks, in log odds.
 */
export const HISTORIES = [
  { builds: 40, breaks: 0.12, streak: 2, drift: 0.6 },
  { builds: 45, breaks: 0.08, streak: 3, drift: 0.8 },
  { builds: 50, breaks: 0.03, streak: 2, drift: 0.5 },
  { builds: 60, breaks: 0.04, streak: 6, drift: 0.4 },
  { builds: 70, breaks: 0.15, streak: 1.7, drift: 0.6 },
  { builds: 80, breaks: 0.1, streak: 3, drift: 0 },
  { builds: 130, breaks: 0.1, streak: 2, drift: 0.7 },
  { builds: 300, breaks: 0.02, streak: 8, drift: 0.5 },
];

/** Planted faults, each as the share of builds that it breaks at a point of the before window, from 0 to 1. */
export const FAULTS = {
  "30% throughout": () => 0.3,
  "60% in the second half": (at) => (at >= 0.5 ? 0.6 : 0),
  "a hard outage in the last fifth": (at) => Number(at >= 0.8),
  "a rate that climbs to 60%": (at) => 0.6 * at,
};

/** Two adjacent windows of a history, where true is a failure. */
function cut({ builds, breaks, streak, drift }, random) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const memory = Math.exp(-0.5 / builds);
  let [level, red, stays] = [normal(), false, 0];
  const outcomes = Array.from({ length: 3 * builds }, () => {
    level = memory * level + Math.sqrt(1 - memory ** 2) * normal();
    // Each breakage has its own mean length, so a few streaks are very long.
    if (!red) stays = 1 - 1 / (1 - (streak - 1) * Math.log(1 - random()));
    red = random() < (red ? stays : 1 / (1 + (1 / breaks - 1) * Math.exp(-drift * level)));
    return red;
  }).slice(builds);
  return failures(outcomes) > builds ? cut({ builds, breaks, streak, drift }, random) : outcomes;
}

function failures(outcomes) {
  return outcomes.filter(Boolean).length;
}

function product(before, after) {
  const letters = (outcomes) => outcomes.map((red) => (red ? "x" : ".")).join("");
  return judge(sample(-1, letters(before)), sample(0, letters(after))).verdict === "improved";
}

/** Fisher's exact test, one-sided at 5%, for two windows of one size. */
function fisher(before, after) {
  const [size, seen] = [after.length, failures(after)];
  const bad = seen + failures(before);
  let [weight, tail, all] = [1, 0, 0];
  for (let late = Math.max(0, bad - size); late <= Math.min(bad, size); late++) {
    all += weight;
    if (late <= seen) tail += weight;
    weight *= ((bad - late) * (size - late)) / ((late + 1) * (size - bad + late + 1));
  }
  return tail / all < 0.05;
}

/** Each judge's share of "improved" at cuts where nothing was done, and at the same cuts with a fault planted before. */
export function scoreVerdicts(histories, cuts, seed, fault = FAULTS["30% throughout"]) {
  const random = seeded(seed);
  const scores = { product: { placebos: 0, fixes: 0 }, fisher: { placebos: 0, fixes: 0 } };
  for (const history of histories) {
    for (let round = 0; round < cuts; round++) {
      const before = cut(history, random);
      const after = before.splice(history.builds);
      const planted = before.map((red, index) => random() < fault(index / before.length) || red);
      for (const [name, improved] of Object.entries({ product, fisher })) {
        scores[name].placebos += Number(improved(before, after)) / cuts / histories.length;
        scores[name].fixes += Number(improved(planted, after)) / cuts / histories.length;
      }
    }
  }
  return scores;
}
