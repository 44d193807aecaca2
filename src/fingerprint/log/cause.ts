import { fingerprint, shapeOf } from "../fingerprint.ts";
import { redact } from "../redact.ts";
import { type Clue, cluesIn } from "./clues.ts";
import { beside, excerptOf, lastWords } from "./excerpt.ts";
import { bareOf, type Line, linesOf, withoutEchoedScripts } from "./lines.ts";
import { sift } from "./sift.ts";
import { endsStep, failedSteps, type Step } from "./steps.ts";

/** All redacted, and all null for a log that shows no failure. `fingerprint` is that of `cause`. */
export type LogCause = { excerpt: string | null; cause: string | null; fingerprint: string | null };

const MOST_COMPARED = 500;

/** Redacted before it is cut, since half a secret is one that no rule knows. */
function statement(line: Line | undefined): string {
  return bareOf(redact(line?.text ?? "")).replace(/^##\[(?:error|group)\]/, "");
}

function wordsOf(lines: readonly Line[], { at, sign }: Clue): string {
  const below = sign.below ? beside(lines, at, 1, sign.below) : [];
  return [at, ...below].map((place) => statement(lines[place])).join("\n");
}

/** Of several failed tests, the same one whatever order they ran in. */
function steadiest(lines: readonly Line[], clues: readonly Clue[], best: Clue): Clue {
  if (!best.sign.unordered) return best;
  return clues
    .filter(({ sign, step }) => sign === best.sign && step === best.step)
    .slice(0, MOST_COMPARED)
    .map((clue) => ({ clue, shape: shapeOf(wordsOf(lines, clue)) }))
    .reduce((least, each) => (each.shape < least.shape ? each : least)).clue;
}

/** A step that failed in words that no sign knows is told by its last ones; a silent step, by its command. */
function lastResort(lines: readonly Line[], step: Step | undefined): Clue | undefined {
  if (!step || !endsStep(lines[step.to])) return undefined;
  const command = lines[step.from - 1]?.bare.startsWith("##[group]Run ") ? step.from - 1 : step.to;
  return { at: lastWords(lines, step, 1)[0] ?? command, sign: { weight: 0, pattern: /^/ }, step: 0, score: 0 };
}

/** Finds why a build failed, in a log of any length, in constant memory. */
export async function causeOfLog(
  chunks: AsyncIterable<Uint8Array | string> | Iterable<string>,
  redactExcerpt = redact,
): Promise<LogCause> {
  const lines = withoutEchoedScripts(linesOf(await sift(chunks)));
  const steps = failedSteps(lines);
  const clues = cluesIn(lines, steps);
  const best = clues.find(({ step }) => step >= 0) ?? lastResort(lines, steps[0]) ?? clues[0];
  if (!best) return { excerpt: null, cause: null, fingerprint: null };
  const main = steadiest(lines, clues, best);
  const cause = redact(wordsOf(lines, main));
  return { excerpt: redactExcerpt(excerptOf(lines, steps, clues, main)), cause, fingerprint: fingerprint(cause) };
}
