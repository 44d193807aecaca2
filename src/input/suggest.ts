import { distance } from "fastest-levenshtein";
import { InputError } from "./error.ts";

const MOST_LISTED = 30;

/** The known word that a typed one most likely meant, if any is near. */
export function nearest(typed: string, known: readonly string[]): string | null {
  const word = typed.toLowerCase().slice(0, 200);
  let best: string | null = null;
  let least = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of known) {
    const lower = candidate.toLowerCase();
    const apart = word.length > 2 && lower.startsWith(word) ? 1 : distance(word, lower);
    if (apart < least) [best, least] = [candidate, apart];
  }
  return best;
}

/** The error for a name that is not one of `known`, with a suggestion and the choices. */
export function unknownName(kind: string, typed: string, known: readonly string[]): InputError {
  const guess = nearest(typed, known);
  const more = known.length > MOST_LISTED ? ` and ${known.length - MOST_LISTED} more` : "";
  const choices = known.length ? ` The choices are: ${known.slice(0, MOST_LISTED).join(", ")}${more}.` : "";
  return new InputError(
    `There is no ${kind} "${typed.slice(0, 200)}".${guess ? ` Did you mean ${guess}?` : ""}${choices}`,
  );
}

/** The known spelling of a name, whatever its letter case. */
export function pickName<T extends string>(kind: string, typed: string, known: readonly T[]): T {
  const found =
    known.find((name) => name === typed) ?? known.find((name) => name.toLowerCase() === typed.toLowerCase());
  if (found === undefined) throw unknownName(kind, typed, known);
  return found;
}
