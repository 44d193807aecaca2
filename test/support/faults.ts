import { setTimeout as sleep } from "node:timers/promises";
import { HOLD } from "../../src/server/start.ts";
import { waitingJobs } from "../../src/store/inbox.ts";
import { loadEvents } from "../../src/store/incidents.ts";
import { readStore } from "../../src/store/open.ts";
import { waitingPosts } from "../../src/store/outbox.ts";
import { startGitHub } from "./github.ts";
import { deliver, serverEnvironment, spawnServer, until } from "./server-process.ts";

const FAULTS = [
  { status: 502, after: true },
  { drop: true, after: true },
  { status: 503 },
  { status: 429, headers: { "retry-after": "1" } },
  { status: 403, headers: { "retry-after": "1" } },
];

/** Commands that are typed on one issue at once. */
const BURST = 5;

/**
 * Types `/recovery open` and then numbered notes on each of `issues` issues, against the built server, while killing it
 * `kills` times and spoiling a share of GitHub's answers. `random` gives numbers in [0, 1). Gives what went wrong.
 */
export async function runFaults({ folder, random, issues, bursts, kills, spoiled }) {
  const github = await startGitHub();
  const env = serverEnvironment(github, folder);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const tally = { commands: 0, deliveries: 0, faults: 0, killsWithWork: 0, reordered: 0, tooLate: 0 };
  github.chaos = () => (random() < spoiled && ++tally.faults ? pick(FAULTS) : null);
  let server = await spawnServer(env);
  const store = readStore(env.RECOVERY_DB);
  const backlog = () => waitingJobs(store).count + waitingPosts(store).count;

  /** As whoever presses "Redeliver" would: again until it is acknowledged. */
  async function send(comment) {
    do tally.deliveries++;
    while ((await deliver(server.url, "issue_comment", github.webhook(comment))) !== 200 && (await sleep(20, true)));
  }

  // An installation for every issue, since GitHub's own limits would otherwise stretch the run to hours.
  const threads = Array.from({ length: issues }, (_, index) => ({
    repo: `acme/r${index}`,
    comments: [],
    tooLate: false,
  }));
  for (const [index, { repo }] of threads.entries()) github.repo(repo, index + 1);
  const turns = Array.from({ length: bursts }, () => threads).flat();
  const repeats = [];

  function type({ repo, comments }) {
    for (let left = BURST; left > 0; left--)
      comments.push(github.comment(comments.length ? `/recovery note ${comments.length}` : "/recovery open", { repo }));
    tally.commands += BURST;
    return comments.slice(-BURST);
  }

  /** Order is promised only for deliveries that arrive close together, which a stalled machine can prevent. */
  async function sendShuffled(thread) {
    const started = Date.now();
    await Promise.all(
      type(thread)
        .toSorted(() => random() - 0.5)
        .map(send),
    );
    const tooLate = Date.now() - started >= HOLD;
    thread.tooLate ||= tooLate;
    tally[tooLate ? "tooLate" : "reordered"]++;
  }

  /** Slowly enough that the kill falls among them. */
  async function sendInOrder(thread) {
    for (const comment of type(thread)) await sleep(random() * 400).then(() => send(comment));
  }

  for (let round = 1; round <= kills; round++) {
    const due = turns.splice(0, Math.ceil(turns.length / (kills - round + 1)));
    for (const thread of due.slice(1)) await sendShuffled(thread);
    const racing = due.slice(0, 1).map(sendInOrder);
    const typed = due.slice(1).flatMap(({ comments }) => comments.filter(() => random() < 0.3));
    repeats.push(...typed.map((comment) => sleep(random() * 1500, comment).then(send)));
    const asked = github.requests.length;
    await Promise.race([until(() => github.requests.length > asked + 10 || backlog() === 0), server.ended]);
    await sleep(random() * 600);
    if (backlog() > 0) tally.killsWithWork++;
    await server.kill();
    server = await spawnServer(env);
    await Promise.all(racing);
  }
  await Promise.all(repeats);
  await until(() => backlog() === 0, 220_000);
  await server.kill();

  const replies = threads.flatMap(({ comments }) => comments.map(github.replies));
  const disordered = threads.filter(({ repo, comments, tooLate }) => {
    const events = loadEvents(store, { repoId: github.repo(repo).id, repo, number: 12 });
    const notes = events.filter(({ type }) => type === "noted").map(({ text }) => text);
    return tooLate ? new Set(notes).size !== notes.length : notes.join() !== [...comments.keys()].slice(1).join();
  });
  const statuses = (repo) => github.marked("status").filter(({ repoId }) => repoId === github.repo(repo).id);
  const wrong = {
    lost: replies.filter((bodies) => bodies.length === 0).length,
    doubled: replies.filter((bodies) => bodies.length > 1).length,
    setAside: replies.filter(([body]) => body?.includes("set this command aside")).length,
    disordered: disordered.length,
    withoutOneStatus: threads.filter(({ repo }) => statuses(repo).length !== 1).length,
  };
  store.close();
  await github.close();
  return { wrong, tally };
}
