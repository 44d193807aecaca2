import { expect, it } from "vitest";
import { DAY, HOUR } from "../../src/input/duration.ts";
import { ROLLOUT, rollout, startWatch } from "../support/watch.ts";

async function digesting() {
  const watch = await startWatch(rollout + DAY);
  async function push(text, path = ".github/recovery.yml") {
    watch.bot.github.files[`acme/ops:${path}`] = text;
    await watch.tell("push", { ref: "refs/heads/main", commits: [{ modified: [path] }] });
  }
  return { ...watch, push, digests: (number = 7) => watch.posted("digest", number) };
}

it("starts, changes and ends with its settings, and polls nothing", async () => {
  const { bot, push, digests } = await digesting();
  const reads = () => bot.github.requests.filter((line) => line.includes("/contents/")).length;
  await push("", "README.md");
  await push("digest: {issue: 7, schedule: 24h}");
  await bot.advance(23 * HOUR);
  expect([digests().length, reads()]).toEqual([0, 1]);
  await bot.advance(5 * DAY);
  expect(digests()).toHaveLength(1);
  await push("digest: {issue: 8, schedule: 1h}");
  await bot.advance(HOUR);
  await push("");
  await bot.advance(2 * DAY);
  expect([digests().length, digests(8).length]).toEqual([1, 1]);
});

it("lists incidents, overdue exceptions, offers and reports, and names a report that does not exist", async () => {
  const { bot, push, digests } = await digesting();
  await bot.ask(`${ROLLOUT}\n/recovery handoff @relief`);
  await bot.ask("/recovery exception add quota --owner @admin --next raise it --trigger they answer --due 1h");
  await bot.ask("/recovery open\n/recovery close --reason duplicate", { number: 13 });
  await push("digest: {issue: 7, schedule: 2h, reports: [concurrency, concurency-x]}");
  await bot.advance(2 * HOUR);
  const [body] = digests();
  expect(body).toMatch(/#12 \*\*E1\*\*.*@admin.*#12 was offered to @relief.*#12, owned by writer.*api recovered/s);
  expect(body).toMatch(/recovery report concurrency.*digest, report concurency-x/s);
  expect(body).not.toContain("#13");
});

it("says once that its schedule cannot be read", async () => {
  const { bot, push, digests } = await digesting();
  await push("digest: {issue: 7, schedule: mornings}");
  await bot.advance(DAY);
  await bot.ask("/recovery help");
  expect(digests()).toEqual([expect.stringContaining("is not a cadence")]);
});

it("stops when its issue is gone", async () => {
  const { bot, push } = await digesting();
  await push("digest: {issue: 7, schedule: 1h}");
  bot.github.fail(/^POST .*\/7\/comments$/, { status: 410, times: 100 });
  for (let hour = 0; hour < 4; hour++) await bot.advance(HOUR);
  expect(bot.github.requests.filter((line) => /^POST .*\/7\/comments$/.test(line))).toHaveLength(1);
});
