import { type Read, unread } from "../../evidence/read.ts";
import { intersect } from "../../evidence/span.ts";
import { HOUR, readDuration } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { shortTime } from "../../input/time.ts";
import { inSpan } from "../../reports/datasets.ts";
import type { Datasets, Query } from "../source.ts";
import { requests } from "./answers.ts";
import type { Hub } from "./hub.ts";

const MOST_HOURS = 2160;
const NOTE = "The Hub keeps the history of its 20 busiest routes only.";

/** One request answers any span, and its buckets widen with the span's age, so nothing is kept. */
export async function readLatency({ client, around }: Hub, { span }: Query): Promise<Read<Datasets["latency"]>> {
  const ask = async (hubNow: number) => {
    const hours = Math.min(MOST_HOURS, Math.max(1, Math.ceil((hubNow - span.from) / HOUR)));
    const route = { path: "diagnostics/requests", what: "its route latency", needs: "an administrator's access" };
    return (await client.get({ ...route, schema: requests, query: { window: `${hours}h` } })).value.route_latency;
  };
  try {
    let history = await ask(around.now);
    // The window ends at the Hub's now, which in a replay is later than ours.
    if (history.from > span.from && history.to - history.from < MOST_HOURS * HOUR) history = await ask(history.to);
    const length = readDuration(history.bucket);
    if (!length) return unread(span, "the Hub's route latency has buckets of a length that is not known here");
    const known = intersect(span, { from: history.from, to: Math.min(history.to, around.now) });
    const before = { from: span.from, to: history.from };
    return {
      rows: history.buckets
        .map(({ from: at, ...bucket }) => ({ ...bucket, project: null, at, until: at + length }))
        .filter((row) => inSpan(row, span) && row.at < around.now),
      covered: known ? [{ span: known, projects: "all" }] : [],
      causes: intersect(span, before)
        ? [{ span: before, cause: `the Hub keeps no latency before ${shortTime(history.from)}`, beforeHistory: true }]
        : [],
      serves: "all",
      notes: [NOTE],
    };
  } catch (error) {
    return unread(span, messageOf(error));
  }
}
