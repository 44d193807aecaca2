import { join } from "node:path";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { configureFleet, detentHistory, itemColumns } from "./fleet.ts";
import { seeded } from "./random.ts";

export const OLD_VERSION = "v1.8.1";
export const NEW_VERSION = "v1.8.2";

export const stall = (pid = 4242) => ({
  state: "failure",
  error_class: "backend_startup_timeout",
  error_message: `wait for thread/start response: context deadline exceeded after 5000ms (pid ${pid})`,
});

/** An incident that its rollout ends: half of the attempts stall during the day before it. */
export function repaired({ at, rollout, random }) {
  return at >= rollout - DAY && at < rollout && random() < 0.5 ? stall(1000 + Math.floor(random() * 9000)) : {};
}

/**
 * Simulates a fleet's history in a folder, and gives its configuration's path. Each project's `fate` is asked about
 * each attempt, and returns how it differs from a success that lands: null for no attempt at all, the arguments of
 * `attempt`, or `lands: false`, `landing` (the reason on its Done row) and `auditedHead`.
 */
export function simulateFleet(
  folder,
  {
    now,
    rollout,
    days = 4,
    perHour = 6,
    hosts = ["studio", "laptop"],
    projects = { api: repaired },
    seed = 1,
    settings = {},
  },
) {
  const random = seeded(seed);
  const sha = () =>
    Array.from({ length: 5 }, () =>
      Math.floor(random() * 2 ** 32)
        .toString(16)
        .padStart(8, "0"),
    ).join("");
  const start = now - days * DAY;
  const writes = [];
  const later = (at, write) => at <= now && writes.push({ at, write });
  const histories = new Map(hosts.map((host) => [host, detentHistory(join(folder, `${host}.db`))]));

  for (const [project, fate] of Object.entries(projects)) {
    const waiting = [];
    let [items, slot] = [0, 0];
    for (let due = start; due < now; due += HOUR / perHour) {
      const at = Math.floor((due + (random() * HOUR) / perHour) / SECOND) * SECOND;
      const host = hosts[slot++ % hosts.length];
      const retry = waiting[0]?.free <= at && random() < (at < rollout ? 0.4 : 0.8);
      const item = retry ? waiting[0] : { number: ++items, born: at, tries: 0, base: sha() };
      const twist = at < now && fate({ at, host, item, rollout, now, random });
      if (!twist) continue;
      if (retry) waiting.shift();
      const { lands = true, landing = "merge_worker_programmatic_merge", auditedHead, ...columns } = twist;
      const succeeds = (columns.state ?? "success") === "success" && columns.ended !== null;
      const ended = at + (succeeds ? (4 + Math.floor(random() * 16)) * MINUTE : 5 * SECOND);
      const work = {
        history: histories.get(host),
        project,
        item: `acme/${project}#${item.number}`,
        pr: 5000 + item.number,
        base: item.base,
        head: sha(),
      };
      const pushed = succeeds &&
        ended <= now && {
          work_product_pushed: true,
          pr_number: work.pr,
          pr_head_sha: work.head,
          pr_base_sha: work.base,
        };
      const attempt = {
        project,
        item: work.item,
        started: at,
        ended: ended <= now ? ended : null,
        heartbeat_at: Math.min(ended, now),
        worker_host: host,
        lane: item.tries ? "Rework" : "In Progress",
        attempt_number: ++item.tries,
        owner_generation: at < rollout ? 1 : 2,
        worker_metadata_json: {
          run_mode: "implement",
          issue_title: "Simulated work. ".repeat(35),
          dispatch_loop_start: { fingerprint: { workspace_head: item.base } },
          ...pushed,
        },
        ...columns,
      };
      const tokens = pushed ? Math.floor(2e5 * 200 ** random()) : 0;
      later(at, () => recordAttempt(work, attempt, tokens));
      if (pushed && lands) land(work, ended, { landing, auditedHead }, later);
      if (!succeeds) waiting.push(Object.assign(item, { free: ended + MINUTE }));
    }
  }

  for (const history of histories.values()) {
    history.db.exec("begin");
    history.add("worker_generations", {
      gen: 1,
      version: OLD_VERSION,
      state: "exited",
      started_at: start,
      exited_at: rollout,
    });
    history.add("worker_generations", { gen: 2, version: NEW_VERSION, state: "active", started_at: rollout });
  }
  for (const { write } of writes.sort((a, b) => a.at - b.at)) write();
  for (const history of histories.values()) {
    history.add("scheduler_decisions", {
      project_id: Object.keys(projects)[0],
      result: "skipped",
      reason: "retry_pending",
      decision_at: now,
    });
    history.db.exec("commit");
    history.close();
  }
  return configureFleet(
    folder,
    Object.fromEntries(hosts.map((host) => [host, { db: `${host}.db`, ...settings[host] }])),
  );
}

function recordAttempt({ history, project, item }, attempt, tokens) {
  const of = itemColumns(project, item);
  const refused = attempt.attempt_number > 1 && {
    result: "skipped",
    reason: "provider_rate_window_backpressure",
    wait_reason: "provider_rate_window_backpressure",
  };
  history.add("scheduler_decisions", {
    ...of,
    lane: "Todo",
    decision_at: attempt.started,
    result: "selected",
    ...refused,
  });
  if (!tokens) return history.attempt(attempt);
  const output = Math.floor(tokens / 250);
  const usage = {
    ...of,
    input_tokens: tokens - output,
    cached_input_tokens: Math.floor(tokens * 0.96),
    output_tokens: output,
    reasoning_output_tokens: Math.floor(output / 3),
    total_tokens: tokens,
    started_at: attempt.started,
  };
  const metrics = { turns: 3, input_tokens: usage.input_tokens, output_tokens: output, total_tokens: tokens };
  const id = history.attempt({ metrics_json: metrics, ...attempt });
  const session = history.add("codex_sessions", {
    ...usage,
    work_attempt_id: id,
    completed_at: attempt.ended,
    model: "large",
    agent_role: "code",
    final_state: "completed",
  });
  const spent = {
    ...usage,
    session_id: session,
    finished_at: attempt.ended,
    event_day: iso(attempt.ended).slice(0, 10),
  };
  history.add("workflow_phase_events", {
    ...spent,
    phase_type: "agent_session",
    phase_name: "agent_active",
    status: "completed",
    duration_seconds: (attempt.ended - attempt.started) / SECOND,
  });
  history.add("usage_events", { ...spent, model: "large", outcome: "completed" });
  history.set("work_attempts", id, "detent_session_id", session);
}

function land({ history, project, item, pr, base, head }, pushed, { landing, auditedHead = head }, later) {
  const checked = { ...itemColumns(project, item), pr_number: pr, base_sha: base, verdict: "pass" };
  const [audited, validated, done] = [4, 9, 12].map((minutes) => pushed + minutes * MINUTE);
  later(audited, () =>
    history.add("security_audit_runs", {
      ...checked,
      head_sha: auditedHead,
      exit_status: "success",
      started_at: pushed,
      completed_at: audited,
      recorded_at: audited,
    }),
  );
  later(validated, () =>
    history.add("validator_verdicts", { ...checked, head_sha: head, recorded_at: validated, updated_at: validated }),
  );
  later(done, () =>
    history.lane({
      project,
      item,
      at: done,
      lane: "Done",
      reason: landing,
      metadata_json: { pull_request: { number: pr, head_sha: head } },
    }),
  );
}
