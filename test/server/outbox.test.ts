import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { startBot } from "../support/bot.ts";
import { BOT } from "../support/github.ts";

const CREATE = /^POST .*\/comments$/;
const LIST = /^GET .*\/comments$/;
const EDIT = /^PATCH /;
const FLEET = { type: "detent", repos: ["acme/ops"], hosts: { alpha: { db: "alpha.db" } } };

const marked = (marker, text) => ({ marker, body: `<!-- recovery:${marker} -->\n${text}`, sources: [] });
const once = (name, number = 12) => ({ kind: "once", number, ...marked(name, "evidence") });
const status = (text, number = 12) => ({ kind: "in place", number, ...marked("status", text) });
const filed = { kind: "issue", title: "A failure", ...marked("fingerprint:abc", "It failed.") };

/** A bot whose jobs decide exactly the posts that `post` is given. */
async function postingBot(options = {}) {
  const planned = [];
  const run = async () => ({ output: { records: [], posts: planned.shift() }, kept: [], gaps: [] });
  const bot = await startBot({ ...options, pool: () => ({ run, close: async () => {} }) });
  return Object.assign(bot, {
    async post(posts, where = {}) {
      planned.push([posts].flat());
      await bot.ask("/recovery status", where);
    },
    count: (pattern) => bot.github.requests.filter((line) => pattern.test(line)).length,
    texts: (marker) => bot.github.marked(marker).map(({ body }) => body.split("\n")[1]),
    givenUp: () => bot.logs.filter(({ msg }) => msg === "gave up a post").map(({ reason }) => reason),
  });
}

test.each([{ status: 502 }, { drop: true }, { cut: true }])(
  "a lost answer (%o) is found past page one, not posted again",
  async (fault) => {
    const bot = await postingBot();
    for (let count = 0; count < 130; count++) bot.github.comment("chatter");
    bot.github.fail(CREATE, { ...fault, after: true });
    await bot.post(once("a"));
    await bot.advance(MINUTE);
    expect([bot.count(CREATE), bot.count(LIST), bot.texts("a")]).toEqual([1, 2, ["evidence"]]);
  },
);

test("a marker that someone else typed, or that is not the first line, is not our post", async () => {
  const bot = await postingBot();
  bot.github.comment(once("a").body);
  bot.github.comment(once("a").body, { author: "other[bot]" });
  bot.github.comment(`Quoting\n${once("a").body}`, { author: BOT });
  bot.github.fail(CREATE, { status: 503 });
  await bot.post(once("a"));
  await bot.advance(MINUTE);
  expect(bot.texts("a")).toEqual(["evidence"]);
});

test("a POST that takes effect some seconds after its error is not repeated", async () => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 504 });
  await bot.post(once("a"));
  await bot.restart();
  await bot.advance(8 * SECOND);
  bot.github.comment(once("a").body, { author: BOT });
  await bot.advance(MINUTE);
  expect(bot.texts("a")).toHaveLength(1);
});

test.each([LIST, /^GET \/app$/])("while a lookup (%s) fails, nothing is created", async (lookup) => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 503 });
  const mend = bot.github.fail(lookup, { status: 500, times: 100 });
  await bot.post(once("a"));
  for (let round = 0; round < 5; round++) await bot.advance(MINUTE);
  expect(bot.count(CREATE)).toBe(1);
  mend();
  await bot.advance(5 * MINUTE);
  expect(bot.texts("a")).toHaveLength(1);
});

test("an issue's replies keep their order through a failure, which holds up no other issue", async () => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 500 });
  await bot.post([once("a"), once("b"), once("c", 13)]);
  await bot.advance(MINUTE);
  expect(bot.logs.filter(({ msg }) => msg === "posted").map(({ marker }) => marker)).toEqual(["c", "a", "b"]);
});

test("a body with half a surrogate pair or a NUL is posted once", async () => {
  const bot = await postingBot();
  await bot.post([once("a"), status("b")].map((post) => ({ ...post, body: `${post.body}\ud83d \u0000 end` })));
  await bot.advance(MINUTE);
  expect([bot.count(CREATE), bot.count(EDIT)]).toEqual([2, 0]);
});

