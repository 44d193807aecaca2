import { uncovered } from "./coverage.ts";
import { groupBy } from "./group.ts";
import type { Sample } from "./judge/trial.ts";
import type { HostRead } from "./read.ts";
import type { Attempt, Hold, Landing, Stay } from "./rows.ts";
import { type Span, subtract } from "./span.ts";

/** What was read of a source. Null is a dataset that it does not have. */
export type History = {
  attempts: HostRead<Attempt>[];
  /** With every earlier landing of the same items, so that an item's first can be told. */
  landings: HostRead<Landing>[] | null;
  stays: HostRead<Stay>[] | null;
  holds: HostRead<Hold>[] | null;
};

const grouped = new WeakMap<readonly object[], Map<string, unknown[]>>();

function byProject<T extends { project: string }>({ rows }: HostRead<T>): Map<string, T[]> {
  if (!grouped.has(rows))
    grouped.set(
      rows,
      groupBy(rows, (row) => row.project),
    );
  return grouped.get(rows) as Map<string, T[]>;
}

export function projectsIn(reads: readonly HostRead<{ project: string }>[]): string[] {
  return [...new Set(reads.flatMap((read) => [...byProject(read).keys()]))].sort();
}

/** One project's rows, from every host but those left out. */
export function rowsOf<T extends { project: string }>(
  reads: readonly HostRead<T>[],
  project: string,
  leftOut: readonly string[] = [],
): T[] {
  return ([] as T[]).concat(
    ...reads.filter(({ host }) => !leftOut.includes(host)).map((read) => byProject(read).get(project) ?? []),
  );
}

/** Oldest first, and in one order however the rows were spread over hosts. */
export function attemptsOf(
  reads: readonly HostRead<Attempt>[],
  project: string,
  leftOut: readonly string[] = [],
): Attempt[] {
  const order = (a: string | null, b: string | null) => (a === b ? 0 : (a ?? "") < (b ?? "") ? -1 : 1);
  return rowsOf(reads, project, leftOut).sort(
    (a, b) => a.started - b.started || order(a.item, b.item) || order(a.outcome, b.outcome),
  );
}

/** The attempts that started in a span, from a list that is oldest first. */
export function sampleOf(attempts: readonly Attempt[], span: Span): Sample<Attempt> {
  const firstAt = (instant: number) => {
    let [low, high] = [0, attempts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((attempts[middle] as Attempt).started < instant) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return { span, trials: attempts.slice(firstAt(span.from), firstAt(span.to)) };
}

/** How many attempts some rows stand for. */
export function attemptsIn(rows: readonly Attempt[]): number {
  return rows.reduce((sum, { count }) => sum + count, 0);
}

/** The longest end of a span that every host of the project covers. */
export function coveredEnd(reads: readonly HostRead<unknown>[], project: string, span: Span): Span {
  const gaps = reads.flatMap((read) => uncovered(read, project, [span]));
  return { from: gaps.reduce((from, gap) => Math.max(from, gap.to), span.from), to: span.to };
}

/** The hosts that may hold history in a span that was not read, as opposed to having none. */
export function hostsUnread(reads: readonly HostRead<unknown>[], project: string, span: Span): string[] {
  return reads
    .filter((read) => {
      const absent = read.causes.filter((cause) => cause.beforeHistory).map((cause) => cause.span);
      return uncovered(read, project, [span]).some((gap) => subtract(gap, absent).length > 0);
    })
    .map(({ host }) => host);
}
