import type { DetentConfig, DetentHost } from "../../config/sources/detent.ts";
import { type Cause, type Projects, type Read, unread } from "../../evidence/read.ts";
import { type Attempt, type Item, itemKey, type Readback } from "../../evidence/rows.ts";
import { intersect } from "../../evidence/span.ts";
import { iso, shortTime } from "../../input/time.ts";
import type { Keep } from "../../store/kept.ts";
import { asOf, clip, overlay } from "../kept/layers.ts";
import { shapeOf, withTexts } from "../kept/shapes.ts";
import { dayOf, keyOf, keysIn } from "../kept/shelf.ts";
import type { DatasetName, Datasets, Query, Reader, Surroundings } from "../source.ts";
import { heldFrom } from "./expiry.ts";
import { itemDaysKeys, pagesPrefix, readsPrefix, type Sender, standingKey } from "./keys.ts";
import type { DayRead, Standing } from "./protocol.ts";

type Around = Pick<Surroundings, "now" | "replay" | "keep">;
type Pushed = { sender: Sender; standing: Standing; serves: Projects; keep: Keep; around: Around };

/** What a host that has never pushed is expected to supply. */
const EXPECTED = ["attempts", "landings", "receipts", "stays", "holds", "signals"];
const NEVER = "it has not completed a push; run recovery push there";

/** The hosts that push their history, read from what they sent. */
export async function pushedReaders(source: string, config: DetentConfig, around: Around): Promise<Reader[]> {
  const keep = await around.keep();
  return Object.entries(config.hosts).flatMap(([host, own]) =>
    own.push_token_env ? [pushedReader({ source, host }, own, keep, around)] : [],
  );
}

function pushedReader(sender: Sender, config: DetentHost, keep: Keep, around: Around): Reader {
  const standing = keep.get<Standing>(standingKey(sender));
  const known = [
    ...new Set([...(config.projects ?? []), ...(standing?.serves === "all" ? [] : (standing?.serves ?? []))]),
  ];
  const serves = known.length ? known : "all";
  const read = async (dataset: DatasetName, query: Query) =>
    standing
      ? readPushed(dataset, query, { sender, standing, serves, keep, around })
      : unread(query.span, NEVER, serves);
  const supplied = (standing ? Object.keys(standing.cursor.revisit) : EXPECTED) as DatasetName[];
  return {
    host: sender.host,
    read: Object.fromEntries(supplied.map((dataset) => [dataset, (query: Query) => read(dataset, query)])),
    readbacks: async () => [{ ...readbackOf(standing, around), target: sender.host, projects: serves }],
  };
}

/** As the host observed it: the time of its arrival makes it no fresher. */
function readbackOf(standing: Standing | undefined, { now, replay }: Around): Omit<Readback, "target" | "projects"> {
  const nothing = { running: null, staged: null, observed: null, custody: null };
  if (!standing) return { ...nothing, answer: "silent", detail: NEVER };
  const { readback, cursor } = standing;
  if (replay && cursor.read_at > now) return { ...nothing, answer: "unasked", detail: "its readback is from later" };
  return { ...readback, detail: `${readback.detail}, pushed ${shortTime(cursor.read_at)}` };
}

function readPushed<D extends DatasetName>(dataset: D, query: Query, pushed: Pushed): Read<Datasets[D]> {
  const { standing, serves, around } = pushed;
  const shape = shapeOf(dataset);
  const span = query.items ? { from: 0, to: query.span.to } : query.span;
  const wanted = query.items && new Set(query.items.map(itemKey));
  // A push may replace a day between the reading of its key and of its pages; the second reading sees the new day.
  const layers = daysFor(dataset, query, pushed)
    .flatMap((key) => layersOf<Datasets[D]>(key, pushed) ?? layersOf<Datasets[D]>(key, pushed) ?? [])
    .sort((a, b) => b.read_at - a.read_at)
    .map((layer) => (wanted ? { ...layer, rows: layer.rows.filter((row) => wanted.has(itemKey(row as Item))) } : layer))
    .map((layer) => clip(layer, span, shape));
  const merged = overlay(layers, shape);
  const read = around.replay ? asOf(merged, around.now, shape) : merged;
  const { covered, causes } = clip({ ...read, rows: [] }, query.span, shape);
  return {
    ...read,
    rows: dataset === "attempts" ? (withTexts(read.rows as Attempt[], query.texts) as Datasets[D][]) : read.rows,
    covered,
    causes: [...causes, ...edgesOf(standing, causes, around.now).filter((edge) => intersect(edge.span, query.span))],
    serves,
  };
}

/** The keys of the span's days, and of the earlier ones on which the items asked about have rows. */
function daysFor(dataset: DatasetName, { span, items = [] }: Query, { sender, keep }: Pushed): string[] {
  const prefix = readsPrefix(sender, dataset);
  const days = new Set(items.map(itemDaysKeys(sender)).flatMap((key) => keep.get<number[]>(key) ?? []));
  const earlier = [...days].map(dayOf).filter(({ to }) => to <= span.from);
  return [...keysIn(keep, prefix, span), ...earlier.map((day) => keyOf(prefix, day))];
}

/** One day's reads with their rows; null if a page is gone. Only the newest read explains what is missing. */
function layersOf<T>(key: string, { sender, keep }: Pushed): (Read<T> & { read_at: number })[] | null {
  const layers = [];
  for (const [index, { dataset, day, pages, causes, ...rest }] of (keep.get<DayRead[]>(key) ?? []).entries()) {
    const rows = pages.map((digest) => keep.get<T[]>(pagesPrefix(sender, dataset, day) + digest));
    if (!rows.every((page) => page !== undefined)) return null;
    layers.push({ ...rest, rows: rows.flat(), causes: index === 0 ? causes : [], serves: "all" as const });
  }
  return layers;
}

function edgesOf({ from: first, cursor: { read_at } }: Standing, own: readonly Cause[], now: number): Cause[] {
  const from = Math.max(first, Math.min(read_at, heldFrom(Math.max(now, read_at))));
  const start = own.find((each) => each.beforeHistory)?.cause ?? `its pushed history begins at ${shortTime(from)}`;
  return [
    { span: { from: 0, to: from }, cause: start, beforeHistory: true },
    {
      span: { from: read_at, to: Number.POSITIVE_INFINITY },
      cause: `it has not pushed since ${shortTime(read_at)}`,
      cursor: iso(read_at),
    },
  ];
}
