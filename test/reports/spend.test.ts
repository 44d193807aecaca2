import { expect, test } from "vitest";
import { iso } from "../../src/input/time.ts";
import { at, fleet } from "./fleet.ts";

const MERGED = "merge_worker_programmatic_merge";
const RESTART = { state: "abandoned", error_class: "service_restart" };

/** 100 + 50 recorded by two sessions, 7 from metrics, and one attempt of unknown spend. */
const mixed = () =>
  fleet({
    a: ({ attempt, session, spend }) => {
      const id = spend({ item: "api#1", started: at(1), ended: at(4), total: 100, metrics_json: { total_tokens: 40 } });
      session({ item: "api#1", started: at(3), total: 50, attempt: id });
      attempt({
        started: at(5),
        ended: at(5, 30),
        ...RESTART,
        detent_session_id: 99,
        metrics_json: { total_tokens: 7 },
      });
      attempt({ started: at(6), state: "failure", error_class: "runner_error", metrics_json: "{cut" });
      session({ started: at(7), total: 1000, role: "validator" });
    },
  });

test("token-sources tell recorded, fallback and unknown spend apart, over all of an attempt's sessions", async () => {
  expect((await mixed().json("token-sources")).rows).toEqual([
    {
      attempts: 3,
      with_session: 2,
      with_phase_event: 1,
      with_wa_metrics: 2,
      sum_wa_metrics_tokens: 47,
      sum_pe_tokens: 150,
      sum_coalesced_tokens: 157,
      fallback_tokens: 7,
      unknown_attempts: 1,
    },
  ]);
});

test("tokens-by-outcome gives shares, and shows spend without metrics as unknown", async () => {
  const { json, text } = mixed();
  expect((await json("tokens-by-outcome")).rows).toMatchObject([
    { terminal_state: "success", error_class: null, n: 1, tokens: 150, pct: 95.5 },
    { terminal_state: "abandoned", tokens: 7, pct: 4.5 },
    { terminal_state: "failure", unknown_attempts: 1 },
  ]);
  expect((await text("tokens-by-outcome")).out).toMatch(/runner_error +1 +unknown/);
});

test("a session that begins after the window still belongs to its attempt", async () => {
  const { rows } = await mixed().json("token-sources", "--from", iso(at(0)), "--to", iso(at(2)));
  expect(rows[0].sum_pe_tokens).toBe(150);
});

test("a replay knows nothing of what finished later", async () => {
  const { rows } = await mixed().json("tokens-by-outcome", "--now", iso(at(2)));
  expect(rows).toMatchObject([{ terminal_state: null, n: 1, tokens: 100 }]);
});

test("usage-equivalence never joins session ids across hosts", async () => {
  const { json } = fleet({
    a: ({ session, db }) => {
      session({ started: at(1), total: 10, tables: ["usage"] });
      session({ started: at(2), total: 20 });
      db.exec("update usage_events set total_tokens = 21 where session_id = 2");
    },
    b: ({ session, db }) => {
      session({ started: at(1), total: 10, tables: ["phase"] });
      session({ started: at(2), total: 5 });
      db.exec(`insert into usage_events (project_id, session_id, started_at, finished_at, total_tokens)
        select project_id, session_id, started_at, finished_at, total_tokens from usage_events`);
    },
  });
  expect((await json("usage-equivalence")).rows).toEqual([
    {
      usage_rows: 4,
      phase_rows: 3,
      usage_tokens: 41,
      phase_tokens: 35,
      usage_without_phase: 1,
      phase_without_usage: 1,
      token_mismatches: 1,
      usage_duplicate_keys: 1,
      phase_duplicate_keys: 0,
    },
  ]);
});

