export const KEPT = `
  create table kept (
    key text primary key,
    value text not null,
    pinned integer not null,
    used_at integer not null
  ) strict;
  create index kept_by_use on kept (used_at) where not pinned;
`;
