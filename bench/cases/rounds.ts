import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { appendEvents } from "../../src/store/incidents.ts";
import { issue, openDesk } from "../../test/support/desk.ts";
import { figure, scratch, seconds } from "../measure.ts";

const INCIDENTS = 1000;
const ROLLOUTS = 100;

const rollout = Date.UTC(2026, 8, 14, 21);
const desk = openDesk(scratch(), { now: rollout + 2 * DAY, rollout, days: 5 });
await desk.say(`/recovery rollout --at ${iso(rollout)} --window 24h`);
const events = desk.events();
for (let copy = 1; copy < INCIDENTS; copy++) {
  const at = rollout + (copy % ROLLOUTS) * MINUTE;
  const shifted = events.map((event) => (event.rollout ? { ...event, rollout: { ...event.rollout, at } } : event));
  appendEvents(desk.store(), issue(12 + copy), shifted);
}

for (const [round, expected] of Object.entries({ first: INCIDENTS, unchanged: 0 })) {
  desk.now += 6 * HOUR;
  desk.simulate({ days: 3 + (desk.now - rollout) / DAY });
  let reports = [];
  const taken = await seconds(async () => (reports = await desk.round()), 1);
  const name = `${round} round of ${INCIDENTS} incidents on ${ROLLOUTS} rollouts`;
  figure(`${name}, up to the commit`, `${taken.toFixed(1)} s`, "under 60 s", taken < 60);
  figure(`${name}, new comments`, reports.length, String(expected), reports.length === expected);
}
