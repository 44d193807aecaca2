import type { Verification } from "../evidence/results.ts";
import { DAY, HOUR } from "../input/duration.ts";
import type { IncidentEvent } from "./events.ts";
import { basisOf, type Exception, type Incident, sameName } from "./incident.ts";

type Event<T extends string> = Extract<IncidentEvent, { type: T }>;
type ExceptionEvent = Extract<IncidentEvent, { id: string }>;

/** One refusal may be a slip of GitHub's, and must not end a watch. Past the end of this list, only news wakes it. */
const AFTER_REFUSAL = [HOUR, DAY, 3 * DAY];

/** The incident after `events`; null until one of them opens it. */
export function fold(events: readonly IncidentEvent[], from: Incident): Incident;
export function fold(events: readonly IncidentEvent[], from?: Incident | null): Incident | null;
export function fold(events: readonly IncidentEvent[], from: Incident | null = null): Incident | null {
  let incident = from;
  for (const event of events) {
    const before = incident ?? (event.type === "opened" ? blank(event) : null);
    if (!before) continue;
    incident = { ...before, ...effectOf(event, before) };
    if (before.verdict && basisOf(before) !== basisOf(incident)) incident.verdict = null;
  }
  return incident;
}

function blank({ owner, at }: Event<"opened">): Incident {
  return {
    owner,
    state: "open",
    openedAt: at,
    source: null,
    projects: [],
    branch: null,
    jobs: [],
    since: null,
    rollout: null,
    tracked: [],
    retired: [],
    notes: [],
    exceptions: [],
    verdict: null,
    watch: null,
    offer: null,
    links: [],
    paused: null,
    refusals: 0,
    outlivesIssue: false,
    closed: null,
  };
}

function effectOf(event: IncidentEvent, incident: Incident): Partial<Incident> {
  const { at, actor: by } = event;
  const { tracked, verdict, watch, offer } = incident;
  const judged = (verification: Verification) => ({
    verdict: { verification, checkedAt: at },
    watch: watch && { ...watch, problem: null },
  });
  switch (event.type) {
    case "opened":
      return { ...event.scope, owner: event.owner, state: "open", closed: null };
    case "rolled_out":
      return { rollout: event.rollout };
    case "tracked":
    case "untracked": {
      const others = tracked.filter(({ fingerprint }) => fingerprint !== event.fingerprint);
      if (event.type === "untracked") return { tracked: others };
      return { tracked: [...others, { fingerprint: event.fingerprint, text: event.text }] };
    }
    case "noted":
      return { notes: [...incident.notes, { at, by, text: event.text }] };
    case "retired":
      return { retired: [...incident.retired, { host: event.host, reason: event.reason, at }] };
    case "exception_raised":
      return { exceptions: raise(event, incident.exceptions) };
    case "verdict":
      // A check of an inferred rollout, or of one that changed meanwhile, is on the record but is not the verdict.
      if (!incident.rollout || event.basis !== basisOf(incident)) return {};
      return judged(event.verification);
    case "confirmed":
      return verdict && event.basis === basisOf(incident) ? judged(verdict.verification) : {};
    case "watched":
      return { watch: event.cadence && { cadence: event.cadence, since: at, ranAt: at, problem: null } };
    case "watch_ran":
      return { watch: watch && { ...watch, ranAt: Math.max(at, watch.ranAt), problem: event.problem } };
    case "offered":
      return { offer: { from: incident.owner, to: event.to, at, reminded: false } };
    case "offer_reminded":
      return { offer: offer && { ...offer, reminded: true } };
    case "accepted":
      return handOver(incident, by);
    case "declined":
    case "offer_withdrawn":
      return { offer: null };
    case "linked":
      return { links: [...new Set([...incident.links, event.pr])] };
    case "issue_closed":
      return { outlivesIssue: true };
    case "transferred":
      return { rollout: event.rollout, verdict: null, links: [], paused: { why: "transferred", retryAt: at } };
    case "paused": {
      if (event.why !== "refused") return { paused: { why: event.why, retryAt: null } };
      const wait = AFTER_REFUSAL[incident.refusals];
      return { paused: { why: event.why, retryAt: wait ? at + wait : null }, refusals: incident.refusals + 1 };
    }
    case "woken":
      return { paused: incident.paused && { ...incident.paused, retryAt: at }, refusals: 0 };
    case "resumed":
      return { paused: null };
    case "closed":
      return { state: "closed", closed: { as: event.as, reason: event.reason, at, by }, watch: null, offer: null };
    default:
      return {
        exceptions: incident.exceptions.map((each) =>
          each.id === event.id ? { ...each, ...edit(event, each) } : each,
        ),
      };
  }
}

function raise({ exception, at }: Event<"exception_raised">, exceptions: Exception[]): Exception[] {
  const key = exception.detected?.key;
  if (exceptions.some(({ detected, lasting }) => lasting && detected?.key === key)) return exceptions;
  const id = `E${exceptions.length + 1}`;
  const lasting = key !== undefined;
  return [...exceptions, { ...exception, id, raisedAt: at, resolved: null, lasting, reworded: false, reminded: [] }];
}

function edit(event: ExceptionEvent, exception: Exception): Partial<Exception> {
  const { at, actor: by } = event;
  switch (event.type) {
    case "exception_amended": {
      const { changes } = event;
      return {
        ...changes,
        reworded: exception.reworded || (by !== null && ("next" in changes || "trigger" in changes)),
        reminded: exception.reminded.filter((about) => !(about in changes)),
      };
    }
    case "exception_resolved":
      return { resolved: { at, by, reason: event.reason } };
    case "exception_cleared":
      return { lasting: false, resolved: exception.resolved ?? { at, by: null, reason: null } };
    case "exception_reminded":
      return { reminded: [...exception.reminded, event.about] };
  }
}

function handOver({ offer, owner, exceptions }: Incident, by: string | null): Partial<Incident> {
  // The offer may have gone to someone else while this answer was on its way.
  if (!offer || !sameName(offer.to, by ?? "")) return {};
  return {
    owner: offer.to,
    offer: null,
    exceptions: exceptions.map((each) =>
      !each.resolved && sameName(each.owner, owner) ? { ...each, owner: offer.to } : each,
    ),
  };
}
