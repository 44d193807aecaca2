import type { PrometheusConfig } from "../../config/sources/prometheus.ts";
import type { Cause, Read } from "../../evidence/read.ts";
import type { Attempt } from "../../evidence/rows.ts";
import { intersect, type Span, subtract, union } from "../../evidence/span.ts";
import { DAY, HOUR, MINUTE } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { iso, shortTime } from "../../input/time.ts";
import type { Query, Surroundings } from "../source.ts";
import { evaluate, everMatched, type Series, TooMuch } from "./api.ts";
import { type Slice, Tally } from "./tally.ts";

/** How long Prometheus itself takes a sample to hold. */
const SCRAPE_GAP = 5 * MINUTE;
const SLICE = { first: HOUR, least: MINUTE, most: 7 * DAY, samples: 200_000 };
const MOST_SAMPLES = 50_000_000;
const AT_FINISH =
  "Counters know only when an attempt finished, so it counts in the minute of the first scrape after that.";

export async function readAttempts(
  name: string,
  config: PrometheusConfig,
  query: Query,
  around: Surroundings,
): Promise<Read<Attempt>> {
  const { span } = query;
  const gap = config.scrape_gap ?? SCRAPE_GAP;
  const tally = new Tally(name, config, span, gap);
  // The margins hold the samples on either side of the span's edges.
  const stop = await walk(
    config,
    { from: span.from - 2 * gap, to: Math.min(around.now, span.to + gap) },
    tally,
    around,
  );
  const { rows, excess } = tally.attempts(query.texts ?? false);
  const { total, failed } = tally.seen;
  const projects = [...new Set([...total, ...failed])];
  const causes: Cause[] = stop ? [stop] : [];
  // A misspelt counter would read as a history without failures.
  const doubt = total.size > 0 && failed.size === 0 ? await doubtOf(config) : null;
  if (doubt) causes.push({ span, cause: doubt });
  if (excess.length > 0)
    causes.push({ span, cause: "its failed counter outruns its total, which must include failures" });
  const sound = doubt ? [] : [...total].filter((project) => !excess.includes(project));
  const covered = sound.flatMap((project) =>
    heardOf(tally, project, gap, around.now).flatMap((heard) => {
      const inside = intersect(heard, { from: span.from, to: Math.min(span.to, stop?.span.from ?? around.now) });
      return inside ? [{ span: inside, projects: [project] }] : [];
    }),
  );
  causes.push(...silencesOf(tally, { from: span.from, to: stop?.span.from ?? span.to }, config.total));
  return {
    rows,
    covered,
    causes: causes.filter((each) => intersect(each.span, span)),
    serves: projects.length > 0 && !stop ? projects : "all",
    notes: [AT_FINISH],
  };
}

/** Reads raw samples in slices sized to what the server returns. Gives the cause, if it had to stop early. */
async function walk(config: PrometheusConfig, span: Span, tally: Tally, around: Surroundings): Promise<Cause | null> {
  const jobs = new Set<string>();
  let [from, length, longest, samples] = [span.from, SLICE.first, SLICE.most, 0];
  while (from < span.to) {
    const to = Math.min(span.to, from + length);
    around.progress(`Reading counters from ${shortTime(from)}`);
    try {
      if (samples > MOST_SAMPLES)
        throw new Error(`it holds over ${MOST_SAMPLES} samples; select fewer series, or a shorter window`);
      const slice = await sliceOf(config, { from, to }, jobs);
      tally.add(slice);
      const size = Object.values(slice)
        .flat()
        .reduce((sum, { values }) => sum + values.length, 0);
      samples += size;
      length = Math.min(longest, Math.max(SLICE.least, Math.floor(length * Math.min(4, SLICE.samples / size))));
      from = to;
    } catch (error) {
      if (!(error instanceof TooMuch) || to - from <= SLICE.least) {
        return { span: { from, to: Number.POSITIVE_INFINITY }, cause: messageOf(error), cursor: iso(from) };
      }
      longest = length = Math.max(SLICE.least, Math.floor((to - from) / 2));
    }
  }
  return null;
}

async function sliceOf(config: PrometheusConfig, { from, to }: Span, jobs: Set<string>): Promise<Slice> {
  const raw = async (selector?: string): Promise<Series[]> =>
    selector ? evaluate(config, `${selector}[${to - from}ms]`, to) : [];
  const [total, failed, other] = await Promise.all([raw(config.total), raw(config.failed), raw(config.other)]);
  for (const { metric } of [...total, ...failed]) if (metric.job) jobs.add(metric.job);
  const pattern = JSON.stringify([...jobs].map((job) => job.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"));
  const health = jobs.size > 0 ? await raw(`{__name__=~"up|process_start_time_seconds",job=~${pattern}}`) : [];
  return { total, failed, other, health };
}

async function doubtOf(config: PrometheusConfig): Promise<string | null> {
  const never = `no series has ever matched ${config.failed}; check its spelling, or export it from zero`;
  return everMatched(config, config.failed).then((matched) => (matched ? null : never), messageOf);
}

/** When some target of a project was heard, and none of them was silent. A target that is retired leaves no gap. */
function heardOf(tally: Tally, project: string, gap: number, now: number): Span[] {
  const targets = [...tally.targets.values()].filter((target) => target.projects.has(project));
  // Between two scrapes, a target is as up to date as it ever is.
  const heard = targets.flatMap(({ heard }) => heard.map(({ from, to }) => ({ from, to: now - to <= gap ? now : to })));
  const silent = targets.flatMap((target) => target.silences());
  // A replacement is first scraped a little after its predecessor was last.
  const joined = union(heard.map(({ from, to }) => ({ from, to: to + gap }))).map(({ from, to }) => ({
    from,
    to: to - gap,
  }));
  return joined.flatMap((span) => subtract(span, silent));
}

function silencesOf(tally: Tally, span: Span, total: string): Cause[] {
  const targets = [...tally.targets].filter(([, { projects }]) => projects.size > 0);
  const silent = targets.flatMap(([name, target]) =>
    target.silences().map((each) => ({ span: each, cause: `${name || "its counter"} was not scraped` })),
  );
  const heard = union(targets.flatMap(([, target]) => target.heard));
  const unheard = subtract(span, [...heard, ...silent.map((each) => each.span)]).map((each) => ({
    span: each,
    cause: `it has no samples of ${total} there`,
  }));
  return [...silent, ...unheard].map((each) =>
    each.span.to <= (heard[0]?.from ?? 0) ? { ...each, beforeHistory: true } : each,
  );
}
