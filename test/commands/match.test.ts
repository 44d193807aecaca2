import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { startBot } from "../support/bot.ts";
import { detentHistory, itemColumns } from "../support/fleet.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

const now = Date.UTC(2026, 8, 16, 12);
const stall = (pid) => `wait for thread/start response: context deadline exceeded (pid ${pid})`;
const STALL = fingerprint(stall(1));

function history() {
  const path = join(scratch(), "alpha.db");
  const { attempt, add, close } = detentHistory(path);
  const fail = (hours, project, error_message) =>
    attempt({ project, started: now - hours * HOUR, state: "failure", error_message });
  attempt({ started: now - 2 * DAY });
  fail(9, "api", stall(11));
  fail(8, "web", stall(12));
  fail(7, "api", stall(13));
  fail(6, "api", `run agent turn: ${stall(14)}`);
  fail(5, "api", null);
  for (const wait_reason of [stall(15), "lane_capacity_full"]) {
    const refusal = { result: "skipped", reason: "retry_pending", wait_reason, decision_at: now - HOUR };
    add("scheduler_decisions", { ...itemColumns("api", "acme/api#1"), ...refusal });
  }
  close();
  return path;
}

const issue = (number, body, more = {}) => ({
  number,
  title: "Workers hang",
  body,
  state: "open",
  created_at: "2026-09-01T00:00:00Z",
  repository_url: "https://api.github.example/repos/acme/ops",
  ...more,
});

async function botFinding(items, more = {}) {
  const sources = { fleet: { type: "detent", repos: ["acme/ops"], hosts: { alpha: { db: history() } } } };
  const bot = await startBot({ now, sources });
  const queries = [];
  bot.github.route(/^GET \/search\/issues$/, ({ query }) => {
    queries.push(query.get("q"));
    return [200, { total_count: items.length, incomplete_results: false, items, ...more }];
  });
  return Object.assign(bot, { queries });
}

