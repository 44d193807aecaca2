import type { Line } from "./lines.ts";
import { routineIn } from "./routine.ts";
import { ECHO, FRAME, HARMLESS, SIGNS, type Sign, SURE } from "./signs.ts";
import { endsStep, type Step } from "./steps.ts";

/** A line that may be the cause. `step` counts the failed steps, and is -1 outside them. */
export type Clue = { at: number; sign: Sign; step: number; score: number };

const ONLY_RED: Sign = { weight: 3, pattern: /^/ };
const OUTSIDE = 0.3;
/** A command stops soon after what ends it; errors long before were survived. In lines. */
const NEAR = 40;
/** Signs below this weight are mere words, which routine lines hold too. */
const VAGUE = 7;

function signOf({ bare, red }: Line): Sign | undefined {
  if (HARMLESS.test(bare) || FRAME.test(bare) || ECHO.test(bare)) return undefined;
  return SIGNS.find(({ pattern }) => pattern.test(bare)) ?? (red && /[a-z]{3}/i.test(bare) ? ONLY_RED : undefined);
}

/** Every line with a sign of failure, scored by that sign and by where it stands. Best first. */
export function cluesIn(lines: readonly Line[], steps: readonly Step[]): Clue[] {
  const clues: Clue[] = [];
  const routine = routineIn(lines);
  let step = 0;
  for (const [at, line] of lines.entries()) {
    while ((steps[step]?.to ?? at) < at) step++;
    const sign = signOf(line);
    const within = steps[step];
    // Unless it tells of a timeout, the line that ends a step says only that it failed.
    if (!sign || (at === within?.to && endsStep(line) && sign.weight < SURE)) continue;
    if (!within || at < within.from) {
      clues.push({ at, sign, step: -1, score: sign.weight * OUTSIDE * (within ? 1 : 0.5) });
      continue;
    }
    const nearness = NEAR / (NEAR + within.to - at);
    const placed = sign.weight >= SURE ? 0 : (sign.final ? 5 : 2.5) * (nearness - 1);
    const usual = sign.weight < VAGUE && routine[at] ? 1.5 : 0;
    // A later command often fails only because the first one did.
    const later = step > 0 ? 1.5 : 0;
    clues.push({ at, sign, step, score: sign.weight + placed + (line.red ? 0.3 : 0) - usual - later });
  }
  return clues.sort((a, b) => b.score - a.score || a.at - b.at);
}
