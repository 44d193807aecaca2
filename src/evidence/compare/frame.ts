import { formatDuration } from "../../input/duration.ts";
import { coverageOf } from "../coverage.ts";
import { type History, projectsIn, rowsOf } from "../history.ts";
import type { HostRead } from "../read.ts";
import type { Comparison } from "../results.ts";
import { isoSpan, lengthOf, type Span, within } from "../span.ts";
import type { Windows } from "../windows.ts";

/** What was asked. Without `projects`, it is every project that had work. */
export type Question = {
  source: string;
  windows: Windows;
  projects: readonly string[] | undefined;
  inferred: string[];
};

/** The projects that were named, or else those with an attempt or a landing in the spans. */
export function projectsAsked(
  { projects }: Question,
  { attempts, landings }: History,
  spans: readonly Span[],
): string[] {
  if (projects) return [...projects];
  const inSpans = (instant: number) => spans.some((span) => within(span, instant));
  return projectsIn([...attempts, ...(landings ?? [])]).filter(
    (project) =>
      rowsOf(attempts, project).some(({ started }) => inSpans(started)) ||
      rowsOf(landings ?? [], project).some(({ at }) => inSpans(at)),
  );
}

/** What every answer declares: its source, its windows, and its coverage of the spans. */
export function frameOf(
  { source, windows, projects, inferred }: Question,
  history: History,
  spans: readonly Span[],
  more: readonly HostRead<unknown>[] = [],
): Omit<Comparison, "projects"> {
  const { before, after, closed, counted } = windows;
  return {
    source,
    windows: {
      before: isoSpan(before),
      after: isoSpan(after),
      closed,
      length: formatDuration(lengthOf(after)),
      so_far: closed ? null : { before: isoSpan(counted.before), after: isoSpan(counted.after) },
    },
    coverage: coverageOf([...history.attempts, ...(history.landings ?? []), ...more], spans, projects ?? "all"),
    inferred,
  };
}
