import { tally } from "./group.ts";
import type { Attempt } from "./rows.ts";

/** Clean attempts that must precede a failure's first appearance, at least, and as a multiple of its usual spacing. */
const CLEAN_RUN = 20;
const SPACINGS = 10;

/**
 * When the latest episode of a failure began, among attempts that are oldest first; null if it never appears.
 * `settled` says that a long clean run came before it, so that looking further back would not move it.
 */
export function onsetOf(
  attempts: readonly Attempt[],
  struck: (attempt: Attempt) => boolean,
): { at: number; settled: boolean } | null {
  let at: number | null = null;
  let [hits, inside, clean] = [0, 0, 0];
  for (let index = attempts.length - 1; index >= 0; index--) {
    const attempt = attempts[index] as Attempt;
    if (struck(attempt)) [at, hits, inside, clean] = [attempt.started, hits + 1, inside + clean + 1, 0];
    else if (at !== null && ++clean > Math.max(CLEAN_RUN, hits < 3 ? 10 * CLEAN_RUN : (SPACINGS * inside) / hits))
      return { at, settled: true };
  }
  return at === null ? null : { at, settled: false };
}

/** The fingerprint that most of these failed attempts have; null if the commonest failure left no text. */
export function commonestFingerprint(attempts: readonly Attempt[]): string | null {
  const failed = attempts.filter(({ outcome }) => outcome === "failed");
  const [commonest] = tally(
    failed.flatMap(({ failures }) => failures),
    ({ fingerprint }) => fingerprint,
  );
  if (!commonest) return null;
  const [fingerprint, count] = commonest;
  // A wordless failure of the same class may well be this one, with its log expired.
  const classes = new Set(failed.filter(strikes([fingerprint])).map((attempt) => attempt.class));
  const others = tally(failed.filter(isWordless), (attempt) => (classes.has(attempt.class) ? null : attempt.class));
  return [...others.values()].some((each) => each > count) ? null : fingerprint;
}

/** A failure that left no text, which could be any. */
export function isWordless({ outcome, failures }: Attempt): boolean {
  return failures.length === 0 ? outcome === "failed" : failures.some(({ text }) => text === null);
}

export function strikes(fingerprints: readonly string[]): (attempt: Attempt) => boolean {
  return ({ failures }) =>
    failures.length > 0 &&
    failures.some(({ fingerprint }) => fingerprint !== null && fingerprints.includes(fingerprint));
}
