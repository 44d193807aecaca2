import { createHash } from "node:crypto";
import * as z from "zod";
import { type Read, unread } from "../../evidence/read.ts";
import type { Span } from "../../evidence/span.ts";
import { clip, missing } from "../kept/layers.ts";
import { shapeOf } from "../kept/shapes.ts";
import type { DatasetName, Datasets } from "../source.ts";
import { type DayRead, dayRead, flawIn, ROWS } from "./protocol.ts";

type Page = { digest: string; rows: unknown[]; bytes: number };

/** A day of one dataset, ready to send. `open`: a later read may differ. */
export type Parcel = { read: DayRead; pages: Page[]; open: boolean };

/** Small, because the server checks and stores a request on the thread that acknowledges webhooks. */
const BATCH_BYTES = 128 * 1024;

/** Redacts a day's rows and cuts them into pages in time order, so that a growing day changes only its last ones. */
export function parcelOf<D extends DatasetName>(dataset: D, day: Span, whole: Read<Datasets[D]>, now: number): Parcel {
  const shape = shapeOf(dataset);
  const asked = { from: day.from, to: Math.min(day.to, now) };
  const { rows, ...rest } = clip(whole, asked, shape);
  const safe = z.array(ROWS[dataset]).safeParse(rows.sort((a, b) => shape.extent(a).from - shape.extent(b).from));
  if (!safe.success)
    return parcelOf(dataset, day, unread(asked, `it cannot push ${dataset} row ${flawIn(safe.error)}`), now);
  const pages = batches(safe.data, (row) => Buffer.byteLength(JSON.stringify(row)), 5000).map((batch): Page => {
    const json = JSON.stringify(batch);
    const digest = createHash("sha256").update(json).digest("hex").slice(0, 32);
    return { digest, rows: batch, bytes: Buffer.byteLength(json) };
  });
  const lost = rest.causes.filter((each) => each.beforeHistory).map(({ span }) => ({ span, projects: "all" as const }));
  const gaps = missing({ ...whole, covered: [...rest.covered, ...lost] }, asked);
  return {
    read: dayRead.parse({
      dataset,
      day: day.from,
      read_at: now,
      covered: rest.covered,
      causes: rest.causes.slice(0, 100),
      notes: rest.notes?.slice(0, 20) ?? [],
      pages: pages.map(({ digest }) => digest),
    }),
    pages,
    open: gaps.length > 0 || rows.some((row) => shape.unsettled?.(row) || shape.extent(row).to >= now),
  };
}

/** Consecutive groups of at most `most` things and, unless one thing alone is larger, `BATCH_BYTES`. */
export function batches<T>(things: readonly T[], bytesOf: (thing: T) => number, most: number): T[][] {
  const groups: T[][] = [];
  let room = 0;
  for (const thing of things) {
    const [bytes, last] = [bytesOf(thing), groups.at(-1)];
    if (last && bytes <= room && last.length < most) last.push(thing);
    else {
      groups.push([thing]);
      room = BATCH_BYTES;
    }
    room -= bytes;
  }
  return groups;
}