test("a comment in place is edited only when it changes, to the newest body", async () => {
  const bot = await postingBot();
  await bot.post(status("one"));
  await bot.post(status("one"));
  expect([bot.count(CREATE), bot.count(EDIT)]).toEqual([1, 0]);
  bot.github.fail(EDIT, { status: 500 });
  for (const text of ["two", "three", "four"]) await bot.post(status(text));
  await bot.advance(MINUTE);
  expect([bot.count(CREATE), bot.count(EDIT), bot.texts("status")]).toEqual([1, 2, ["four"]]);
});

test("a body that changes while the last one is on its way is sent too", async () => {
  const bot = await postingBot();
  await bot.post(status("one"));
  let sent = 0;
  bot.github.route(EDIT, ({ body }) => {
    if (sent++ === 0) bot.server.core.store.prepare("update outbox set body = ?").run(status("three").body);
    return [200, Object.assign(bot.github.marked("status")[0], body)];
  });
  await bot.post(status("two"));
  expect(bot.texts("status")).toEqual(["three"]);
});

test("our status comment is edited when it is the 130th and the store has never seen it", async () => {
  const bot = await postingBot();
  bot.github.comment(status("forged").body);
  for (let count = 0; count < 128; count++) bot.github.comment("chatter");
  bot.github.comment(status("old").body, { author: BOT });
  await bot.post(status("new"));
  expect([bot.texts("status"), bot.github.comments[0].body]).toEqual([["new"], status("forged").body]);
});

test.each(["writer", BOT])(
  "a status that %s deleted is posted again, at once or at the next change",
  async (sender) => {
    const bot = await postingBot();
    await bot.post(status("one"));
    const [first] = bot.github.marked("status");
    bot.github.remove(first);
    await bot.deliver("issue_comment", bot.github.webhook(first, { action: "deleted", sender }));
    await bot.settle();
    expect(bot.texts("status")).toEqual(["one"]);
    bot.github.remove(bot.github.marked("status")[0]);
    await bot.post(status("two"));
    expect(bot.texts("status")).toEqual(["two"]);
  },
);

test("a blanked status comment is rebuilt, and our own edit sets nothing off", async () => {
  const bot = await postingBot();
  await bot.post(status("one"));
  const comment = Object.assign(bot.github.marked("status")[0], { body: null });
  for (const sender of ["writer", BOT]) {
    await bot.deliver("issue_comment", bot.github.webhook(comment, { action: "edited", sender }));
    await bot.settle();
  }
  expect([bot.texts("status"), bot.count(EDIT)]).toEqual([["one"], 1]);
});

test("an issue is filed once per repository and marker, through a lost answer", async () => {
  const bot = await postingBot();
  bot.github.fail(/^POST .*\/issues$/, { status: 502, after: true });
  await bot.post(filed);
  await bot.advance(MINUTE);
  await bot.post(filed, { number: 13 });
  await bot.post(filed, { repo: "acme/web" });
  expect(bot.github.issues.map(({ repoId }) => repoId)).toEqual(bot.github.repos.map(({ id }) => id));
});

