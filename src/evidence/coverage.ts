import { iso, shortTime } from "../input/time.ts";
import { type HostRead, includes, type Projects } from "./read.ts";
import { type IsoSpan, intersect, isoSpan, type Span, subtract, union } from "./span.ts";

/** `lost`: it lies before the host's history, so no later read can close it. */
export type Gap = IsoSpan & { host: string; projects: Projects; cause: string; cursor: string; lost?: true };

export type Coverage = {
  status: "complete" | "partial" | "unavailable";
  gaps: Gap[];
  /** Each host and how far it was read; null if not at all. */
  hosts: { host: string; cursor: string | null }[];
  notes: string[];
};

type Reads = readonly HostRead<unknown>[];

/** The parts of `asked` that a host serving the project did not cover. A null project means one that nobody named. */
export function uncovered(read: HostRead<unknown>, project: string | null, asked: readonly Span[]): Span[] {
  if (project !== null && !includes(read.serves, project)) return [];
  const covered = read.covered
    .filter(({ projects }) => (project === null ? projects === "all" : includes(projects, project)))
    .map(({ span }) => span);
  return union(asked).flatMap((span) => subtract(span, covered));
}

/** The hosts that leave some of `asked` unknown for a project. */
export function hostsWithGaps(reads: Reads, project: string, asked: readonly Span[]): string[] {
  return [...new Set(reads.filter((read) => uncovered(read, project, asked).length > 0).map((read) => read.host))];
}

/** Declares what `reads` leave unknown of `asked`, for the given projects or, with "all", for any. */
export function coverageOf(reads: Reads, asked: readonly Span[], projects: Projects = "all"): Coverage {
  const gaps = new Map(reads.flatMap((read) => gapsOf(read, asked, projects)).map((gap) => [JSON.stringify(gap), gap]));
  const reached = new Map<string, number>();
  for (const { host, covered } of reads) {
    reached.set(
      host,
      covered.reduce((end, { span }) => Math.max(end, span.to), reached.get(host) ?? 0),
    );
  }
  const anyRead = reads.some(
    ({ rows, covered }) => rows.length > 0 || covered.some(({ span }) => asked.some((each) => intersect(span, each))),
  );
  return {
    status: reads.length > 0 && gaps.size === 0 ? "complete" : anyRead ? "partial" : "unavailable",
    gaps: [...gaps.values()],
    hosts: [...reached].map(([host, end]) => ({ host, cursor: end ? iso(end) : null })),
    notes: [...new Set(reads.flatMap((read) => read.notes ?? []))],
  };
}

export function remedyForGap({ host, to, lost }: Gap): string {
  return lost
    ? `Choose windows that begin after ${shortTime(Date.parse(to))}, where the gap on ${host} ends`
    : `Close the gap in the history of ${host}`;
}

function gapsOf(read: HostRead<unknown>, asked: readonly Span[], projects: Projects): Gap[] {
  const named = projects === "all" ? read.serves : projects;
  const touched = new Map<string, { span: Span; projects: string[] }>();
  for (const project of named === "all" || named.length === 0 ? [null] : named) {
    for (const span of uncovered(read, project, asked)) {
      const entry = touched.get(`${span.from} ${span.to}`) ?? { span, projects: [] };
      touched.set(`${span.from} ${span.to}`, entry);
      if (project !== null) entry.projects.push(project);
    }
  }
  return [...touched.values()].map(({ span, projects: names }) => {
    const causes = read.causes.filter((each) => intersect(each.span, span));
    return {
      host: read.host,
      projects: names.length ? names : "all",
      ...isoSpan(span),
      cause: [...new Set(causes.map((each) => each.cause))].slice(0, 3).join("; ") || "the source did not cover it",
      cursor: causes.find((each) => each.cursor)?.cursor ?? iso(span.from),
      ...(causes.length > 0 && causes.every(({ beforeHistory }) => beforeHistory) && { lost: true as const }),
    };
  });
}
