import type { Clue } from "./clues.ts";
import type { Line } from "./lines.ts";
import { routineIn } from "./routine.ts";
import { ECHO, FRAME, type Sign, SURE } from "./signs.ts";
import { endsStep, type Step } from "./steps.ts";

const MOST_LINES = 20;
const CANDIDATES = 400;
const LIKELY = 1.5;
const SAYS_SOMETHING = /[\p{L}\d].*[\p{L}\d]/u;

function isWorthShowing({ bare }: Line): boolean {
  return SAYS_SOMETHING.test(bare) && !ECHO.test(bare);
}

/** The last things that a step said by itself, latest first, without the `skipped` lines. */
export function lastWords(
  lines: readonly Line[],
  { from, to }: Step,
  count: number,
  skipped: boolean[] = [],
): number[] {
  const found: number[] = [];
  for (let at = to - 1; at >= from && found.length < count; at--) {
    const line = lines[at];
    if (line && !skipped[at] && isWorthShowing(line) && !FRAME.test(line.bare)) found.push(at);
  }
  return found;
}

/** Up to `count` neighbours of a line, in one direction. Of a stack trace only the nearest frame is among them. */
export function beside(lines: readonly Line[], start: number, direction: 1 | -1, count: number): number[] {
  const found: number[] = [];
  let frames = 0;
  for (let at = start + direction; found.length < count && Math.abs(at - start) < 12; at += direction) {
    const line = lines[at];
    if (!line || endsStep(line) || line.bare.startsWith("##[group]")) break;
    if (isWorthShowing(line) && !(FRAME.test(line.bare) && frames++ > 0)) found.push(at);
  }
  return found;
}

/** The best clues, with each further one of a kind counting for less: ten failed tests say little more than two. */
function varied(clues: readonly Clue[]): Clue[] {
  const seen = new Map<Sign, number>();
  const discounted = clues.map((clue) => {
    const earlier = seen.get(clue.sign) ?? 0;
    seen.set(clue.sign, earlier + 1);
    return { ...clue, score: clue.score * 0.7 ** earlier };
  });
  return discounted.sort((a, b) => b.score - a.score).slice(0, CANDIDATES);
}

/** The cause with what surrounds it, how its step ended, and the other likely causes, in the log's order. */
export function excerptOf(lines: readonly Line[], steps: readonly Step[], clues: readonly Clue[], main: Clue): string {
  const shown = new Map<string, number>();
  const show = (places: number[]) => {
    for (const at of places) {
      const bare = lines[at]?.bare;
      if (bare && shown.size < MOST_LINES && !shown.has(bare)) shown.set(bare, at);
    }
  };
  const around = ({ at, sign }: Clue, below: number, above: number) =>
    show([
      at,
      ...beside(lines, at, 1, Math.max(below, sign.below ?? 0)),
      ...beside(lines, at, -1, Math.min(above, sign.above ?? 0)),
    ]);

  around(main, 4, 3);
  const ends = [...new Set([steps[main.step] ?? steps[0], steps[0], steps.at(-1)])].filter(
    (step) => step !== undefined,
  );
  for (const [rank, step] of ends.entries()) show(lastWords(lines, step, rank === 0 ? 4 : 2));
  if (ends[0] && endsStep(lines[ends[0].to])) show([ends[0].to]);
  const others = varied(clues.filter(({ step }) => step >= 0));
  for (const [rank, clue] of others.filter(({ score }) => score > LIKELY).entries())
    around(clue, rank < 3 ? 1 : 0, rank < 3 ? 1 : 0);
  const unusual = ends[0] ? lastWords(lines, ends[0], 10, routineIn(lines)) : [];
  if (main.sign.weight < SURE) {
    // Without a sure cause, the best guides are what the step said last, and a report printed after it.
    show(unusual);
    for (const clue of clues.filter(({ step, sign }) => step < 0 && sign.weight >= SURE).slice(0, 2))
      around(clue, 1, 0);
  }
  show([...beside(lines, main.at, -1, 2), ...beside(lines, main.at, 1, 8)]);
  for (const clue of others.filter(({ score }) => score > 0 && score <= LIKELY).slice(0, 3)) around(clue, 1, 1);
  show(unusual);
  if (ends[0] && main.sign.weight < SURE) show(lastWords(lines, ends[0], 10));
  return [...shown.values()]
    .sort((a, b) => a - b)
    .map((at) => lines[at]?.text)
    .join("\n");
}
