import type { Projects } from "../evidence/read.ts";
import type { Detected, Verification } from "../evidence/results.ts";
import type { Align } from "../evidence/windows.ts";

export type Rollout = {
  at: number;
  until: number | null;
  window: number | null;
  align: Align | null;
  version: string | null;
  commit: string | null;
  pr: number | null;
};

export type Scope = {
  source: string | null;
  projects: string[];
  branch: string | null;
  jobs: string[];
  since: number | null;
};

export type Cadence = { every: number } | { cron: string; zone: string };

/** Who does what, and when. `triggerAt` is set when the trigger is a time. */
export type Duty = { owner: string; next: string; trigger: string; triggerAt: number | null; due: number | null };

export type Raised = Duty & {
  subject: string;
  projects: Projects;
  detail: string | null;
  /** Null when a person added it. */
  detected: (Pick<Detected, "key" | "kind"> & { source: string }) | null;
};

export type Reminder = "due" | "trigger";

export type Exception = Raised & {
  id: string;
  raisedAt: number;
  /** `by` is null when the evidence cleared it. */
  resolved: { at: number; by: string | null; reason: string | null } | null;
  /** The detected condition has not been seen to end, whether or not a person resolved the exception. */
  lasting: boolean;
  /** A person chose its action or trigger, so later checks leave them alone. */
  reworded: boolean;
  reminded: Reminder[];
};

/** `excepted`: what is not verified is under owned exceptions. */
export type Ending = { as: "recovered" | "excepted" | "unverified"; reason: string | null };

/** Its source does not list its repository; or its issue was deleted, refuses the bot's comments, or has just moved. */
export type Pause = "unlisted" | "deleted" | "refused" | "transferred";

/** An incident's events, folded. */
export type Incident = Scope & {
  owner: string;
  state: "open" | "closed";
  openedAt: number;
  /** The latest, which supersedes any before it. */
  rollout: Rollout | null;
  /** The redacted text stays beside each fingerprint, so that better masks can derive it again. */
  tracked: { fingerprint: string; text: string | null }[];
  retired: { host: string; reason: string; at: number }[];
  notes: { at: number; by: string | null; text: string }[];
  exceptions: Exception[];
  /** The latest, and only while the rollout, scope and fingerprints are those that it judged. */
  verdict: { verification: Verification; checkedAt: number } | null;
  /** `ranAt` is the last scheduled check, or the start; `problem` is why that check could not be made. */
  watch: { cadence: Cadence; since: number; ranAt: number; problem: string | null } | null;
  offer: { from: string; to: string; at: number; reminded: boolean } | null;
  /** Pull requests that carry a summary. */
  links: number[];
  /** While set, the schedule does nothing but try to resume, at `retryAt`. */
  paused: { why: Pause; retryAt: number | null } | null;
  /** How often it was paused because its issue refused a comment. */
  refusals: number;
  /** The bot has said, once, that verification continues on the closed issue. */
  outlivesIssue: boolean;
  closed: (Ending & { at: number; by: string | null }) | null;
};

/** Logins, hosts and exception ids are the same in any letter case. */
export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function openExceptions(incident: Incident): Exception[] {
  return incident.exceptions.filter(({ resolved }) => !resolved);
}

/** The sources whose evidence a view of the incident shows. */
export function sourcesShown(incident: Incident): string[] {
  const named = [
    incident.source,
    incident.verdict?.verification.source,
    ...openExceptions(incident).map(({ detected }) => detected?.source),
  ];
  return [...new Set(named.filter((name) => typeof name === "string"))];
}

/** The question that a verdict answers. A verdict on another basis says nothing about the incident as it is now. */
export function basisOf({ source, projects, branch, jobs, since, rollout, tracked, retired }: Incident): string {
  return JSON.stringify([
    [source, projects.toSorted(), branch, jobs.toSorted(), since],
    rollout && [rollout.at, rollout.until, rollout.window, rollout.align, rollout.version, rollout.commit, rollout.pr],
    tracked.map(({ fingerprint }) => fingerprint).sort(),
    retired.map(({ host }) => host).sort(),
  ]);
}
