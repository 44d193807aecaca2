import { rmSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../src/config/server.ts";
import { DAY } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { loadEvents } from "../../src/store/incidents.ts";
import { startBot } from "./bot.ts";
import { simulateFleet } from "./incident.ts";
import { scratch } from "./terminal.ts";

export const rollout = Date.UTC(2026, 9, 21, 21);
export const ROLLOUT = `/recovery rollout --at ${iso(rollout)} --window 24h`;

/** The real server on a simulated fleet, whose history grows with the clock. */
export async function startWatch(now, options = {}) {
  const folder = scratch();
  const simulate = (time, changes = {}) => {
    for (const host of ["studio", "laptop"]) rmSync(join(folder, `${host}.db`), { force: true });
    return simulateFleet(folder, { now: time, rollout, days: 3 + (time - rollout) / DAY, ...changes });
  };
  const { fleet } = loadConfig(simulate(now)).sources;
  const hosts = Object.fromEntries(Object.entries(fleet.hosts).map(([name, { db }]) => [name, { db }]));
  const bot = await startBot({ now, sources: { fleet: { type: "detent", repos: fleet.repos, hosts } }, ...options });
  const events = (number = 12, repo = "acme/ops") =>
    loadEvents(bot.server.core.store, { repoId: bot.github.repo(repo).id, repo, number });
  const posted = (marker, number) =>
    bot.github.comments
      .filter((each) => each.number === number && each.body.startsWith(`<!-- recovery:${marker}`))
      .map(({ body }) => body);
  return {
    bot,
    events,
    /** Delivers a webhook about a repository, and lets the server do what follows from it. */
    async tell(event, payload, repo = "acme/ops") {
      const { repository, installation } = bot.github.envelope(bot.github.repo(repo).id);
      const envelope = { repository: { ...repository, default_branch: "main" }, installation };
      const status = await bot.deliver(event, { ...envelope, ...payload });
      if (status !== 200) throw new Error(`The webhook got ${status}.`);
      await bot.settle();
    },
    posted,
    reports: (number = 12) => posted("report:", number),
    checks: (number = 12, repo = "acme/ops") =>
      events(number, repo).flatMap(({ type, at }) => (type === "watch_ran" ? [at] : [])),
    async reach(time, { restart = false, ...changes } = {}) {
      simulate(time, changes);
      bot.clock.now = time;
      await (restart ? bot.restart() : bot.settle());
    },
  };
}
