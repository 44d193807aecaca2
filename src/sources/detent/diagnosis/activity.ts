import { intersect, lengthOf, union } from "../../../evidence/span.ts";
import { DAY, SECOND } from "../../../input/duration.ts";
import type { ReportDatasets } from "../../../reports/datasets.ts";
import { perGroup, sum } from "../../../reports/totals.ts";
import { type Fields, instantOf, nameOf, numberOf, objectsOf, readObject } from "../../logs/fields.ts";
import { distinct, IN_PROJECTS } from "../bounds.ts";
import { itemName, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import { boundsOf, EVENTS, type Text, timedRows, wordReader } from "./select.ts";

type Profile = ReportDatasets["activity"];

/** As many as the report shows, which may all be one profile's. */
const LONGEST = 100;

export function selectActivity(reading: Reading): Profile[] {
  const { database, span, projects } = reading;
  database.need(EVENTS, "phase_type", "phase_name", "started_at", "event_day", "metadata_json");
  const ofProject = "project_id = :project and phase_type = 'agent_activity'";
  const names = projects.flatMap((project) => distinct(database, EVENTS, "phase_name", ofProject, { project }));
  if (names.length === 0) reading.note(`${reading.host} has no activity profiles; an older Detent records none.`);
  const words = wordReader();
  return timedRows<[item: Text, id: number]>(
    reading,
    EVENTS,
    "started_at",
    [itemName(database, EVENTS), "id"],
    `${IN_PROJECTS} and phase_type = 'agent_activity' and phase_name in (select value from json_each(:names))
       and event_day between :firstDay and :lastDay and started_at >= :from and started_at < :to`,
    {
      ...boundsOf(reading),
      names: JSON.stringify(names),
      firstDay: stamp(span.from).slice(0, 10),
      lastDay: stamp(span.to + 7 * DAY).slice(0, 10),
    },
  ).map(([project, at, item, id]) => {
    // One at a time, since each is tens of kilobytes.
    const found = readObject(
      database.value<string>(`select metadata_json from ${EVENTS} where id = :id`, { id }) ?? "",
    );
    const readable = found?.schema === 1;
    return {
      project,
      at,
      item,
      readable,
      ...summary(readable ? found : {}, (value) => words(nameOf(value)) ?? "unknown"),
    };
  });
}

function summary(
  profile: Fields,
  word: (value: unknown) => string,
): Omit<Profile, "project" | "at" | "item" | "readable"> {
  const spans = objectsOf(profile.spans);
  const [from, to] = [instantOf(profile.started_at), instantOf(profile.finished_at) ?? instantOf(profile.as_of)];
  const wall = from === null || to === null ? null : { from, to: Math.max(from, to) };
  // A start without its finish does not show that the tool ran on.
  const timed = spans.flatMap((span) => {
    const [start, end] = [instantOf(span.started_at), instantOf(span.finished_at)];
    return start === null || end === null || span.outcome === "unobserved"
      ? []
      : [{ span, from: start, to: Math.max(start, end) }];
  });
  // Without structured actions, the whole command is all that can be compared.
  const actions = spans.flatMap((span) => {
    const own = objectsOf(span.actions);
    return (own.length ? own : [span]).map((action) => ({
      action,
      head: nameOf(span.head),
      fingerprint: nameOf(action.fingerprint),
    }));
  });
  const sources = actions.flatMap(({ action }) => objectsOf(action.sources));
  return {
    spans: spans.length,
    elapsed_seconds: wall && lengthOf(wall) / SECOND,
    observed_seconds: wall && sum(union(timed.flatMap((each) => intersect(each, wall) ?? [])), lengthOf) / SECOND,
    dropped_events: numberOf(profile.dropped_events),
    unpaired_events: numberOf(profile.unpaired_events),
    // Detent leaves out a count of zero.
    actions_dropped: spans.some((span) => span.actions ?? span.actions_dropped)
      ? sum(spans, (span) => numberOf(span.actions_dropped))
      : null,
    longest: timed
      .sort((a, b) => lengthOf(b) - lengthOf(a))
      .slice(0, LONGEST)
      .map((each) => ({
        at: each.from,
        kind: word(each.span.kind),
        outcome: word(each.span.outcome),
        seconds: lengthOf(each) / SECOND,
        actions: objectsOf(each.span.actions).length || null,
      })),
    actions: perGroup(
      actions,
      [({ head }) => head, ({ fingerprint }) => fingerprint],
      (group, { action, head, fingerprint }) =>
        head && fingerprint ? [{ head, fingerprint, kind: word(action.kind), count: group.length }] : [],
    ).flat(),
    candidates: perGroup(
      sources,
      [(source) => `${source.name} ${source.path_ref} ${source.sha256} ${source.matched_line}`],
      (group, source) => ({
        name: word(source.name),
        path_ref: nameOf(source.path_ref),
        sha256: nameOf(source.sha256),
        line: numberOf(source.matched_line) || null,
        count: group.length,
      }),
    ),
  };
}
