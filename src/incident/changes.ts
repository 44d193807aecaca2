import type { ProjectVerification, TrackedFailure, Verification } from "../evidence/results.ts";
import { CLAIMS, type ClaimName, type Status, type Verdict } from "../evidence/status.ts";
import { DAY } from "../input/duration.ts";
import { type Incident, openExceptions, sameName } from "./incident.ts";
import { answers } from "./observe.ts";

/** Something worth a report. `act` is who must do something about it, if anyone. */
export type Change = { act: string | null } & (
  | { kind: "first check" | "recovered" }
  | { kind: "claim"; project: string; claim: ClaimName; from: Status | null; to: Status; reason: string }
  | { kind: "verdict"; project: string; to: Verdict; reason: string }
  | { kind: "recurrence"; project: string; fingerprint: string; count: number; last_seen: string | null }
  | { kind: "landed" | "passed"; project: string; item: string }
  | { kind: "returned"; host: string; reason: string }
  | { kind: "gap opened"; host: string; cause: string }
  | { kind: "gap closed"; host: string }
  | { kind: "raised" | "cleared" | "due" | "trigger"; id: string; subject: string }
);

/** What a check changed, given the incident before it and after it. Figures that merely moved are no change. */
export function changesBetween(before: Incident, after: Incident): Change[] {
  return [...verdictChanges(before.verdict?.verification, after), ...exceptionChanges(before, after)];
}

function verdictChanges(was: Verification | undefined, incident: Incident): Change[] {
  const now = incident.verdict?.verification;
  if (!now) return [];
  const { owner } = incident;
  const recovered: Change[] = now.recovered && !was?.recovered ? [{ kind: "recovered", act: owner }] : [];
  if (!was) {
    const bad = now.projects.flatMap((project) => projectChanges(undefined, project, owner)).filter(({ act }) => act);
    return [{ kind: "first check", act: null }, ...bad, ...recovered];
  }
  const earlier = new Map(was.projects.map((each) => [each.project, each]));
  return [
    ...now.projects.flatMap((each) => projectChanges(earlier.get(each.project), each, owner)),
    ...hostChanges(was, now, incident),
    ...recovered,
  ];
}

function projectChanges(was: ProjectVerification | undefined, now: ProjectVerification, owner: string): Change[] {
  const { project } = now;
  const changes: Change[] = [];
  for (const failure of now.failures) {
    const { fingerprint, since: count, last_seen } = failure;
    const earlier = was?.failures.find((each) => each.fingerprint === fingerprint);
    if (recurred(earlier, failure))
      changes.push({ kind: "recurrence", project, fingerprint, count, last_seen, act: owner });
  }
  for (const claim of CLAIMS) {
    const [from, { status: to, reason }] = [was?.claims[claim].status ?? null, now.claims[claim]];
    const act = to === "refuted" || from === "verified" ? owner : null;
    if (from !== to && (from !== null || to !== "not_checked"))
      changes.push({ kind: "claim", project, claim, from, to, reason, act });
  }
  if (was?.verdict !== now.verdict) {
    const act = now.verdict === "worse" ? owner : null;
    changes.push({ kind: "verdict", project, to: now.verdict, reason: now.reason, act });
  }
  const landed = new Set(was?.cohort.filter((each) => each.landed).map(({ item }) => item));
  const fresh = now.cohort.filter((each) => each.landed && !landed.has(each.item));
  for (const { item, stages } of fresh)
    changes.push({ kind: stages.job ? "passed" : "landed", project, item, act: null });
  return changes;
}

/** A failure that goes on is reported again after a day, not at every check. */
function recurred(was: TrackedFailure | undefined, now: TrackedFailure): boolean {
  if (!was?.since) return now.since > 0;
  return now.since > was.since && Date.parse(now.last_seen ?? "") - Date.parse(was.last_seen ?? "") >= DAY;
}

function hostChanges(was: Verification, now: Verification, incident: Incident): Change[] {
  const ownerOf = (host: string) => openExceptions(incident).find(({ subject }) => sameName(subject, host))?.owner;
  const away = new Set(was.builds.targets.filter((each) => !answers(each)).map(({ name }) => name));
  const gapsOf = ({ coverage }: Verification) => new Map(coverage.gaps.map(({ host, cause }) => [host, cause]));
  const [oldGaps, gaps] = [gapsOf(was), gapsOf(now)];
  return [
    ...now.builds.targets
      .filter((each) => answers(each) && away.has(each.name))
      .map(({ name: host, reason }): Change => ({ kind: "returned", host, reason, act: ownerOf(host) ?? null })),
    ...[...gaps]
      .filter(([host]) => !oldGaps.has(host))
      .map(([host, cause]): Change => ({ kind: "gap opened", host, cause, act: ownerOf(host) ?? incident.owner })),
    ...[...oldGaps.keys()]
      .filter((host) => !gaps.has(host))
      .map((host): Change => ({ kind: "gap closed", host, act: null })),
  ];
}

function exceptionChanges(before: Incident, after: Incident): Change[] {
  return after.exceptions.flatMap(({ id, subject, owner, resolved, reminded }, index): Change[] => {
    const was = before.exceptions[index];
    if (!was) return [{ kind: "raised", id, subject, act: owner }];
    if (resolved) return was.resolved ? [] : [{ kind: "cleared", id, subject, act: null }];
    return reminded.filter((about) => !was.reminded.includes(about)).map((kind) => ({ kind, id, subject, act: owner }));
  });
}
