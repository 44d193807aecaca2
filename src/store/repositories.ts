import { DAY, HOUR } from "../input/duration.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** `name` is its `owner/name` as of `seenAt`. The id never changes. */
export type Repository = { id: number; name: string; installation: number; seenAt: number };

/** How long a repository that shuts the app out is still tried. */
const LONGEST_ABSENCE = 3 * DAY;

/** A late delivery does not bring an old name back. Any news of a repository resumes its schedule. */
export function recordRepository(store: Store, repository: Repository): void {
  const before = statement<Repository>(store, "select name from repositories where id = ?").get(repository.id);
  const { changes } = statement(
    store,
    `insert into repositories values (@id, @name, @installation, @seenAt) on conflict do update
     set name = excluded.name, installation = excluded.installation, seen_at = excluded.seen_at
     where excluded.seen_at >= seen_at`,
  ).run(repository);
  if (changes === 0) return;
  statement(store, "delete from absences where repo_id = ?").run(repository.id);
  if (before?.name !== repository.name)
    statement(store, "update incidents set repo = ? where repo_id = ?").run(repository.name, repository.id);
}

/** Pauses a repository's schedule, each time for longer. Gives when it is tried again; null for not until news of it. */
export function noteAbsence(store: Store, id: number, now: number): number | null {
  const since = statement<number>(store, "select since from absences where repo_id = ?").pluck().get(id) ?? now;
  const retryAt = now - since >= LONGEST_ABSENCE ? null : now + Math.max(HOUR, now - since);
  statement(store, "insert or replace into absences values (?, ?, ?)").run(id, since, retryAt);
  return retryAt;
}

export function repositoryOf(store: Store, id: number): Repository {
  const found = statement<Repository>(
    store,
    "select id, name, installation, seen_at as seenAt from repositories where id = ?",
  ).get(id);
  if (!found) throw new Error(`Repository ${id} is not in the store.`);
  return found;
}

export function installedIn(store: Store, installation: number): Omit<Repository, "seenAt">[] {
  const find = statement<Repository>(store, "select id, name, installation from repositories where installation = ?");
  return find.all(installation);
}
