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
import { finishedBy } from "./sessions.ts";

type Spent = ReportDatasets["attemptTokens"];
type Own = [id: number, session: Metric, ended: Metric, item: Text, state: Text, errorClass: Text, metrics: unknown];

/** The attempts that started in the span and meet a condition, each with its tokens and the further columns. */
function withTokens<More extends unknown[]>(reading: Reading, more: string[], condition: string) {
  const { database, span, now } = reading;
  database.need(ATTEMPTS, "error_class", "detent_session_id", "metrics_json");
  database.need(EVENTS, "phase_type", "session_id", "finished_at", "total_tokens");
  const words = wordReader();
  const own = [
    `id, detent_session_id, ${millis("completed_at")}, ${itemName(database, ATTEMPTS)}`,
    ...["terminal_state", "error_class", inJson("metrics_json", "total_tokens")].map((value) =>
      onceEnded(reading, value),
    ),
  ];
  const rows = attemptRows<[...Own, ...More]>(reading, [...own, ...more].join(", "), `${condition} and ${STARTED}`);
  const byId = new Map<Metric, Spent>();
  const bySession = new Map<Metric, Spent>();
  let lastEnd = span.to;
  const attempts = rows.map((row) => {
    const [project, at, id, session, ended, item, state, errorClass, metrics] = row;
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
    lastEnd = Math.max(lastEnd, ended ?? now);
    return { spent, row };
  });
  if (rows.length === 0) return attempts;

  // An attempt names only its last session, and each session names its attempt.
  const owner = database.has("codex_sessions", "work_attempt_id")
    ? "(select work_attempt_id from codex_sessions s where s.id = e.session_id)"
    : "null";
  const sessions = database.rows<[session: Metric, owner: Metric, tokens: Metric]>(
    `select session_id, ${owner} as owner, ${metric("total_tokens")} from ${EVENTS} e
     where finished_at between :from and :finished and +phase_type = 'agent_session'
       and (owner in (select value from json_each(:ids)) or +session_id in (select value from json_each(:sessions)))`,
    {
      from: stamp(span.from),
      finished: finishedBy(reading, lastEnd),
      ids: JSON.stringify([...byId.keys()]),
      sessions: JSON.stringify([...bySession.keys()]),
    },
  );
  for (const [session, id, tokens] of sessions) {
    const spent = id === null ? bySession.get(session) : byId.get(id);
    if (!spent) continue;
    spent.launched = true;
    spent.sessions++;
    if (tokens !== null) spent.recorded = (spent.recorded ?? 0) + tokens;
  }
  return attempts;
}

export function selectAttemptTokens(reading: Reading): Spent[] {
  return withTokens(reading, [], "true").map(({ spent }) => spent);
}

export function selectRestarts(reading: Reading): ReportDatasets["restarts"][] {
  const restarted = `${onceEnded(reading, "terminal_state")} = 'abandoned' and error_class = 'service_restart'`;
  return withTokens(reading, [], restarted).map(({ spent, row: [, at, , , ended] }) => ({
    ...spent,
    ended: ended ?? at,
  }));
}

export function selectHeads(reading: Reading): ReportDatasets["heads"][] {
  reading.database.need(ATTEMPTS, "lane", "worker_metadata_json");
  const words = wordReader();
  const [pull, workspace] = ["pr_head_sha", "workspace_head"].map(
    (key) => `nullif(worker_metadata_json ->> '$.dispatch_loop_start.fingerprint.${key}', '')`,
  );
  const head = `case when json_valid(worker_metadata_json) then coalesce(${pull}, ${workspace}) end`;
  return withTokens<[lane: Text, head: Text]>(reading, ["lane", head], "true").flatMap(({ spent, row }) =>
    row[10] === null ? [] : [Object.assign(spent, { lane: words(row[9]), head: String(row[10]) })],
  );
}
