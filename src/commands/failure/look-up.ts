import { nearMatches, type Sought, sightingsIn, signalsOf, tally, withoutText } from "../../evidence/sightings.ts";
import type { Incident } from "../../incident/incident.ts";
import { iso } from "../../input/time.ts";
import { listIncidents, type Recorded } from "../../store/incidents.ts";
import type { Context } from "../context.ts";
import type { FlagsOf } from "../flag.ts";
import type { MATCH_FLAGS } from "./flags.ts";
import { readHistory } from "./history.ts";
import { findIssues } from "./issues.ts";

export type Asked = {
  /** Ways to read what was typed, the likeliest first. One that history knows is preferred. */
  readings: [Sought, ...Sought[]];
  /** As typed, unless it was a fingerprint. */
  pasted: string | null;
};

/** What an incident was told to follow, and what its verdict followed by itself. */
function followedBy({ tracked, verdict }: Incident): Sought[] {
  return [...tracked, ...(verdict?.verification.projects.flatMap(({ failures }) => failures) ?? [])];
}

function earlier({ issue, incident: { state, openedAt, rollout, closed } }: Recorded) {
  return {
    number: issue.number,
    state,
    opened_at: iso(openedAt),
    ended_as: closed?.as ?? null,
    reason: closed?.reason ?? null,
    rollout: rollout && { at: iso(rollout.at), version: rollout.version, commit: rollout.commit, pr: rollout.pr },
  };
}

/** Everything known about one failure: in the source's history, on GitHub and in the record of incidents. */
export async function lookUp({ readings, pasted }: Asked, flags: FlagsOf<typeof MATCH_FLAGS>, context: Context) {
  const read = await readHistory(flags, context);
  const history = typeof read === "string" ? null : read;
  const sightings = sightingsIn(history?.attempts ?? []);
  const reading = readings.find(({ fingerprint }) => sightings.has(fingerprint)) ?? readings[0];
  const isSought = ({ fingerprint }: Sought) => fingerprint === reading.fingerprint;
  const sighting = sightings.get(reading.fingerprint);

  const repo = context.thread?.repoId ?? context.repo;
  const incidents = (repo === null ? [] : listIncidents(await context.store(), repo)).filter(
    ({ incident }) => (!context.replay || incident.openedAt <= context.now) && followedBy(incident).some(isSought),
  );
  const recorded = [context.incident ?? [], incidents.map(({ incident }) => incident)].flat().flatMap(followedBy);
  const text = reading.text ?? sighting?.text ?? recorded.find((each) => isSought(each) && each.text)?.text ?? null;
  const sought = { fingerprint: reading.fingerprint, text };

  return {
    ...sought,
    source: history?.source ?? null,
    /** Why no history was read. */
    unread: history ? null : read,
    span: history?.span ?? null,
    coverage: history?.coverage ?? null,
    /** Null is unknown: a failure that was not seen may still have happened. */
    seen: sighting ? tally(sighting) : null,
    failed_without_text: history && withoutText(history.attempts),
    near: nearMatches(sought, sightings),
    signals: history?.signals ? { ...history.signals, rows: signalsOf(sought, history.signals.rows) } : null,
    issues: await findIssues(sought, pasted, context),
    incidents: incidents.filter(({ issue }) => issue.number !== context.thread?.number).map(earlier),
  };
}
