import { expect, it } from "vitest";
import { DAY, HOUR } from "../../src/input/duration.ts";
import { findIncident } from "../../src/store/incidents.ts";
import { ROLLOUT, rollout, startWatch } from "../support/watch.ts";

async function watched() {
  const watch = await startWatch(rollout + DAY);
  const { bot } = watch;
  bot.github.route(/^GET \/repos\/acme\/ops\/pulls\/34$/, () => [200, {}]);
  await bot.ask(`${ROLLOUT}\n/recovery link 34`);
  return {
    ...watch,
    async list(repo) {
      bot.sources.fleet.repos = [repo];
      await bot.restart();
    },
    /** Lets the days pass, and gives how many requests about repositories or tokens they cost. */
    async idle(days) {
      const before = bot.github.requests.length;
      for (let day = 0; day < days; day++) await bot.advance(DAY);
      return bot.github.requests.slice(before).filter((line) => !line.includes("/hook/")).length;
    },
  };
}

it("follows a transferred issue, and shows nothing there until its source lists the repository", async () => {
  const { bot, tell, list, idle, posted, reports, checks } = await watched();
  const changes = { new_issue: { number: 5 }, new_repository: bot.github.repo("acme/private") };
  await tell("issues", { action: "transferred", issue: { number: 12 }, changes });
  expect(await idle(2)).toBe(0);
  expect(posted("", 5)).toEqual([expect.stringContaining("This incident is paused")]);
  expect(await bot.ask("/recovery note here", { repo: "acme/private", number: 5 })).toContain("may not post it here");
  expect(posted("status", 5)).toEqual([]);
  expect(posted("summary", 34)).toEqual([expect.stringMatching(/^(?!.*private).*was transferred/s)]);
  await list("acme/private");
  expect(reports(5)[1]).toContain("first verdict");
  expect(checks(5, "acme/private")).toHaveLength(1);
  expect(findIncident(bot.server.core.store, "acme/ops", 12)).toBeNull();
});

it("does not judge a transferred incident by the new repository's runs", async () => {
  const { bot, tell, events, reports } = await watched();
  bot.github.route(/\/actions\/workflows$/, () => [200, { total_count: 0, workflows: [] }]);
  await bot.ask("/recovery open --source actions");
  const changes = { new_issue: { number: 5 }, new_repository: bot.github.repo("acme/web") };
  await tell("issues", { action: "transferred", issue: { number: 12 }, changes });
  expect(reports(5)).toEqual([expect.stringContaining("does not carry over")]);
  expect(events(5, "acme/web").map(({ type }) => type)).toContain("rolled_out");
});

it("keeps the record of a deleted issue, and stops", async () => {
  const { bot, tell, idle, posted, events } = await watched();
  await tell("issues", { action: "deleted", issue: { number: 12 } });
  await bot.restart();
  expect(await idle(3)).toBe(0);
  expect(posted("summary", 34)[0]).toContain("issue is gone");
  expect(events().map(({ type }) => type)).toContain("rolled_out");
});

it("stops trying a locked issue, and catches up when it is unlocked", async () => {
  const { bot, tell, idle, reports } = await watched();
  const unlock = bot.github.fail(/^POST .*\/12\/comments$/, { status: 403, message: "issue is locked", times: 100 });
  await idle(7);
  expect(await idle(7)).toBe(0);
  unlock();
  await tell("issues", { action: "unlocked", issue: { number: 12 } });
  expect(reports()).toEqual([expect.stringMatching(/@writer.*a report may be missing/s)]);
});

it("follows a renamed repository, and pauses while the configuration has only its old name", async () => {
  const { bot, tell, list, idle, reports } = await watched();
  bot.github.rename("acme/ops", "acme/run");
  await tell("repository", { action: "renamed" }, "acme/run");
  expect(findIncident(bot.server.core.store, "acme/run", 12)).not.toBeNull();
  await bot.advance(6 * HOUR);
  expect(await idle(2)).toBe(0);
  await list("acme/run");
  expect(reports()).toEqual([expect.stringContaining("add `acme/run`"), expect.stringContaining("first verdict")]);
});

it.each([
  [404, { action: "created", installation: { id: 2 } }],
  [403, { action: "unsuspend", installation: { id: 1 } }],
])("gives up on an installation that answers %i, until it is back", async (status, back) => {
  const { bot, idle, checks } = await watched();
  const restore = bot.github.fail(/installations\/1\/access_tokens/, { status, times: 100 });
  expect(await idle(7)).toBeLessThan(6);
  expect(await idle(7)).toBe(0);
  if (status === 403) restore();
  await bot.deliver("installation", { ...back, ...(status === 404 && { repositories: bot.github.repos }) });
  await bot.settle();
  expect(checks()).toEqual([bot.clock.now]);
});
