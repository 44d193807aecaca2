import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { itemsOf, startHub } from "../../test/support/hub.ts";
import { NEW_VERSION, repaired, simulateFleet } from "../../test/support/incident.ts";
import { figure, PROGRAM, scratch, seconds } from "../measure.ts";

const folder = scratch();
const now = Math.floor(Date.now() / MINUTE) * MINUTE;
const rollout = now - 36 * HOUR;
simulateFleet(folder, { now, rollout, days: 10, perHour: 12, projects: { api: repaired, web: repaired } });
const items = itemsOf({ studio: join(folder, "studio.db"), laptop: join(folder, "laptop.db") });
const runners = Array.from({ length: 500 }, (_, index) => ({ id: `runner_${index}`, version: NEW_VERSION }));
const hub = await startHub({ now, items, runners });

/** The built program, beside the Hub that this process serves. Gives its answer and the routes that it asked. */
async function ask(words, source = hub.source) {
  writeFileSync(join(folder, "hub.yml"), JSON.stringify({ sources: { cloud: source } }));
  hub.requests.length = 0;
  const env = { ...hub.env, RECOVERY_DB: join(folder, "state.db"), RECOVERY_CONFIG: join(folder, "hub.yml") };
  const { stdout } = await promisify(execFile)(process.execPath, [PROGRAM, ...words, "--json"], {
    env,
    maxBuffer: 2 ** 28,
  });
  return { answer: JSON.parse(stdout), routes: hub.requests.map(({ route }) => route) };
}

// The least that the Hub's API allows: full pages of summaries and of items, then a request for each item's lanes,
// each landing's merger and each failing item's errors.
const within = (at) => at >= rollout - DAY && at < rollout + DAY;
const counted = (item) => item.attempts.filter(({ started }) => within(started));
const touched = items.filter(
  ({ created, moves }) => created < rollout + DAY && (moves[0]?.at ?? created) >= rollout - DAY,
);
const pages = (count) => Math.ceil(count / 200);
const summaries = pages(items.flatMap(counted).length);
const fewest =
  summaries +
  ["api", "web"].reduce((sum, name) => sum + pages(touched.filter(({ project }) => project === name).length), 0) +
  touched.length +
  items.filter(({ landed }) => within(landed?.at)).length +
  items.filter((item) => counted(item).some(({ outcome }) => outcome === "failed")).length;

const compare = ["compare", "--at", iso(rollout), "--window", "24h"];
const first = await ask(compare);
const ratio = first.routes.length / fewest;
const complete = first.answer.coverage.status === "complete";
figure(
  "requests for a first comparison on a Hub",
  `${ratio.toFixed(2)} times the fewest (${first.routes.length}, ${fewest})`,
  "1.2",
  complete && ratio <= 1.2,
);
figure(
  "of those, pages of summaries",
  `${first.routes.filter((route) => route === "activity").length}; ${summaries} would hold the rows`,
);
const again = (await ask(compare)).routes.length;
figure("requests when asked again", again, "none", again === 0);

hub.meddle = () => new Promise((resolve) => setTimeout(resolve, 100));
for (const [title, admin] of [
  ["listed", true],
  ["asked one by one", false],
]) {
  Object.assign(hub, { admin, now: Date.now() });
  const ids = runners.map(({ id }) => id);
  let targets = [];
  const took = await seconds(async () => {
    ({ targets } = (
      await ask(["builds", "--version", NEW_VERSION], { ...hub.source, runners: { api: ids, web: ids } })
    ).answer);
  }, 1);
  const read = targets.filter(({ state }) => state === "running").length - 1;
  figure(
    `500 runners ${title}, 100 ms a request`,
    `${read} read back in ${took.toFixed(1)} s`,
    "5 s",
    read === 500 && took <= 5,
  );
}
hub.stop();
