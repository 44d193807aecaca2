import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DAY, SECOND } from "../src/input/duration.ts";
import { iso } from "../src/input/time.ts";
import { configureFleet } from "../test/support/fleet.ts";
import { NEW_VERSION, OLD_VERSION, repaired, simulateFleet, stall } from "../test/support/incident.ts";
import { spawnServer, until } from "../test/support/server-process.ts";
import { REPO, startGitHub } from "./github.ts";

// Plays one simulated incident against the real server, and prints its thread. `--full` keeps the folded details.
const WINDOW_CLOSES_IN = 20 * SECOND;
const full = process.argv.includes("--full");

const folder = mkdtempSync(join(tmpdir(), "recovery-demo-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

let laptopAwake = false;
const dashboards = createServer((request, response) => {
  const asleep = request.url.startsWith("/laptop") && !laptopAwake;
  response.writeHead(asleep ? 503 : 200).end(JSON.stringify({ version: asleep ? OLD_VERSION : NEW_VERSION }));
});
await new Promise((listening) => dashboards.listen(0, "127.0.0.1", listening));
const host = (name) => ({ db: `${name}.db`, dashboard: `http://127.0.0.1:${dashboards.address().port}/${name}` });

const github = await startGitHub();
const config = configureFleet(folder, { studio: host("studio"), laptop: host("laptop") });
const server = await spawnServer({ ...github.env, RECOVERY_CONFIG: config, RECOVERY_DB: join(folder, "state.db") });

const now = Math.floor(Date.now() / SECOND) * SECOND;
const rollout = now + WINDOW_CLOSES_IN - DAY;
simulateFleet(folder, {
  now,
  rollout,
  projects: { api: repaired, web: repaired },
  settings: { studio: host("studio"), laptop: host("laptop") },
});

function print({ user, body }, where) {
  const text = body.replace(/^<!--.*-->\n/, "");
  const shown = full
    ? text
    : text
        .replace(/<details><summary>(.*?)<\/summary>[\s\S]*?<\/details>/g, "▸ $1")
        .replace(/```mermaid[\s\S]*?```/g, "(chart)");
  console.log(`\n━━ ${user.login}${where ? `, ${where}` : ""} ${"━".repeat(40)}\n${shown}`);
}

const marked = async (number, marker) =>
  (await github.comments(number)).find(({ body }) => body.startsWith(`<!-- recovery:${marker}`));

const issue = (await github.call("day-shift", "POST", "/issues", { title: "Workers stall at start-up" })).number;
console.log(`${REPO}#${issue}: Workers stall at start-up (a simulated fleet, on a local GitHub emulator)`);

async function say(login, body) {
  const comment = await github.call(login, "POST", `/issues/${issue}/comments`, { body });
  print(comment);
  const reply = await until(() => marked(issue, `reply:${comment.id} `));
  print(reply);
  if (reply.body.includes("I could not do that")) throw new Error("The bot refused a command of the demo.");
  return reply.body;
}

await say("day-shift", `/recovery match ${stall(977).error_message}`);
await say("day-shift", `/recovery open --source fleet\n/recovery track ${stall().error_message}`);
await say(
  "day-shift",
  `The fix is out.\n\n/recovery rollout --at ${iso(rollout)} --window 24h --version ${NEW_VERSION}`,
);
await say("day-shift", "/recovery verify");

const { sha } = (await github.call("day-shift", "GET", "/git/ref/heads/main")).object;
await github.call("day-shift", "POST", "/git/refs", { ref: "refs/heads/follow-up", sha });
const pull = await github.call("day-shift", "POST", "/pulls", {
  title: "Log the start-up handshake",
  body: `Follows up on #${issue}.`,
  head: "follow-up",
  base: "main",
});

await say(
  "day-shift",
  `/recovery note The laptop is asleep in a bag. Do not clear its lease.\n/recovery handoff @night-shift`,
);
await say("night-shift", "/recovery accept");

laptopAwake = true;
console.log("\n… the laptop wakes, and the after window closes …");
print(await until(() => marked(issue, "report")), "on schedule");

await say("night-shift", "/recovery compare --project api");
await say("night-shift", "/recovery report tokens-daily");
await say("night-shift", "/recovery close");

const closed = (number, marker) =>
  until(async () => [await marked(number, marker)].find((comment) => /closed/i.test(comment?.body)));
print(await closed(issue, "status"), "its status comment, edited in place");
print(await closed(pull.number, "summary"), `on pull request ${pull.number}`);

await server.kill("SIGTERM");
dashboards.close();
await github.close();
