import { parseArgs } from "node:util";
import { InputError } from "../input/error.ts";
import { nearest, unknownName } from "../input/suggest.ts";
import type { Place } from "../render/escape.ts";
import type { Command, Request } from "./command.ts";
import type { Clock, FlagSet } from "./flag.ts";
import { quoteWord } from "./words.ts";

/** The words of a command, sorted into arguments and flags but not yet read as values. */
export type Sorted = { args: string[]; texts: Map<string, string[]> };

export const PROGRAM: Record<Place, string> = { comment: "/recovery", terminal: "recovery" };

/** The command that the first words name, and the words after its name. */
export function findCommand<C>(commands: readonly Command<C>[], words: readonly string[]): [Command<C>, string[]] {
  const [first = "", second = ""] = words.map((text) => text.toLowerCase().replace(/[.,:!?]$/, ""));
  const found =
    commands.find(({ name }) => name === `${first} ${second}`) ?? commands.find(({ name }) => name === first);
  if (found) return [found, words.slice(found.name.split(" ").length)];
  const names = commands.map(({ name }) => name);
  const verb = nearest(
    first,
    names.map((name) => name.replace(/ .*/, "")),
  );
  const family = names.filter((name) => name.startsWith(`${verb} `));
  throw family.length
    ? unknownName("command", `${first} ${second}`.trim(), family)
    : unknownName("command", first, names);
}

export function flagsIn(place: Place, flags: FlagSet): FlagSet {
  return Object.fromEntries(Object.entries(flags).filter(([, flag]) => place === "terminal" || !flag.terminal));
}

export function sortWords(command: Command<never>, declared: FlagSet, words: readonly string[]): Sorted {
  const isFlag = (text: string) => /^--[a-z]/i.test(text) && !/^[^=]*\s/.test(text);
  const sorted: Sorted = { args: [], texts: new Map() };
  const options = Object.fromEntries(
    Object.entries(declared).map(([name, flag]) => [
      name,
      { type: flag.value === null ? "boolean" : "string" } as const,
    ]),
  );
  // Only --name is a flag: a word such as "-1" is hidden from parseArgs, then read back by its index.
  const args = words.map((text) => (isFlag(text) ? text.replace(/^[^=]+/, (name) => name.toLowerCase()) : "word"));
  let open: string[] | null = null;
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option") {
      const text = words[token.index] ?? "";
      if (open) open.push(`${open.pop()} ${text}`);
      else sorted.args.push(text);
      continue;
    }
    const flag = Object.hasOwn(declared, token.name) ? declared[token.name] : undefined;
    if (!flag)
      throw unknownName(
        `flag of ${command.name} named`,
        token.rawName,
        Object.keys(declared).map((name) => `--${name}`),
      );
    const text = token.inlineValue ? token.value : token.value === "word" ? words[token.index + 1] : undefined;
    if (flag.value !== null && !text?.trim()) throw new InputError(`--${token.name} needs a value: ${flag.about}.`);
    if (flag.value === null && text !== undefined)
      throw new InputError(`--${token.name} takes no value. Leave it out to turn it off.`);
    const texts = sorted.texts.get(token.name) ?? [];
    if (texts.length && !flag.many) throw new InputError(`--${token.name} is given twice. Keep one.`);
    texts.push(text ?? "");
    sorted.texts.set(token.name, texts);
    open = flag.spaces ? texts : null;
  }
  if (sorted.args.length && !command.args) {
    throw new InputError(
      `${command.name} does not expect "${sorted.args[0]}". Put a flag before it, or quote a value that has spaces.`,
    );
  }
  return sorted;
}

export function readFlags(declared: FlagSet, { texts }: Sorted, clock: Clock): Request["flags"] {
  const flags: Record<string, unknown> = {};
  for (const [name, flag] of Object.entries(declared)) {
    try {
      const values = texts.get(name)?.map((text) => flag.parse(text, clock));
      if (values) flags[name] = flag.many ? values : values[0];
    } catch (error) {
      throw error instanceof InputError ? new InputError(`--${name}: ${error.message}`) : error;
    }
  }
  return flags;
}

/** The words that parse back to these flags. */
export function spellFlags(declared: FlagSet, flags: Record<string, unknown>): string[] {
  return Object.entries(declared).flatMap(([name, flag]) => {
    const values = [flags[name] ?? []].flat();
    return values.flatMap((value) => {
      const text = flag.format(value);
      if (flag.value === null) return [`--${name}`];
      return text.startsWith("--") ? [`--${name}=${text}`] : [`--${name}`, text];
    });
  });
}

export function spellLine(place: Place, words: readonly string[]): string {
  return [PROGRAM[place], ...words.map((text) => quoteWord(text, place === "terminal"))].join(" ");
}
