import { formatDuration, parseDuration } from "../input/duration.ts";
import { InputError } from "../input/error.ts";
import { pickName } from "../input/suggest.ts";
import { iso, parseTime, type Zone } from "../input/time.ts";

/** What a typed time is relative to. */
export type Clock = { now: number; zone: Zone };

export type Flag<T = unknown> = {
  about: string;
  /** The placeholder in usage; null for a switch. */
  value: string | null;
  /** May be repeated. */
  many?: true;
  /** Takes the words after it too, so that `--at 20m ago` needs no quotes. */
  spaces?: true;
  /** The parser for comments does not have it. */
  terminal?: true;
  parse(text: string, clock: Clock): T;
  format(value: T): string;
};

export type FlagSet = Record<string, Flag>;

export type FlagsOf<F extends FlagSet> = {
  [K in keyof F]?: F[K] extends Flag<infer T> ? (F[K] extends { many: true } ? T[] : T) : never;
};

export function word(value: string, about: string, shape?: { pattern: RegExp; example: string }): Flag<string> {
  const parse = (text: string) => {
    if (shape && !shape.pattern.test(text)) throw new InputError(`"${text}" does not look like ${shape.example}.`);
    return text;
  };
  return { value, about, parse, format: String };
}

export function phrase(about: string): Flag<string> {
  return { ...word('"…"', about), spaces: true };
}

export function time(about: string): Flag<number> {
  return { value: "T", about, spaces: true, parse: (text, { now, zone }) => parseTime(text, now, zone), format: iso };
}

export function duration(about: string): Flag<number> {
  return { value: "W", about, spaces: true, parse: parseDuration, format: formatDuration };
}

export function choice<T extends string>(kind: string, choices: readonly T[], about: string): Flag<T> {
  return { value: choices.join("|"), about, parse: (text) => pickName(kind, text, choices), format: String };
}

export function toggle(about: string): Flag<true> {
  return { value: null, about, parse: () => true, format: () => "" };
}

export function parseNumber(text: string): number {
  const digits = /^#?([1-9]\d{0,9})$/.exec(text)?.[1];
  if (!digits) throw new InputError(`"${text}" is not an issue or pull request number. Write it like 12 or #12.`);
  return Number(digits);
}

export function issueNumber(about: string): Flag<number> {
  return { value: "N", about, parse: parseNumber, format: String };
}

export function parseLogin(text: string): string {
  const name = /^@?([a-z\d][\w-]{0,38})$/i.exec(text)?.[1];
  if (!name) throw new InputError(`"${text}" is not a GitHub user. Write one login, like @octocat.`);
  return name;
}

export function login(about: string): Flag<string> {
  return { value: "@u", about, parse: parseLogin, format: (name) => `@${name}` };
}

export function many<T>(flag: Flag<T>): Flag<T> & { many: true } {
  return { ...flag, many: true };
}

export function terminalOnly<F extends Flag>(flag: F): F {
  return { ...flag, terminal: true };
}
