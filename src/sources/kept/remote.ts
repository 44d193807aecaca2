import { type Read, unread } from "../../evidence/read.ts";
import type { Attempt } from "../../evidence/rows.ts";
import { intersect, type Span, subtract } from "../../evidence/span.ts";
import { InputError, messageOf } from "../../input/error.ts";
import type { DatasetName, Datasets, Query, Reader, Surroundings } from "../source.ts";
import { asOf, clip, missing, overlay } from "./layers.ts";
import { ATTEMPT, type Shape, shapeOf, withTexts } from "./shapes.ts";
import { prefixOf, shelve, take } from "./shelf.ts";

export type Keeping = {
  /** Everything that decides which rows the reader returns: its URL, repository, branch, jobs. Never a token. */
  identity: unknown;
  /** How long after a moment the source may still add a row that starts then. */
  settlesAfter: number;
};

type Around = Pick<Surroundings, "now" | "replay" | "keep">;
type Download<T> = (query: Query) => Promise<Read<T>>;

/**
 * A remote reader that downloads a settled span once. A span is settled when it is older than `settlesAfter` and no
 * active attempt or open hold overlaps it. Questions by item go to the reader, since they are not about a span.
 */
export function keptReader(reader: Reader, keeping: Keeping, around: Around): Reader {
  const own = { ...keeping, identity: [keeping.identity, reader.host] };
  const kept = <D extends DatasetName>(dataset: D) => {
    const download = reader.read[dataset] as Download<Datasets[D]>;
    const bySpan = keptRows([dataset], shapeOf(dataset), download, own, around);
    return [dataset, (query: Query) => (query.items ? download(query) : bySpan(query))];
  };
  const read: Reader["read"] = Object.fromEntries((Object.keys(reader.read) as DatasetName[]).map(kept));
  if (reader.read.attempts) read.attempts = keptAttempts(reader.read.attempts, own, around);
  return { ...reader, read };
}

/** Attempts read with texts can answer a query without them, but not the other way round. */
function keptAttempts(download: Download<Attempt>, keeping: Keeping, around: Around): Download<Attempt> {
  const worded = keptRows(["attempts+texts"], ATTEMPT, download, keeping, around);
  const bare = keptRows(["attempts", "attempts+texts"], ATTEMPT, download, keeping, around);
  return async (query) => {
    const read = await (query.texts ? worded : bare)(query);
    return { ...read, rows: withTexts(read.rows, query.texts) };
  };
}

/** The same for rows of a source's own. It writes to the first of the named shelves, and reads them all. */
export function keptRows<T>(
  names: readonly [string, ...string[]],
  shape: Shape<T>,
  download: Download<T>,
  { identity, settlesAfter }: Keeping,
  around: Around,
): Download<T> {
  return async (query) => {
    const keep = await around.keep();
    const shelf = (name: string) => ({ keep, prefix: prefixOf("read", identity, name), shape, pinned: false });
    const shelved = overlay(
      names.flatMap((name) => take(shelf(name), query.span)),
      shape,
    );
    const held = around.replay ? asOf(shelved, around.now, shape) : shelved;
    const layers = [held];
    for (const span of missing({ ...held, serves: "all" }, query.span, query.projects ?? "all").reverse()) {
      const asked = { ...query, span };
      const read = await download(asked).catch((error: unknown) => {
        if (error instanceof InputError) throw error;
        return unread<T>(span, messageOf(error));
      });
      // A reader vouches for the span that it was asked about; rows beyond it may be incomplete.
      const fresh = { ...clip(read, span, shape), rows: read.rows };
      shelve(shelf(names[0]), settledPart(fresh, asked, shape, around.now - settlesAfter));
      layers.unshift(fresh);
    }
    return overlay(layers, shape);
  };
}

function settledPart<T>(read: Read<T>, { span, projects }: Query, shape: Shape<T>, settledTo: number): Read<T> {
  const open = (row: T) => shape.unsettled?.(row) ?? false;
  const unsettled: Span[] = [settledTo, ...read.rows.filter(open).map((row) => shape.extent(row).from)].map((from) => ({
    from,
    to: Number.POSITIVE_INFINITY,
  }));
  // Where nothing asked for is missing, the answer also holds for projects that the host does not serve.
  const whole = subtract(span, missing(read, span, projects)).map((part) => ({
    span: part,
    projects: projects?.length ? projects : ("all" as const),
  }));
  const covered = [...read.covered, ...whole].flatMap((each) =>
    subtract(each.span, unsettled).map((part) => ({ ...each, span: part })),
  );
  const rows = read.rows.filter((row) => covered.some((each) => intersect(each.span, shape.extent(row))));
  return { ...read, rows, covered };
}
