import { shortTime } from "../../input/time.ts";
import type { Coverage } from "../coverage.ts";
import { listOf } from "../phrases.ts";
import type { Claim, ProjectVerification } from "../results.ts";
import { CLAIMS } from "../status.ts";
import type { Windows } from "../windows.ts";
import { claim, worstOf } from "./claim.ts";

/** What most keeps a project from having recovered; null if nothing does. */
export function blockerOf(
  { project, claims, verdict, reason }: Pick<ProjectVerification, "project" | "claims" | "verdict" | "reason">,
  windows: Windows,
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
  return worstOf(open) ?? null;
}

/** The reply's first two lines. */
export function answerOf(
  projects: readonly ProjectVerification[],
  coverage: Coverage,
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
  const blocked = projects.flatMap(({ project, blocker }) => (blocker ? [{ ...blocker, project }] : []));
  const worst = worstOf(blocked);
  const [refuted, open] = [
    named(({ blocker }) => blocker?.status === "refuted"),
    named(({ blocker }) => blocker !== null && blocker.status !== "refuted"),
  ];
  const sentences = [
    recovered.length &&
      `${listOf(named((project) => project.recovered))} recovered${unchecked.length ? ` (not checked: ${unchecked.join(", ").replaceAll("_", " ")})` : ""}.`,
    refuted.length && `${listOf(refuted)} did not recover.`,
    open.length && `${listOf(open)} ${open.length === 1 ? "is" : "are"} not verified yet.`,
    blocked.every(({ reason }) => reason === worst?.reason) && worst?.reason,
    !worst && gap && `Other projects may be hidden by a gap on ${gap.host}.`,
  ];
  const next = worst
    ? (worst.next ?? "Verify again later")
    : gap
      ? `Close the gap on ${gap.host}, or name the projects with --project`
      : "Nothing is left to verify";
  return { answer: sentences.filter(Boolean).join(" "), next: `${next}.` };
}
