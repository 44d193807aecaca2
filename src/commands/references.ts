import { readMarkdown } from "./find.ts";

/** `fixes` is set when it follows one of GitHub's closing keywords. */
export type Reference = { number: number; fixes: boolean };

const REFERENCE =
  /(?:\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]{1,9})?(?<![\w&/#-])(?:([\w.-]{1,39}\/[\w.-]{1,100})?#|GH-|https?:\/\/[\w.:-]{1,99}\/([\w.-]{1,39}\/[\w.-]{1,100})\/issues\/)(\d{1,9})(?![\w-])/gi;

/** Whatever reads like a reference to an issue of `repo`, at almost no cost. */
export function possibleReferences(text: string, repo: string): (Reference & { index: number })[] {
  return [...text.matchAll(REFERENCE)]
    .filter(([, , short, long]) => (short ?? long ?? repo).toLowerCase() === repo.toLowerCase())
    .map(({ index, 1: keyword, 4: number }) => ({ number: Number(number), fixes: keyword !== undefined, index }));
}

/** The references that an author made: not those in a quotation, in code or in an HTML comment. */
export function findReferences(body: string, repo: string): Reference[] {
  const text = body.replace(/\r\n?/g, "\n");
  const { hidden } = readMarkdown(text);
  return possibleReferences(text, repo)
    .filter(({ index }) => !hidden.some(({ from, to }) => from <= index && index < to))
    .map(({ number, fixes }) => ({ number, fixes }));
}
