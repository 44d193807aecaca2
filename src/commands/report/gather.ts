import { uncovered } from "../../evidence/coverage.ts";
import { type HostRead, includes } from "../../evidence/read.ts";
import { lengthOf, type Span, subtract, union } from "../../evidence/span.ts";
import { MINUTE, SECOND } from "../../input/duration.ts";
import { nearest, pickName } from "../../input/suggest.ts";
import { inSpan } from "../../reports/datasets.ts";
import { firstMerges } from "../../reports/merges.ts";
import type { Input, InputName, Inputs, Report } from "../../reports/report.ts";
import { sum } from "../../reports/totals.ts";
import { readSpans, type Scope } from "../evidence/reading.ts";

type Entry = Inputs[InputName];
type Read = HostRead<Entry> & { dataset: InputName };

/** What one window's reads gave. `earlier` is what any host knew of its merges before it began. */
export type Side = { span: Span; reads: Read[]; earlier: Inputs["merges"][] };

/** Less than this, as one unreadable row leaves, is declared but does not make two windows unlike. */
const SLIGHT = MINUTE;

const gaveNothing = ({ rows, covered }: Read) => rows.length === 0 && covered.length === 0;

async function readSide(report: Report, scope: Scope, span: Span): Promise<Side> {
  const datasets = [...report.datasets, ...(report.optional ?? [])];
  const all = await Promise.all(
    datasets.map(async (dataset) => {
      const readers = scope.source.readers.filter(({ read }) => read[dataset] || report.datasets.includes(dataset));
      const reads = await readSpans({ ...scope, source: { ...scope.source, readers } }, dataset, [span], {
        sums: report.sums,
      });
      return (reads ?? []).map((read): Read => ({ ...read, dataset }));
    }),
  );
  const reads = all.flat();
  const earlier = await earlierMerges(reads, scope, span);
  // Half of a host's evidence, such as its merges without its spend, would give a wrong ratio.
  const failures = reads.filter((read) => report.datasets.includes(read.dataset) && gaveNothing(read));
  const whole = reads.map((read) => {
    const failure = failures.find(({ host }) => host === read.host);
    return failure ? { ...failure, dataset: read.dataset } : read;
  });
  return { span, reads: whole, earlier };
}

/** Empties the read of a host whose earlier merges cannot be read, since nothing then tells which are first. */
async function earlierMerges(reads: Read[], scope: Scope, span: Span): Promise<Side["earlier"]> {
  const merges = reads.filter(({ dataset }) => dataset === "merges");
  const items = merges.flatMap(({ rows }) => rows as Side["earlier"]);
  if (items.length === 0) return [];
  const found = (await readSpans(scope, "merges", [{ from: span.from - SECOND, to: span.from }], { items })) ?? [];
  for (const [index, read] of merges.entries()) {
    const failure = found[index]?.causes.find(({ beforeHistory }) => !beforeHistory);
    if (failure && !gaveNothing(read)) {
      Object.assign(read, {
        rows: [],
        covered: [],
        causes: [{ span, cause: `its earlier merges are unread: ${failure.cause}` }],
      });
    }
  }
  return found.flatMap(({ rows }) => rows);
}

/** Reads each window, and gives the projects asked for in the source's own spelling. */
export async function readSides(
  report: Report,
  scope: Scope,
  spans: readonly Span[],
): Promise<{ sides: Side[]; projects: Scope["projects"] }> {
  const read = async (projects: Scope["projects"]) => ({
    projects,
    sides: await Promise.all(spans.map((span) => readSide(report, { ...scope, projects }, span))),
  });
  const first = await read(scope.projects);
  if (!scope.projects) return first;
  const reads = first.sides.flatMap((side) => side.reads);
  const named = reads.flatMap(({ serves, rows }) =>
    serves === "all" ? rows.flatMap(({ project }) => project ?? []) : serves,
  );
  const known = [...new Set(named)].sort();
  // A host that does not list its projects may serve one that no row names.
  const open = reads.some(({ serves }) => serves === "all");
  const projects = [
    ...new Set(scope.projects.map((name) => (open && !nearest(name, known) ? name : pickName("project", name, known)))),
  ];
  return projects.every((name) => scope.projects?.includes(name)) ? { ...first, projects } : read(projects);
}

/** For two windows, the hosts that a project's figures leave out: those with a gap, while another host has none. */
export function unlikeHosts(report: Report, sides: readonly Side[]): (project: string | null) => string[] {
  const reads = sides.flatMap(({ span, reads: own }) =>
    own.filter(({ dataset }) => report.datasets.includes(dataset)).map((read) => ({ read, span })),
  );
  return remembering((project) => {
    if (sides.length === 1) return [];
    const serving = reads.filter(({ read }) => project === null || includes(read.serves, project));
    const gapped = new Set(
      serving
        .filter(({ read, span }) => sum(uncovered(read, project, [span]), lengthOf) > SLIGHT)
        .map(({ read }) => read.host),
    );
    return serving.some(({ read }) => !gapped.has(read.host)) ? [...gapped] : [];
  });
}

function remembering<T>(work: (project: string | null) => T): (project: string | null) => T {
  const known = new Map<string | null, T>();
  return (project) => {
    if (!known.has(project)) known.set(project, work(project));
    return known.get(project) as T;
  };
}

/** What a report works on: the rows of the window and its projects, from the hosts that gave any evidence. */
export function inputOf(
  report: Report,
  { span, reads, earlier }: Side,
  projects: Scope["projects"],
  leftOut: (project: string | null) => string[],
): Omit<Input, "rates" | "deployed"> {
  const datasets = [...report.datasets, ...(report.optional ?? [])];
  const byDataset = (rowsOf: (dataset: InputName) => Entry[]) =>
    Object.fromEntries(datasets.map((dataset) => [dataset, rowsOf(dataset)])) as Input["rows"];
  const counts = (host: string) => (row: Entry) =>
    (row.project === null || !projects || projects.includes(row.project)) &&
    (!("at" in row) || inSpan(row, span)) &&
    !leftOut(row.project).includes(host);
  const hosts = [...new Set(reads.filter((read) => !gaveNothing(read)).map(({ host }) => host))].map((host) => ({
    host,
    rows: byDataset(
      (dataset) =>
        reads.find((read) => read.host === host && read.dataset === dataset)?.rows.filter(counts(host)) ?? [],
    ),
  }));
  const rows = byDataset((dataset) => ([] as Entry[]).concat(...hosts.map((host) => host.rows[dataset])));
  if (datasets.includes("merges")) rows.merges = firstMerges([...earlier, ...rows.merges], span);
  const gaps = remembering((project) => {
    const serving = reads.filter(({ serves }) => project === null || includes(serves, project));
    const missed = serving.map((read) => uncovered(read, project, [span]));
    return {
      some: union(missed.flat()),
      all: subtract(
        span,
        missed.flatMap((own) => subtract(span, own)),
      ),
    };
  });
  return { span, projects: projects ?? [], rows, hosts, gaps };
}
