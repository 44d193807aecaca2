import { type Read, unread } from "../../evidence/read.ts";
import { type Attempt, type Item, itemKey } from "../../evidence/rows.ts";
import { intersect, type Span } from "../../evidence/span.ts";
import { InputError, messageOf } from "../../input/error.ts";
import type { Keep } from "../../store/kept.ts";
import { readAll } from "../read.ts";
import type { Datasets, Query, Reader, Source, Surroundings } from "../source.ts";
import { asOf, clip, missing, overlay } from "./layers.ts";
import { shapeOf, withTexts } from "./shapes.ts";
import { prefixOf, type Shelf, shelve, take } from "./shelf.ts";

const PINNED = ["attempts", "landings", "stays", "holds"] as const;
type Pinned = (typeof PINNED)[number];

/** A history this dense stays in its own engine. */
const MOST_ROWS = 200_000;

const NOTE = "Part of this history is no longer in the source, and comes from the copy kept at the rollout.";

/** `place` tells a host from another of the same name, in another configuration. */
type PlacedReader = Reader & { place?: unknown };
type Around = Pick<Surroundings, "now" | "replay" | "keep">;

/** Pins what every host covers of a span, for when the source has pruned it. Gives the hosts not pinned in full. */
export async function keepSpan(
  source: Source,
  span: Span,
  projects: readonly string[] | undefined,
  keep: Keep,
): Promise<string[]> {
  const query = { span, texts: true, ...(projects?.length ? { projects } : {}) };
  const incomplete = new Set<string>();
  const pin = async <D extends Pinned>(dataset: D) => {
    const reads = await readAll(source, dataset, query);
    for (const [index, reader] of source.readers.entries()) {
      const read = reads?.[index];
      if (!read || !reader.read[dataset]) continue;
      const fits = read.rows.length <= MOST_ROWS;
      if (fits) shelve(shelfOf(source, reader, dataset, keep), clip(read, span, shapeOf(dataset)));
      if (!fits || missing(read, span, query.projects).length > 0) incomplete.add(reader.host);
    }
  };
  for (const dataset of PINNED) await pin(dataset);
  return [...incomplete];
}

/** Answers from what `keepSpan` pinned wherever the source itself leaves a gap. */
export function withPinned(source: Source, placeOf: (host: string) => unknown, around: Around): Source {
  const readers = source.readers.map((reader): PlacedReader => {
    const placed = { ...reader, place: placeOf(reader.host) };
    const backed = <D extends Pinned>(dataset: D) => {
      const live = reader.read[dataset] as ((query: Query) => Promise<Read<Datasets[D]>>) | undefined;
      const shelf = async () => shelfOf(source, placed, dataset, await around.keep());
      return live ? [[dataset, (query: Query) => readOrRecall(dataset, live, shelf, query, around)]] : [];
    };
    return { ...placed, read: { ...reader.read, ...Object.fromEntries(PINNED.flatMap(backed)) } };
  });
  return { ...source, readers };
}

function shelfOf<D extends Pinned>(source: Source, reader: PlacedReader, dataset: D, keep: Keep): Shelf<Datasets[D]> {
  const prefix = prefixOf("pinned", [source.name, reader.host, reader.place], dataset);
  return { keep, prefix, shape: shapeOf(dataset), pinned: true };
}

async function readOrRecall<D extends Pinned>(
  dataset: D,
  live: (query: Query) => Promise<Read<Datasets[D]>>,
  openShelf: () => Promise<Shelf<Datasets[D]>>,
  query: Query,
  around: Around,
): Promise<Read<Datasets[D]>> {
  const read = await live(query).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    return unread<Datasets[D]>(query.span, messageOf(error));
  });
  const gaps = missing(read, { from: query.span.from, to: Math.min(query.span.to, around.now) }, query.projects);
  // Without a store nothing was pinned, and the gap stands as the source gave it.
  const shelf = gaps.length > 0 ? await openShelf().catch(() => null) : null;
  if (!shelf) return read;
  const { shape } = shelf;
  const held = overlay(take(shelf, query.span), shape);
  if (!held.covered.some(({ span }) => gaps.some((gap) => intersect(span, gap)))) return read;
  const recalled = around.replay ? asOf(held, around.now, shape) : held;
  if (dataset === "attempts") recalled.rows = withTexts(recalled.rows as Attempt[], query.texts) as Datasets[D][];
  if (!query.items) return overlay([read, { ...recalled, notes: [NOTE] }], shape);
  // A pinned span cannot vouch for an item's whole history, so it adds rows but no coverage.
  const wanted = new Set(query.items.map(itemKey));
  const rows = recalled.rows.filter((row) => wanted.has(itemKey(row as Item)));
  return { ...read, rows: overlay([read, { ...recalled, rows }], shape).rows };
}
