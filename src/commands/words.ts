import { InputError } from "../input/error.ts";

const LONGEST_LINE = 4000;
const WORD = /(--[\w-]+=)?(?:"((?:\\.|[^"\\])*)"|[“„”]([^“”"]*)[“”"]|'([^']*)'|[‘‚]([^‘]*?)’|`([^`]*)`)(?=\s|$)|\S+/g;

/** Splits a comment's command into words, undoing what a phone does to quotes and dashes. */
export function wordsOf(line: string): string[] {
  if (line.length > LONGEST_LINE) {
    throw new InputError(
      `That command is over the limit of ${LONGEST_LINE} characters. Put long text in a code block under it.`,
    );
  }
  return [...line.replace(/[\u200b\ufeff]/g, "").matchAll(WORD)].map(([bare, flag = "", escaped, ...others]) => {
    const quoted = escaped?.replace(/\\(["\\])/g, "$1") ?? others.find((text) => text !== undefined);
    if (quoted !== undefined) return flag + quoted;
    if (/^["“„]/.test(bare))
      throw new InputError(`The quotation that starts at ${bare} does not end. Close it with ", then a space.`);
    return bare.replace(/^(?:[‐-―−][-‐-―−]?|-[‐-―−])(?=[a-z])/i, "--");
  });
}

/** A word as `wordsOf`, or a shell, reads it back. */
export function quoteWord(text: string, forShell: boolean): string {
  if (/^[\w@%+=:,./-][\w@%+=:,./#-]*$/.test(text)) return text;
  return forShell ? `'${text.replaceAll("'", "'\\''")}'` : `"${text.replace(/["\\]/g, "\\$&")}"`;
}