test.each([
  ["Retry-After on a 429", () => ({ status: 429, headers: { "retry-after": "120" } }), 120],
  ["Retry-After on a 403", () => ({ status: 403, headers: { "retry-after": "120" } }), 120],
  ["a secondary limit without it", () => ({ status: 403, message: "You have exceeded a secondary rate limit" }), 60],
  [
    "a spent budget",
    (now) => ({ status: 403, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${now / SECOND + 200}` } }),
    200,
  ],
])("%s pauses that installation alone, across a restart", async (_, fault, seconds) => {
  const bot = await postingBot();
  bot.github.repo("other/ops", 2);
  bot.github.fail(CREATE, fault(bot.clock.now));
  await bot.post([once("a"), once("b", 13)]);
  await bot.restart();
  await bot.post(once("c"), { repo: "other/ops" });
  await bot.advance((seconds - 1) * SECOND);
  expect(["a", "b", "c"].map((name) => bot.texts(name).length)).toEqual([0, 0, 1]);
  await bot.advance(SECOND);
  expect(["a", "b", "c"].map((name) => bot.texts(name).length)).toEqual([1, 1, 1]);
});

test("a noisy repository keeps within GitHub's limits, and a quiet one gets the next turn", async () => {
  const bot = await postingBot();
  await bot.post(Array.from({ length: 200 }, (_, index) => once(`n${index}`, index + 1)));
  await bot.post(once("quiet"), { repo: "acme/web" });
  await bot.advance(3 * SECOND);
  expect(bot.texts("quiet")).toHaveLength(1);
  for (let round = 0; round < 19; round++) await bot.advance(3 * SECOND);
  expect(bot.count(/^POST \/repos/)).toBeGreaterThan(70);
  expect(bot.count(/^POST \/repos/)).toBeLessThanOrEqual(80);
  expect(bot.github.reactions).toHaveLength(1);
});

test("a reply does not queue behind a round of edits", async () => {
  const bot = await postingBot();
  await bot.post(Array.from({ length: 100 }, (_, index) => status("one", index + 1)));
  await bot.post(once("a"));
  await bot.advance(3 * SECOND);
  expect(bot.texts("a")).toHaveLength(1);
});

test.each([
  [404, "Not Found"],
  [410, "This issue was deleted"],
  [403, "Unable to create comment because issue is locked"],
  [301, "transferred"],
])("a %i (%s) is given up for good, with its reason", async (status, message) => {
  const bot = await postingBot();
  bot.github.fail(/^POST .*\/12\/comments$/, { status, message, times: 100, headers: { location: "/app" } });
  await bot.post([once("a"), once("b", 13)]);
  const tries = bot.count(CREATE);
  await bot.advance(HOUR);
  expect([bot.count(CREATE), bot.givenUp()]).toEqual([tries, [expect.stringContaining(message)]]);
  expect(bot.texts("b")).toHaveLength(1);
});

test("a removed installation is given up, and a stale token is replaced", async () => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 401 });
  await bot.post(once("a"));
  await bot.advance(MINUTE);
  expect([bot.texts("a").length, bot.count(/access_tokens/)]).toEqual([1, 2]);
  bot.github.fail(CREATE, { status: 401 });
  bot.github.fail(/access_tokens/, { status: 404, times: 100 });
  await bot.post(once("b"));
  await bot.advance(MINUTE);
  expect(bot.givenUp()).toHaveLength(1);
});

test("a post that fails for three days is given up", async () => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 500, times: 100 });
  await bot.post(once("a"));
  await bot.advance(2 * DAY);
  expect(bot.givenUp()).toHaveLength(0);
  await bot.advance(2 * DAY);
  expect(bot.givenUp()).toHaveLength(1);
});

test("a POST to a repository's old name does not pass for sent", async () => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 429, headers: { "retry-after": "5" } });
  await bot.post(once("a"));
  bot.github.rename("acme/ops", "acme/renamed");
  await bot.advance(5 * SECOND);
  expect(bot.texts("a")).toHaveLength(1);
});

test("a post follows its repository when another takes the old name", async () => {
  const bot = await postingBot();
  bot.github.fail(CREATE, { status: 429 });
  await bot.post(once("a"));
  bot.github.rename("acme/ops", "acme/renamed");
  bot.github.repo("acme/ops");
  await bot.advance(HOUR);
  expect(bot.github.marked("a").map(({ repoId }) => repoId)).toEqual([bot.github.repo("acme/renamed").id]);
});

test("evidence is not sent once its source stops listing the repository", async () => {
  const bot = await postingBot({ sources: { fleet: FLEET } });
  bot.github.fail(CREATE, { status: 429 });
  await bot.post([once("a"), status("evidence")].map((post) => ({ ...post, sources: ["fleet"] })));
  bot.sources = { fleet: { ...FLEET, repos: [] } };
  await bot.restart();
  await bot.advance(HOUR);
  expect([bot.texts("a"), bot.texts("status")]).toEqual([[expect.stringContaining("may not post it here")], []]);
});
