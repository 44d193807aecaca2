import { projectsIn } from "../../evidence/history.ts";
import type { HostRead } from "../../evidence/read.ts";
import type { Attempt } from "../../evidence/rows.ts";
import type { Span } from "../../evidence/span.ts";
import { InputError } from "../../input/error.ts";
import { nearest, pickName } from "../../input/suggest.ts";
import { readAll } from "../../sources/read.ts";
import type { DatasetName, Datasets, Query, Source } from "../../sources/source.ts";

/** What to read, and of whom nothing more is expected. */
export type Scope = { source: Source; projects: readonly string[] | undefined; retired: readonly string[] };

/** A dataset over spans that are in order and apart. A row that reaches into a later span comes once. */
export async function readSpans<D extends DatasetName>(
  scope: Scope,
  dataset: D,
  spans: readonly Span[],
  query: Omit<Query, "span"> = {},
): Promise<HostRead<Datasets[D]>[] | null> {
  const { source, projects, retired } = scope;
  let joined: HostRead<Datasets[D]>[] | null = null;
  let laterFrom = 0;
  for (const span of spans.toReversed()) {
    const found = await readAll(source, dataset, { span, projects, ...query });
    if (!found) return null;
    const reads = found.map((read) =>
      retired.includes(read.host) ? { ...read, covered: [{ span, projects: "all" as const }], causes: [] } : read,
    );
    joined = joined ? joinEarlier(reads, joined, laterFrom) : reads;
    laterFrom = span.from;
  }
  return joined;
}

function joinEarlier<T>(earlier: HostRead<T>[], later: HostRead<T>[], laterFrom: number): HostRead<T>[] {
  const endOf = (row: T) => {
    const { ended, until } = row as { ended?: number | null; until?: number | null };
    return until === null ? Number.POSITIVE_INFINITY : (until ?? ended ?? 0);
  };
  return later.map((read, index) => {
    const { rows, covered, causes, notes = [] } = earlier[index] as HostRead<T>;
    return {
      ...read,
      rows: rows.filter((row) => endOf(row) <= laterFrom).concat(read.rows),
      covered: [...covered, ...read.covered],
      causes: [...causes, ...read.causes],
      notes: [...notes, ...(read.notes ?? [])],
    };
  });
}

/** Adds the attempts of some projects in a span that ends where `reads` begin. */
export async function withEarlier(
  reads: HostRead<Attempt>[],
  scope: Scope,
  projects: string[],
  span: Span,
  texts: boolean,
): Promise<HostRead<Attempt>[]> {
  const earlier = (await readSpans({ ...scope, projects }, "attempts", [span], { texts })) ?? [];
  const wanted = new Set(projects);
  const narrowed = earlier.map((read) => ({
    ...read,
    rows: read.rows.filter(({ project }) => wanted.has(project)),
    // A reader vouches only for the projects that it was asked about.
    covered: read.covered.map((each) => ({
      ...each,
      projects: each.projects === "all" ? projects : each.projects.filter((name) => wanted.has(name)),
    })),
  }));
  return joinEarlier(narrowed, reads, span.to);
}

/** The attempts of the projects as typed, and those projects in the source's own spelling. */
export async function readAttempts(
  scope: Scope,
  spans: readonly Span[],
  texts: boolean,
): Promise<{ reads: HostRead<Attempt>[]; projects: Scope["projects"] }> {
  const read = async (projects: Scope["projects"]) => {
    const reads = await readSpans({ ...scope, projects }, "attempts", spans, { texts });
    if (!reads)
      throw new InputError(`The source ${scope.source.name} records no attempts. Choose another with --source.`);
    return reads;
  };
  const namesIn = (reads: HostRead<Attempt>[]) =>
    [...new Set([...projectsIn(reads), ...reads.flatMap(({ serves }) => (serves === "all" ? [] : serves))])].sort();
  let reads = await read(scope.projects);
  if (!scope.projects) return { reads, projects: undefined };
  let known = namesIn(reads);
  if (!scope.projects.every((name) => known.includes(name))) {
    reads = await read(undefined);
    known = namesIn(reads);
  }
  // A host that could not be read may serve a project that no other does.
  const blind = reads.some(
    ({ serves, covered, causes }) =>
      serves === "all" && covered.length === 0 && !causes.every((each) => each.beforeHistory),
  );
  const projects = [
    ...new Set(
      scope.projects.map((name) => (blind && !nearest(name, known) ? name : pickName("project", name, known))),
    ),
  ];
  return {
    projects,
    reads: reads.map((each) => ({ ...each, rows: each.rows.filter(({ project }) => projects.includes(project)) })),
  };
}
