import { expect, test, vi } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { INLINE, startBot } from "../support/bot.ts";
import { BOT } from "../support/github.ts";
import { until } from "../support/server-process.ts";

const HELP = "I check from recorded history";
const SETTINGS = "acme/ops:.github/recovery.yml";
const changes = (bot) => bot.server.core.store.prepare("select total_changes()").pluck().get();

test("a writer's command gets a reaction and one reply", async () => {
  const bot = await startBot();
  const comment = await bot.say("/recovery help\n/recovery help help");
  await bot.settle();
  expect(bot.github.replies(comment)).toEqual([expect.stringContaining(HELP)]);
  expect(await until(() => bot.github.reactions[0])).toEqual({ comment: comment.id, content: "eyes" });
});

test("a comment without a command costs no write and no API call", async () => {
  const bot = await startBot();
  const before = [changes(bot), bot.github.requests.length];
  for (const text of ["Looks good.", "```\n/recovery help\n```", "> /recovery help", "x".repeat(65_000)])
    await bot.ask(text);
  await bot.deliver("issue_comment", bot.github.webhook(bot.github.comment(null)));
  await bot.deliver("star", { action: "created" });
  expect([changes(bot), bot.github.requests.length]).toEqual(before);
});

test("a long comment is parsed after the acknowledgement, and before any API call", async () => {
  const bot = await startBot();
  const before = bot.github.requests.length;
  expect(
    await bot.ask(`\`\`\`\n${"log line\n".repeat(500)}/recovery help\n\`\`\``, { association: "MEMBER" }),
  ).toBeUndefined();
  expect(bot.github.requests.length).toBe(before);
  expect(await bot.ask(`${"A long story. ".repeat(500)}\n\n/recovery help`)).toContain(HELP);
});

test("a stranger's long comment is never parsed", async () => {
  const run = vi.fn();
  const bot = await startBot({ pool: () => ({ ...INLINE, run }) });
  expect(await bot.ask(`/recovery help\n${">\n\n".repeat(21_000)}`, { author: "stranger" })).toBeUndefined();
  expect(run).not.toHaveBeenCalled();
});

test("a bot's comment is never a command", async () => {
  const bot = await startBot();
  bot.github.roles["other[bot]"] = "write";
  for (const author of [BOT, "other[bot]"]) expect(await bot.ask("/recovery help", { author })).toBeUndefined();
});

test("a comment edited into a command has no effect", async () => {
  const bot = await startBot();
  const comment = bot.github.comment("/recovery accept");
  expect(await bot.deliver("issue_comment", bot.github.webhook(comment, { action: "edited" }))).toBe(200);
  await bot.settle();
  expect(bot.github.comments).toEqual([comment]);
});

test("the same event twice at once gets one reply, and so does a redelivery, however late", async () => {
  const bot = await startBot();
  const comment = bot.github.comment("/recovery help");
  const send = () => bot.deliver("issue_comment", bot.github.webhook(comment));
  expect(await Promise.all([send(), send()])).toEqual([200, 200]);
  await bot.settle();
  for (const wait of [MINUTE, 3 * DAY, 30 * DAY]) {
    await bot.advance(wait);
    await send();
    await bot.settle();
  }
  expect(bot.github.replies(comment)).toHaveLength(1);
  expect(bot.github.requests.filter((line) => line.endsWith("/permission"))).toHaveLength(1);
});

test("access follows the role, not the association", async () => {
  const bot = await startBot();
  Object.assign(bot.github.roles, { keeper: "maintain", sorter: "triage" });
  expect(await bot.ask("/recovery help", { association: "CONTRIBUTOR" })).toContain(HELP);
  expect(await bot.ask("/recovery help", { author: "keeper" })).toContain(HELP);
  for (const author of ["reader", "sorter", "nobody"])
    expect(await bot.ask("/recovery help", { author, association: "MEMBER" })).toContain("need write access");
});

test("a custom role counts as the role that it builds on", async () => {
  const bot = await startBot();
  bot.github.route(/permission$/, () => [200, { role_name: "on-call", permission: "write" }]);
  expect(await bot.ask("/recovery help")).toContain(HELP);
});

test("the repository's settings say who may command, from the next comment on", async () => {
  const bot = await startBot();
  bot.github.files[SETTINGS] = "\ufeffrole: admin\r\n";
  expect(await bot.ask("/recovery help")).toContain("need admin access");
  bot.github.files[SETTINGS] = "role: read\nwording:\n  footer: See the runbook.";
  expect(await bot.ask("/recovery help", { author: "reader" })).toContain("See the runbook.");
});

test("a bad settings file gets a reply with its line, for those who could mend it", async () => {
  const bot = await startBot();
  bot.github.files[SETTINGS] = "role: read\n_extends: elsewhere/config\n";
  expect(await bot.ask("/recovery help")).toContain("recovery.yml, line 2");
  expect(await bot.ask("/recovery help", { author: "reader" })).not.toContain("line 2");
  bot.github.files[SETTINGS] = "# padding\n".repeat(2000);
  expect(await bot.ask("/recovery help")).toContain("over the limit");
});