describe("match", () => {
  test.each([stall(99), STALL.toUpperCase()])("gives the history of %s", async (typed) => {
    const found = await recoveryJson(["match", typed, "--source", history()], { now });
    expect(found).toMatchObject({
      fingerprint: STALL,
      seen: { count: 3, first_seen: "2026-09-16T03:00:00Z", last_seen: "2026-09-16T05:00:00Z" },
      failed_without_text: 1,
      near: [{ count: 1, text: `run agent turn: ${stall(14)}` }],
      signals: { rows: [{ kind: "refusal", count: 1 }] },
      issues: { search: "not_searched" },
    });
    expect(found.seen.projects.map(({ name, count }) => `${name} ${count}`)).toEqual(["api 2", "web 1"]);
  });

  test.each([
    [5, "complete"],
    [20, "partial"],
  ])("a history that ends %i minutes ago is %s", async (minutes, status) => {
    const path = join(scratch(), "runs.csv");
    const rows = [DAY, minutes * MINUTE].map((age) => `${new Date(now - age).toISOString()},failure,${stall(1)}`);
    writeFileSync(path, ["started,outcome,error", ...rows].join("\n"));
    const found = await recoveryJson(["match", STALL, "--source", path, "--from", "12h ago"], { now });
    expect(found).toMatchObject({ seen: { count: 1 }, coverage: { status } });
  });

  test("a fingerprint that was never seen is unknown", async () => {
    expect((await recovery(["match", "fp-0123456789", "--source", history()], { now })).out).toContain("is unknown");
  });

  test("answers without a source, and refuses what is no failure", async () => {
    expect((await recovery(["match", stall(1)])).out).toContain(`The fingerprint is ${STALL}`);
    expect((await recovery(["match"])).status).toBe(2);
    expect((await recovery(["match", "boom", "--config", join(scratch(), "gone.yml")])).status).toBe(2);
    expect((await recovery(["match", "fp-7c1e"])).err).toContain("not a fingerprint");
    expect((await recovery(["match", "7c1e42a90b"])).err).toContain("not a fingerprint");
  });

  test("reads a project in any letter case, and refuses a mistyped one", async () => {
    const asked = ["match", STALL, "--source", history(), "--project"];
    expect((await recoveryJson([...asked, "API"], { now })).seen.count).toBe(2);
    expect((await recovery([...asked, "apl"], { now })).err).toContain("Did you mean api?");
  });

  test("finds the cause in a pasted log", async () => {
    const bot = await botFinding([]);
    const reply = await bot.ask("/recovery match\n```\nbuilding\n--- FAIL: TestLease (1s)\nFAIL\n```");
    expect(reply).toContain(fingerprint("--- FAIL: TestLease (9s)"));
  });

  test("lists the repository's issues by marker and near text, and no others", async () => {
    const detent = createHash("sha256").update(stall(7)).digest("hex");
    const bot = await botFinding([
      issue(1, `We see "${stall(3)}" a lot`),
      issue(2, `\`\`\`detent-origin\nfingerprint: ${detent}\n\`\`\``),
      issue(3, `<!-- recovery:fingerprint:${STALL} -->`, { state: "closed" }),
      issue(4, "The response missed its deadline, in another context"),
      issue(5, stall(3), { repository_url: "https://api.github.example/repos/acme/other" }),
    ]);
    const reply = await bot.ask(`/recovery match ${stall(7)}`);
    expect(reply.match(/^- #\d.*/gm)).toEqual([
      "- #3 Workers hang (closed): filed for this fingerprint",
      "- #2 Workers hang (open): has Detent's marker for it",
      "- #1 Workers hang (open): has similar text",
    ]);
    expect(bot.queries.filter((query) => query.length < 256 && query.includes("repo:acme/ops is:issue"))).toHaveLength(
      3,
    );
  });

  test("names an earlier incident and its rollout", async () => {
    const bot = await botFinding([]);
    await bot.ask(`/recovery open\n/recovery track ${STALL}\n/recovery rollout --at 2h ago --version v1.8.2`, {
      number: 7,
    });
    expect(await bot.ask(`/recovery match ${STALL}`)).toMatch(
      /- #7, opened .*still open, after the rollout .*v1\.8\.2/,
    );
  });
});

describe("file", () => {
  async function filing(bot, word = STALL) {
    await bot.ask("/recovery open");
    return bot.ask(`/recovery file ${word}`);
  }

  test("files one issue, even when asked again before the search knows of it", async () => {
    const bot = await botFinding([issue(12, stall(1))]);
    expect(await filing(bot)).toContain("I am filing an issue");
    await bot.ask(`/recovery file ${STALL}`);
    expect(bot.github.issues).toHaveLength(1);
    expect(bot.github.issues[0].body).toContain(`<!-- recovery:fingerprint:${STALL} -->`);
    expect(bot.github.issues[0].title).toBe(`${stall(13)} (${STALL})`);
  });

  test.each([
    ["an issue exists", [issue(3, STALL)], {}, STALL, "#3 already covers"],
    ["the search timed out", [], { incomplete_results: true }, STALL, /cannot tell.*\n.*ask again/],
    ["results were left unread", [], { total_count: 400 }, STALL, /cannot tell.*\n.*issues yourself/],
    ["the answer is nonsense", [], { items: 7 }, STALL, "cannot tell"],
    ["the fingerprint was never seen", [], {}, "fp-0123456789", "is unknown"],
  ])("files nothing when %s", async (_, items, more, word, answer) => {
    const bot = await botFinding(items, more);
    expect(await filing(bot, word)).toMatch(answer);
    expect(bot.github.issues).toEqual([]);
  });

  test("files nothing when GitHub refuses the search", async () => {
    const bot = await botFinding([]);
    bot.github.fail(/^GET \/search/, { status: 422 });
    expect(await filing(bot)).toContain("cannot search this repository");
    expect(bot.github.issues).toEqual([]);
  });
});
