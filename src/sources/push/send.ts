import type { Read } from "../../evidence/read.ts";
import type { Span } from "../../evidence/span.ts";
import { DAY } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import { shapeOf } from "../kept/shapes.ts";
import { dayOf } from "../kept/shelf.ts";
import { LOG_OF } from "../logs/reads.ts";
import type { DatasetName, Datasets, Query, Reader } from "../source.ts";
import { HELD } from "./expiry.ts";
import type { Link } from "./link.ts";
import { batches, type Parcel, parcelOf } from "./pages.ts";
import { BY_ITEM, DATASETS, type Standing, standing } from "./protocol.ts";

/** Detent backdates some rows, so every push reads this far behind the last one. */
const OVERLAP = DAY;
/** Once a day this much is read again, for a change to a row that had looked final. */
const SWEEP = 31 * DAY;

export type Sent = {
  source: string;
  host: string;
  read_at: string;
  /** When the previous push was read; null for a first one. */
  since: string | null;
  rows: number;
  readback: Standing["readback"];
  /** Why the latest day is not covered in full, if it is not. */
  gaps: string[];
};

/** Sends whatever the server lacks of one host's history, then the host's readback and how far it has read. */
export async function sendHistory(open: (host: string) => Reader, link: Link, now: number): Promise<Sent> {
  const { source, host, datasets: accepted, standing: last } = await link({ kind: "hello" });
  const reader = open(host);
  const datasets = DATASETS.filter((dataset) => reader.read[dataset] && accepted.includes(dataset));
  const latest = await readOf(reader, "attempts", { span: { from: now - 1, to: now } });
  if (latest.covered.length === 0 && !latest.causes.some((each) => each.beforeHistory || each.cursor)) {
    throw new InputError(`Nothing was pushed, since the history cannot be read: ${latest.causes[0]?.cause}.`);
  }
  const from = last?.from ?? (await startOf(reader, now));
  let rows = last ? 0 : await sendEarliest(reader, datasets, from, link, now);

  const sweeping = !last || now - last.cursor.swept_at >= DAY;
  const recent = Math.min((last?.cursor.read_at ?? 0) - OVERLAP, sweeping ? now - SWEEP : now);
  const days: Span[] = [];
  for (let day = dayOf(from); day.from < now; day = dayOf(day.to)) days.push(day);
  const revisit: Standing["cursor"]["revisit"] = {};
  const waiting: Parcel[] = [];
  for (const dataset of datasets) {
    const due = days.filter((day) => day.to > recent || (last?.cursor.revisit[dataset]?.includes(day.from) ?? true));
    const read = (span: Span) =>
      readOf(reader, dataset, { span: { ...span, to: Math.min(span.to, now) }, texts: true });
    // Any read of a log scans all of it, so it is read once, and its older days wait for the sweep.
    const log = dataset in LOG_OF && due[0] ? await read({ from: due[0].from, to: now }) : null;
    revisit[dataset] = [];
    for (const day of due) {
      const parcel = parcelOf(dataset, day, log ?? (await read(day)), now);
      if (parcel.open && !log && day.to > now - SWEEP) revisit[dataset].push(day.from);
      waiting.push(parcel);
      if (waiting.length === 100 || parcel.pages.length > 1) rows += await deliver(waiting.splice(0), link);
    }
  }
  rows += await deliver(waiting, link);

  const [readback] = (await reader.readbacks?.()) ?? [];
  const cursor = {
    read_at: now,
    swept_at: sweeping ? now : last.cursor.swept_at,
    revisit,
  };
  const done = standing.parse({ cursor, from, serves: latest.serves, readback });
  await link({ kind: "done", ...done });
  const since = last && iso(last.cursor.read_at);
  const gaps = latest.covered.length ? [] : latest.causes.map(({ cause }) => cause);
  return { source, host, read_at: iso(now), since, rows, readback: done.readback, gaps };
}

function readOf<D extends DatasetName>(reader: Reader, dataset: D, query: Query): Promise<Read<Datasets[D]>> {
  return (reader.read[dataset] as (query: Query) => Promise<Read<Datasets[D]>>)(query);
}

/** The start of the first day that the host can vouch for. */
async function startOf(reader: Reader, now: number): Promise<number> {
  const { covered } = await readOf(reader, "landings", { span: { from: now - HELD, to: now }, items: [] });
  return dayOf(Math.min(now - 1, ...covered.map(({ span }) => span.from))).from;
}

/** An item's first landing may be older than anything else that the host still has. */
async function sendEarliest(reader: Reader, datasets: DatasetName[], to: number, link: Link, now: number) {
  let rows = 0;
  for (const dataset of BY_ITEM.filter((each) => datasets.includes(each))) {
    const read = await readOf(reader, dataset, { span: { from: 0, to } });
    if (read.covered.length === 0 && !read.causes.some((each) => each.beforeHistory)) {
      throw new Error(
        `The push is not complete, since the earliest ${dataset} cannot be read: ${read.causes[0]?.cause}.`,
      );
    }
    const days = new Set(read.rows.map((row) => dayOf(shapeOf(dataset).extent(row).from).from));
    const early = [...days].map(dayOf).filter((day) => day.from >= 0 && day.to <= to);
    rows += await deliver(
      early.map((day) => parcelOf(dataset, day, read, now)),
      link,
    );
  }
  return rows;
}

/** Offers the days, sends the pages that the server lacks, and offers those days again. Gives the rows sent. */
async function deliver(parcels: readonly Parcel[], link: Link): Promise<number> {
  const offer = async (some: readonly Parcel[]) =>
    (await link({ kind: "offer", days: some.map(({ read }) => read) })).wanted;
  let rows = 0;
  for (const batch of batches(parcels, ({ read }) => JSON.stringify(read).length, 100)) {
    const wanted = await offer(batch);
    const pages = batch.flatMap(({ read: { dataset, day }, pages: all }, index) =>
      all.filter(({ digest }) => wanted[index]?.includes(digest)).map((page) => ({ dataset, day, ...page })),
    );
    if (pages.length === 0) continue;
    for (const some of batches(pages, ({ bytes }) => bytes, 100)) await link({ kind: "pages", pages: some });
    rows += pages.reduce((sum, page) => sum + page.rows.length, 0);
    const still = await offer(batch.filter((_, index) => wanted[index]?.length));
    if (still.flat().length > 0)
      throw new Error("Another push for this host ran at the same time. The next push catches up.");
  }
  return rows;
}
