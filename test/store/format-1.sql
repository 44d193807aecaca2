-- A store as release 0.1.0 wrote it. Never edit this: a new format gets a file of its own.
pragma foreign_keys = off;
pragma application_id = 1382250105;
pragma user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE absences (repo_id integer primary key, since integer not null, retry_at integer) strict;
CREATE TABLE digests (
    repo_id integer primary key,
    issue integer not null,
    timing text not null,
    since integer not null,
    due_at integer
  ) strict;
CREATE TABLE inbox (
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
CREATE TABLE incident_events (
    id integer primary key,
    incident integer not null references incidents,
    type text not null,
    event text not null
  ) strict;
INSERT INTO "incident_events" VALUES(1,1,'opened','{"at":1789528320000,"actor":"writer","type":"opened","owner":"writer","scope":{"source":"fleet","projects":[],"branch":null,"jobs":[],"since":null}}');
INSERT INTO "incident_events" VALUES(2,1,'tracked','{"at":1789528320000,"actor":"writer","type":"tracked","fingerprint":"fp-adda124752","text":"wait for thread/start response: context deadline exceeded after 5000ms (pid 2855)"}');
INSERT INTO "incident_events" VALUES(3,1,'rolled_out','{"at":1789528320000,"actor":"writer","type":"rolled_out","rollout":{"at":1789420320000,"until":null,"window":86400000,"align":null,"version":"v1.8.2","commit":null,"pr":null}}');
INSERT INTO "incident_events" VALUES(4,1,'watched','{"at":1789528320000,"actor":"writer","type":"watched","cadence":{"every":21600000}}');
INSERT INTO "incident_events" VALUES(5,1,'exception_raised','{"at":1789528320000,"actor":"writer","type":"exception_raised","exception":{"subject":"laptop","projects":[],"detail":null,"detected":null,"owner":"writer","next":"read back its build","trigger":"it is online","triggerAt":null,"due":null}}');
INSERT INTO "incident_events" VALUES(6,1,'verdict','{"at":1789528320000,"actor":null,"type":"verdict","basis":"[[\"fleet\",[],null,[],null],[1789420320000,null,86400000,null,\"v1.8.2\",null,null],[\"fp-adda124752\"],[]]","verification":{"source":"fleet","windows":{"before":{"from":"2026-09-13T21:12:00Z","to":"2026-09-14T21:12:00Z"},"after":{"from":"2026-09-14T21:12:00Z","to":"2026-09-15T21:12:00Z"},"closed":true,"length":"24h","so_far":null},"coverage":{"status":"complete","gaps":[],"hosts":[{"host":"studio","cursor":"2026-09-16T03:12:00Z"}],"notes":[]},"inferred":[],"checked_at":"2026-09-16T03:12:00Z","answer":"api recovered.","next":"Nothing is left to verify.","recovered":true,"builds":{"fix":{"version":"v1.8.2","commit":null,"pr":null},"targets":[{"name":"studio","state":"running","version":"v1.8.2","commit":null,"observed_at":"2026-09-16T03:12:00Z","reason":"v1.8.2 is the fix''s version, by its worker generations","projects":["api"],"custody":{"leases":0,"unpublished":0}}],"trail":null},"projects":[{"project":"api","verdict":"inconclusive","reason":"Failures went from 44% to 0% (4 of 9, then 0 of 10, likely down 13 to 70 points). That is too little to tell: it takes about 5 more attempts (a window of 36 h).","effect":{"before":0.4444444444444444,"after":0,"low":-0.6965233397557542,"high":-0.13363893893535472},"before":{"attempts":9,"succeeded":5,"failed":4,"other":0,"active":0,"failure_classes":{"backend_startup_timeout":4},"delivered":{"autonomous":5,"operator":0,"correction":0,"unattributed":0},"concurrency":{"median":0,"p90":0,"max":1},"stages":{"attempt":{"count":9,"median":300,"p90":1020},"audit":{"count":5,"median":240,"p90":240}},"holds":{}},"after":{"attempts":10,"succeeded":10,"failed":0,"other":0,"active":0,"failure_classes":{},"delivered":{"autonomous":10,"operator":0,"correction":0,"unattributed":0},"concurrency":{"median":0,"p90":0,"max":1},"stages":{"attempt":{"count":10,"median":720,"p90":1020},"audit":{"count":10,"median":240,"p90":240}},"holds":{}},"left_out":[],"changes":["the build went from v1.8.1 to v1.8.2"],"slices":[{"from":"2026-09-13T21:12:00Z","to":"2026-09-14T01:12:00Z","attempts":1,"failed":0},{"from":"2026-09-14T01:12:00Z","to":"2026-09-14T05:12:00Z","attempts":2,"failed":1},{"from":"2026-09-14T05:12:00Z","to":"2026-09-14T09:12:00Z","attempts":1,"failed":0},{"from":"2026-09-14T09:12:00Z","to":"2026-09-14T13:12:00Z","attempts":2,"failed":2},{"from":"2026-09-14T13:12:00Z","to":"2026-09-14T17:12:00Z","attempts":2,"failed":1},{"from":"2026-09-14T17:12:00Z","to":"2026-09-14T21:12:00Z","attempts":1,"failed":0},{"from":"2026-09-14T21:12:00Z","to":"2026-09-15T01:12:00Z","attempts":2,"failed":0},{"from":"2026-09-15T01:12:00Z","to":"2026-09-15T05:12:00Z","attempts":2,"failed":0},{"from":"2026-09-15T05:12:00Z","to":"2026-09-15T09:12:00Z","attempts":1,"failed":0},{"from":"2026-09-15T09:12:00Z","to":"2026-09-15T13:12:00Z","attempts":1,"failed":0},{"from":"2026-09-15T13:12:00Z","to":"2026-09-15T17:12:00Z","attempts":2,"failed":0},{"from":"2026-09-15T17:12:00Z","to":"2026-09-15T21:12:00Z","attempts":2,"failed":0}],"recovered":true,"blocker":null,"claims":{"installed":{"status":"verified","reason":"v1.8.2 on studio.","brief":"v1.8.2","next":null,"receipts":["studio read back v1.8.2 at Sep 16 03:12 UTC"],"children":[{"name":"studio","status":"verified","reason":"v1.8.2 is the fix''s version, by its worker generations"}]},"failure_gone":{"status":"verified","reason":"Not seen in 12 clean runs since the rollout; 11 would have shown it.","brief":null,"next":null,"receipts":["fp-adda124752 was last seen Sep 14 15:02 UTC"],"children":[{"name":"fp-adda124752","status":"verified","reason":"Not seen in 12 clean runs since the rollout; 11 would have shown it."}]},"healthy":{"status":"verified","reason":"100% of 10 attempts succeeded, against 100% before the incident (anywhere from 21 points down to 25 up).","brief":null,"next":null,"receipts":["Before the incident: Sep 13 02:30 UTC to Sep 14 02:30 UTC"],"children":[]},"path_verified":{"status":"verified","reason":"2 of 2 formerly failing items passed every stage.","brief":"2 of 2","next":null,"receipts":["acme/api#21 passed every stage on base 3ed8d87, head 4b8c2c0, by v1.8.2","acme/api#22 passed every stage on base 0c1e76e, head 6b03c35, by v1.8.2"],"children":[]},"delivering":{"status":"verified","reason":"10 autonomous deliveries after the rollout, against 5 before.","brief":null,"next":null,"receipts":[],"children":[]}},"failures":[{"fingerprint":"fp-adda124752","text":"wait for thread/start response: context deadline exceeded after 5000ms (pid 9933)","before":4,"after":0,"since":0,"last_seen":"2026-09-14T15:02:04Z"}],"cohort":[{"item":"acme/api#21","stages":{"publication":{"status":"verified","reason":"passed","receipt":{"stage":"publication","result":"passed","ref":"studio: attempt 29","scope":"PR 5021","base":"3ed8d87db8ee66f91888489f8b637517f4383336","head":"4b8c2c07b2472e9497cd265c533cde554c702504","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T03:26:34Z"}},"audit":{"status":"verified","reason":"passed","receipt":{"stage":"audit","result":"passed","ref":"studio: audit run 25","scope":"PR 5021","base":"3ed8d87db8ee66f91888489f8b637517f4383336","head":"4b8c2c07b2472e9497cd265c533cde554c702504","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T03:30:34Z"}},"validation":{"status":"verified","reason":"passed","receipt":{"stage":"validation","result":"passed","ref":"studio: validator verdict 25","scope":"PR 5021","base":"3ed8d87db8ee66f91888489f8b637517f4383336","head":"4b8c2c07b2472e9497cd265c533cde554c702504","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T03:35:34Z"}},"landing":{"status":"verified","reason":"passed","receipt":{"stage":"landing","result":"passed","ref":"studio: lane event 50","scope":"PR 5021","base":null,"head":"4b8c2c07b2472e9497cd265c533cde554c702504","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T03:38:34Z"}}},"proves":true,"landed":true,"reason":"passed every stage on base 3ed8d87, head 4b8c2c0","remarks":[]},{"item":"acme/api#22","stages":{"publication":{"status":"verified","reason":"passed","receipt":{"stage":"publication","result":"passed","ref":"studio: attempt 28","scope":"PR 5022","base":"0c1e76ebce6028c5e583ca242ce6a37e0c2378e4","head":"6b03c350cde599e19d2058e8a730f24e34624809","build":{"version":"v1.8.2","commit":null},"at":"2026-09-14T23:56:18Z"}},"audit":{"status":"verified","reason":"passed","receipt":{"stage":"audit","result":"passed","ref":"studio: audit run 24","scope":"PR 5022","base":"0c1e76ebce6028c5e583ca242ce6a37e0c2378e4","head":"6b03c350cde599e19d2058e8a730f24e34624809","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T00:00:18Z"}},"validation":{"status":"verified","reason":"passed","receipt":{"stage":"validation","result":"passed","ref":"studio: validator verdict 24","scope":"PR 5022","base":"0c1e76ebce6028c5e583ca242ce6a37e0c2378e4","head":"6b03c350cde599e19d2058e8a730f24e34624809","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T00:05:18Z"}},"landing":{"status":"verified","reason":"passed","receipt":{"stage":"landing","result":"passed","ref":"studio: lane event 48","scope":"PR 5022","base":null,"head":"6b03c350cde599e19d2058e8a730f24e34624809","build":{"version":"v1.8.2","commit":null},"at":"2026-09-15T00:08:18Z"}}},"proves":true,"landed":true,"reason":"passed every stage on base 0c1e76e, head 6b03c35","remarks":[]}],"resumed_at":null}],"detected":[]}}');
INSERT INTO "incident_events" VALUES(7,1,'noted','{"at":1789528320000,"actor":"writer","type":"noted","text":"Reproduced on v1.8.1."}');
CREATE TABLE incident_links (
    pr integer not null,
    incident integer not null references incidents,
    primary key (pr, incident)
  ) strict, without rowid;
CREATE TABLE incidents (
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
INSERT INTO "incidents" VALUES(1,1,'acme/ops',12,1789549920000,'[["fleet",[],null,[],null],[1789420320000,null,86400000,null,"v1.8.2",null,null],["fp-adda124752"],[]]',NULL,0,NULL);
CREATE TABLE kept (
    key text primary key,
    value text not null,
    pinned integer not null,
    used_at integer not null
  ) strict;
CREATE TABLE marks (name text primary key, at integer not null) strict;
CREATE TABLE outbox (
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
CREATE TABLE repositories (
    id integer primary key,
    name text not null,
    installation integer not null,
    seen_at integer not null
  ) strict;
CREATE INDEX inbox_waiting on inbox (lane, at, serial) where settled_at is null;
CREATE INDEX inbox_running on inbox (kind) where running;
CREATE INDEX inbox_settled on inbox (settled_at, received_at);
CREATE INDEX inbox_by_actor on inbox (repo_id, actor, at) where actor is not null;
CREATE INDEX outbox_waiting on outbox (lane, id) where settled_at is null;
CREATE INDEX outbox_settled on outbox (settled_at, queued_at);
CREATE INDEX incidents_by_name on incidents (repo, number);
CREATE INDEX incidents_by_due on incidents (due_at) where due_at is not null;
CREATE INDEX incidents_unshown on incidents (unshown_at) where unshown_at is not null;
CREATE INDEX incident_events_by_type on incident_events (incident, type);
CREATE INDEX incident_links_by_incident on incident_links (incident);
CREATE INDEX digests_by_due on digests (due_at);
CREATE INDEX kept_by_use on kept (used_at) where not pinned;
COMMIT;
