import { familiesOf } from "../fingerprint/family.ts";
import { fingerprint, shapeOf } from "../fingerprint/fingerprint.ts";
import { contains, resembles } from "../fingerprint/likeness.ts";
import { iso } from "../input/time.ts";
import type { Attempt, Signal } from "./rows.ts";

export type Seen = { count: number; first_seen: string; last_seen: string };

/** A failure as it is asked about. Its text is null when only the word is known. */
export type Sought = { fingerprint: string; text: string | null };

/** The attempts that failed in one way, and the latest one's words. */
export type Sighting = { fingerprint: string; text: string; latest: number; attempts: Attempt[] };

const MOST_NEAR = 10;

function seen(rows: readonly { at: number; count: number }[]): Seen {
  return {
    count: rows.reduce((sum, { count }) => sum + count, 0),
    first_seen: iso(rows.reduce((least, { at }) => Math.min(least, at), Number.POSITIVE_INFINITY)),
    last_seen: iso(rows.reduce((most, { at }) => Math.max(most, at), 0)),
  };
}

function seenIn(attempts: readonly Attempt[]): Seen {
  return seen(attempts.map(({ started, count }) => ({ at: started, count })));
}

function grouped<T>(rows: readonly T[], keyOf: (row: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return [...groups];
}

function mostFirst<T extends Seen>(rows: T[]): T[] {
  return rows.sort((a, b) => b.count - a.count);
}

export function sightingsIn(attempts: readonly Attempt[]): Map<string, Sighting> {
  const sightings = new Map<string, Sighting>();
  for (const attempt of attempts) {
    for (const { fingerprint, text } of attempt.failures) {
      if (fingerprint === null || text === null) continue;
      const sighting = sightings.get(fingerprint) ?? { fingerprint, text, latest: attempt.started, attempts: [] };
      if (attempt.started > sighting.latest) Object.assign(sighting, { text, latest: attempt.started });
      if (sighting.attempts.at(-1) !== attempt) sighting.attempts.push(attempt);
      sightings.set(fingerprint, sighting);
    }
  }
  return sightings;
}

/** How often and when a failure was seen: in all, and by project, host and build. */
export function tally({ attempts }: Sighting) {
  const by = (nameOf: (attempt: Attempt) => string) =>
    mostFirst(grouped(attempts, nameOf).map(([name, rows]) => ({ name: name || null, ...seenIn(rows) })));
  return {
    ...seenIn(attempts),
    projects: by(({ project }) => project),
    hosts: by(({ host }) => host),
    builds: by(({ build }) => build?.version ?? build?.commit?.slice(0, 7) ?? ""),
  };
}

/** Failed attempts that left no words, any of which may have been the failure sought. */
export function withoutText(attempts: readonly Attempt[]): number {
  return attempts
    .filter(({ outcome, failures }) => outcome === "failed" && !failures.some(({ text }) => text !== null))
    .reduce((sum, { count }) => sum + count, 0);
}

/** Other failures of the same family, or that repeat most of the text, as when only part of a message was pasted. */
export function nearMatches(sought: Sought, sightings: ReadonlyMap<string, Sighting>) {
  if (sought.text === null) return [];
  const own = shapeOf(sought.text);
  const others = [...sightings.values()]
    .filter((each) => each.fingerprint !== sought.fingerprint)
    .map((each) => ({ ...each, shape: shapeOf(each.text) }));
  const families = familiesOf([own, ...others.map(({ shape }) => shape)]);
  const near = others
    .filter(({ shape }) => families.get(shape) === families.get(own) || resembles(shape, own))
    .map(({ fingerprint, text, attempts }) => ({ fingerprint, text, ...seenIn(attempts) }));
  return mostFirst(near).slice(0, MOST_NEAR);
}

/** The scheduler's refusals and the reasons for blocking that are this failure, quote it or name it. */
export function signalsOf(sought: Sought, signals: readonly Signal[]) {
  const own = shapeOf(sought.text ?? "");
  const matching = grouped(signals, ({ text }) => text)
    .filter(
      ([text]) =>
        fingerprint(text) === sought.fingerprint || text.includes(sought.fingerprint) || contains(shapeOf(text), own),
    )
    .flatMap(([, rows]) => rows);
  return mostFirst(
    grouped(matching, ({ kind, project }) => `${kind} ${project}`).map(([, rows]) => {
      const { kind, project, text } = rows.reduce((latest, row) => (row.at > latest.at ? row : latest));
      const items = new Set(rows.flatMap(({ item }) => item ?? [])).size;
      return { kind, project, text, items, ...seen(rows.map(({ at }) => ({ at, count: 1 }))) };
    }),
  );
}
