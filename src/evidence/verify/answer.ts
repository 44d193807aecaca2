import { shortTime } from "../../input/time.ts";
import { isAway } from "../builds.ts";
import { type Coverage, remedyForGap } from "../coverage.ts";
import { listOf } from "../phrases.ts";
import { includes } from "../read.ts";
import type { Claim, ProjectVerification, Target } from "../results.ts";
import { CLAIMS } from "../status.ts";
import type { Windows } from "../windows.ts";
import { claim, worstOf } from "./claim.ts";
import { remedyFor } from "./installed.ts";

/** A project's latest gap, as the cause of whatever is unknown about it. */
export function gapOf(project: string, { gaps }: Coverage, targets: readonly Target[]): Claim | null {
  const [gap] = gaps.filter(({ projects }) => includes(projects, project)).sort((a, b) => b.to.localeCompare(a.to));
  if (!gap) return null;
  const away = targets.some((target) => target.name === gap.host && isAway(target));
  return claim("unknown", `The history of ${gap.host} has a gap: ${gap.cause}.`, {
    next: away && !gap.lost ? remedyFor(gap.host, "offline") : remedyForGap(gap),
  });
}

/** What most keeps a project from having recovered; null if nothing does. */
export function blockerOf(
  { project, claims, verdict, reason }: Pick<ProjectVerification, "project" | "claims" | "verdict" | "reason">,
  windows: Windows,
  gap: Claim | null,
): Claim | null {
  const open = CLAIMS.map((name) => claims[name]).filter(
    ({ status }) => status !== "verified" && status !== "not_checked",
  );
  if (verdict === "worse")
    open.unshift(
      claim("refuted", `It got worse. ${reason}`, { next: `Find what broke ${project}, and consider rolling back` }),
    );
  if (verdict === "unknown")
    open.push(
      claim("unknown", reason, {
        next: "Close the gap that the coverage names, or choose windows that the history covers",
      }),
    );
  if (verdict === "pending")
    open.push(claim("pending", reason, { next: `Wait for the window to close at ${shortTime(windows.after.to)}` }));
  const worst = worstOf(open) ?? null;
  return worst?.status === "unknown" ? (gap ?? worst) : worst;
}

/** The reply's first two lines. */
export function answerOf(
  projects: readonly ProjectVerification[],
  coverage: Coverage,
  windows: Windows,
): { answer: string; next: string } {
  const [gap] = coverage.gaps;
  if (projects.length === 0) {
    return gap
      ? {
          answer: `Nothing is verified: ${gap.host} could not be read, as ${gap.cause}.`,
          next: "Close that gap, and verify again.",
        }
      : {
          answer: "Nothing is verified: no project ran in these windows.",
          next: "Check the source, --at and --window.",
        };
  }
  const named = (wanted: (project: ProjectVerification) => boolean) =>
    projects.filter(wanted).map(({ project }) => project);
  const recovered = projects.filter((project) => project.recovered);
  const unchecked = CLAIMS.filter((name) => recovered.some(({ claims }) => claims[name].status === "not_checked"));
  // A project that got worse, or still fails, is more urgent than one that merely delivers less.
  const urgency = ({ verdict, claims }: ProjectVerification) =>
    2 * Number(verdict === "worse") + Number(claims.failure_gone.status === "refuted");
  const blocked = projects.toSorted((a, b) => urgency(b) - urgency(a)).flatMap(({ blocker }) => blocker ?? []);
  const worst = worstOf(blocked);
  const [refuted, open] = [
    named(({ blocker }) => blocker?.status === "refuted"),
    named(({ blocker }) => blocker !== null && blocker.status !== "refuted"),
  ];
  const closes = shortTime(windows.after.to);
  const sentences = [
    recovered.length &&
      `${listOf(named((project) => project.recovered))} recovered${unchecked.length ? ` (not checked: ${unchecked.join(", ").replaceAll("_", " ")})` : ""}.`,
    refuted.length && `${listOf(refuted)} did not recover.`,
    open.length && `${listOf(open)} ${open.length === 1 ? "is" : "are"} not verified yet.`,
    blocked.every(({ reason }) => reason === worst?.reason) && worst?.reason,
    !windows.closed && !blocked.every(({ reason }) => reason.includes(closes)) && `The window closes at ${closes}.`,
    !worst && gap && `Other projects may be hidden by a gap on ${gap.host}.`,
  ];
  const next = worst
    ? (worst.next ?? "Verify again later")
    : gap
      ? `Close the gap on ${gap.host}, or name the projects with --project`
      : "Nothing is left to verify";
  return { answer: sentences.filter(Boolean).join(" "), next: `${next}.` };
}
