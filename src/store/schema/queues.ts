export const QUEUES = `
  create table repositories (
    id integer primary key,
    name text not null,
    installation integer not null,
    seen_at integer not null
  ) strict;

  create table inbox (
    id integer primary key,
    key text not null unique,
    kind text not null,
    repo_id integer not null,
    lane text not null,
    at integer not null,
    serial integer not null,
    actor text,
    payload text,
    received_at integer not null,
    due_at integer not null,
    running integer not null default 0,
    delays integer not null default 0,
    crashes integer not null default 0,
    interruptions integer not null default 0,
    settled_at integer
  ) strict;
  create index inbox_waiting on inbox (lane, at, serial) where settled_at is null;
  create index inbox_running on inbox (kind) where running;
  create index inbox_settled on inbox (settled_at, received_at);
  create index inbox_by_actor on inbox (repo_id, actor, at) where actor is not null;

  create table outbox (
    id integer primary key,
    repo_id integer not null,
    number integer not null,
    marker text not null,
    kind text not null,
    lane text not null,
    title text,
    body text not null,
    sources text not null,
    comment_id integer,
    unclear_at integer,
    queued_at integer not null,
    due_at integer not null,
    delays integer not null default 0,
    settled_at integer,
    failure text,
    unique (repo_id, number, marker)
  ) strict;
  create index outbox_waiting on outbox (lane, id) where settled_at is null;
  create index outbox_settled on outbox (settled_at, queued_at);

  create table marks (name text primary key, at integer not null) strict;
`;
