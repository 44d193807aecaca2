import { type Read, unread } from "../../evidence/read.ts";
import type { Attempt } from "../../evidence/rows.ts";
import { subtract } from "../../evidence/span.ts";
import type { ClaimName } from "../../evidence/status.ts";
import type { Query, Source, Surroundings } from "../source.ts";
import type { Layout } from "./roles.ts";
import { type Rows, readOf, type Table } from "./table.ts";

export type Held = { table: Table; rows: Rows };

export function claimsOf(layout: Layout): ClaimName[] {
  return layout.error || layout.class ? ["failure_gone", "healthy"] : ["healthy"];
}

/** A table that could not be opened. Its columns are unknown, so no claim that it might show is waived. */
export function unreadSource(name: string, host: string, cause: string): Source {
  const attempts = async ({ span }: Query) => unread<Attempt>(span, cause);
  return { name, claims: ["failure_gone", "healthy"], stages: [], readers: [{ host, read: { attempts } }] };
}

/** Answers queries, loading again only for one that the latest load does not hold. */
export function heldReads(
  load: (query: Query) => Promise<Held>,
  around: Surroundings,
): (query: Query) => Promise<Read<Attempt>> {
  let latest: { query: Query; held: Promise<Held> } | undefined;
  return async (query) => {
    if (!latest || subtract(query.span, [latest.query.span]).length > 0 || (query.texts && !latest.query.texts)) {
      latest = { query, held: load(query) };
    }
    const { table, rows } = await latest.held;
    return readOf(table, rows, query, around);
  };
}
