import semverParse from "semver/functions/parse.js";
import { MINUTE, roughDuration } from "../input/duration.ts";
import { iso } from "../input/time.ts";
import type { Fix, Lineage } from "./fix.ts";
import type { Target } from "./results.ts";
import type { Build, Readback } from "./rows.ts";

/** How old a readback, or the end of a host's history, may be and still stand for now. */
export const FRESH = 15 * MINUTE;

/** How long a target may take to answer, which leaves room within five seconds. */
export const READBACK_DEADLINE = 4000;

export type Holding = { holds: "yes" | "no" | "reverted" | "unknown"; why: string };

export function namesBuild({ version, commit }: Fix): boolean {
  return version !== null || commit !== null;
}

export function describeBuild(build: Build | null): string {
  return [build?.version, build?.commit?.slice(0, 7)].filter(Boolean).join(" ") || "an unknown build";
}

export function isAway({ state }: Target): boolean {
  return state === "offline" || state === "stale";
}

export function sameCommit(a: string, b: string): boolean {
  return (
    Math.min(a.length, b.length) >= 7 &&
    (a.toLowerCase().startsWith(b.toLowerCase()) || b.toLowerCase().startsWith(a.toLowerCase()))
  );
}

const BY_LINEAGE: Record<Exclude<Lineage, "unknown">, Holding> = {
  descendant: { holds: "yes", why: "descends from the fix" },
  "cherry-pick": { holds: "yes", why: "holds a cherry-pick of the fix" },
  reverted: { holds: "reverted", why: "has the fix reverted" },
  absent: { holds: "no", why: "lacks the fix's commit" },
};

/** Whether a build holds the fix. Ancestry decides where it is known, since a later version can lack the fix. */
export function holdingOf(build: Build | null, fix: Fix, lineage: ReadonlyMap<string, Lineage>): Holding {
  if (fix.commit && build?.commit) {
    if (sameCommit(fix.commit, build.commit)) return { holds: "yes", why: "is the fix's commit" };
    const kin = lineage.get(build.commit) ?? "unknown";
    if (kin !== "unknown") return BY_LINEAGE[kin];
  }
  if (fix.version && build?.version) {
    const order = compareVersions(build.version, fix.version);
    if (order === null)
      return { holds: "unknown", why: `cannot be ordered against ${fix.version}; name the fix with --commit` };
    if (order < 0) return { holds: "no", why: `is older than ${fix.version}` };
    return { holds: "yes", why: order === 0 ? "is the fix's version" : `is later than ${fix.version}` };
  }
  if (fix.commit && build?.commit)
    return { holds: "unknown", why: "could not be traced to the fix on GitHub; name the fix with --version too" };
  return {
    holds: "unknown",
    why: fix.commit
      ? "states no commit; name the fix with --version too"
      : "states no version; name the fix with --commit too",
  };
}

/** Null when the two have no order, as a development build has none. */
function compareVersions(running: string, fixed: string): number | null {
  // `git describe` adds how many commits follow a tag, which semver would read as coming before it.
  const [a = "", b = ""] = [running.replace(/-\d+-g[\da-f]{7,}(-dirty)?$/, ""), fixed].map((text) =>
    text.replace(/^v(?=\d)/i, ""),
  );
  if (a === b) return /\d/.test(a) ? 0 : null;
  if ([a, b].every((text) => /^\d+(\.\d+)*$/.test(text))) {
    const [left = [], right = []] = [a, b].map((text) => text.split(".").map(Number));
    const parts = Array.from(
      { length: Math.max(left.length, right.length) },
      (_, index) => (left[index] ?? 0) - (right[index] ?? 0),
    );
    return Math.sign(parts.find(Boolean) ?? 0);
  }
  const [left, right] = [semverParse(a), semverParse(b)];
  return left && right ? left.compare(right) : null;
}

/** What a readback proves. Without a fix, `running` only says that the target answered with a build. */
export function targetOf(readback: Readback, fix: Fix, lineage: ReadonlyMap<string, Lineage>, now: number): Target {
  const { target: name, running, observed, projects, custody } = readback;
  const [state, reason] = stateOf(readback, fix, lineage, now);
  return {
    name,
    state,
    version: running?.version ?? null,
    commit: running?.commit ?? null,
    observed_at: observed === null ? null : iso(observed),
    reason,
    projects,
    custody,
  };
}

function stateOf(
  { answer, running, staged, observed, detail }: Readback,
  fix: Fix,
  lineage: ReadonlyMap<string, Lineage>,
  now: number,
): [Target["state"], string] {
  if (answer === "silent") return ["offline", detail];
  const isStaged = staged !== null && (!namesBuild(fix) || holdingOf(staged, fix, lineage).holds === "yes");
  if (answer === "unasked" || !running || observed === null) {
    return isStaged
      ? ["staged", `${describeBuild(staged)} is applied, but no readback shows it running (${detail})`]
      : ["unknown", detail];
  }
  const build = describeBuild(running);
  if (now - observed > FRESH) return ["stale", `its last readback, ${build}, is ${roughDuration(now - observed)} old`];
  if (!namesBuild(fix)) return ["running", `${build}, by ${detail}`];
  const { holds, why } = holdingOf(running, fix, lineage);
  if (holds === "yes") return ["running", `${build} ${why}, by ${detail}`];
  if (isStaged && holds !== "reverted")
    return ["staged", `${describeBuild(staged)} is applied, but ${build} still runs`];
  return [holds === "unknown" ? "unknown" : "outdated", `${build} ${why}`];
}
