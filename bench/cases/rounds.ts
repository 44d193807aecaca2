import { HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { appendEvents } from "../../src/store/incidents.ts";
import { recordRepository } from "../../src/store/repositories.ts";
import { issue, openDesk } from "../../test/support/desk.ts";
import { startGitHub } from "../../test/support/github.ts";
import { deliver, serverEnvironment, spawnServer, until } from "../../test/support/server-process.ts";
import { figure, scratch, seconds } from "../measure.ts";

const INCIDENTS = 1000;
const ROLLOUTS = 100;

const folder = scratch();
const now = Math.floor(Date.now() / SECOND) * SECOND;
const rollout = now - 54 * HOUR;
const github = await startGitHub();
github.repo("acme/ops").id = issue().repoId;

// Six hours ago each incident was checked and put under watch, so all are due, and nothing has changed since.
const desk = openDesk(folder, { now, rollout, days: 5.25 });
desk.now = now - 6 * HOUR;
for (let first = 0; first < ROLLOUTS; first++) {
  const number = 1 + first;
  await desk.say(`/recovery rollout --at ${iso(rollout + first * SECOND)} --window 24h\n/recovery verify`, { number });
  for (let copy = number + ROLLOUTS; copy <= INCIDENTS; copy += ROLLOUTS)
    appendEvents(desk.store(), issue(copy), desk.events(number));
}
recordRepository(desk.store(), { id: issue().repoId, name: "acme/ops", installation: 1, seenAt: now });
const count = (type) => desk.store().prepare("select count(*) from incident_events where type = ?").pluck().get(type);

const server = await spawnServer({ ...serverEnvironment(github, folder), RECOVERY_CONFIG: desk.configPath });
const round = seconds(() => until(() => count("watch_ran") >= INCIDENTS, 10 * MINUTE), 1);
await until(() => count("watch_ran") > 0, 10 * MINUTE);
const comment = github.comment("/recovery help", { number: INCIDENTS + 1 });
const waited = await seconds(async () => {
  await deliver(server.url, "issue_comment", github.webhook(comment));
  await until(() => github.replies(comment).length);
}, 1);
const taken = await round;
await server.kill("SIGTERM");
await github.close();

const reports = desk.store().prepare("select count(*) from outbox where marker glob 'report:*'").pluck().get();
const requests = github.requests.length;
const name = `unchanged round of ${INCIDENTS} incidents on ${ROLLOUTS} rollouts, through the server`;
figure(name, `${taken.toFixed(1)} s`, "under 60 s", taken < 60);
figure("its new comments", reports, "0", reports === 0);
figure("its requests to GitHub", requests, "under 200", requests < 200);
figure("a reply during it", `${waited.toFixed(1)} s`);
