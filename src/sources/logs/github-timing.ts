import type { Span } from "../../evidence/span.ts";
import { redact } from "../../fingerprint/redact.ts";
import { HOUR } from "../../input/duration.ts";
import type { ReportDatasets } from "../../reports/datasets.ts";
import { type Fields, nameOf, numberOf, objectsOf } from "./fields.ts";
import { readService } from "./service.ts";

type Hour = Extract<ReportDatasets["githubTimings"], { kind: "hour" }>;
type Timing = Hour["timings"][number];
type Sighting = { event: Fields; at: number };

/** By step, each with the first item that had its key. Joining the six names into one key took longer than adding up. */
type Timings = Map<unknown, { first: Fields; timing: Timing }[]>;

/** An hour as it builds up. A refresh's scope and wall time are two events, in either order. */
type Tally = { hour: Hour; timings: Timings; whole: { usage: Fields; wall: Sighting } | null };

const USAGE = "github rest scope usage";
const REFRESH = "project refresh timing";
const NANOSECONDS = 1e6;

const word = (value: unknown) => redact(typeof value === "number" ? String(value) : (nameOf(value) ?? ""));

function timingFor(timings: Timings, item: Fields): Timing {
  const { Stage, Step, EndpointFamily, Outcome, Boundary, QueryPurpose } = item;
  const ofStep = timings.get(Step) ?? [];
  const known = ofStep.find(
    ({ first }) =>
      first.Boundary === Boundary &&
      first.Outcome === Outcome &&
      first.EndpointFamily === EndpointFamily &&
      first.QueryPurpose === QueryPurpose &&
      first.Stage === Stage,
  );
  if (known) return known.timing;
  const timing = {
    stage: word(Stage),
    step: word(Step),
    family: word(EndpointFamily),
    outcome: word(Outcome),
    boundary: word(Boundary),
    purpose: word(QueryPurpose),
    attempts: 0,
    timed: 0,
    sum_ns: 0,
    max_ns: 0,
  };
  timings.set(Step, [...ofStep, { first: item, timing }]);
  return timing;
}

const listed = (timings: Timings) => [...timings.values()].flat().map(({ timing }) => timing);

function addTimings(timings: Timings, event: Fields): Timings {
  for (const each of objectsOf(event.timings)) {
    const timing = timingFor(timings, each);
    timing.attempts += numberOf(each.AttemptCount) ?? 0;
    const [elapsed, longest] = [numberOf(each.ElapsedSumNS), numberOf(each.ElapsedMaxNS)];
    // An attempt without its durations was not timed.
    if (elapsed === null || longest === null) continue;
    timing.timed += numberOf(each.TimedCount) ?? 0;
    timing.sum_ns += elapsed;
    timing.max_ns = Math.max(timing.max_ns, longest);
  }
  return timings;
}

function refreshOf({ usage, wall: { event, at } }: NonNullable<Tally["whole"]>): Hour["refresh"] {
  const stages = Object.entries(event).flatMap(([name, value]) => {
    const stage = /^(\w{1,60})_duration$/.exec(name)?.[1];
    const length = numberOf(value);
    return stage && stage !== "total" && length !== null ? [[stage, length / NANOSECONDS] as const] : [];
  });
  const wall_ms = Number(event.total_duration) / NANOSECONDS;
  const timings = listed(addTimings(new Map(), usage));
  return { id: word(event.refresh_id), began: at - wall_ms, wall_ms, stages: Object.fromEntries(stages), timings };
}

/** Adds the events up by project and hour, so that memory follows the number of fixed keys and not of lines. */
export function readGitHubTimings(path: string, span: Span) {
  const tallies = new Map<string, Tally>();
  const halves = new Map<string | null, { usage?: Fields; wall?: Sighting }>();

  function take(event: Fields, at: number): void {
    if (event.msg !== USAGE && event.msg !== REFRESH) return;
    const project = nameOf(event.project_id);
    const key = `${Math.floor(at / HOUR)} ${project}`;
    const counts = { events: 0, untimed_events: 0, requests: 0, deferred: 0, refused: 0 };
    const tally = tallies.get(key) ?? {
      hour: { project, at, until: at, kind: "hour", ...counts, timings: [], refresh: null },
      timings: new Map(),
      whole: null,
    };
    tallies.set(key, tally);
    const { hour } = tally;
    hour.at = Math.min(hour.at, at);
    hour.until = Math.max(hour.until, at);
    const half = halves.get(project) ?? {};
    halves.set(project, half);
    if (event.msg === USAGE) {
      hour.events++;
      if (!("timings" in event)) hour.untimed_events++;
      else if (event.scope === "refresh") half.usage = event;
      hour.requests += numberOf(event.request_count) ?? 0;
      hour.deferred += numberOf(event.fanout_deferred) ?? 0;
      hour.refused += numberOf(event.reserve_refused) ?? 0;
      addTimings(tally.timings, event);
    } else if (event.completed === true && numberOf(event.total_duration) !== null) half.wall = { event, at };
    const { usage, wall } = half;
    if (!usage?.refresh_id || usage.refresh_id !== wall?.event.refresh_id) return;
    tally.whole = { usage, wall };
    halves.delete(project);
  }

  const hours = () =>
    [...tallies.values()].map(({ hour, timings, whole }) => ({
      ...hour,
      timings: listed(timings),
      refresh: whole && refreshOf(whole),
    }));
  return readService(path, span, [USAGE, REFRESH], take, hours);
}
