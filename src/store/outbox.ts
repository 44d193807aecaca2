import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

export type NewPost = {
  kind: "once" | "in place" | "issue";
  marker: string;
  body: string;
  sources: string[];
  number?: number;
  title?: string;
};

export type QueuedPost = Required<NewPost> & {
  id: number;
  repoId: number;
  lane: string;
  commentId: number | null;
  /** Set if it may be on GitHub already: when the request that may have put it there was made, or 0 for long ago. */
  unclearAt: number | null;
  queuedAt: number;
  dueAt: number;
  delays: number;
};

/** The posts of one lane are sent in order. */
export type PostLane = Pick<QueuedPost, "repoId" | "kind" | "lane">;

/**
 * Queues a post unless it is there already. One that is edited in place takes the newest body, and one that was given up
 * gets another chance. With `unclear`, GitHub is searched for it before it is sent.
 */
export function addPost(store: Store, repoId: number, post: NewPost, now: number, unclear: boolean): PostLane {
  const { kind, marker, sources, number = 0, title = null } = post;
  // Half a surrogate pair would not read back as it was written, and the post would seem to have changed for ever.
  const body = post.body.toWellFormed();
  const lane = `${repoId}#${number} ${kind}`;
  statement(
    store,
    `insert into outbox (repo_id, number, marker, kind, lane, title, body, sources, unclear_at, queued_at, due_at)
     values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) on conflict do update
     set title = excluded.title, body = excluded.body, sources = excluded.sources, settled_at = null, failure = null,
       queued_at = iif(settled_at is null, queued_at, excluded.queued_at)
     where failure is not null or (kind = 'in place' and body != excluded.body)`,
  ).run(repoId, number, marker, kind, lane, title, body, JSON.stringify(sources), unclear ? 0 : null, now);
  return { repoId, kind, lane };
}

export function nextPost(store: Store, lane: string): QueuedPost | null {
  const row = statement<Omit<QueuedPost, "sources"> & { sources: string }>(
    store,
    `select id, repo_id as repoId, number, marker, kind, lane, title, body, sources, comment_id as commentId,
       unclear_at as unclearAt, queued_at as queuedAt, due_at as dueAt, delays
     from outbox indexed by outbox_waiting where lane = ? and settled_at is null order by id limit 1`,
  ).get(lane);
  return row ? { ...row, sources: JSON.parse(row.sources) } : null;
}

/** Saves how far the sending has come. */
export function notePost(store: Store, { id, commentId, unclearAt, dueAt, delays }: QueuedPost): void {
  statement(store, "update outbox set comment_id = ?, unclear_at = ?, due_at = ?, delays = ? where id = ?").run(
    commentId,
    unclearAt,
    Math.ceil(dueAt),
    delays,
    id,
  );
}

/** A post whose body changed while this one was on its way stays in the queue. */
export function settlePost(store: Store, post: QueuedPost, now: number, failure: string | null): void {
  notePost(store, { ...post, dueAt: 0, delays: 0 });
  statement(
    store,
    "update outbox set settled_at = ?, failure = ?, body = iif(kind = 'in place', body, '') where id = ? and body = ?",
  ).run(now, failure, post.id, post.body);
}

/** The post behind a comment, if it is one that is edited in place. */
export function postOfComment(store: Store, repoId: number, number: number, commentId: number): number | null {
  const find = statement<{ id: number }>(
    store,
    "select id from outbox where repo_id = ? and number = ? and comment_id = ? and kind = 'in place'",
  );
  return find.get(repoId, number, commentId)?.id ?? null;
}

/** Sends a settled post again, as it was. */
export function reopenPost(store: Store, id: number, now: number): PostLane[] {
  return statement<PostLane>(
    store,
    "update outbox set settled_at = null, failure = null, queued_at = ? where id = ? returning repo_id as repoId, kind, lane",
  ).all(now, id);
}

/** At start-up: lists the lanes with work. The store may be a restored backup, so any of it may have been sent since. */
export function resumePosts(store: Store): PostLane[] {
  store.exec("update outbox set unclear_at = 0 where settled_at is null and unclear_at is null");
  return statement<PostLane>(
    store,
    "select repo_id as repoId, kind, lane from outbox where settled_at is null group by lane order by min(id)",
  ).all();
}

export function waitingPosts(store: Store): { count: number; oldest: number | null } {
  return statement(
    store,
    "select count(*) as count, min(queued_at) as oldest from outbox where settled_at is null",
  ).get() as { count: number; oldest: number | null };
}

/** Comments that are edited in place stay, like the incidents that they show. */
export function expirePosts(store: Store, settledBefore: number, most: number): number {
  return statement(
    store,
    "delete from outbox where id in (select id from outbox where settled_at < ? and kind != 'in place' limit ?)",
  ).run(settledBefore, most).changes;
}
