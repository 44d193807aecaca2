import { HOUR } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import { describeBuild, isAway } from "../builds.ts";
import { holdsAt } from "../compare/side.ts";
import type { Coverage } from "../coverage.ts";
import { groupBy } from "../group.ts";
import { rowsOf } from "../history.ts";
import { countOf } from "../phrases.ts";
import { includes, type Projects } from "../read.ts";
import type { CohortItem, Detected, Target } from "../results.ts";
import { type Case, type Evidence, type Inquiry, oldBuildTest } from "./case.ts";
import { laggingHosts, REMEDIES } from "./installed.ts";

/** Starts the key of a runner that has no readback, so that its attempts have to show it updated. */
export const BY_ATTEMPTS = "build:";

/** Published work that has not moved for this long is stuck. */
const STUCK = HOUR;
const MOST_STUCK_ITEMS = 3;

/** The runners that keep `installed` from being verified, or are not there to ask. */
export function runnerExceptions(
  cases: readonly Case[],
  inquiry: Inquiry,
  evidence: Evidence,
  targets: readonly Target[],
  checksBuilds: boolean,
): Detected[] {
  if (inquiry.stages.includes("job")) return [];
  const isOld = oldBuildTest(inquiry, evidence);
  const oldFailures = groupBy(
    cases.flatMap(({ attempts, struck }) =>
      attempts.filter((attempt) => attempt.started >= inquiry.windows.at && struck(attempt) && isOld(attempt)),
    ),
    ({ host }) => host,
  );
  const exception = (
    subject: string,
    projects: Projects,
    detail: string,
    remedy: { next: string; trigger: string },
  ): Detected => {
    const struck = oldFailures.get(subject)?.length;
    const failures = struck
      ? `; the failure struck it ${countOf(struck, "time")} on the old build, which is no regression`
      : "";
    return { key: `runner:${subject}`, kind: "runner", subject, projects, detail: detail + failures, ...remedy };
  };
  const asked = targets.flatMap((target) => {
    const { name, state, reason, projects, custody, observed_at } = target;
    if (!cases.some(({ project }) => includes(projects, project))) return [];
    const isHost = evidence.attempts.some(({ host, rows }) => host === name || rows.some((row) => row.host === name));
    if (state === "running") {
      return custody === null && inquiry.awaited.includes(name) && isHost
        ? [
            exception(name, projects, "it is back, but its leases and unpublished work could not be read", {
              next: "check its leases and unpublished work",
              trigger: "they are read back",
            }),
          ]
        : [];
    }
    if (!checksBuilds && !isAway(target)) return [];
    const seen =
      state === "offline" && observed_at
        ? `; last seen ${shortTime(Date.parse(observed_at))} on ${describeBuild(target)}`
        : "";
    return [exception(name, projects, `${state}: ${reason}${seen}`, REMEDIES[state])];
  });
  const lagging = groupBy(
    cases.flatMap((each) => laggingHosts(each, inquiry, evidence, targets)),
    ({ host }) => host,
  );
  return [
    ...asked,
    ...[...lagging].map(([host, latest]) => ({
      ...exception(
        host,
        latest.map(({ project }) => project),
        `its latest attempt ran on ${describeBuild(latest[0]?.build ?? null)}`,
        { ...REMEDIES.outdated, trigger: "it runs the fix" },
      ),
      key: `${BY_ATTEMPTS}${host}`,
    })),
  ];
}

/** The hosts whose history is missing from the rollout on. An earlier gap is history's own, and nobody can act on it. */
export function hostExceptions({ gaps }: Coverage, { windows }: Inquiry): Detected[] {
  return [
    ...groupBy(
      gaps.filter(({ to }) => Date.parse(to) > windows.at),
      ({ host }) => host,
    ),
  ].map(([host, its]) => ({
    key: `host:${host}`,
    kind: "host",
    subject: host,
    projects: its.some(({ projects }) => projects === "all")
      ? "all"
      : [...new Set(its.flatMap(({ projects }) => projects))],
    detail: `unread from ${shortTime(Date.parse(its[0]?.from ?? ""))}: ${its[0]?.cause}`,
    next: "make its history readable again, or retire it",
    trigger: "its history is read",
  }));
}

/** The cohort's items that a person holds, and the first few that are published but stuck. */
export function itemExceptions(
  project: string,
  cohort: readonly CohortItem[],
  { now }: Inquiry,
  { holds }: Evidence,
): Detected[] {
  const waiting = new Map(cohort.filter(({ landed }) => !landed).map((each) => [each.item, each]));
  const exception = (item: string, detail: string, next: string, trigger: string): Detected => ({
    key: `item:${project}:${item}`,
    kind: "item",
    subject: item,
    projects: [project],
    detail,
    next,
    trigger,
  });
  const held = holdsAt(now, rowsOf(holds ?? [], project), null).filter(
    ({ item, human }) => human && waiting.delete(item),
  );
  const stuck = [...waiting.values()].flatMap(({ item, stages }) => {
    const latest = Math.max(...Object.values(stages).map(({ receipt }) => (receipt ? Date.parse(receipt.at) : 0)));
    const [stage, open] = Object.entries(stages).find(([, { status }]) => status !== "verified") ?? [];
    if (stages.publication?.status !== "verified" || open?.receipt?.result === "running" || now - latest < STUCK)
      return [];
    return [
      exception(
        item,
        `published, ${stage} pending: ${open?.reason}`,
        stage === "landing" ? "find what keeps it from landing" : `request its ${stage}`,
        "it lands",
      ),
    ];
  });
  return [
    ...held.map(({ item, lane, since, reason }) =>
      exception(
        item,
        `held in ${lane} since ${shortTime(since)}${reason ? ` (${reason})` : ""}`,
        "decide on the hold; it is no failure",
        "the hold ends",
      ),
    ),
    ...stuck.slice(0, MOST_STUCK_ITEMS),
  ];
}
