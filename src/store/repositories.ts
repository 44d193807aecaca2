import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** `name` is its `owner/name` as of `seenAt`. The id never changes. */
export type Repository = { id: number; name: string; installation: number; seenAt: number };

/** A late delivery does not bring an old name back. */
export function recordRepository(store: Store, repository: Repository): void {
  statement(
    store,
    `insert into repositories values (@id, @name, @installation, @seenAt) on conflict do update
     set name = excluded.name, installation = excluded.installation, seen_at = excluded.seen_at
     where excluded.seen_at >= seen_at`,
  ).run(repository);
}

export function repositoryOf(store: Store, id: number): Repository {
  const found = statement<Repository>(
    store,
    "select id, name, installation, seen_at as seenAt from repositories where id = ?",
  ).get(id);
  if (!found) throw new Error(`Repository ${id} is not in the store.`);
  return found;
}
