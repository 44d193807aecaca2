import { expect, test } from "vitest";
import { DAY, MINUTE, SECOND } from "../../src/input/duration.ts";
import { THREADS, threadPool } from "../../src/server/pool.ts";
import { INLINE, startBot } from "../support/bot.ts";
import { until } from "../support/server-process.ts";

const HELP = "I check from recorded history";
const FAULTY = new URL("../support/faulty.worker.mjs", import.meta.url);

const rows = (bot, table) => bot.server.core.store.prepare(`select count(*) from ${table}`).pluck().get();
const botWith = (run) => startBot({ pool: () => ({ ...INLINE, run }) });

/** A bot whose `/recovery slow` waits for `release`. */
async function slowBot() {
  const started = [];
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const bot = await botWith(async (task) => {
    started.push(task.input.comment.id);
    if (task.input.commands[0].line === "slow") await released;
    return INLINE.run(task);
  });
  return { bot, started, release };
}

test("one issue's commands run in the order written, however they are delivered; another issue does not wait", async () => {
  const { bot, started, release } = await slowBot();
  const slow = await bot.say("/recovery slow");
  const later = [1, 2, 3].map(() => bot.github.comment("/recovery help"));
  for (const comment of later.toReversed()) await bot.deliver("issue_comment", bot.github.webhook(comment));
  await until(() => started.length);
  const elsewhere = await bot.say("/recovery help", { number: 13 });
  await until(() => bot.github.replies(elsewhere).length);
  release();
  await bot.settle();
  expect(started).toEqual([slow, elsewhere, ...later].map(({ id }) => id));
});

test("one noisy repository cannot take every thread", async () => {
  const { bot, started, release } = await slowBot();
  for (let number = 1; number <= 2 * THREADS; number++) await bot.say("/recovery slow", { number });
  await until(() => started.length === THREADS / 2);
  const quiet = await bot.say("/recovery help", { repo: "acme/web" });
  expect(await until(() => bot.github.replies(quiet)[0])).toContain(HELP);
  expect(started).toHaveLength(THREADS / 2 + 1);
  release();
  await bot.settle();
  expect(started).toHaveLength(2 * THREADS + 1);
});

test.each([
  ["throw", "it failed 3 times"],
  ["exit", "it failed 3 times"],
])("a command that always crashes its thread (%s) is set aside with a reply", async (line, reason) => {
  const bot = await startBot({ pool: () => threadPool(() => {}, { file: FAULTY }) });
  const [bad, next] = [await bot.say(`/recovery ${line}`), await bot.say("/recovery help")];
  for (let round = 0; round < 4; round++) await bot.advance(5 * SECOND);
  expect(bot.github.replies(bad)).toEqual([expect.stringContaining(`I set this command aside, because ${reason}`)]);
  expect(bot.github.replies(next)).toEqual([expect.stringContaining(HELP)]);
});

test("a command that hangs is ended, and set aside without another try", async () => {
  const bot = await startBot({ pool: () => threadPool(() => {}, { file: FAULTY, longest: SECOND }) });
  const bad = await bot.say("/recovery hang");
  await bot.settle();
  await bot.advance(5 * SECOND);
  expect(bot.github.replies(bad)).toEqual([expect.stringContaining("it ran past the time limit")]);
  expect(bot.logs.filter(({ msg }) => msg === "a job crashed")).toHaveLength(1);
});

test("a request that keeps failing inside a command does not hold its issue up for days", async () => {
  const bot = await botWith(async () => ({ thrown: { message: "Bad Gateway", status: 502 }, kept: [], gaps: [] }));
  const comment = await bot.say("/recovery help");
  for (let round = 0; round < 6; round++) await bot.advance(5 * MINUTE);
  expect(bot.github.replies(comment)).toEqual([]);
  for (let round = 0; round < 7; round++) await bot.advance(5 * MINUTE);
  expect(bot.github.replies(comment)).toEqual([expect.stringContaining("I set this command aside")]);
});

test("what a failed job kept is saved, and its second try is answered", async () => {
  const kept = [{ key: "page 1", do: "put", json: "[]", pinned: false }];
  const results = [{ thrown: { message: "a bug", status: null }, kept, gaps: [] }];
  const bot = await botWith(async (task) => results.shift() ?? INLINE.run(task));
  const comment = await bot.say("/recovery help");
  await bot.settle();
  expect(rows(bot, "kept")).toBe(1);
  await bot.advance(SECOND);
  expect(bot.github.replies(comment)).toEqual([expect.stringContaining(HELP)]);
});

test("a command whose outcome does not fit on the disk waits for room, and is not set aside", async () => {
  const kept = [{ key: "large", do: "put", json: JSON.stringify("x".repeat(99_999)), pinned: false }];
  const bot = await botWith(async (task) => ({ ...(await INLINE.run(task)), kept }));
  const { store } = bot.server.core;
  store.pragma(`max_page_count = ${store.pragma("page_count", { simple: true })}`);
  const comment = await bot.say("/recovery help");
  for (let round = 0; round < 6; round++) await bot.advance(MINUTE);
  expect(bot.github.replies(comment)).toEqual([]);
  store.pragma("max_page_count = 1000000");
  await bot.advance(5 * MINUTE);
  expect(bot.github.replies(comment)).toEqual([expect.stringContaining(HELP)]);
});

test("an outcome is committed whole or not at all", async () => {
  const bot = await botWith(async ({ input: { thread } }) => {
    const records = [{ issue: thread, events: [{ type: "noted", at: 0, actor: "writer", text: "x" }] }];
    const unstorable = { kind: "once", number: 12, marker: null, body: "a", sources: [] };
    return { output: { records, posts: [unstorable] }, kept: [], gaps: [] };
  });
  await bot.ask("/recovery help");
  expect(bot.logs.at(-1).err.message).toContain("outbox.marker");
  expect(rows(bot, "incident_events")).toBe(0);
});

test("settled rows and unused evidence expire; pinned evidence and status comments do not", async () => {
  const bot = await botWith(async (task) => {
    const { output } = await INLINE.run(task);
    output.posts.push({ kind: "in place", number: 12, marker: "status", body: "status", sources: [] });
    return {
      output,
      kept: [true, false].map((pinned) => ({ key: `${pinned}`, do: "put", json: "1", pinned })),
      gaps: [],
    };
  });
  const counts = () => ["inbox", "outbox", "kept"].map((table) => rows(bot, table));
  await bot.ask("/recovery help");
  await bot.advance(14 * DAY);
  expect(counts()).toEqual([1, 2, 2]);
  await bot.advance(2 * DAY);
  expect(counts()).toEqual([0, 1, 2]);
  await bot.advance(80 * DAY);
  expect(counts()).toEqual([0, 1, 1]);
});
