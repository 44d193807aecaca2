import { MINUTE } from "../input/duration.ts";
import { nextBeat } from "./cadence.ts";
import { type Exception, type Incident, openExceptions, type Reminder } from "./incident.ts";

const OFFER_PATIENCE = 30 * MINUTE;

export function windowCloses({ rollout }: Incident): number | null {
  return rollout?.window ? (rollout.until ?? rollout.at) + rollout.window : null;
}

/** When the source is next read: on the cadence, or as the window closes. Only a watch polls. */
export function nextCheck(incident: Incident): number | null {
  const { watch, rollout } = incident;
  if (!watch || !rollout) return null;
  const closes = windowCloses(incident) ?? 0;
  const beat = nextBeat(watch.cadence, watch.since, watch.ranAt);
  return closes > watch.ranAt ? Math.min(closes, beat) : beat;
}

/** When an unanswered offer's one reminder is due. */
export function offerReminder({ offer }: Incident): number | null {
  return offer && !offer.reminded ? offer.at + OFFER_PATIENCE : null;
}

/** The times at which an exception's owner has yet to be reminded. */
export function timedReminders({ due, triggerAt, reminded }: Exception): { about: Reminder; at: number }[] {
  const times = [
    { about: "due", at: due },
    { about: "trigger", at: triggerAt },
  ] as const;
  return times.flatMap(({ about, at }) => (at === null || reminded.includes(about) ? [] : [{ about, at }]));
}

/** When the schedule next has work here. After downtime that is in the past, and one run catches up. */
export function nextDue(incident: Incident): number | null {
  if (incident.paused) return incident.paused.retryAt;
  const reminders = openExceptions(incident).flatMap(timedReminders);
  const times = [nextCheck(incident), offerReminder(incident), ...reminders.map(({ at }) => at)];
  const first = Math.min(...times.filter((time) => time !== null));
  return Number.isFinite(first) ? first : null;
}
