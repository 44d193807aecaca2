import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { iso } from "../../src/input/time.ts";

const OF_ITEM = "project_id text, issue_id text, identifier text, issue_url text";
const USAGE =
  "input_tokens int, cached_input_tokens int, output_tokens int, reasoning_output_tokens int, total_tokens int, model_context_window int";

const SCHEMA = `
  create table work_attempts (id integer primary key, ${OF_ITEM}, pr_number int, repo text, worker_type text,
    worker_host text, lane text, attempt_number int, status text, started_at text, lease_expires_at text,
    heartbeat_at text, completed_at text, terminal_state text, error_class text, error_message text, status_message text,
    wait_reason text, ci_state text, worker_metadata_json text, metrics_json text, next_action text,
    detent_session_id int, provider_session_id text, owner_generation int);
  create index attempts_by_end on work_attempts (project_id, completed_at);
  create index attempts_by_item on work_attempts (project_id, identifier);
  create table workflow_phase_events (id integer primary key, ${OF_ITEM}, pr_number int, session_id int, phase_type text,
    phase_name text, previous_phase_name text, reason text, status text, started_at text, finished_at text,
    duration_seconds int, event_day text, turns int, ${USAGE}, metadata_json text);
  create index events_by_day on workflow_phase_events (project_id, phase_type, phase_name, event_day);
  create index events_by_end on workflow_phase_events (finished_at);
  create index events_by_item on workflow_phase_events (project_id, identifier);
  create table codex_sessions (id integer primary key, ${OF_ITEM}, started_at text, completed_at text, turns int, ${USAGE},
    runtime_seconds int, final_state text, model text, agent_role text, work_attempt_id int);
  create index sessions_by_end on codex_sessions (project_id, completed_at);
  create index sessions_by_attempt on codex_sessions (work_attempt_id);
  create index sessions_by_item on codex_sessions (identifier);
  create table usage_events (id integer primary key, ${OF_ITEM}, session_id int, pr_number int, model text, ${USAGE},
    runtime_seconds int, started_at text, finished_at text, event_day text, outcome text);
  create index usage_by_end on usage_events (project_id, finished_at);
  create table scheduler_decisions (id integer primary key, ${OF_ITEM}, lane text, result text, reason text,
    decision_at text, wait_reason text, metadata_json text);
  create index decisions_by_time on scheduler_decisions (project_id, decision_at);
  create table validator_verdicts (id integer primary key, ${OF_ITEM}, pr_number int, head_sha text, base_sha text,
    verdict text, recorded_at text, updated_at text);
  create index verdicts_by_issue on validator_verdicts (project_id, issue_id);
  create table security_audit_runs (id integer primary key, ${OF_ITEM}, repository text, pr_number int, base_sha text,
    head_sha text, exit_status text, verdict text, findings_json text, started_at text, completed_at text, recorded_at text);
  create table worker_generations (gen integer primary key, version text, state text, started_at text, exited_at text);
`;

/** The columns that name an item such as `acme/api#12`. */
export function itemColumns(project, item) {
  return { project_id: project, identifier: item, issue_id: item && `I_${item}` };
}

/**
 * A new Detent history database. In `add`, a number in a column that ends in `_at` is a time in milliseconds, and an
 * object is stored as JSON. Add attempts in the order in which they start, as Detent does.
 */
export function detentHistory(path) {
  const db = new Database(path);
  db.pragma("journal_mode = wal");
  db.pragma("synchronous = off");
  db.exec(SCHEMA);
  const statements = new Map();
  const stored = ([name, value]) => {
    if (name.endsWith("_at") && typeof value === "number") return iso(value);
    return typeof value === "object" && value !== null ? JSON.stringify(value) : (value ?? null);
  };
  function run(sql, values) {
    if (!statements.has(sql)) statements.set(sql, db.prepare(sql));
    return statements.get(sql).run(values);
  }
  function add(table, row) {
    const sql = `insert into ${table} (${Object.keys(row)}) values (${Object.keys(row).fill("?")})`;
    return Number(run(sql, Object.entries(row).map(stored)).lastInsertRowid);
  }
  return {
    db,
    add,
    set: (table, id, column, value) => run(`update ${table} set ${column} = ? where id = ?`, [value, id]),
    /** A null `ended` is an attempt that still runs. Anything else given is a column. */
    attempt({ project = "api", item = null, started, ended = started + 60_000, state = "success", ...columns }) {
      return add("work_attempts", {
        ...itemColumns(project, item),
        status: ended === null ? "active" : "terminal",
        started_at: started,
        heartbeat_at: ended ?? started,
        completed_at: ended,
        terminal_state: ended === null ? null : state,
        ...columns,
      });
    },
    lane({ project = "api", item, at, lane, reason = null, status = "entered", ...columns }) {
      return add("workflow_phase_events", {
        ...itemColumns(project, item),
        phase_type: "lane",
        phase_name: lane,
        reason,
        status,
        started_at: at,
        event_day: iso(at).slice(0, 10),
        ...columns,
      });
    },
    close: () => db.close(),
  };
}

/** Writes a configuration with one source, `fleet`, and gives its path. `hosts` maps each name to its settings. */
export function configureFleet(folder, hosts, settings = {}) {
  const path = join(folder, "recovery.yml");
  writeFileSync(
    path,
    JSON.stringify({ sources: { fleet: { type: "detent", repos: ["acme/ops"], hosts, ...settings } } }),
  );
  return path;
}
