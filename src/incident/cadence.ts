import { CronExpressionParser } from "cron-parser";
import { DAY, formatDuration, MINUTE, readDuration } from "../input/duration.ts";
import { InputError, messageOf } from "../input/error.ts";
import type { Cadence } from "./incident.ts";

const SHORTEST = 5 * MINUTE;
const LONGEST = 31 * DAY;
const NAMED: Record<string, string> = { hourly: "1h", daily: "24h", weekly: "7d" };

/** An interval such as `6h`, or five cron fields on the clock of `zone`, which must be a known IANA name. */
export function parseCadence(typed: string, now: number, zone = "UTC"): Cadence {
  const text = typed.trim().replace(/^every\s+/i, "");
  const every = readDuration(NAMED[text.toLowerCase()] ?? text);
  if (every === null) return parseCron(text.replace(/\s+/g, " "), now, zone);
  if (every < SHORTEST || every > LONGEST) throw outOfRange(text);
  return { every };
}

function parseCron(cron: string, now: number, zone: string): Cadence {
  const advice = 'Give an interval such as 6h, or five cron fields such as "0 9 * * 1-5".';
  if (cron.split(" ").length !== 5 && !/^@[a-z]+$/.test(cron))
    throw new InputError(`"${cron}" is not a cadence. ${advice}`);
  let minutes: number[];
  let hours: readonly number[];
  try {
    const expression = cronFrom({ cron, zone }, now);
    expression.next();
    [minutes, hours] = [[...expression.fields.minute.values], expression.fields.hour.values];
  } catch (error) {
    throw new InputError(`"${cron}" is not a cadence: ${messageOf(error)}. ${advice}`);
  }
  const times = hours.flatMap((hour) => minutes.map((minute) => (hour * 60 + minute) * MINUTE));
  if (times.some((time, index) => time - (times[index - 1] ?? -DAY) < SHORTEST)) throw outOfRange(cron);
  return { cron, zone };
}

function outOfRange(text: string): InputError {
  return new InputError(
    `"${text}" is outside the limits: checks are from ${formatDuration(SHORTEST)} to ${formatDuration(LONGEST)} apart.`,
  );
}

function cronFrom({ cron, zone }: { cron: string; zone: string }, instant: number) {
  // The seed keeps an `H` field on the same minute at every parse.
  return CronExpressionParser.parse(cron, { currentDate: instant, tz: zone, hashSeed: cron });
}

/** The first beat later than `after`. An interval counts from `since`, so a late run does not shift the next. */
export function nextBeat(cadence: Cadence, since: number, after: number): number {
  if ("cron" in cadence) return cronFrom(cadence, after).next().getTime();
  return since + (Math.floor((after - since) / cadence.every) + 1) * cadence.every;
}
