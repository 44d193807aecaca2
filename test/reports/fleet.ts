import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { configureFleet, detentHistory, itemColumns } from "../support/fleet.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

/** The default window is the whole of September 14. */
export const START = Date.parse("2026-09-14T00:00:00Z");
export const NOW = START + DAY + 10 * MINUTE;

export const at = (hours, minutes = 0) => START + hours * HOUR + minutes * MINUTE;

/** Records a session in all three tables, or in those named, and gives its id. */
function addSession(
  history,
  { project = "api", item = null, started, ended = started + MINUTE, total, tables, ...more },
) {
  const { role = "code", attempt = null, model = "sol", turns = 1, ...tokens } = more;
  const of = { ...itemColumns(project, item), started_at: started, total_tokens: total, ...tokens };
  const session_id = history.add("codex_sessions", {
    ...of,
    completed_at: ended,
    agent_role: role,
    work_attempt_id: attempt,
    turns,
  });
  const row = { ...of, session_id, finished_at: ended, event_day: iso(started).slice(0, 10) };
  const phase = {
    phase_type: "agent_session",
    phase_name: "agent_active",
    turns: 1,
    duration_seconds: (ended - started) / 1000,
  };
  if (!tables || tables.includes("phase")) history.add("workflow_phase_events", { ...row, ...phase });
  if (!tables || tables.includes("usage")) history.add("usage_events", { ...row, model });
  return session_id;
}

/** Hosts that were alive from three days before the window until now. Each one's function writes its history. */
export function fleet(writers, { hosts = {}, ...settings } = {}) {
  const folder = scratch();
  for (const [host, write] of Object.entries(writers)) {
    const history = detentHistory(join(folder, `${host}.db`));
    const alive = (decision_at) =>
      history.add("scheduler_decisions", { project_id: "api", result: "selected", decision_at });
    alive(START - 3 * DAY);
    const session = (row) => addSession(history, row);
    /** An attempt with one session that spent `total`. */
    const spend = ({ total, ...attempt }) =>
      history.attempt({
        ...attempt,
        detent_session_id: session({ project: attempt.project, item: attempt.item, started: attempt.started, total }),
      });
    history.lane({ item: "old#1", at: START - 3 * DAY, lane: "Todo" });
    write({ ...history, session, spend });
    alive(NOW);
    history.close();
  }
  const entries = Object.keys(writers).map((host) => [host, { db: `${host}.db`, ...hosts[host] }]);
  const config = configureFleet(folder, Object.fromEntries(entries), settings);
  const words = (name, flags) => ["report", name, "--config", config, ...flags];
  return {
    config,
    json: (name, ...flags) => recoveryJson(words(name, flags), { now: NOW }),
    text: (name, ...flags) => recovery(words(name, flags), { now: NOW }),
  };
}

/** Writes a file of lines, each an object or raw text, and gives its path. */
export function logFile(lines, name = "detent.log", folder = scratch()) {
  const path = join(folder, name);
  writeFileSync(path, `${lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n")}\n`);
  return path;
}

/** A service log that ran through the whole window. */
export function serviceLog(lines) {
  const tick = (time) => ({ time: iso(time), level: "INFO", msg: "tick" });
  return logFile([tick(START - HOUR), ...lines, tick(NOW)]);
}

export const ofLog = (name, path, ...flags) => recoveryJson(["report", name, "--log", path, ...flags], { now: NOW });
