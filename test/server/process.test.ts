import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { runFaults } from "../support/faults.ts";
import { startGitHub } from "../support/github.ts";
import { seeded } from "../support/random.ts";
import { deliver, serverEnvironment, spawnServer, until } from "../support/server-process.ts";
import { scratch } from "../support/terminal.ts";

async function setting() {
  const github = await startGitHub();
  const env = serverEnvironment(github, scratch());
  const servers = [];
  onTestFinished(() => Promise.all([...servers.map((server) => server.kill()), github.close()]));
  async function start(words = undefined) {
    servers.push(await spawnServer(env, words));
    return servers.at(-1);
  }
  const say = async (comment) => deliver(servers.at(-1).url, "issue_comment", github.webhook(comment));
  return { github, start, say };
}

test("a second server on the same store refuses to start, and a restart after kill -9 does not", async () => {
  const { start } = await setting();
  const first = await start();
  await expect(start()).rejects.toThrow(/exit 2: .*Another server is using/);
  await first.kill();
  expect((await fetch(`${(await start()).url}/ready`)).status).toBe(200);
});

test("SIGTERM ends the server cleanly, and the command in hand is answered once", async () => {
  const { github, start, say } = await setting();
  const server = await start();
  const comment = github.comment("/recovery help");
  await say(comment);
  await until(() => github.reactions.length);
  expect(await server.kill("SIGTERM")).toBe(0);
  expect(server.logs.filter(({ level }) => level !== "info")).toEqual([]);
  await start();
  expect(await until(() => github.replies(comment).length)).toBe(1);
});

test("a command that kills the process is set aside, and its bystanders are answered", async () => {
  const { github, start, say } = await setting();
  const faulty = ["--import", "tsx", fileURLToPath(new URL("../support/faulty-server.ts", import.meta.url))];
  const comments = [github.comment("/recovery help", { number: 13 }), github.comment("/recovery help", { number: 14 })];
  const bad = github.comment("/recovery die");
  comments.push(github.comment("/recovery help"));
  for (const comment of [bad, ...comments]) github.missed("issue_comment", github.webhook(comment));
  for (let deaths = 0; deaths < 4; deaths++) await (await start(faulty)).ended;
  await start(faulty);
  await say(bad);
  await until(() => [bad, ...comments].every((comment) => github.replies(comment).length));
  expect(github.replies(bad)).toEqual([expect.stringContaining("the server died 4 times while running it")]);
  for (const comment of comments) expect(github.replies(comment)).toEqual([expect.stringContaining("I check from")]);
}, 120_000);

test("through kills, repeats, reordering and faults: none lost, none doubled, each record in order", async () => {
  const random = seeded(Number(process.env.TEST_SEED ?? 1));
  const { wrong, tally } = await runFaults({
    folder: scratch(),
    random,
    issues: 3,
    bursts: 2,
    kills: 3,
    spoiled: 0.08,
  });
  expect(wrong).toEqual({ lost: 0, doubled: 0, setAside: 0, disordered: 0, withoutOneStatus: 0 });
  expect(tally.commands).toBe(30);
}, 240_000);
