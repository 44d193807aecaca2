import { createReadStream } from "node:fs";
import { text as readText } from "node:stream/consumers";
import type { Request, Result } from "../commands/command.ts";
import { groupMessages } from "../fingerprint/group.ts";
import { causeOfLog } from "../fingerprint/log/cause.ts";
import { redactPrinted } from "../fingerprint/redact.ts";
import { InputError } from "../input/error.ts";
import type { FINGERPRINT_FLAGS } from "./catalog/fingerprint.ts";

const MEGABYTE = 2 ** 20;
const MOST_LINES = 4_000_000;
const MOST_LINE_BYTES = 400 * MEGABYTE;

const UNREADABLE: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

function isWide(bytes: Uint8Array): boolean {
  const start = bytes.subarray(0, 1000);
  return start.filter((byte) => byte === 0).length > start.length / 4;
}

async function* bytesOf(path: string, most = Number.POSITIVE_INFINITY): AsyncGenerator<Uint8Array> {
  if (/\.(?:zip|gz|tgz|bz2|xz|zst)$/i.test(path))
    throw new InputError(`${path} is compressed. Unpack it, and give the text file inside.`);
  const stream = createReadStream(path, { highWaterMark: MEGABYTE });
  try {
    let first = true;
    for await (const chunk of stream) {
      if (first && isWide(chunk))
        throw new InputError(`${path} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.`);
      first = false;
      if (stream.bytesRead > most)
        throw new InputError(`${path} is over the limit of ${most / MEGABYTE} MB for --lines. Split it.`);
      yield chunk;
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    throw new InputError(`Cannot read ${path}: ${UNREADABLE[code] ?? code}. Give the path of a text file.`);
  }
}

async function messagesIn(path: string): Promise<string[]> {
  const text = await readText(bytesOf(path, MOST_LINE_BYTES));
  const lines = text.split(text.includes("\n") ? /\r?\n/ : "\r", MOST_LINES + 2);
  if (lines.at(-1) === "") lines.pop();
  if (lines.length > MOST_LINES) throw new InputError(`${path} is over the limit of ${MOST_LINES} lines. Split it.`);
  return lines;
}

export async function run({ flags: { lines, log } }: Request<typeof FINGERPRINT_FLAGS>): Promise<Result> {
  if (log !== undefined && lines === undefined)
    return { template: "fingerprint-log", value: await causeOfLog(bytesOf(log), redactPrinted) };
  if (lines !== undefined && log === undefined)
    return { template: "fingerprint-lines", value: groupMessages(await messagesIn(lines)) };
  throw new InputError("Give one of --lines FILE, for a message on each line, and --log FILE, for a build's log.");
}
