import { InputError } from "./error.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;

const UNITS = [
  { size: WEEK, spelling: /^(w|wks?|weeks?)$/ },
  { size: DAY, spelling: /^(d|days?)$/ },
  { size: HOUR, spelling: /^(h|hrs?|hours?)$/ },
  { size: MINUTE, spelling: /^(m|mins?|minutes?)$/ },
  { size: SECOND, spelling: /^(s|secs?|seconds?)$/ },
];

/** Milliseconds in `24h`, `1h30m` or `2 days`; null for anything else. */
export function readDuration(text: string): number | null {
  let total = 0;
  const rest = text
    .slice(0, 64)
    .toLowerCase()
    .replace(/(\d+(?:\.\d+)?)\s*([a-z]+)/g, (_, amount: string, word: string) => {
      total += Number(amount) * (UNITS.find((unit) => unit.spelling.test(word))?.size ?? Number.NaN);
      return "";
    });
  return rest.trim() === "" && total >= SECOND ? Math.round(total / SECOND) * SECOND : null;
}

export function parseDuration(text: string): number {
  const length = readDuration(text);
  if (length === null) throw new InputError(`"${text}" is not a length of time. Write it like 90m, 24h or 7d.`);
  return length;
}

/** The exact spelling that `parseDuration` reads back. */
export function formatDuration(length: number): string {
  if (length % DAY === 0 && length > DAY) return `${length / DAY}d`;
  if (length % HOUR === 0) return `${length / HOUR}h`;
  return length % MINUTE === 0 ? `${length / MINUTE}m` : `${Math.round(length / SECOND)}s`;
}

/** A rounded length for a sentence: "40 s", "12 min", "3.5 h", "2 days". */
export function roughDuration(length: number): string {
  if (length < 100 * SECOND) return `${Math.round(length / SECOND)} s`;
  if (length < 100 * MINUTE) return `${Math.round(length / MINUTE)} min`;
  if (length < 2 * DAY) return `${Number((length / HOUR).toFixed(length < 10 * HOUR ? 1 : 0))} h`;
  return `${Math.round(length / DAY)} days`;
}
