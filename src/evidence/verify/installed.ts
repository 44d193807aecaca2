import { shortTime } from "../../input/time.ts";
import { describeBuild, holdingOf, namesBuild } from "../builds.ts";
import { sampleOf } from "../history.ts";
import { countOf, listOf } from "../phrases.ts";
import { includes } from "../read.ts";
import type { Claim, Target } from "../results.ts";
import type { Attempt } from "../rows.ts";
import type { Status } from "../status.ts";
import { type Case, type Evidence, holderOf, type Inquiry, sinceRollout } from "./case.ts";
import { claim, unlessGaps, worstOf } from "./claim.ts";

export const REMEDIES: Record<Exclude<Target["state"], "running">, { next: string; trigger: string }> = {
  outdated: { next: "update it to a build that holds the fix", trigger: "it reads back the fix" },
  staged: { next: "restart it, so that the applied build runs", trigger: "it reads back the fix" },
  stale: { next: "wake it, and read back its build, leases and unpublished work", trigger: "it reports in" },
  offline: { next: "wake it, and read back its build, leases and unpublished work", trigger: "it reports in" },
  unknown: { next: "give it a readback that can be held against the fix", trigger: "it reads back the fix" },
};

/** A target's remedy as a sentence that names it. */
export function remedyFor(name: string, state: keyof typeof REMEDIES): string {
  return REMEDIES[state].next.replace(
    /^(\w)(\w*) it\b/,
    (_, first: string, rest: string) => `${first.toUpperCase()}${rest} ${name}`,
  );
}

export function installedClaim(subject: Case, inquiry: Inquiry, evidence: Evidence, targets: readonly Target[]): Claim {
  const { fix, claims, stages } = inquiry;
  if (!namesBuild(fix)) {
    if (fix.pr === null) return claim("not_checked", "The rollout names no build.");
    return claim("pending", `Pull request ${fix.pr} is not merged, so no build can be shown to hold it.`, {
      next: `Merge pull request ${fix.pr}, or name the fix with --commit`,
    });
  }
  if (stages.includes("job")) return byHeads(subject, inquiry, evidence);
  const used = targets.filter(({ projects }) => includes(projects, subject.project));
  const lagging = laggingHosts(subject, inquiry, evidence, used).map(({ host, build }) => ({
    name: host,
    status: "pending" as Status,
    reason: `its latest attempt ran on ${describeBuild(build)}, without the fix`,
    next: remedyFor(host, "outdated"),
  }));
  if (used.length + lagging.length === 0) {
    return claims.includes("installed") || evidence.readbacks
      ? claim("unknown", "No build was read back for this project.", {
          next: "Give its hosts a dashboard or an endpoint in the configuration",
        })
      : claim("not_checked", "This source cannot read back a build.");
  }
  const children = [
    ...used.map(({ name, state, reason, version, commit }) => {
      const reverted =
        state === "outdated" && holdingOf({ version, commit }, fix, evidence.lineage).holds === "reverted";
      const status: Status =
        state === "running" ? "verified" : state === "unknown" ? "unknown" : reverted ? "refuted" : "pending";
      return { name, status, reason, next: state === "running" ? "" : remedyFor(name, state) };
    }),
    ...lagging,
  ];
  const receipts = used
    .filter(({ state }) => state === "running")
    .map(
      (target) =>
        `${target.name} read back ${describeBuild(target)} at ${shortTime(Date.parse(target.observed_at ?? ""))}`,
    );
  const shown = { receipts, children: children.map(({ next: _, ...child }) => child) };
  const share = `${receipts.length} of ${countOf(children.length, "target")}`;
  const worst = worstOf(children);
  if (!worst || worst.status === "verified") {
    const builds = listOf([...new Set(used.map((target) => target.version ?? describeBuild(target)))]);
    return claim("verified", `${builds} on ${used.length === 1 ? used[0]?.name : share}.`, { ...shown, brief: builds });
  }
  return claim(worst.status, `The fix runs on ${share}. ${worst.name}: ${worst.reason}.`, {
    ...shown,
    brief: share,
    next: worst.next,
  });
}

/** The latest attempt of each host that has no readback, where that attempt shows a build without the fix. */
export function laggingHosts(
  { attempts }: Case,
  inquiry: Inquiry,
  evidence: Evidence,
  targets: readonly Target[],
): Attempt[] {
  if (!namesBuild(inquiry.fix) || inquiry.stages.includes("job")) return [];
  const holds = holderOf(inquiry, evidence);
  const latest = new Map<string, Attempt>();
  for (const attempt of sampleOf(attempts, { from: inquiry.windows.after.from, to: inquiry.now }).trials)
    latest.set(attempt.host, attempt);
  for (const name of [...targets.map((target) => target.name), ...inquiry.retired]) latest.delete(name);
  return [...latest.values()].filter(({ build }) => ["no", "reverted"].includes(holds(build)));
}

/** Where each run checks out its own head, a run on a head that holds the fix is the readback. */
function byHeads({ project, attempts }: Case, inquiry: Inquiry, evidence: Evidence): Claim {
  const { fix, windows, now } = inquiry;
  if (fix.commit === null) {
    return claim("unknown", "A run states its commit, not a version.", { next: "Name the fix with --commit or --pr" });
  }
  const holds = holderOf(inquiry, evidence);
  const runs = sampleOf(attempts, { from: windows.at, to: now }).trials;
  // A re-run of an older head says nothing about the branch, so each head counts where it first ran.
  const heads = [...new Map(runs.map((run) => [run.build?.commit, run])).values()];
  const latest = heads.findLast(({ build }) => holds(build) !== "no");
  const where =
    latest &&
    `The run of ${shortTime(latest.started)} is on ${describeBuild(latest.build)}, which ${holdingOf(latest.build, fix, evidence.lineage).why}.`;
  const found = !where
    ? claim(
        "pending",
        runs.length
          ? `None of the ${countOf(runs.length, "run")} since the rollout is on a head that holds the fix.`
          : "Nothing has run since the rollout.",
        { next: `Run ${project} on a head that holds the fix` },
      )
    : holds(latest.build) === "yes"
      ? claim("verified", where, { receipts: [`Run ${latest.run}, head ${latest.build?.commit}`] })
      : holds(latest.build) === "reverted"
        ? claim("refuted", where, { next: "Land the fix again, and record that rollout" })
        : claim("unknown", `GitHub could not say whether ${describeBuild(latest.build)} holds the fix.`, {
            next: "Check the fix's commit, and that the app may read the repository's contents",
          });
  return unlessGaps(found, evidence.attempts, project, [sinceRollout(inquiry)]);
}
