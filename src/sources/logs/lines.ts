import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { StringDecoder } from "node:string_decoder";

const PIECE = 2 ** 16;
/** In characters. A transcript's line can hold an image. */
const LONGEST_LINE = 2 ** 25;

/** A file, or the files at any depth of a folder whose names match, in order. */
export function filesAt(path: string, names: RegExp): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new Error(`${basename(path)} does not exist; check the log's path`);
  if (found.isFile()) return [path];
  if (!found.isDirectory()) throw new Error(`${basename(path)} is neither a file nor a folder; save the log to a file`);
  return readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => names.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** Read in this thread, since handing each piece over from another takes as long as parsing it. */
function* piecesOf(path: string): Generator<string> {
  const [buffer, decoder] = [Buffer.allocUnsafe(PIECE), new StringDecoder("utf8")];
  const file = openSync(path, "r");
  try {
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer))
      yield decoder.write(buffer.subarray(0, size));
  } finally {
    closeSync(file);
  }
}

/** Hands over each line that is not blank, trimmed, until `take` returns false. One past the limit comes as "…". */
export function eachLine(path: string, take: (line: string, number: number) => unknown): void {
  let number = 0;
  let rest: string | null = "";
  const goesOn = (line: string | null) => {
    const trimmed = line?.trim() ?? "…";
    number++;
    return trimmed === "" || take(trimmed, number) !== false;
  };
  for (const piece of piecesOf(path)) {
    let from = 0;
    for (let end = piece.indexOf("\n"); end >= 0; end = piece.indexOf("\n", from)) {
      if (!goesOn(rest === null ? null : rest + piece.slice(from, end))) return;
      rest = "";
      from = end + 1;
    }
    rest = rest === null || rest.length > LONGEST_LINE ? null : rest + piece.slice(from);
  }
  goesOn(rest);
}
