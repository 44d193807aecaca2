import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

export type NewJob<Payload = unknown> = {
  /** A second job with the same key is a repeat, and is dropped. */
  key: string;
  kind: string;
  repoId: number;
  /** The jobs of one lane run one at a time, in the order of `at`, then `serial`, then arrival. */
  lane: string;
  at: number;
  serial: number;
  actor: string | null;
  payload: Payload;
};

export type Job<Payload = unknown> = NewJob<Payload> & {
  id: number;
  receivedAt: number;
  dueAt: number;
  /** How often it was put off because GitHub or the disk failed. */
  delays: number;
  /** How often it threw or lost its thread. */
  crashes: number;
  /** How often the process died while it ran. */
  interruptions: number;
};

export function issueLane(repoId: number, number: number): string {
  return `${repoId}#${number}`;
}

/** False for a repeat. */
export function addJob(store: Store, job: NewJob, now: number, dueAt = now): boolean {
  const { key, kind, repoId, lane, at, serial, actor, payload } = job;
  const insert = statement(
    store,
    `insert into inbox (key, kind, repo_id, lane, at, serial, actor, payload, received_at, due_at)
     values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict do nothing`,
  );
  return insert.run(key, kind, repoId, lane, at, serial, actor, JSON.stringify(payload), now, dueAt).changes > 0;
}

export function nextJob(store: Store, lane: string): Job | null {
  const row = statement<Job<string>>(
    store,
    `select id, key, kind, repo_id as repoId, lane, at, serial, actor, payload, received_at as receivedAt,
       due_at as dueAt, delays, crashes, interruptions
     from inbox indexed by inbox_waiting where lane = ? and settled_at is null order by at, serial, id limit 1`,
  ).get(lane);
  return row ? { ...row, payload: JSON.parse(row.payload) } : null;
}

export function startJob(store: Store, id: number): void {
  statement(store, "update inbox set running = 1 where id = ?").run(id);
}

export function postponeJob(store: Store, { id, dueAt, delays, crashes }: Job): void {
  statement(store, "update inbox set running = 0, due_at = ?, delays = ?, crashes = ? where id = ?").run(
    Math.ceil(dueAt),
    delays,
    crashes,
    id,
  );
}

/** The key stays, to recognise a redelivery; the text of the comment goes. */
export function settleJob(store: Store, id: number, now: number): void {
  statement(store, "update inbox set running = 0, payload = null, settled_at = ? where id = ?").run(now, id);
}

/** At start-up: counts the last process's end against the jobs that it was running, and lists the lanes with work. */
export function resumeJobs(store: Store): Pick<Job, "repoId" | "kind" | "lane">[] {
  store.exec("update inbox set running = 0, interruptions = interruptions + 1 where settled_at is null and running");
  return statement<Job>(
    store,
    "select repo_id as repoId, kind, lane from inbox where settled_at is null group by lane, kind order by min(id)",
  ).all();
}

/** How many jobs its actor had asked for in its repository since `from`, itself included, counting to `most`. */
export function countByActor(store: Store, { id, repoId, actor, at }: Job, from: number, most: number): number {
  const count = statement<number>(
    store,
    `select count(*) from (
       select 1 from inbox where repo_id = ? and actor = ? and at > ? and (at, id) <= (?, ?) limit ?)`,
  );
  return count.pluck().get(repoId, actor, from, at, id, most) ?? 0;
}

export function waitingJobs(store: Store): { count: number; oldest: number | null } {
  return statement(
    store,
    "select count(*) as count, min(received_at) as oldest from inbox where settled_at is null",
  ).get() as { count: number; oldest: number | null };
}

export function expireJobs(store: Store, settledBefore: number, most: number): number {
  return statement(store, "delete from inbox where id in (select id from inbox where settled_at < ? limit ?)").run(
    settledBefore,
    most,
  ).changes;
}
