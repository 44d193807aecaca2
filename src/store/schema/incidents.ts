/** `incident_events` is the record. `due_at`, `basis` and `incident_links` are derived from it, to be searched by. */
export const INCIDENTS = `
  create table incidents (
    id integer primary key,
    repo_id integer not null,
    repo text not null collate nocase,
    number integer not null,
    due_at integer,
    basis text,
    round text,
    tries integer not null default 0,
    unshown_at integer,
    unique (repo_id, number)
  ) strict;
  create index incidents_by_name on incidents (repo, number);
  create index incidents_by_due on incidents (due_at) where due_at is not null;
  create index incidents_unshown on incidents (unshown_at) where unshown_at is not null;

  create table incident_events (
    id integer primary key,
    incident integer not null references incidents,
    type text not null,
    event text not null
  ) strict;
  create index incident_events_by_type on incident_events (incident, type);

  create table incident_links (
    pr integer not null,
    incident integer not null references incidents,
    primary key (pr, incident)
  ) strict, without rowid;
  create index incident_links_by_incident on incident_links (incident);

  create table absences (repo_id integer primary key, since integer not null, retry_at integer) strict;

  create table digests (
    repo_id integer primary key,
    issue integer not null,
    timing text not null,
    since integer not null,
    due_at integer
  ) strict;
  create index digests_by_due on digests (due_at);
`;
