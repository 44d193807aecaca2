import { uncovered } from "../../evidence/coverage.ts";
import { includes, type Projects, type Read } from "../../evidence/read.ts";
import { intersect, type Span, union, within } from "../../evidence/span.ts";
import type { Shape } from "./shapes.ts";

type Covered = Read<never>["covered"];
type Named = { project?: string | null; item?: string | null };

/** One answer from several reads of one host, the newest first. Where two cover a row's start, the newer decides. */
export function overlay<T>(layers: readonly Read<T>[], shape: Shape<T>): Read<T> {
  const taken = new Map<string, T[]>();
  const rows: T[] = [];
  let covered: Covered = [];
  for (const layer of layers) {
    const candidates = layer.rows.filter((row) => !startsIn(covered, row, shape));
    for (const [name, versions] of byName(candidates, shape)) {
      const known = taken.get(name) ?? [];
      const added = known.length === 0 ? versions : beyond(known, versions, shape);
      taken.set(name, known.concat(added));
      for (const row of added) rows.push(row);
    }
    covered = joined([...covered, ...layer.covered]);
  }
  const notes = [...new Set(layers.flatMap((layer) => layer.notes ?? []))];
  return {
    rows: rows.sort((a, b) => shape.extent(a).from - shape.extent(b).from),
    covered,
    causes: layers.flatMap((layer) => layer.causes),
    serves: served(layers),
    ...(notes.length ? { notes } : {}),
  };
}

/** The part of a read that a query for `span` would have returned. */
export function clip<T>(read: Read<T>, span: Span, shape: Shape<T>): Read<T> {
  const inside = <E extends { span: Span }>(entries: E[]) =>
    entries.flatMap((entry) => {
      const part = intersect(entry.span, span);
      return part ? [{ ...entry, span: part }] : [];
    });
  const rows = read.rows.filter((row) => intersect(shape.extent(row), span));
  return { ...read, rows, covered: inside(read.covered), causes: inside(read.causes) };
}

/** What a replay at `now` may see. */
export function asOf<T>(read: Read<T>, now: number, shape: Shape<T>): Read<T> {
  const past = clip(read, { from: Number.NEGATIVE_INFINITY, to: now }, shape);
  return { ...past, rows: past.rows.map((row) => shape.asOf?.(row, now) ?? row) };
}

/** The parts of `span` that a read leaves unknown for any of the projects, or without them for any that it serves. */
export function missing(read: Read<unknown>, span: Span, projects: Projects = read.serves): Span[] {
  const asked = projects === "all" || projects.length === 0 ? [null] : projects;
  return union(asked.flatMap((project) => uncovered({ ...read, host: "" }, project, [span])));
}

function startsIn<T>(covered: Covered, row: T, shape: Shape<T>): boolean {
  const { project } = row as Named;
  const { from } = shape.extent(row);
  return covered.some(
    ({ span, projects }) => within(span, from) && (typeof project !== "string" || includes(projects, project)),
  );
}

/** Rows have no ids, so versions of one are recognised by what never changes. */
function byName<T>(rows: readonly T[], shape: Shape<T>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const row of rows) {
    const name = `${shape.extent(row).from} ${(row as Named).project} ${(row as Named).item}`;
    const group = groups.get(name);
    if (group) group.push(row);
    else groups.set(name, [row]);
  }
  return groups;
}

/** The older rows that are no version of a newer one. Each newer row accounts for one, the most alike first. */
function beyond<T>(newer: readonly T[], older: readonly T[], shape: Shape<T>): T[] {
  const unsettled = (row: T) => Number(shape.unsettled?.(row) ?? false);
  const unmatched = [...newer];
  let left = older.toSorted((a, b) => unsettled(b) - unsettled(a));
  for (const likeness of [(row: T) => JSON.stringify(row), (row: T) => shape.extent(row).to, () => null]) {
    left = left.filter((row) => {
      const own = likeness(row);
      const index = unmatched.findIndex((other) => likeness(other) === own);
      if (index >= 0) unmatched.splice(index, 1);
      return index < 0;
    });
  }
  return left;
}

function joined(covered: Covered): Covered {
  const groups = new Map<string, { projects: Projects; spans: Span[] }>();
  for (const { span, projects } of covered) {
    const group = groups.get(JSON.stringify(projects)) ?? { projects, spans: [] };
    groups.set(JSON.stringify(projects), group);
    group.spans.push(span);
  }
  return [...groups.values()].flatMap(({ projects, spans }) => union(spans).map((span) => ({ span, projects })));
}

/** A layer that read nothing knows nothing about who is served, unless no layer does better. */
function served(layers: readonly Read<unknown>[]): Projects {
  const informed = layers.filter((layer) => layer.covered.length > 0 || layer.serves !== "all");
  if (informed.length === 0 || informed.some((layer) => layer.serves === "all")) return "all";
  return [...new Set(informed.flatMap((layer) => layer.serves))].sort();
}