test("tokens-per-merge counts an issue's first merge ever, once, with the strict count beside the proxy", async () => {
  const { json } = fleet({
    a: ({ spend, lane, attempt }) => {
      lane({ item: "api#0", at: at(0, -1), lane: "Done", reason: MERGED });
      spend({ item: "api#1", started: at(1), total: 600 });
      lane({ item: "api#1", at: at(2), lane: "Done", reason: MERGED });
      spend({ item: "api#2", started: at(3), total: 300, state: "failure" });
      lane({ item: "api#3", at: at(4), lane: "Done", reason: "operator_move" });
      attempt({ item: "api#4", started: at(5), worker_metadata_json: { native_landed: true } });
      attempt({
        item: "api#5",
        started: at(6),
        status_message: "waiting for CI",
        worker_metadata_json: { run_mode: "merge" },
      });
      attempt({
        item: "api#6",
        started: at(7),
        status_message: "worker reached terminal state",
        worker_metadata_json: { run_mode: "merge" },
      });
    },
    b: ({ lane }) =>
      ["api#0", "api#1"].map((item) => lane({ item, at: at(2, 2), lane: "Done", reason: "tracker_state_observed" })),
  });
  expect((await json("tokens-per-merge")).rows).toMatchObject([
    {
      merged_prs: 4,
      strict_merged_prs: 2,
      all_tokens: 900,
      merged_tokens: 600,
      tokens_per_merged_pr_all_basis: 225,
      tokens_per_merged_pr_merged_only: 150,
      sessions_per_merged_pr_all_basis: 0.5,
      all_attempts: 5,
    },
  ]);
});

test("tokens-daily sums hosts, counts a merge on its earliest day, and keeps and flags the other days", async () => {
  const { json } = fleet({
    a: ({ session, lane }) => {
      session({ started: at(-2), total: 100, role: "validator" });
      lane({ item: "api#1", at: at(0, -1), lane: "Done", reason: MERGED });
      session({ started: at(2), total: 30 });
    },
    b: ({ spend, attempt, lane }) => {
      spend({ started: at(-1), total: 200 });
      attempt({ started: at(-0.5), ...RESTART, metrics_json: { total_tokens: 9 } });
      lane({ item: "api#1", at: at(0, 1), lane: "Done", reason: "tracker_state_observed" });
    },
  });
  expect((await json("tokens-daily", "--window", "30h")).rows).toMatchObject([
    {
      day: "2026-09-13",
      recorded_tokens: 300,
      fallback_tokens: 9,
      merged_prs: 1,
      tokens_per_merged_pr: 309,
      partial: true,
    },
    { day: "2026-09-14", recorded_tokens: 30, merged_prs: 0, tokens_per_merged_pr: null, partial: false },
  ]);
});

test("repeats rank by time across hosts, by whole head and within a project", async () => {
  const on = (fingerprint) => ({
    item: "#1",
    lane: "Rework",
    worker_metadata_json: { dispatch_loop_start: { fingerprint } },
  });
  const head = "0123456789abcdef";
  const { json } = fleet({
    a: ({ spend }) => {
      spend({ ...on({ pr_head_sha: head, workspace_head: "other" }), started: at(2), total: 5 });
      spend({ ...on({ pr_head_sha: "0123456789ffffff" }), started: at(3), total: 1 });
      spend({ ...on({ pr_head_sha: head }), project: "web", started: at(4), total: 1 });
    },
    b: ({ spend }) => spend({ ...on({ workspace_head: head }), started: at(1), total: 70, state: "failure" }),
  });
  expect((await json("repeats")).rows).toMatchObject([
    {
      project_id: "api",
      head,
      attempts: 2,
      repeat_tokens: 5,
      all_tokens: 75,
      sequence: "Rework/failure > Rework/success",
    },
  ]);
});

test("cache divides sums, and leaves a session without a cached count out of the ratio", async () => {
  const { json } = fleet({
    a: ({ session }) =>
      session({ started: at(1), total: 1000, input_tokens: 900, cached_input_tokens: 900, output_tokens: 100 }),
    b: ({ session }) => {
      session({ started: at(1), total: 100, input_tokens: 100, cached_input_tokens: 0, output_tokens: 0 });
      session({ started: at(2), total: 900, input_tokens: 900, output_tokens: 0 });
    },
  });
  expect((await json("cache")).rows).toMatchObject([
    { sessions: 3, input: 1900, cached: 900, cache_ratio: 0.9, output_share: 0.05, reasoning: null, cached_null: 1 },
  ]);
});

