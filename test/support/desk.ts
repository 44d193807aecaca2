import { rmSync } from "node:fs";
import { join } from "node:path";
import { answerComment } from "../../src/commands/answer.ts";
import { findCommands } from "../../src/commands/find.ts";
import { runRound } from "../../src/commands/round.ts";
import { loadConfig } from "../../src/config/server.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { tokenClient } from "../../src/github/client.ts";
import { appendEvents, loadEvents, loadIncident } from "../../src/store/incidents.ts";
import { applyKept, bufferedKeep } from "../../src/store/kept.ts";
import { openStore } from "../../src/store/open.ts";
import { dueIssues } from "../../src/store/schedule.ts";
import { simulateFleet } from "./incident.ts";

export const issue = (number = 12) => ({ repoId: 1, repo: "acme/ops", number });

/**
 * Commands and rounds on a real store and a simulated fleet, committed as the server would, on a clock set by hand.
 * With `fleet.config`, on that file's sources instead, and with `fleet.store`, on that store.
 */
export function openDesk(folder, fleet, githubUrl = null) {
  const path = fleet.store ?? join(folder, "state.db");
  let [store, config, comments] = [openStore(path), null, 0];
  async function commit(work) {
    const keep = bufferedKeep(store);
    const github = async () => githubUrl && tokenClient("token", githubUrl);
    const outcome = await work({ config, github, store: async () => store, keep: async () => keep });
    store.transaction(() => {
      for (const record of outcome.records) appendEvents(store, record.issue, record.events);
    })();
    applyKept(store, keep.takeWrites(), desk.now);
    desk.posts = outcome.posts;
    return outcome.posts;
  }
  const desk = {
    path,
    configPath: "",
    now: fleet.now,
    settings: parseSettings(""),
    /** What the last command or round posted. */
    posts: [],
    store: () => store,
    config: () => config,
    incident: (number = 12) => loadIncident(store, issue(number)),
    events: (number = 12) => loadEvents(store, issue(number)),
    posted: (marker) => desk.posts.find((post) => post.marker === marker),
    /** Writes the fleet's history afresh, up to the present. */
    simulate(changes = {}) {
      for (const host of fleet.hosts ?? ["studio", "laptop"]) rmSync(join(folder, `${host}.db`), { force: true });
      desk.configPath = simulateFleet(folder, { ...fleet, now: desk.now, ...changes });
      config = loadConfig(desk.configPath);
    },
    restart() {
      store.close();
      store = openStore(path);
    },
    async say(text, { author = "writer", number = 12, isPull = false, at = desk.now } = {}) {
      const { settings, now } = desk;
      const job = { thread: { ...issue(number), isPull }, comment: { id: ++comments, author, at }, settings, now };
      return (await commit((services) => answerComment({ ...job, commands: findCommands(text) }, services)))[0].body;
    },
    /** Runs whatever is due, and gives the bodies of its reports. */
    async round() {
      const job = { issues: dueIssues(store, desk.now), settings: desk.settings, problem: null, now: desk.now };
      const posts = await commit(async (services) => {
        const { looks } = await runRound(job, services);
        return { records: looks, posts: looks.flatMap((look) => look.posts) };
      });
      return posts.filter(({ kind }) => kind === "once").map(({ body }) => body);
    },
  };
  if (fleet.config) config = loadConfig(fleet.config);
  else desk.simulate();
  return desk;
}
