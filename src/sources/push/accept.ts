import * as z from "zod";
import type { Read } from "../../evidence/read.ts";
import type { Item } from "../../evidence/rows.ts";
import { intersect } from "../../evidence/span.ts";
import { MINUTE } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import type { Keep } from "../../store/kept.ts";
import { missing } from "../kept/layers.ts";
import { dayOf, keyOf } from "../kept/shelf.ts";
import { expirePushed } from "./expiry.ts";
import { itemDaysKeys, pagesPrefix, readsPrefix, type Sender, standingKey } from "./keys.ts";
import {
  type Answer,
  BY_ITEM,
  DATASETS,
  type DayRead,
  flawIn,
  type Message,
  message,
  ROWS,
  type Standing,
  VERSION,
} from "./protocol.ts";

const CLOCK_SLACK = MINUTE;
const PINNED = { pinned: true };

/** Takes one message of a push into `keep`. One that is refused throws an InputError, and its writes must be dropped. */
export function accept(body: unknown, sender: Sender, keep: Keep, now: number): Answer<Message["kind"]> {
  if ((body as { version?: unknown } | null)?.version !== VERSION) {
    throw new InputError(`This server reads pushes of version ${VERSION}. Run the same release on the host and here.`);
  }
  const said = parsed(message, body);
  const held = () => keep.get<Standing>(standingKey(sender)) ?? null;
  switch (said.kind) {
    case "hello":
      return { ...sender, datasets: DATASETS, standing: held() };
    case "offer":
      return { wanted: said.days.map((read) => offer(read, sender, keep, now)) };
    case "pages":
      for (const { dataset, day, digest, rows } of said.pages) {
        const safe = parsed(z.array(ROWS[dataset]), rows, `${dataset} row `);
        const own = dataset === "attempts" ? safe.map((row) => ({ ...row, host: sender.host })) : safe;
        keep.put(pagesPrefix(sender, dataset, day) + digest, own, PINNED);
        if (BY_ITEM.includes(dataset)) noteItems(safe as Item[], day, sender, keep);
      }
      return {};
    case "done": {
      const { kind: _kind, ...standing } = said;
      const [readAt, { observed }] = [checkedTime(standing.cursor.read_at, now), standing.readback];
      standing.readback.observed = observed === null ? null : Math.min(observed, readAt);
      if (standing.cursor.swept_at !== held()?.cursor.swept_at) expirePushed(keep, now);
      if (standing.cursor.read_at >= (held()?.cursor.read_at ?? 0)) keep.put(standingKey(sender), standing, PINNED);
      return {};
    }
  }
}

function noteItems(items: readonly Item[], day: number, sender: Sender, keep: Keep): void {
  for (const key of new Set(items.map(itemDaysKeys(sender)))) {
    const days = keep.get<number[]>(key) ?? [];
    if (!days.includes(day)) keep.put(key, [...days, day], PINNED);
  }
}

function parsed<T>(schema: z.ZodType<T>, value: unknown, place = ""): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new InputError(`The push is not valid at ${place}${flawIn(result.error)}.`);
  return result.data;
}

/** A time ahead of ours would claim coverage of the future, and outrank every honest push until then. */
function checkedTime(readAt: number, now: number): number {
  if (readAt > now + CLOCK_SLACK) {
    throw new InputError(`The host's clock says ${iso(readAt)}, and the server's ${iso(now)}. Set the clocks.`);
  }
  return Math.min(readAt, now);
}

/** Stores a day's read if all its pages are here; otherwise gives those that are not. */
function offer(read: DayRead, sender: Sender, keep: Keep, now: number): string[] {
  const day = dayOf(read.day);
  const known = { from: day.from, to: Math.min(day.to, checkedTime(read.read_at, now)) };
  const key = keyOf(readsPrefix(sender, read.dataset), day);
  const earlier = keep.get<DayRead[]>(key) ?? [];
  if (earlier.some((each) => each.read_at > read.read_at)) return [];

  const prefix = pagesPrefix(sender, read.dataset, read.day);
  const stored = new Set(keep.keys(prefix).map((each) => each.slice(prefix.length)));
  const wanted = read.pages.filter((digest) => !stored.has(digest));
  if (wanted.length > 0) return wanted;

  const covered = read.covered.flatMap(({ span, projects }) => {
    const part = intersect(span, known);
    return part ? [{ span: part, projects }] : [];
  });
  // An earlier read stays while it alone covers something, such as what the host has pruned since.
  let reads = [{ ...read, covered }, ...earlier];
  for (const each of earlier.toReversed()) {
    const others = reads.filter((other) => other !== each);
    if (adds(each, others)) continue;
    reads = others;
  }
  keep.put(key, reads, PINNED);
  const used = new Set(reads.flatMap(({ pages }) => pages));
  for (const digest of stored) if (!used.has(digest)) keep.delete(prefix + digest);
  return [];
}

function adds(read: DayRead, others: readonly DayRead[]): boolean {
  const rest: Read<never> = { rows: [], covered: others.flatMap(({ covered }) => covered), causes: [], serves: "all" };
  return read.covered.some(({ span, projects }) => missing(rest, span, projects).length > 0);
}