test("large-sessions are those above 30 million, with their host, real turns and attempt", async () => {
  const { json } = fleet({
    a: ({ spend, session }) => {
      spend({ item: "api#1", lane: "Rework", started: at(1), total: 30_000_001 });
      spend({ item: "api#2", started: at(2), total: 30_000_000 });
      session({ item: "api#3", started: at(3), total: 40_000_000, role: "validator", turns: 12 });
    },
  });
  expect((await json("large-sessions")).rows).toMatchObject([
    { host: "a", session_id: 3, agent_role: "validator", turns: 12, lane: null },
    { identifier: "api#1", lane: "Rework", terminal_state: "success" },
  ]);
});

test("restarts cluster by the minute of completion", async () => {
  const lost = (project, ended, total_tokens) => ({
    project,
    started: at(1),
    ended,
    ...RESTART,
    metrics_json: { total_tokens },
  });
  const { json } = fleet({
    a: ({ attempt }) => [lost("web", at(2), 3), lost("api", at(2) + 59_000, 4), lost("api", at(2, 1), 5)].map(attempt),
  });
  expect((await json("restarts")).rows).toMatchObject([
    { restart_minute: iso(at(2)), attempts_abandoned: 2, tokens_lost: 7, projects: "api,web", hosts: "a" },
    { restart_minute: iso(at(2, 1)), attempts_abandoned: 1 },
  ]);
});

test("cost charges cached and reasoning tokens once, and an unpriced model is unknown", async () => {
  const tokens = {
    total: 1_010_000,
    input_tokens: 1e6,
    cached_input_tokens: 9e5,
    output_tokens: 1e4,
    reasoning_output_tokens: 5e3,
  };
  const hosts = { a: ({ session }) => ["Sol", "astra"].map((model) => session({ started: at(1), model, ...tokens })) };
  const rates = { unit: "credits", models: { sol: { input: 100, cached: 10, output: 500 } } };
  const { rows, answer } = await fleet(hosts, { rates }).json("cost");
  // 0.1M x 100 + 0.9M x 10 + 0.01M x 500
  expect(rows).toMatchObject([
    { model: "Sol", cost: 24, unit: "credits" },
    { model: "astra", cost: null, unpriced_sessions: 1 },
  ]);
  expect(answer).toContain("≥ 24 credits");
  expect((await fleet(hosts).json("cost")).answer).toContain("unknown");
});

test("cache marks a sum that some sessions lack, and says when there is no ratio", async () => {
  const { out } = await fleet({
    a: ({ session }) => {
      session({ started: at(1), total: 100, input_tokens: 90, reasoning_output_tokens: 7 });
      session({ started: at(2), total: 100, input_tokens: 90 });
    },
  }).text("cache");
  expect(out).toContain("the cache ratio is unknown");
  expect(out).toContain("≥ 7 ");
});

test("cost names the models that need a rate", async () => {
  expect((await mixed().json("cost")).next).toMatch(/under rates .* of sol\./);
});

test.each([0, 20])("an earlier merge is found behind %i attempts, whether by item or whole", async (attempts) => {
  const { json } = fleet({
    a: ({ attempt, lane }) => {
      for (let index = 0; index < attempts; index++) attempt({ started: at(-40, index) });
      attempt({ item: "api#0", started: at(-30), worker_metadata_json: { native_landed: true } });
      lane({ item: "api#1", at: at(-20), lane: "Done", reason: "operator_move" });
      for (let index = 0; index < 6; index++) lane({ item: `api#${index}`, at: at(1), lane: "Done", reason: MERGED });
    },
  });
  expect((await json("tokens-daily")).rows).toMatchObject([{ merged_prs: 4, strict_merged_prs: 5 }]);
});
