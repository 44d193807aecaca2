import { describeBuild, namesBuild } from "../builds.ts";
import { groupBy } from "../group.ts";
import { rowsOf } from "../history.ts";
import { countOf, listOf } from "../phrases.ts";
import type { Claim, CohortItem } from "../results.ts";
import { type Case, type Evidence, holderOf, type Inquiry, sinceRollout } from "./case.ts";
import { claim, unlessGaps } from "./claim.ts";
import { cohortOf } from "./cohort.ts";
import { followToLanding, followToPass } from "./stages.ts";

export function pathClaim(subject: Case, inquiry: Inquiry, evidence: Evidence): { claim: Claim; cohort: CohortItem[] } {
  const { project } = subject;
  const { stages, windows, fix } = inquiry;
  if (!inquiry.claims.includes("path_verified") || !evidence.receipts) {
    return { claim: claim("not_checked", "This source does not follow work through stages."), cohort: [] };
  }
  const byItem = <T extends { item: string; at: number }>(rows: T[]) =>
    groupBy(
      rows.sort((a, b) => a.at - b.at),
      ({ item }) => item,
    );
  const [receipts, landings] = [
    byItem(rowsOf(evidence.receipts, project)),
    byItem(rowsOf(evidence.landings ?? [], project)),
  ];
  const rules = {
    stages,
    rollout: windows.at,
    fixNamed: namesBuild(fix) || fix.pr !== null,
    holds: holderOf(inquiry, evidence),
  };
  const rerun = stages.includes("job");
  const cohort = cohortOf(subject, inquiry, evidence.landings)
    .map((member) =>
      (rerun ? followToPass : followToLanding)(
        { ...member, receipts: receipts.get(member.item) ?? [], landings: landings.get(member.item) ?? [] },
        rules,
      ),
    )
    .sort((a, b) => Number(a.proves) - Number(b.proves) || a.item.localeCompare(b.item, "en", { numeric: true }));

  const proven = cohort.filter(({ proves }) => proves);
  const found = claimOf(cohort, proven, rerun);
  // What happened after the first proof cannot undo it, so a gap there does not matter.
  const proofTimes = proven.map(({ stages: { landing, job } }) => Date.parse((landing ?? job)?.receipt?.at ?? ""));
  const until =
    found.status === "verified"
      ? proofTimes.reduce((a, b) => (rerun ? Math.max(a, b) : Math.min(a, b)))
      : sinceRollout(inquiry).to;
  const since = { from: windows.at, to: until };
  const withRows = unlessGaps(found, [...evidence.attempts, ...(evidence.landings ?? [])], project, [
    windows.before,
    since,
  ]);
  return { claim: withRows === found ? unlessGaps(found, evidence.receipts, project, [since]) : withRows, cohort };
}

function claimOf(cohort: CohortItem[], proven: CohortItem[], rerun: boolean): Claim {
  const noun = rerun ? "formerly failing job" : "formerly failing item";
  if (cohort.length === 0) {
    return claim(
      "pending",
      `No ${noun} was left to follow at the rollout, and new work does not prove the repaired path.`,
      {
        next: "Widen --window to take in work that still failed, or record an exception",
      },
    );
  }
  const receipts = proven.slice(0, 3).map(({ item, reason, stages }) => {
    const builds = new Set(
      Object.values(stages).flatMap(({ receipt }) => (receipt?.build && !rerun ? describeBuild(receipt.build) : [])),
    );
    return `${item} ${reason}${builds.size ? `, by ${listOf([...builds])}` : ""}`;
  });
  const brief = `${proven.length} of ${cohort.length}`;
  const count = `${proven.length} of ${countOf(cohort.length, noun)} ${rerun ? "passed on the fix" : "passed every stage"}.`;
  if (rerun ? proven.length === cohort.length : proven.length > 0) return claim("verified", count, { brief, receipts });
  const passes = ({ stages }: CohortItem) => Object.values(stages).filter(({ status }) => status === "verified").length;
  const waiting = cohort.filter(({ proves }) => !proves);
  const nearest = waiting.toSorted(
    (a, b) => Number(a.landed) - Number(b.landed) || passes(b) - passes(a),
  )[0] as CohortItem;
  const next = rerun
    ? `Run ${nearest.item} on a head that holds the fix`
    : nearest.landed
      ? "Send formerly failing work through every stage, or record an exception"
      : `Move ${nearest.item} on to its landing`;
  return claim("pending", `${count} ${nearest.item}: ${nearest.reason}.`, { brief, receipts, next });
}
