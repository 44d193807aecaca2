import { sourcesFor } from "../config/server.ts";
import { stamp } from "../incident/events.ts";
import { sourcesShown } from "../incident/incident.ts";
import { digestOf, saveDigest } from "../store/digests.ts";
import { appendEvents, type IssueRef, loadIncident, pausedIncidents, type Recorded } from "../store/incidents.ts";
import type { Core } from "./core.ts";

/** GitHub refused a scheduled post on this issue for good: it is locked, gone, or out of the app's reach. */
export function pauseRefused({ store, now }: Core, issue: IssueRef, marker: string): void {
  const digest = marker.startsWith("digest:") && digestOf(store, issue.repoId);
  if (digest && digest.issue === issue.number) saveDigest(store, { ...digest, dueAt: null });
  const incident = digest ? null : loadIncident(store, issue);
  if (incident && !incident.paused)
    appendEvents(store, issue, stamp([{ type: "paused", why: "refused" }], now(), null));
}

/** Has the schedule try a paused incident again, unless that is known to be in vain. */
export function wake({ store, config, now }: Core, { issue, incident }: Recorded): void {
  const listed = sourcesFor(config, issue.repo);
  if (!incident.paused || incident.paused.why === "deleted") return;
  if (sourcesShown(incident).every((name) => listed.includes(name)))
    appendEvents(store, issue, stamp([{ type: "woken" }], now(), null));
}

export function wakeIssue(core: Core, issue: IssueRef): void {
  const incident = loadIncident(core.store, issue);
  if (incident) wake(core, { issue, incident });
}

/** At start-up, when the configuration may have changed. */
export function wakeListed(core: Core): void {
  for (const each of pausedIncidents(core.store, null)) if (each.incident.paused?.why === "unlisted") wake(core, each);
}
