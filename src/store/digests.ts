import { MINUTE } from "../input/duration.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** `timing` is the settings that decide when it is due, as they were last read, at `since`. A stopped one has no `dueAt`. */
export type Digest = { repoId: number; issue: number; timing: string; since: number; dueAt: number | null };

const COLUMNS = "repo_id as repoId, issue, timing, since, due_at as dueAt";

export function digestOf(store: Store, repoId: number): Digest | null {
  return statement<Digest>(store, `select ${COLUMNS} from digests where repo_id = ?`).get(repoId) ?? null;
}

export function saveDigest(store: Store, digest: Digest): void {
  statement(store, "insert or replace into digests values (@repoId, @issue, @timing, @since, @dueAt)").run(digest);
}

export function dropDigest(store: Store, repoId: number): void {
  statement(store, "delete from digests where repo_id = ?").run(repoId);
}

/** A digest gives its repository's rounds a minute to finish, since both are often set to the same hour. */
export function dueDigests(store: Store, now: number, most: number): Digest[] {
  return statement<Digest>(
    store,
    `select ${COLUMNS} from digests d where due_at <= @now
       and not exists (select 1 from absences a where a.repo_id = d.repo_id and (retry_at is null or retry_at > @now))
       and not exists (select 1 from inbox where lane = d.repo_id || ' digest' and settled_at is null)
       and (due_at <= @now - ${MINUTE} or not exists (select 1 from incidents i where i.repo_id = d.repo_id
         and (i.due_at <= @now or exists (select 1 from inbox where key = i.round and settled_at is null))))
     order by due_at limit @most`,
  ).all({ now, most });
}
