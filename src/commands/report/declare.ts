import { type Coverage, coverageOf } from "../../evidence/coverage.ts";
import { countOf } from "../../evidence/phrases.ts";
import { perGroup } from "../../reports/totals.ts";
import type { Side } from "./gather.ts";

type Projects = readonly string[] | undefined;

/** Each window's reads answer for that window alone. */
function coverageOver(sides: readonly Side[], projects: Projects): Coverage {
  const gaps = sides.flatMap(({ reads, span }) => coverageOf(reads, [span], projects).gaps);
  const both = coverageOf(
    sides.flatMap(({ reads }) => reads),
    sides.map(({ span }) => span),
    projects,
  );
  return { ...both, gaps, status: gaps.length ? both.status : "complete" };
}

/** What a reader must know about the evidence before trusting a report of it. */
export function declared(sides: readonly Side[], projects: Projects, leftOut: (project: string | null) => string[]) {
  const reads = sides.flatMap((side) => side.reads);
  const { notes, ...coverage } = coverageOver(sides, projects);
  const files = reads.flatMap(({ host, rows }) =>
    rows
      .filter((row) => "malformed" in row)
      .map(({ malformed, legacy, places }) => ({ host, malformed, legacy, places })),
  );
  // Each read of a log counts its lines again.
  const skipped = perGroup(
    files.sort((a, b) => b.malformed - a.malformed),
    [({ host }) => host],
    (_, first) => first,
  );
  const served = projects ?? reads.flatMap<string | null>(({ serves }) => (serves === "all" ? [null] : serves));
  const unlike = [...new Set([...new Set(served)].flatMap(leftOut))];
  const unscoped =
    projects &&
    reads.some(({ rows }) => rows.some((row) => row.project === null && !("malformed" in row || "version" in row)));
  const cautions = [
    unlike.length > 0 &&
      `Left out of both windows, for the projects in which they have a gap and another host has none: ${unlike.join(", ")}.`,
    unscoped && "Some of this evidence names no project, so --project does not narrow it.",
    ...skipped.map(
      ({ host, malformed, places }) =>
        malformed > 0 &&
        `${host}: ${countOf(malformed, "malformed or cut-off line")} left out, first at ${places.join(", ")}.`,
    ),
    ...notes,
  ];
  return { coverage: { ...coverage, notes: [] }, skipped, cautions };
}
