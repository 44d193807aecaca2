import { DAY, readDuration, SECOND } from "../input/duration.ts";
import { InputError } from "../input/error.ts";
import { iso, readStamp } from "../input/time.ts";

/** A time that looks ahead: `in 2h`, `tomorrow 09:00`, a date, or the next `09:00`. Null for any other text. */
export function readComing(typed: string, now: number): number | null {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/^(?:in|at|by|on|after)\s+|\.$/g, "");
  const length = readDuration(text);
  if (length !== null) return Math.floor(now / SECOND) * SECOND + length;
  if (text === "tomorrow") return readComing("24h", now);
  const [, day, clock] = /^(?:(today|tomorrow),?\s+(?:at\s+)?)?(\d\d?:\d\d.*)$/.exec(text) ?? [];
  if (clock === undefined) return readStamp(text);
  const on = (days: number) => readStamp(`${iso(now + days * DAY).slice(0, 10)} ${clock}`);
  if (day) return on(day === "today" ? 0 : 1);
  return [on(-1), on(0), on(1), on(2)].find((instant) => instant !== null && instant > now) ?? null;
}

export function parseComing(typed: string, now: number): number {
  const instant = readComing(typed, now);
  if (instant === null)
    throw new InputError(`"${typed}" is not a time. Write it like 6h, 09:00, tomorrow 09:00 or 2026-09-17 09:00 UTC.`);
  if (instant < now) throw new InputError(`${iso(instant)} has already passed. Give a time that is still to come.`);
  return instant;
}
