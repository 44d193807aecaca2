import { DAY, MINUTE } from "../input/duration.ts";
import type { IssueRef } from "./incidents.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** `tries` counts the rounds that took the incident and ended without a result. */
export type Due = IssueRef & { tries: number };

/** A command on the incident's issue, or on a pull request linked to it, is waiting or running. */
const COMMANDED = `(
  exists (select 1 from inbox where settled_at is null and lane = i.repo_id || '#' || i.number)
  or exists (select 1 from incident_links cross join inbox
    where incident = i.id and settled_at is null and lane = i.repo_id || '#' || pr))`;

/**
 * The incidents that a round may take now, longest waiting first, and those that ask one question side by side. One that
 * is in a round already, or has a command before it, is left out.
 */
export function dueIssues(store: Store, now: number): Due[] {
  return statement<Due>(
    store,
    `select repo_id as repoId, repo, number, tries from incidents i indexed by incidents_by_due
     where due_at <= @now
       and not exists (select 1 from absences a where a.repo_id = i.repo_id and (retry_at is null or retry_at > @now))
       and not exists (select 1 from inbox where key = i.round and settled_at is null) and not ${COMMANDED}
     order by min(due_at) over (partition by repo_id, basis), basis, number`,
  ).all({ now });
}

/** Gives an incident to the round with this key. Should that round be lost, the incident comes due again, ever later. */
export function takeForRound(store: Store, { repoId, number, tries }: Due, key: string, now: number): void {
  statement(store, "update incidents set round = ?, tries = ?, due_at = ? where repo_id = ? and number = ?").run(
    key,
    tries + 1,
    now + Math.min(MINUTE * 2 ** tries, DAY),
    repoId,
    number,
  );
}

/** For the incidents that a round has left undecided through no fault of theirs. */
export function giveBack(store: Store, { repoId, number }: IssueRef, now: number): void {
  statement(store, "update incidents set tries = 0, due_at = ? where repo_id = ? and number = ?").run(
    now,
    repoId,
    number,
  );
}

export function isCommanded(store: Store, { repoId, number }: IssueRef): boolean {
  const find = statement(store, `select 1 from incidents i where repo_id = ? and number = ? and ${COMMANDED}`);
  return find.get(repoId, number) !== undefined;
}

export function runningJobs(store: Store, kind: string): number {
  const count = statement<number>(store, "select count(*) from inbox where running and kind = ?");
  return count.pluck().get(kind) ?? 0;
}

/** Since when the status comment's "checked at" has been behind the record; null once it is not. */
export function setUnshown(store: Store, { repoId, number }: IssueRef, since: number | null): void {
  statement(
    store,
    `update incidents set unshown_at = iif(@since is null, null, coalesce(unshown_at, @since))
     where repo_id = @repoId and number = @number`,
  ).run({ repoId, number, since });
}

/** For each installation, the incident whose status comment has been behind for longest. */
export function longestUnshown(store: Store): (IssueRef & { installation: number })[] {
  return statement<IssueRef & { installation: number; since: number }>(
    store,
    `select installation, repo_id as repoId, repo, number, min(unshown_at) as since
     from incidents indexed by incidents_unshown join repositories r on r.id = repo_id
     where unshown_at is not null group by installation`,
  ).all();
}

/** Whether all that waits in a lane of the outbox is the schedule's: reports and digests. */
export function onlyScheduled(store: Store, lane: string): boolean {
  const other = statement(
    store,
    `select 1 from outbox indexed by outbox_waiting
     where lane = ? and settled_at is null and marker not glob 'report:*' and marker not glob 'digest:*'`,
  );
  return other.get(lane) === undefined;
}
