import type { Build } from "../../evidence/rows.ts";
import { type Database, millis } from "./database.ts";

/** One run of a host's worker. It records a version, never a commit. */
export type Generation = { gen: number; build: Build; started: number; exited: number | null };

/** Oldest first; none in a Detent from before they were recorded. */
export function generationsOf(database: Database): Generation[] {
  if (!database.has("worker_generations", "gen", "version", "started_at", "exited_at")) return [];
  const builds = new Map<string, Build>();
  return database
    .rows<[number, string, number, number | null]>(
      `select gen, version, ${millis("started_at")} as at, ${millis("exited_at")} from worker_generations
       where version <> '' and at is not null order by gen`,
    )
    .map(([gen, version, started, exited]) => {
      const build = builds.get(version) ?? { version, commit: null };
      builds.set(version, build);
      return { gen, build, started, exited };
    });
}

export function generationAt(generations: readonly Generation[], instant: number): Generation | undefined {
  return generations.findLast(({ started }) => started <= instant);
}
