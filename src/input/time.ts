import { DAY, MINUTE, readDuration, SECOND } from "./duration.ts";
import { InputError } from "./error.ts";

/** Converts between UTC and a zone's clock. A clock reading is held as if it were UTC milliseconds. */
export type Zone = { name: string; toInstant: (clock: number) => number; toClock: (instant: number) => number };

export const UTC: Zone = { name: "UTC", toInstant: (clock) => clock, toClock: (instant) => instant };

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const STAMP =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[t ]\s*(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?)?\s*(z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?$/i;

/** `2026-09-14T21:12:00Z`, the spelling of every time in a result. */
export function iso(instant: number): string {
  return `${new Date(instant).toISOString().slice(0, -5)}Z`;
}

export function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : iso(instant);
}

/** `Sep 14 21:12 UTC`, for a sentence. */
export function shortTime(instant: number): string {
  const date = new Date(instant);
  return `${MONTHS[date.getUTCMonth()]} ${date.getUTCDate()} ${iso(instant).slice(11, 16)} UTC`;
}

/** A year-first date and time, or null if the text is none or names a day or hour that does not exist. */
export function readStamp(text: string, zone: Zone = UTC): number | null {
  const [, year, month, day, hour = 0, minute = 0, second = 0, fraction, utc, sign, hours, minutes = 0] =
    STAMP.exec(text) ?? [];
  if (year === undefined || +hour > 23 || +minute > 59 || +second > 59 || Number(hours) > 14) return null;
  const date = new Date(Date.UTC(+year, Number(month) - 1, Number(day), +hour, +minute, +second));
  if (date.getUTCMonth() !== Number(month) - 1 || date.getUTCFullYear() !== +year) return null;
  const clock = date.getTime() + (fraction ? Math.floor(Number(`0.${fraction.slice(1)}`) * SECOND) : 0);
  if (sign) return clock - (sign === "-" ? -1 : 1) * (Number(hours) * 60 + +minutes) * MINUTE;
  return utc ? clock : zone.toInstant(clock);
}

/** A time as an operator types it, to the second. A bare `02:40` is the latest such time that is not after `now`. */
export function parseTime(typed: string, now: number, zone: Zone = UTC): number {
  const instant = readTime(typed.trim().toLowerCase(), now, zone);
  if (instant === null || instant < 0) {
    throw new InputError(
      `"${typed}" is not a time that exists. Write it like 2026-09-14T21:12:00Z, 2026-09-14 21:12 UTC, 02:40, 20m ago or now.`,
    );
  }
  return Math.floor(instant / SECOND) * SECOND;
}

function readTime(text: string, now: number, zone: Zone): number | null {
  if (text === "now") return now;
  if (text.endsWith("ago")) {
    const length = readDuration(text.slice(0, -3));
    return length === null ? null : now - length;
  }
  const [, name, day, rest] = /^([a-z]{3})[a-z]* (\d\d?),?( .*)?$/.exec(text) ?? [];
  const month = MONTHS.findIndex((each) => each.toLowerCase() === name) + 1;
  if (month) {
    // Replies spell a time without its year, and people paste it back: it means the nearest such date.
    const year = new Date(now).getUTCFullYear();
    const dates = [year, year - 1, year + 1].flatMap(
      (each) => readStamp(`${each}-${month}-${day}${rest ?? ""}`, zone) ?? [],
    );
    return dates.sort((a, b) => Math.abs(a - now) - Math.abs(b - now))[0] ?? null;
  }
  if (!/^\d\d?:\d\d/.test(text)) return readStamp(text, zone);
  for (const days of [1, 0, -1, -2]) {
    const instant = readStamp(`${iso(zone.toClock(now) + days * DAY).slice(0, 10)} ${text}`, zone);
    if (instant === null || instant <= now) return instant;
  }
  return null;
}
