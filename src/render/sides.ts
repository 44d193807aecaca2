import type { ProjectComparison, Side } from "../evidence/results.ts";
import { MINUTE, roughDuration } from "../input/duration.ts";
import type { Chart } from "./chart.ts";

/** The entries of a record on both sides, such as `failure_classes`, in the order of the before side. */
export function paired({ before, after }: ProjectComparison, key: "failure_classes" | "stages" | "holds") {
  const entry = (side: Side, name: string) =>
    side[key] && Object.hasOwn(side[key], name) ? side[key][name] : key === "stages" ? null : 0;
  return Object.keys({ ...before[key], ...after[key] }).map((name) => ({
    name,
    before: entry(before, name),
    after: entry(after, name),
  }));
}

/** Failed attempts over all attempts in each slice of both windows, with an empty slot that marks the rollout. */
export function chartOf({ project, slices }: ProjectComparison): Chart | null {
  const [first] = slices;
  const length = first ? Date.parse(first.to) - Date.parse(first.from) : 0;
  if (length < MINUTE || slices.every(({ attempts }) => attempts === 0)) return null;
  const half = slices.length / 2;
  const marked = <T>(values: T[], mark: T) => values.toSpliced(half, 0, mark);
  const top = Math.max(...slices.map(({ attempts }) => attempts));
  return {
    title: `${project.slice(0, 24)}: failed (red) of all, per ${roughDuration(length)}`,
    labels: marked(
      slices.map((_, index) => (index < half ? `−${half - index}` : `+${index - half + 1}`)),
      "fix",
    ),
    unit: "attempts",
    series: [
      {
        kind: "bar",
        color: "#afb8c1",
        values: marked(
          slices.map(({ attempts }) => attempts),
          0,
        ),
      },
      {
        kind: "bar",
        color: "#cf222e",
        values: marked(
          slices.map(({ failed }) => failed),
          0,
        ),
      },
      {
        kind: "bar",
        color: "#0969da",
        values: marked(
          slices.map(() => 0),
          top,
        ),
      },
    ],
  };
}
