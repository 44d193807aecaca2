import type { ReportDatasets } from "../../../reports/datasets.ts";
import { inJson, itemName, millis, stamp } from "../database.ts";
import type { Reading } from "../history.ts";
import {
  ATTEMPTS,
  attemptRows,
  EVENTS,
  type Metric,
  metric,
  onceEnded,
  STARTED,
  type Text,
  wordReader,
} from "./select.ts";
import { completedBy, finishedBy } from "./sessions.ts";

type Spent = ReportDatasets["attemptTokens"];
type Own = [id: number, session: Metric, item: Text, state: Text, errorClass: Text, metrics: unknown];

/** The attempts that started in the span and meet a condition, with their tokens, and the further columns of each. */
function withTokens<More extends unknown[]>(reading: Reading, more: string[], condition: string) {
  const { database, span } = reading;
  database.need(ATTEMPTS, "error_class", "detent_session_id", "metrics_json");
  database.need(EVENTS, "phase_type", "session_id", "finished_at", "total_tokens");
  const words = wordReader();
  const ending = ["terminal_state", "error_class", inJson("metrics_json", "total_tokens")];
  const columns = [
    "id",
    "detent_session_id",
    itemName(database, ATTEMPTS),
    ...ending.map((value) => onceEnded(reading, value)),
    ...more,
  ];
  const rows = attemptRows<[...Own, ...More]>(reading, columns.join(", "), `${condition} and ${STARTED}`);
  const byId = new Map<Metric, Spent>();
  const bySession = new Map<Metric, Spent>();
  const attempts = rows.map(([project, at, id, session, item, state, errorClass, metrics]) => {
    const spent: Spent = {
      project,
      at,
      item,
      state: words(state),
      class: words(errorClass),
      launched: session !== null,
      sessions: 0,
      recorded: null,
      metrics: typeof metrics === "number" ? metrics : null,
    };
    byId.set(id, spent);
    if (session !== null) bySession.set(session, spent);
    return spent;
  });
  if (rows.length === 0) return { attempts, rows };

  // An attempt names only its last session, and each session names its attempt.
  const owner = database.has("codex_sessions", "work_attempt_id")
    ? "(select work_attempt_id from codex_sessions s where s.id = e.session_id)"
    : "null";
  const lastEnd = attempts.some(({ state }) => state === null) ? reading.now : completedBy(reading, ATTEMPTS, span.to);
  const sessions = reading.database.bulk<[session: Metric, owner: Metric, tokens: Metric]>(
    `session_id, ${owner}, ${metric("total_tokens")}`,
    `${EVENTS} e where finished_at between :from and :finished and +phase_type = 'agent_session'`,
    { from: stamp(span.from), finished: finishedBy(reading, lastEnd) },
  );
  for (const [session, id, tokens] of sessions) {
    const spent = id === null ? bySession.get(session) : byId.get(id);
    if (!spent) continue;
    spent.launched = true;
    spent.sessions++;
    if (tokens !== null) spent.recorded = (spent.recorded ?? 0) + tokens;
  }
  return { attempts, rows };
}

export function selectAttemptTokens(reading: Reading): Spent[] {
  return withTokens(reading, [], "true").attempts;
}

export function selectRestarts(reading: Reading): ReportDatasets["restarts"][] {
  const restarted = `${onceEnded(reading, "terminal_state")} = 'abandoned' and error_class = 'service_restart'`;
  const { attempts, rows } = withTokens<[ended: Metric]>(reading, [millis("completed_at")], restarted);
  return attempts.map((spent, index) => ({ ...spent, ended: rows[index]?.[8] ?? spent.at }));
}

export function selectHeads(reading: Reading): ReportDatasets["heads"][] {
  reading.database.need(ATTEMPTS, "lane", "worker_metadata_json");
  const words = wordReader();
  const fingerprint = "$.dispatch_loop_start.fingerprint";
  const both = `json_extract(worker_metadata_json, '${fingerprint}.pr_head_sha', '${fingerprint}.workspace_head')`;
  // An array of the two, from one pass over the metadata.
  const columns = ["lane", `json(case when json_valid(worker_metadata_json) then ${both} end)`];
  const { attempts, rows } = withTokens<[lane: Text, heads: unknown[] | null]>(reading, columns, "true");
  return attempts
    .map((spent, index) => {
      const heads = rows[index]?.[9];
      return Object.assign(spent, {
        lane: words(rows[index]?.[8] ?? null),
        head: String(heads?.[0] || heads?.[1] || ""),
      });
    })
    .filter(({ head }) => head);
}
