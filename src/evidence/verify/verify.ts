import { iso, shortTime } from "../../input/time.ts";
import { isAway, namesBuild, targetOf } from "../builds.ts";
import { frameOf, projectsAsked } from "../compare/frame.ts";
import { compareProject } from "../compare/project.ts";
import { listOf } from "../phrases.ts";
import type { Claim, ProjectVerification, Target, Verification } from "../results.ts";
import { withRunningStep } from "../trail.ts";
import { answerOf, blockerOf, gapOf } from "./answer.ts";
import { type Case, caseOf, type Evidence, type Inquiry, oldBuildTest, sinceRollout } from "./case.ts";
import { deliveringClaim } from "./delivering.ts";
import { hostExceptions, itemExceptions, runnerExceptions } from "./detected.ts";
import { failureGone, resumedClaim } from "./failure-gone.ts";
import { healthyClaim } from "./healthy.ts";
import { installedClaim } from "./installed.ts";
import { pathClaim } from "./path.ts";

/** The projects of an inquiry, each with the failure that is followed in it. */
export function casesOf(
  inquiry: Inquiry,
  evidence: Pick<Evidence, "attempts" | "landings" | "stays" | "holds">,
): Case[] {
  const { before, after } = inquiry.windows;
  return projectsAsked(inquiry, evidence, [before, after]).map((project) =>
    caseOf(project, inquiry, evidence.attempts),
  );
}

/** Decides every claim from the evidence alone. */
export function verify(inquiry: Inquiry, evidence: Evidence, cases = casesOf(inquiry, evidence)): Verification {
  const { fix, now, windows, retired } = inquiry;
  const targets = (evidence.readbacks ?? [])
    .filter(({ target }) => !retired.includes(target))
    .map((readback) => targetOf(readback, fix, evidence.lineage, now));
  const seen = new Set<string>();
  for (const { rows } of evidence.attempts) {
    for (const { failures, started } of rows)
      for (const { fingerprint } of failures) if (fingerprint && started < windows.at) seen.add(fingerprint);
  }
  // Receipts are needed only from the rollout on.
  const receipts = evidence.receipts?.map((read) => ({
    ...read,
    covered: [...read.covered, { span: windows.before, projects: "all" as const }],
  }));
  const frame = frameOf(inquiry, evidence, [windows.before, sinceRollout(inquiry)], receipts);
  const projects = cases.map((each) =>
    verifyProject(each, inquiry, evidence, targets, seen, gapOf(each.project, frame.coverage, targets)),
  );
  const runners = runnerExceptions(cases, inquiry, evidence, targets, namesBuild(fix));
  // A host that is away has unread history too, and waking it is the one remedy for both.
  const away = targets.filter(isAway).map(({ name }) => name);
  const hosts = hostExceptions(frame.coverage, inquiry).filter(({ subject }) => !away.includes(subject));
  const defaults = inquiry.fingerprints.length === 0 && projects.some(({ failures }) => failures.length > 0);
  return {
    ...frame,
    inferred: [
      ...frame.inferred,
      ...(defaults
        ? ["No fingerprint is tracked, so each project's most frequent one in the before window is followed."]
        : []),
      ...(retired.length ? [`Retired, and no longer expected: ${listOf(retired, 10)}.`] : []),
    ],
    checked_at: iso(now),
    ...answerOf(projects, frame.coverage, windows),
    recovered:
      projects.length > 0 && projects.every(({ recovered }) => recovered) && frame.coverage.status === "complete",
    builds: {
      fix,
      targets,
      trail: withRunningStep(evidence.trail, inquiry.stages.includes("job") ? [] : targets, fix),
    },
    projects,
    detected: [
      ...runners,
      ...hosts,
      ...projects.flatMap(({ project, cohort }) => itemExceptions(project, cohort, inquiry, evidence)),
    ],
  };
}

function verifyProject(
  subject: Case,
  inquiry: Inquiry,
  evidence: Evidence,
  targets: Target[],
  seen: Set<string>,
  gap: Claim | null,
): ProjectVerification {
  const { windows } = inquiry;
  const compared = compareProject(subject.project, evidence, windows, oldBuildTest(inquiry, evidence));
  const gone = failureGone(subject, inquiry, evidence, seen);
  const path = pathClaim(subject, inquiry, evidence);
  const resumedAt = gone.claim.status === "not_checked" ? compared.judgement.resumedAt : gone.resumedAt;
  const healthy = healthyClaim(subject, inquiry, evidence, compared);
  const uncredited = resumedAt !== null && gone.claim.status === "not_checked" && healthy.status === "verified";
  // A rate is judged once, when its window closes, so that looking again and again cannot find a lucky moment.
  const onceClosed = (found: Claim): Claim =>
    windows.closed || found.status !== "verified"
      ? found
      : {
          ...found,
          status: "pending",
          brief: "good so far",
          reason: `So far: ${found.reason}`,
          next: `Wait for the window to close at ${shortTime(windows.after.to)}`,
        };
  const claims = {
    installed: installedClaim(subject, inquiry, evidence, targets),
    failure_gone: gone.claim,
    healthy: onceClosed(uncredited ? resumedClaim(resumedAt, windows.at) : healthy),
    path_verified: path.claim,
    delivering: onceClosed(deliveringClaim(subject, inquiry, evidence)),
  };
  const blocker = blockerOf({ ...compared.comparison, claims }, windows, gap);
  return {
    ...compared.comparison,
    recovered: blocker === null,
    blocker: blocker && { status: blocker.status, reason: blocker.reason, next: blocker.next },
    claims,
    failures: gone.failures,
    cohort: path.cohort,
    resumed_at: resumedAt === null ? null : iso(resumedAt),
  };
}
