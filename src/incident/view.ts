import type { Verification } from "../evidence/results.ts";
import { CLAIMS } from "../evidence/status.ts";
import { formatDuration } from "../input/duration.ts";
import { iso, isoOrNull } from "../input/time.ts";
import { describeException } from "./describe.ts";
import { nextCheck, windowCloses } from "./due.ts";
import { type Incident, openExceptions } from "./incident.ts";

/** An incident as its templates show it. Nothing in it depends on the clock, so a comment changes only with the record. */
export function viewOf(incident: Incident) {
  const { state, owner, source, projects, branch, jobs, tracked, links, rollout, verdict, watch, offer, closed } =
    incident;
  return {
    state,
    owner,
    opened_at: iso(incident.openedAt),
    source,
    projects,
    branch,
    jobs,
    since: isoOrNull(incident.since),
    rollout: rollout && {
      ...rollout,
      at: iso(rollout.at),
      until: isoOrNull(rollout.until),
      window: rollout.window === null ? null : formatDuration(rollout.window),
      closes: isoOrNull(windowCloses(incident)),
    },
    tracked,
    retired: incident.retired.map((each) => ({ ...each, at: iso(each.at) })),
    notes: incident.notes.map((each) => ({ ...each, at: iso(each.at) })).reverse(),
    exceptions: openExceptions(incident).map(describeException),
    verdict: verdict && { ...summarize(verdict.verification), checked_at: iso(verdict.checkedAt) },
    watch: watch && {
      ...("cron" in watch.cadence ? watch.cadence : { every: formatDuration(watch.cadence.every) }),
      next: isoOrNull(nextCheck(incident)),
      problem: watch.problem,
    },
    offer: offer && { from: offer.from, to: offer.to, at: iso(offer.at) },
    links,
    paused: incident.paused?.why ?? null,
    closed: closed && { ...closed, at: iso(closed.at) },
  };
}

function summarize({ answer, next, recovered, checked_at, source, windows, coverage, projects }: Verification) {
  const claims = projects.flatMap(({ project, claims: found }) =>
    CLAIMS.map((claim) => ({ project, claim, status: found[claim].status, reason: found[claim].reason })),
  );
  return {
    answer,
    next,
    recovered,
    figures_at: checked_at,
    source,
    windows,
    coverage,
    projects: projects.map((each) => ({
      project: each.project,
      recovered: each.recovered,
      verdict: each.verdict,
      before: { failed: each.before.failed, attempts: each.before.attempts },
      after: { failed: each.after.failed, attempts: each.after.attempts },
      claims: CLAIMS.map((claim) => each.claims[claim].status),
      failures: each.failures,
    })),
    verified: projects.map(({ project, recovered, claims: found }) => ({
      project,
      recovered,
      claims: CLAIMS.filter((claim) => found[claim].status === "verified"),
    })),
    unverified: claims.filter(({ status }) => status !== "verified" && status !== "not_checked"),
    waiting: projects.flatMap(({ project, cohort }) =>
      cohort.filter(({ landed }) => !landed).map(({ item, reason }) => ({ project, item, reason })),
    ),
  };
}
