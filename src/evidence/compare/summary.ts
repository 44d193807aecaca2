import { shortTime } from "../../input/time.ts";
import { remedyForGap } from "../coverage.ts";
import { groupBy } from "../group.ts";
import { listOf } from "../phrases.ts";
import type { Comparison } from "../results.ts";
import type { Verdict } from "../status.ts";

const SAYINGS: [Verdict, (names: string) => string][] = [
  ["worse", (names) => `${names} got worse`],
  ["improved", (names) => `${names} improved`],
  ["unchanged", (names) => `${names} did not change`],
  ["inconclusive", (names) => `No change is shown for ${names}`],
  ["unknown", (names) => `The history has gaps for ${names}`],
];

/** A comparison's first two lines. */
export function summarize({ projects, coverage, windows }: Comparison): { answer: string; next: string } {
  const [gap] = coverage.gaps;
  if (gap && coverage.status === "unavailable") {
    return {
      answer: `Nothing could be compared. ${gap.host}: ${gap.cause}.`,
      next: "Close that gap, or choose windows that the history covers.",
    };
  }
  if (!windows.closed) {
    const closes = shortTime(Date.parse(windows.after.to));
    return {
      answer: `The verdict is pending: the after window is open until ${closes}.`,
      next: `Compare again after ${closes}. Until then the figures cover equal spans so far.`,
    };
  }
  if (projects.length === 0)
    return {
      answer: "No project ran in these windows.",
      next: gap ? `${gap.host}: ${gap.cause}.` : "Check the source, --at and --window.",
    };
  const by = groupBy(projects, ({ verdict }) => verdict);
  const names = (verdict: Verdict) => listOf((by.get(verdict) ?? []).map(({ project }) => project));
  const next = by.has("worse")
    ? `Look at what fails in ${names("worse")}.`
    : gap
      ? `${remedyForGap(gap)}: ${gap.cause}.`
      : by.has("improved")
        ? "A lower failure rate is not yet a recovery: verify checks the builds, the failure and the landings."
        : by.has("inconclusive")
          ? "Read the reasons below; where there is too little to tell, a longer --window helps."
          : "The rollout did not move the failure rate, so look for another cause.";
  return {
    answer: SAYINGS.filter(([verdict]) => by.has(verdict))
      .map(([verdict, say]) => `${say(names(verdict))}.`)
      .join(" "),
    next,
  };
}
