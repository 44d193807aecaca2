import { nextDue } from "../incident/due.ts";
import type { IncidentEvent } from "../incident/events.ts";
import { fold } from "../incident/fold.ts";
import { basisOf, type Incident } from "../incident/incident.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** An issue, by the repository's id so that a rename changes nothing. `repo` is its present `owner/name`. */
export type IssueRef = { repoId: number; repo: string; number: number };

export type Recorded = { issue: IssueRef; incident: Incident };

type Row = IssueRef & { id: number };

const LINKED = "id in (select incident from incident_links where pr = ?) and +repo_id = ? order by number";

/** Also works out anew when the incident is due, even without events. */
export function appendEvents(store: Store, issue: IssueRef, events: readonly IncidentEvent[]): void {
  const upsert = statement<number>(
    store,
    `insert into incidents (repo_id, repo, number) values (?, ?, ?)
     on conflict do update set repo = excluded.repo returning id`,
  );
  const append = statement(store, "insert into incident_events (incident, type, event) values (?, ?, ?)");
  const link = statement(store, "insert or ignore into incident_links values (?, ?)");
  const derive = statement(store, "update incidents set due_at = ?, basis = ?, tries = 0 where id = ?");
  store.transaction(() => {
    const id = upsert.pluck().get(issue.repoId, issue.repo, issue.number) as number;
    for (const event of events) {
      append.run(id, event.type, JSON.stringify(event));
      if (event.type === "linked") link.run(event.pr, id);
    }
    const incident = folded(store, id);
    derive.run(incident && nextDue(incident), incident && basisOf(incident), id);
  })();
}

/** Changes with every event; null where there is no record. */
export function revisionOf(store: Store, { repoId, number }: IssueRef): number | null {
  const last = statement<number | null>(
    store,
    "select max(id) from incident_events where incident = (select id from incidents where repo_id = ? and number = ?)",
  );
  return last.pluck().get(repoId, number) ?? null;
}

export function loadIncident(store: Store, { repoId, number }: IssueRef): Incident | null {
  return recorded(store, "repo_id = ? and number = ?", repoId, number)[0]?.incident ?? null;
}

/** By `owner/name`, as the terminal knows it. If the name has been reused, the newest record. */
export function findIncident(store: Store, repo: string, number: number): Recorded | null {
  return recorded(store, "repo = ? and number = ? order by id desc", repo, number)[0] ?? null;
}

/** A repository's incidents, newest first. The server passes the id, since a name can pass to another repository. */
export function listIncidents(store: Store, repo: number | string): Recorded[] {
  return recorded(store, `${typeof repo === "number" ? "repo_id" : "repo"} = ? order by number desc`, repo);
}

export function incidentsLinkedTo(store: Store, pull: IssueRef): Recorded[] {
  return recorded(store, LINKED, pull.number, pull.repoId);
}

/** The issues of the incidents that a pull request is linked to, without reading their records. */
export function linkedNumbers(store: Store, repoId: number, pr: number): number[] {
  return rows(store, LINKED, [pr, repoId]).map(({ number }) => number);
}

/** Those of one repository, or of all. */
export function pausedIncidents(store: Store, repoId: number | null): Recorded[] {
  const ever = `(@repoId is null or repo_id = @repoId)
    and exists (select 1 from incident_events where incident = incidents.id and type = 'paused')`;
  return recorded(store, ever, { repoId }).filter(({ incident }) => incident.paused);
}

/** Its links stay behind, with the pull requests. */
export function moveIncident(store: Store, from: IssueRef, to: IssueRef): void {
  const move = statement<number>(
    store,
    "update incidents set repo_id = ?, repo = ?, number = ? where repo_id = ? and number = ? returning id",
  );
  const id = move.pluck().get(to.repoId, to.repo, to.number, from.repoId, from.number);
  statement(store, "delete from incident_links where incident = ?").run(id);
}

/** The whole record, with the evidence of every verdict. */
export function loadEvents(store: Store, { repoId, number }: IssueRef): IncidentEvent[] {
  return eventsWhere(store, "incident = (select id from incidents where repo_id = ? and number = ?)", [repoId, number]);
}

function rows(store: Store, where: string, values: unknown[]): Row[] {
  return statement<Row>(store, `select id, repo_id as repoId, repo, number from incidents where ${where}`).all(
    ...values,
  );
}

function recorded(store: Store, where: string, ...values: unknown[]): Recorded[] {
  return rows(store, where, values).flatMap(({ id, ...issue }) => {
    const incident = folded(store, id);
    return incident ? [{ issue, incident }] : [];
  });
}

/** Of the events that each check adds, only the last of a type counts, so a long watch does not slow the fold. */
function folded(store: Store, id: number): Incident | null {
  const needed = `incident = @id and (
    type not in ('verdict', 'confirmed', 'watch_ran')
    or id in (select max(id) from incident_events where incident = @id group by type))`;
  return fold(eventsWhere(store, needed, [{ id }]));
}

function eventsWhere(store: Store, where: string, values: unknown[]): IncidentEvent[] {
  return statement<string>(store, `select event from incident_events where ${where} order by id`)
    .pluck()
    .all(...values)
    .map((json) => JSON.parse(json));
}
