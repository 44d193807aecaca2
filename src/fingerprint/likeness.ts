import { shapeOf } from "./fingerprint.ts";

const MOST_WORDS = 40;
const ENOUGH = 0.6;

function wordsOf(shape: string): string[] {
  return shape.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function pairsOf(words: readonly string[]): string[] {
  return words.length < 2 ? [...words] : words.slice(1).map((word, at) => `${words[at]} ${word}`);
}

/** Whether a shape repeats most of `quoted`, a shape too, in the same order of words. */
export function resembles(shape: string, quoted: string): boolean {
  const wanted = pairsOf(wordsOf(quoted).slice(0, MOST_WORDS));
  const words = wordsOf(shape);
  const present = new Set([...words, ...pairsOf(words)]);
  return wanted.length > 0 && wanted.filter((pair) => present.has(pair)).length >= ENOUGH * wanted.length;
}

/** Whether a shape holds all of `quoted`, as a reason does that wraps an error in its own words. */
export function contains(shape: string, quoted: string): boolean {
  const wanted = wordsOf(quoted).join(" ");
  return wanted !== "" && ` ${wordsOf(shape).join(" ")} `.includes(` ${wanted} `);
}

/** The longest words that every occurrence of a message has, and that any search engine reads as one word. */
export function searchWords(message: string, count: number): string[] {
  const words = shapeOf(message)
    .toLowerCase()
    .split(" ", MOST_WORDS)
    .flatMap((word) => /^\p{P}{0,3}([\p{L}_]{3,30})\p{P}{0,3}$/u.exec(word)?.[1] ?? [])
    .filter((word) => !["and", "not", "the"].includes(word));
  return [...new Set(words)].sort((a, b) => b.length - a.length).slice(0, count);
}
