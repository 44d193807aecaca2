import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { InputError } from "../../input/error.ts";

/** The longest row, in characters. */
export const LONGEST_ROW = 2 ** 20;

/** Takes a file's text piece by piece. `end` gives the line number of a last row that is cut off, if there is one. */
export type Parser = { write: (text: string) => void; end: () => number | null };

export function badLine(file: string, line: number, problem: string): InputError {
  return new InputError(`${file}, line ${line}: ${problem}`);
}

export function linesIn(text: string, from = 0, to = text.length): number {
  let lines = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

/** A file's first `size` bytes, as pieces of text whose lines end in \n. What is appended meanwhile is left. */
export async function* piecesOf(path: string, size: number): AsyncGenerator<string> {
  if (size === 0) return;
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let afterReturn = false;
  for await (const bytes of createReadStream(path, { end: size - 1 }) as AsyncIterable<Buffer>) {
    let piece: string;
    try {
      piece = decoder.decode(bytes, { stream: true });
    } catch {
      throw notText(basename(path));
    }
    const text = afterReturn && piece.startsWith("\n") ? piece.slice(1) : piece;
    afterReturn = piece.endsWith("\r");
    yield text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
  }
}

export function notText(file: string): InputError {
  return new InputError(
    `${file} is not UTF-8 text; it may be UTF-16, Windows-1252, a workbook or an archive. Save it again in UTF-8 ("CSV UTF-8" in Excel).`,
  );
}
