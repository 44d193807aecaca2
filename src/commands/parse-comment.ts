import { UTC } from "../input/time.ts";
import type { Command, Request } from "./command.ts";
import type { Context } from "./context.ts";
import type { Typed } from "./job.ts";
import { findCommand, flagsIn, readFlags, sortWords } from "./parse.ts";
import { COMMANDS } from "./registry.ts";
import { wordsOf } from "./words.ts";

/** The parser for comments, which has no terminal verb or flag. `now` is when the comment was written. */
export function parseTyped({ line, block }: Typed, now: number): { command: Command<Context>; request: Request } {
  const text = line.trim() || "status";
  const [command] = findCommand(COMMANDS, text.split(/\s+/, 2));
  const rest = text.replace(command.name.includes(" ") ? /^\S+\s+\S+\s*/ : /^\S+\s*/, "");
  const declared = flagsIn("comment", command.flags);
  const words = command.prose ? proseWords(rest, Object.keys(declared)) : wordsOf(rest);
  const sorted = sortWords(command, declared, words);
  return { command, request: { args: sorted.args, flags: readFlags(declared, sorted, { now, zone: UTC }), block } };
}

/** Prose is one word, as typed. Only the command's own flags, each with one value, are taken out of it. */
function proseWords(text: string, names: string[]): string[] {
  const flag = new RegExp(
    `(?<=^|\\s)(?:--|[–—])(?:${names.join("|")})(?:=|\\s+)(?:["“][^"”]*["”]|\\S+(?: ago)?)`,
    "gi",
  );
  const flags = names.length ? (text.match(flag) ?? []).flatMap(wordsOf) : [];
  const prose = flags.length ? text.replace(flag, "") : text;
  const bare = prose.trim().replace(/^["“`]([^"“”`]*)["”`]$/, "$1");
  // The space keeps prose that starts with dashes from reading as a flag.
  return bare ? [bare.startsWith("--") ? ` ${bare}` : bare, ...flags] : flags;
}
