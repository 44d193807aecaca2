import { type Batch, type Series, share, type Tally, total } from "./series.ts";

/** A stretch of batches, `from` up to `to`, and the log-likelihood ratio by which it stands out. */
export type Spell = Series & { from: number; to: number; score: number };

/** How much of the work that would have gone well a fault might break. */
const SEVERITIES = [0.98, 0.7, 0.3, 0.1, 0.02];

/** A share that is never 0 or 1: a clean record shows only that failures are rarer than its length. */
export function usualShare({ bad, all }: Tally, effect: number): number {
  return (bad / effect + 0.5) / (all / effect + 1);
}

/** The stretch that is worst against the `usual` share; if `ongoing`, among those that reach the last batch. */
export function worstSpell(batches: readonly Batch[], usual: number, effect: number, ongoing = false): Spell {
  let worst = { from: 0, to: 0, score: 0 };
  for (const severity of SEVERITIES) {
    const perBad = Math.log(1 + (severity * (1 - usual)) / usual) / effect;
    const perGood = Math.log(1 - severity) / effect;
    let from = 0;
    let score = 0;
    for (let index = 0; index < batches.length; index++) {
      const { bad, all } = batches[index] as Batch;
      score += bad * perBad + (all - bad) * perGood;
      if (score <= 0) {
        from = index + 1;
        score = 0;
      } else if (score > worst.score && (!ongoing || index === batches.length - 1)) {
        worst = { from, to: index + 1, score };
      }
    }
  }
  return { ...worst, ...total(batches.slice(worst.from, worst.to)) };
}

/** The log-likelihood ratio for a tally having the share `rather` and not `than`. */
export function support({ bad, all }: Tally, rather: number, than: number, effect: number): number {
  return (bad * Math.log(rather / than) + (all - bad) * Math.log((1 - rather) / (1 - than))) / effect;
}

/** The most batches in a row, within a spell, that were nearer the `usual` share than the spell's. */
export function longestLull(spell: Series, usual: number): number {
  const midway = (usual + share(spell)) / 2;
  let [longest, length] = [0, 0];
  for (const batch of spell.batches) {
    length = share(batch) < midway ? length + 1 : 0;
    longest = Math.max(longest, length);
  }
  return longest;
}

/** One or two failures make no spell, however clean the rest. */
export function isSeveral({ bad }: Tally, effect: number): boolean {
  return bad >= 2.5 * effect;
}

/** Nearly nothing got through, several times in a row. */
export function isOutage(spell: Series): boolean {
  return spell.batches.length >= 3 && share(spell) >= 0.9;
}