test("settings that the app may not read are not the defaults", async () => {
  const bot = await startBot();
  bot.github.fail(/contents/, { status: 403, message: "Resource not accessible by integration" });
  expect(await bot.ask("/recovery help")).toContain("read access to this repository's contents");
});

test.each([/permission$/, /contents/, /access_tokens$/])(
  "a failed lookup (%s) waits, and decides nothing",
  async (path) => {
    const bot = await startBot();
    bot.github.files[SETTINGS] = "role: admin";
    const mend = bot.github.fail(path, { status: 500, times: 100 });
    const comment = await bot.say("/recovery help");
    for (let round = 0; round < 6; round++) await bot.advance(MINUTE);
    expect(bot.github.replies(comment)).toEqual([]);
    mend();
    await bot.advance(5 * MINUTE);
    expect(bot.github.replies(comment)).toEqual([expect.stringContaining("need admin access")]);
  },
);

test("half an answer about a role is not a refusal", async () => {
  const bot = await startBot();
  bot.github.fail(/permission$/, { cut: true });
  const comment = await bot.say("/recovery help");
  await bot.settle();
  await bot.advance(MINUTE);
  expect(bot.github.replies(comment)).toEqual([expect.stringContaining(HELP)]);
});

test("someone without access gets one answer an hour, and few lookups", async () => {
  const bot = await startBot();
  for (let count = 0; count < 30; count++) await bot.ask("/recovery help", { author: "stranger" });
  expect(bot.github.comments.filter(({ user }) => user.login === BOT)).toHaveLength(1);
  expect(bot.github.requests.filter((line) => line.endsWith("/permission"))).toHaveLength(5);
  expect(bot.github.reactions).toEqual([]);
  bot.github.roles.stranger = "write";
  await bot.advance(5 * MINUTE);
  expect(await bot.ask("/recovery help", { author: "stranger" })).toContain(HELP);
});

test("a crowd without access cannot spend the budget, or lock the team out", async () => {
  const bot = await startBot();
  await bot.ask("/recovery help");
  for (let count = 0; count < 130; count++) await bot.say("/recovery help", { author: `stranger${count}` });
  await bot.settle();
  expect(bot.github.comments.filter(({ body }) => body.includes("need write access"))).toHaveLength(5);
  expect(bot.github.requests.filter((line) => line.endsWith("/permission"))).toHaveLength(101);
  expect(await bot.ask("/recovery help")).toContain(HELP);
  expect(await bot.ask("/recovery help", { author: "relief", association: "MEMBER" })).toContain(HELP);
});

test("a comment with too many commands runs none", async () => {
  const bot = await startBot();
  expect(await bot.ask("/recovery help help\n".repeat(21))).toContain("I ran none of these 21 commands");
  expect(await bot.ask("/recovery help help\n".repeat(20))).toContain("Usage, an example");
});

test("a user over the limit is told once, and served again later", async () => {
  const bot = await startBot();
  const replies = [];
  for (let count = 0; count < 63; count++) {
    replies.push(await bot.ask("/recovery help help"));
    await bot.advance(2 * SECOND);
  }
  expect(replies.slice(59)).toEqual([
    expect.stringContaining("Usage"),
    expect.stringContaining("60 comments with commands in 10 minutes"),
    undefined,
    undefined,
  ]);
  expect(await bot.ask("/recovery help", { author: "relief" })).toContain(HELP);
  await bot.advance(HOUR);
  expect(await bot.ask("/recovery help")).toContain(HELP);
});

test("commands typed during downtime are answered, in order and once", async () => {
  const bot = await startBot();
  const answered = await bot.say("/recovery help");
  await bot.settle();
  await bot.stop();
  const typed = ["/recovery help", "/recovery help help"].map((text) => bot.github.comment(text));
  const chatter = Array.from({ length: 120 }, () => ({ action: "created" }));
  for (const comment of [answered, ...typed]) bot.github.missed("issue_comment", bot.github.webhook(comment));
  for (const payload of chatter) bot.github.missed("star", payload);
  bot.github.missed("issue_comment", { action: "created" });
  bot.clock.now += 2 * HOUR;
  await bot.restart();
  await bot.advance(10 * MINUTE);
  const markers = bot.github.comments.filter(({ user }) => user.login === BOT).map(({ body }) => body.split("\n")[0]);
  expect(markers).toEqual([answered, ...typed].map(({ id }) => `<!-- recovery:reply:${id} -->`));
  expect(bot.github.requests.filter((line) => /deliveries\/\d/.test(line))).toHaveLength(4);
});

test("a delivery that fails while the server runs is picked up too, though GitHub's log fails at first", async () => {
  const bot = await startBot();
  const comment = bot.github.comment("/recovery help");
  bot.github.missed("issue_comment", bot.github.webhook(comment));
  bot.github.fail(/deliveries\/\d/, { status: 500 });
  await bot.advance(HOUR);
  expect(bot.github.replies(comment)).toHaveLength(0);
  await bot.advance(MINUTE);
  expect(bot.github.replies(comment)).toHaveLength(1);
});
