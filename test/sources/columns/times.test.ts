import fc from "fast-check";
import { expect, test } from "vitest";
import { iso, UTC } from "../../../src/input/time.ts";
import { Times } from "../../../src/sources/columns/times.ts";
import { readText } from "../file/read.ts";

const instant = Date.parse("2026-09-14T21:12:00Z");
const dated = (dates, settings) =>
  readText(`started;outcome\n${dates.map((date) => `${date};ok\n`).join("")}`, settings);
const starts = async (...words) => (await dated(...words)).rows.map((row) => iso(row.started));

test.each([
  "2026-09-14T23:12:00+02:00",
  "2026-09-14 21:12",
  "2026-09-14 21:12:00 +0000 UTC",
  "2026-09-14 9:12 PM",
  "2026.09.14 21:12",
  "20260914T211200Z",
  "20260914211200",
  "14.09.2026 21:12",
  "14/09/2026, 21:12:00",
  "9/14/26 9:12 pm",
  "14-Sep-2026 21:12",
  "September 14th, 2026 at 9:12 PM",
  "Mon, 14 Sep 2026 21:12:00 GMT",
  "Mon Sep 14 21:12:00 UTC 2026",
  "Mon Sep 14 2026 23:12:00 GMT+0200 (Central European Summer Time)",
  "14/Sep/2026:17:12:00 -0400",
  "46279,8833333",
  "1,789,420,320",
  "1.789420320E+09",
  instant / 1000,
  instant,
  `${instant}000`,
  `${instant}000000`,
])("%s is read", (spelling) => {
  expect(new Times(UTC).read(spelling)).toBe(instant);
});

test.each([
  "2026-02-30",
  "21:12",
  "14 Sep",
  "2026-09-14 21:12 CST",
  "2026-09-14 13:12 PM",
  "1.78942E+09",
  "42",
  "",
  true,
  -5,
])("%s is no time", (spelling) => expect(new Times(UTC).read(spelling)).toBeNull());

test("any text is a time or none", () => {
  const unit = fc.constantFrom(..."0123456789-/.:, tz+", "sep", "pm", "2026");
  const property = fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
    const read = new Times(UTC).read(text);
    return read === null || Number.isFinite(read);
  });
  fc.assert(property, { numRuns: 5000 });
});

test("day and month are told apart by any row of the file, or by a setting, and never guessed", async () => {
  expect((await starts(["01/02/2026", "13/02/2026"]))[0]).toBe("2026-02-01T00:00:00Z");
  expect((await starts(["01/02/2026", "01/13/2026"]))[0]).toBe("2026-01-02T00:00:00Z");
  expect(await starts(["01/02/2026"], { date_order: "mdy" })).toEqual(["2026-01-02T00:00:00Z"]);
  await expect(starts(["01/02/2026"])).rejects.toThrow(/"01\/02\/2026".*day first or month first.*date_order/);
  await expect(starts(["13/02/2026", "02/13/2026"])).rejects.toThrow(/day first \("13\/02\/2026"\) and month first/);
  await expect(starts(["13/02/2026"], { date_order: "mdy" })).rejects.toThrow(/does not fit the date order mdy/);
});

test("times without a zone are UTC unless one is named, and a note says which", async () => {
  expect((await dated(["2026-09-14 21:12"])).notes).toEqual(["Times without a zone in history were read as UTC."]);
  expect((await dated(["2026-09-14 21:12Z"])).notes).toEqual([]);
  const berlin = await dated(["2026-01-14 21:12", "2026-09-14 21:12", "2026-09-14 21:12Z"], { zone: "Europe/Berlin" });
  expect(berlin.rows.map((row) => iso(row.started).slice(11, 16))).toEqual(["20:12", "19:12", "21:12"]);
  expect(berlin.notes.join()).toMatch(/read as Europe\/Berlin/);
});

test("a time that the clocks repeat leaves a gap over both of its meanings", async () => {
  const { rows, covered } = await dated(["2025-10-25 12:00", "2025-10-26 02:30", "2025-10-27 12:00"], {
    zone: "Europe/Berlin",
  });
  expect(rows).toHaveLength(3);
  expect([iso(covered[0].span.to), iso(covered[1].span.from)]).toEqual([
    "2025-10-26T00:30:00Z",
    "2025-10-26T01:45:00Z",
  ]);
});

test("the quick reading of ISO times agrees with the calendar", () => {
  const ending = fc.constantFrom("Z", "+05:30", "-08:00", "");
  const property = fc.property(
    fc.integer({ min: 0, max: 4e12 }),
    fc.constantFrom(19, 23),
    ending,
    (at, length, zone) => {
      const clock = new Date(at).toISOString().slice(0, length);
      expect(new Times(UTC).read(clock + zone)).toBe(Date.parse(clock + (zone || "Z")));
    },
  );
  fc.assert(property);
  expect(new Times(UTC).read("2026-02-29T10:00:00Z")).toBeNull();
});
