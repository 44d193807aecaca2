import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { appendEvents } from "../../src/store/incidents.ts";
import { INLINE } from "../support/bot.ts";
import { ROLLOUT, rollout, startWatch } from "../support/watch.ts";

it("checks as the window closes, and catches up once after downtime", async () => {
  const { bot, reach, reports, checks } = await startWatch(rollout + 23 * HOUR);
  await bot.ask(`${ROLLOUT}\n/recovery verify`);
  await reach(rollout + DAY - SECOND);
  expect(reports()).toEqual([]);
  await reach(rollout + DAY);
  expect(reports()).toEqual([expect.stringContaining("Every checked claim is verified")]);
  await bot.stop();
  await reach(rollout + 3 * DAY, { restart: true });
  expect(checks()).toEqual([rollout + DAY, rollout + 3 * DAY]);
  expect(reports()).toHaveLength(1);
  expect(bot.github.marked("status")[0].body).toContain("Checked at Oct 24 21:00");
});

it("answers during a round, and drops what the round decided before that command", async () => {
  let [entered, release] = [null, null];
  const [inside, held] = [new Promise((go) => (entered = go)), new Promise((go) => (release = go))];
  const run = async (task) => {
    const finished = await INLINE.run(task);
    if (task.name === "runRound") await Promise.all([entered(), held]);
    return finished;
  };
  const { bot, reach, reports, checks } = await startWatch(rollout + DAY, { pool: () => ({ ...INLINE, run }) });
  await bot.ask(ROLLOUT);
  const reached = reach(rollout + 2 * DAY);
  await inside;
  const comment = await bot.say("/recovery watch off");
  await expect.poll(() => bot.github.replies(comment), { timeout: 20_000 }).toHaveLength(1);
  release();
  await reached;
  expect([reports(), checks()]).toEqual([[], []]);
});

it("spares the others, and says so once, when one incident's check crashes its thread", async () => {
  let crashes = 0;
  const run = async (task) => {
    const { issues = [], problem } = task.input;
    if (!problem && issues.some(({ number }) => number === 13)) throw new Error(`The thread died (${++crashes}).`);
    return INLINE.run(task);
  };
  const { bot, reach, reports } = await startWatch(rollout + DAY, { pool: () => ({ ...INLINE, run }) });
  for (const number of [12, 13]) await bot.ask(ROLLOUT, { number });
  await reach(rollout + DAY + 6 * HOUR);
  for (let minute = 0; minute < 30; minute++) await bot.advance(MINUTE);
  expect(reports(12)).toEqual([expect.stringContaining("first verdict")]);
  expect(reports(13)).toEqual([expect.stringMatching(/could not make the scheduled check.*crashed.*@writer/s)]);
  expect(crashes).toBe(6);
});

async function crowd(commands, size) {
  const watch = await startWatch(rollout + 2 * DAY);
  await watch.bot.ask(commands);
  const [repoId, events] = [watch.bot.github.repo("acme/ops").id, watch.events()];
  for (let number = 100; number < 100 + size; number++)
    appendEvents(watch.bot.server.core.store, { repoId, repo: "acme/ops", number }, events);
  await watch.reach(rollout + 2 * DAY + 6 * HOUR);
  return watch;
}

it("spreads the refreshes of an unchanged round out, and leaves none out", async () => {
  const { bot, checks } = await crowd(`${ROLLOUT}\n/recovery verify`, 19);
  const refreshed = () => bot.github.marked("status").filter(({ body }) => body.includes("Checked at Oct 24 03:00"));
  expect([checks(118).length, refreshed().length]).toEqual([1, 10]);
  await bot.advance(10 * MINUTE);
  expect(refreshed()).toHaveLength(20);
});

it("posts a reply ahead of a round's reports", async () => {
  const { bot, reports } = await crowd(ROLLOUT, 60);
  const comment = await bot.say("/recovery help", { number: 13 });
  for (let second = 0; second < 5; second++) await bot.advance(SECOND);
  expect([bot.github.replies(comment).length, reports(159).length]).toEqual([1, 0]);
});
