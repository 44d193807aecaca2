import { includes } from "../evidence/read.ts";
import type { Detected, Target, Verification } from "../evidence/results.ts";
import { BY_ATTEMPTS } from "../evidence/verify/detected.ts";
import { type Fact, type IncidentEvent, stamp } from "./events.ts";
import { basisOf, type Exception, type Incident, sameName } from "./incident.ts";

/** Keys that move with the clock even when the evidence stands still. */
const CLOCK_KEYS = new Set(["checked_at", "observed_at", "cursor", "to"]);

/** What a check of the incident's own rollout adds to its record: the verdict, and exceptions raised and cleared. */
export function observe(incident: Incident, verification: Verification): IncidentEvent[] {
  const basis = basisOf(incident);
  const known = incident.verdict && substanceOf(incident.verdict.verification) === substanceOf(verification);
  const facts: Fact[] = [known ? { type: "confirmed", basis } : { type: "verdict", basis, verification }];
  // Nobody watches a closed incident, so an exception raised there would have an owner in name only.
  if (incident.state === "open") facts.push(...raised(incident, verification));
  for (const exception of incident.exceptions.filter(({ lasting }) => lasting)) {
    const seen = verification.detected.find(({ key }) => key === exception.detected?.key);
    if (seen) facts.push(...refreshed(exception, seen));
    else if (wasObserved(exception, verification)) facts.push({ type: "exception_cleared", id: exception.id });
  }
  return stamp(facts, Date.parse(verification.checked_at), null);
}

export function answers({ state }: Target): boolean {
  return state === "running" || state === "outdated" || state === "staged";
}

function substanceOf(verification: Verification): string {
  return JSON.stringify(verification, (key, value) => (CLOCK_KEYS.has(key) ? undefined : value));
}

function raised({ exceptions, owner }: Incident, { detected, source }: Verification): Fact[] {
  const lasting = new Set(exceptions.filter((each) => each.lasting).map((each) => each.detected?.key));
  return detected
    .filter(({ key }) => !lasting.has(key))
    .map(({ key, kind, ...filled }) => ({
      type: "exception_raised",
      exception: { ...filled, owner, due: null, triggerAt: null, detected: { key, kind, source } },
    }));
}

function refreshed(exception: Exception, seen: Detected): Fact[] {
  const fields = exception.reworded ? (["detail"] as const) : (["detail", "next", "trigger"] as const);
  const moved = fields.filter((field) => exception[field] !== seen[field]);
  if (exception.resolved || moved.length === 0) return [];
  const changes = Object.fromEntries(moved.map((field) => [field, seen[field]]));
  return [{ type: "exception_amended", id: exception.id, changes }];
}

/** Whether this check would have shown the condition, had it lasted. */
function wasObserved({ detected, subject, projects }: Exception, verification: Verification): boolean {
  const { builds, coverage, source } = verification;
  if (detected?.source !== source) return false;
  if (detected.kind === "runner" && !detected.key.startsWith(BY_ATTEMPTS))
    return builds.targets.some((each) => sameName(each.name, subject) && answers(each));
  const checked = verification.projects.map(({ project }) => project);
  if (projects !== "all" && !projects.every((project) => checked.includes(project))) return false;
  if (detected.kind === "host") {
    const read = coverage.hosts.some(({ host, cursor }) => host === subject && cursor !== null);
    return read && !coverage.gaps.some(({ host }) => host === subject);
  }
  return verification.projects.some(({ project, cohort }) => {
    const followed = includes(projects, project) && cohort.find(({ item }) => item === subject);
    return followed && (followed.landed || !coverage.gaps.some((gap) => includes(gap.projects, project)));
  });
}
