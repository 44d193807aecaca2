import { Temporal } from "temporal-polyfill";
import { InputError } from "./error.ts";
import { iso, type Zone } from "./time.ts";

/** An IANA zone. A clock reading that it skips or repeats is refused, since either guess could cross a window's edge. */
export function namedZone(name: string): Zone {
  const at = (instant: number) => Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(name);
  try {
    at(0);
  } catch {
    throw new InputError(`"${name}" is not a time zone. Name one like Europe/Berlin or America/New_York.`);
  }
  return {
    name: at(0).timeZoneId,
    toClock: (instant) => instant + at(instant).offsetNanoseconds / 1e6,
    toInstant(clock) {
      const reading = Temporal.PlainDateTime.from(new Date(clock).toISOString().slice(0, -1));
      try {
        return reading.toZonedDateTime(name, { disambiguation: "reject" }).epochMilliseconds;
      } catch {
        throw new InputError(
          `${iso(clock).slice(0, -1)} is skipped or repeated when the clocks change in ${name}. Give it with an offset, or in UTC.`,
        );
      }
    },
  };
}
