import type { DetentHost } from "../../config/sources/detent.ts";
import { type Read, unread } from "../../evidence/read.ts";
import type { Span } from "../../evidence/span.ts";
import { messageOf } from "../../input/error.ts";
import type { Query, Surroundings } from "../source.ts";
import { type Database, visitorOf } from "./database.ts";
import { coverageIn, type Extent, extentOf, type Flaw } from "./extent.ts";

/** What one dataset's SQL works with. */
export type Reading = Omit<Query, "projects"> & {
  database: Database;
  host: string;
  /** The query's span, ending no later than `now`. */
  span: Span;
  /** The projects asked for, or else all that the host has. */
  projects: readonly string[];
  /** Whether any were asked for. */
  narrowed: boolean;
  now: number;
  /** Whatever happened after `now` must be left out. */
  replay: boolean;
  /** Declares a row that could not be counted. */
  flaw: (flaw: Flaw) => void;
  note: (note: string) => void;
};

/** One host's database, as the readers of its datasets share it. */
export type History = {
  /** Makes a dataset's read from its SQL: opens the database, declares coverage, and turns a failure into a gap. */
  dataset: <T>(select: (reading: Reading) => T[]) => (query: Query) => Promise<Read<T>>;
  inspect: <T>(work: (database: Database, extent: Extent) => T) => T;
};

export function openHistory(
  host: string,
  config: DetentHost & { db: string },
  { now, replay, progress }: Pick<Surroundings, "now" | "replay" | "progress">,
): History {
  const visit = visitorOf(config.db);
  let extent: Extent | undefined;
  const inspect: History["inspect"] = (work) =>
    visit((database) => {
      extent ??= extentOf(database, config.silence);
      return work(database, extent);
    });
  const serves = () => {
    const known = [...new Set([...(config.projects ?? []), ...(extent?.projects ?? [])])];
    return known.length ? known : "all";
  };
  return {
    inspect,
    dataset: (select) => async (query) => {
      progress(`Reading ${host}`);
      try {
        return inspect((database, found) => {
          const flaws: Flaw[] = [];
          const notes = new Set<string>();
          const rows = select({
            ...query,
            database,
            host,
            span: { from: query.span.from, to: Math.min(query.span.to, now) },
            projects: query.projects ?? found.projects,
            narrowed: query.projects !== undefined,
            now,
            replay,
            flaw: (flaw) => flaws.push(flaw),
            note: (note) => notes.add(note),
          });
          return { rows, ...coverageIn(database, found, query.span, now, flaws), serves: serves(), notes: [...notes] };
        });
      } catch (error) {
        return unread(query.span, messageOf(error), serves());
      }
    },
  };
}
