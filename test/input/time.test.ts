import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDuration, parseDuration } from "../../src/input/duration.ts";
import { InputError } from "../../src/input/error.ts";
import { iso, parseTime } from "../../src/input/time.ts";
import { namedZone } from "../../src/input/zone.ts";

const now = Date.parse("2026-09-15T03:00:00Z");

test.each([
  ["2026-09-14T21:12:00Z", "2026-09-14T21:12:00Z"],
  ["2026-09-14 21:12 UTC", "2026-09-14T21:12:00Z"],
  ["2026-09-14T23:12:00.9+02:00", "2026-09-14T21:12:00Z"],
  ["2026-09-14", "2026-09-14T00:00:00Z"],
  ["02:40", "2026-09-15T02:40:00Z"],
  ["21:12 UTC", "2026-09-14T21:12:00Z"],
  ["Sep 14 21:12 UTC", "2026-09-14T21:12:00Z"],
  ["March 30 23:00", "2026-03-30T23:00:00Z"],
  ["20m ago", "2026-09-15T02:40:00Z"],
  ["1 hour 30 minutes ago", "2026-09-15T01:30:00Z"],
  ["Now", "2026-09-15T03:00:00Z"],
])("%s", (typed, instant) => {
  expect(iso(parseTime(typed, now))).toBe(instant);
});

test.each(["2026-02-30", "2026-13-01", "25:00", "yesterday-ish", "01/02/2026", "9999999 weeks ago"])(
  "%s is refused",
  (typed) => {
    expect(() => parseTime(typed, now)).toThrow(/is not a time that exists/);
  },
);

test("a zone applies to times that name none, and refuses those that it skips", () => {
  const zone = namedZone("America/New_York");
  expect(iso(parseTime("22:30", now, zone))).toBe("2026-09-15T02:30:00Z");
  expect(iso(parseTime("2026-09-14 21:12 UTC", now, zone))).toBe("2026-09-14T21:12:00Z");
  expect(() => parseTime("2024-03-10 02:30", now, zone)).toThrow(/skipped or repeated/);
  expect(() => namedZone("Mars/Olympus")).toThrow(/not a time zone/);
});

test("a length reads back as it is written", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 1e7 }),
      (seconds) => parseDuration(formatDuration(seconds * 1000)) === seconds * 1000,
    ),
  );
  for (const typed of ["24", "0h", "-3h", "1 month"]) expect(() => parseDuration(typed)).toThrow(InputError);
});

test("any text is a time or a clear error", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[\d:TZ+ .-]{0,24}(ago|utc)?$/), (typed) => {
      try {
        expect(iso(parseTime(typed, now))).toMatch(/Z$/);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 2000 },
  );
});
