import { describe, expect, it } from "vitest";
import { nextBeat, parseCadence } from "../../src/incident/cadence.ts";
import { parseComing, readComing } from "../../src/incident/coming.ts";
import { nextDue } from "../../src/incident/due.ts";
import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { after, exception, incidentWith, T } from "./made.ts";

function beats(cadence, from, count) {
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = nextBeat(cadence, Date.parse(from), at);
    return iso(at).slice(5, 16);
  });
}

describe("a cadence", () => {
  it.each([
    ["6h", { every: 6 * HOUR }],
    ["Every 2 days", { every: 2 * DAY }],
    ["hourly", { every: HOUR }],
    ["0  9 * * MON-FRI", { cron: "0 9 * * MON-FRI", zone: "UTC" }],
    ["*/5 * * * *", { cron: "*/5 * * * *", zone: "UTC" }],
  ])("reads %s", (text, cadence) => expect(parseCadence(text, T)).toEqual(cadence));

  it.each([
    ["1m", /5m to 31d/],
    ["90d", /5m to 31d/],
    ["* * * * *", /5m to 31d/],
    ["0,1 9 * * *", /5m to 31d/],
    ["@secondly", /5m to 31d/],
    ["* * * * * *", /five cron fields/],
    ["0 25 * * *", /not a cadence/],
    ["0 0 31 2 *", /not a cadence/],
    ["often", /such as 6h/],
  ])("refuses %s", (text, message) => expect(() => parseCadence(text, T)).toThrow(message));

  it("keeps to the zone's clock when daylight saving time ends", () => {
    const nine = { cron: "0 9 * * *", zone: "Europe/Berlin" };
    expect(beats(nine, "2026-10-23T12:00Z", 3)).toEqual(["10-24T07:00", "10-25T08:00", "10-26T08:00"]);
  });

  it("runs once on a day when its hour is repeated or skipped", () => {
    const night = { cron: "30 2 * * *", zone: "Europe/Berlin" };
    const days = (from) => beats(night, from, 3).map((beat) => beat.slice(0, 5));
    expect(days("2026-10-23T12:00Z")).toEqual(["10-24", "10-25", "10-26"]);
    expect(days("2026-03-27T12:00Z")).toEqual(["03-28", "03-29", "03-30"]);
  });
});

describe("nextDue", () => {
  const watched = incidentWith({ type: "watched", cadence: { every: 10 * HOUR } });
  const ran = (incident, at) => after(incident, at, { type: "watch_ran", problem: null });

  it("follows the cadence, with one more check as the window closes", () => {
    const times = [];
    for (let incident = watched; times.length < 4; incident = ran(incident, times.at(-1)))
      times.push(nextDue(incident));
    expect(times.map((time) => (time - T) / HOUR)).toEqual([10, 20, 24, 30]);
  });

  it("catches up once after downtime, and keeps its beat", () => {
    expect(nextDue(ran(watched, T + 95 * HOUR))).toBe(T + 100 * HOUR);
  });

  it("is never without a watch or something to remind of", () => {
    expect(nextDue(incidentWith())).toBeNull();
    expect(nextDue(after(watched, T, { type: "closed", as: "unverified", reason: "moot" }))).toBeNull();
  });

  it("covers a time trigger, a due time and an offer, once each", () => {
    let incident = incidentWith(exception({ triggerAt: T + HOUR, due: T + 2 * HOUR }), { type: "offered", to: "bo" });
    const reminders = [
      [30 * MINUTE, { type: "offer_reminded" }],
      [HOUR, { type: "exception_reminded", id: "E1", about: "trigger" }],
      [2 * HOUR, { type: "exception_reminded", id: "E1", about: "due" }],
    ];
    for (const [wait, fact] of reminders) {
      expect(nextDue(incident)).toBe(T + wait);
      incident = after(incident, T + wait, fact);
    }
    expect(nextDue(incident)).toBeNull();
    expect(nextDue(after(incident, T, { type: "exception_amended", id: "E1", changes: { due: T + DAY } }))).toBe(
      T + DAY,
    );
  });
});

describe("a coming time", () => {
  it.each([
    ["in 2h", "2026-09-14T23:00:00Z"],
    ["09:00", "2026-09-15T09:00:00Z"],
    ["At 22:30 UTC", "2026-09-14T22:30:00Z"],
    ["tomorrow at 22:30", "2026-09-15T22:30:00Z"],
    ["09:00 +02:00", "2026-09-15T07:00:00Z"],
    ["2026-09-17 09:00", "2026-09-17T09:00:00Z"],
  ])("reads %s", (text, instant) => expect(iso(parseComing(text, T))).toBe(instant));

  it("tells other words, and the past, from a time", () => {
    expect(readComing("it is online", T)).toBeNull();
    expect(() => parseComing("2026-09-01", T)).toThrow(/already passed/);
    expect(() => parseComing("25:00", T)).toThrow(/not a time/);
  });
});
