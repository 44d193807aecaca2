import { renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { sharedSources } from "../../src/commands/incident/shared-reads.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { dueIssues } from "../../src/store/schedule.ts";
import { openDesk } from "../support/desk.ts";
import { startGitHub } from "../support/github.ts";
import { repaired } from "../support/incident.ts";
import { scratch } from "../support/terminal.ts";

const rollout = Date.UTC(2026, 9, 21, 21);
const ROLLOUT = `/recovery rollout --at ${iso(rollout)} --window 24h`;
const mentions = (body) => [...new Set(body.match(/@\w+/g))];

let github;
beforeAll(async () => {
  github = await startGitHub();
  github.repo("acme/ops");
});
afterAll(() => github.close());

function watching(now, folder = scratch()) {
  const desk = openDesk(folder, { now, rollout }, github.url);
  /** Moves the clock, and lets the same history grow up to it. */
  const reach = (time, changes = {}) => {
    desk.now = time;
    desk.simulate({ days: 3 + (time - rollout) / DAY, ...changes });
  };
  reach(now);
  return { desk, reach };
}

it("confirms the verdict at most hourly, and catches up once after downtime", async () => {
  const start = rollout + 2 * DAY;
  const { desk, reach } = watching(start);
  await desk.say(`${ROLLOUT}\n/recovery watch 20m\n/recovery verify`);
  const posted = [];
  for (const minutes of [20, 40, 60, 80, 600]) {
    reach(start + minutes * MINUTE);
    await desk.round();
    posted.push((desk.incident().verdict.checkedAt - start) / MINUTE);
  }
  expect(posted).toEqual([0, 0, 60, 60, 600]);
  expect(dueIssues(desk.store(), desk.now)).toEqual([]);
});

it("reports a gap as it opens and closes, and clears its exception", async () => {
  const folder = scratch();
  const { desk, reach } = watching(rollout + 2 * DAY, folder);
  await desk.say(`${ROLLOUT}\n/recovery verify`);
  reach(desk.now + 6 * HOUR);
  renameSync(join(folder, "laptop.db"), join(folder, "away.db"));
  const [opened] = await desk.round();
  expect(opened).toMatch(/A gap opened on `laptop`.*E1, `laptop`, is new/s);
  expect(mentions(opened)).toEqual(["@writer"]);
  reach(desk.now + 6 * HOUR);
  expect((await desk.round())[0]).toMatch(/The gap on `laptop` closed.*E1, `laptop`, cleared/s);
});

it("says once what holds for several projects, and gives no advice that the same comment has followed", async () => {
  const desk = openDesk(
    scratch(),
    { now: rollout + HOUR, rollout, projects: { api: repaired, web: repaired } },
    github.url,
  );
  expect(await desk.say(`/recovery open\n${ROLLOUT} --version 99.0.0`)).not.toContain("once a fix is out");
  const offer = await desk.say("/recovery handoff @relief");
  expect(offer).toContain("api and web, installed is");
  expect(offer).toContain("- api and web: nothing yet");
  expect(offer).toMatch(/\d+ items, such as `acme\/web#\d+`, in web: publication pending/);
});

it("reminds once, only those who must act, and without reading the source", async () => {
  const { desk } = watching(rollout);
  await desk.say(`${ROLLOUT}\n/recovery watch off\n/recovery handoff @relief`);
  await desk.say("/recovery exception add quota --owner @admin --next raise it --trigger they answer --due 2h");
  desk.config().sources.fleet.hosts = {};
  const rounds = [];
  for (const minutes of [29, 30, 60, 120, 600]) {
    desk.now = rollout + minutes * MINUTE;
    rounds.push((await desk.round()).flatMap(mentions).join());
  }
  expect(rounds).toEqual(["", "@relief,@writer", "", "@admin", ""]);
});

it("says once that a check cannot be made, and withdraws the verdict from the headline", async () => {
  const { desk } = watching(rollout + 2 * DAY);
  await desk.say(`${ROLLOUT}\n/recovery verify`);
  desk.config().sources.fleet.hosts = null;
  desk.now += 6 * HOUR;
  expect(await desk.round()).toEqual([expect.stringContaining("could not make the scheduled check")]);
  expect(desk.posted("status").body).not.toContain("api recovered");
  desk.now += 6 * HOUR;
  expect(await desk.round()).toEqual([]);
});

it("reads once for the incidents of a round that ask for the same rows", async () => {
  const asked = [];
  const attempts = async ({ span }) => asked.push(span.from);
  const source = async () => ({ name: "actions", readers: [{ host: "github", read: { attempts } }] });
  const context = { config: { sources: {} }, settings: parseSettings(""), place: "comment", repo: "acme/ops", source };
  const share = sharedSources();
  for (const from of [1, 2, 1]) await (await share(context).source()).readers[0].read.attempts({ span: { from } });
  expect(asked).toEqual([1, 2]);
});
