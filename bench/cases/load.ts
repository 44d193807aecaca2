import { once } from "node:events";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DAY } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { startGitHub, user } from "../../test/support/github.ts";
import { freePort } from "../../test/support/programs.ts";
import { deliver, serverEnvironment, signed, spawnServer, until } from "../../test/support/server-process.ts";
import { figure, scratch } from "../measure.ts";

const CONNECTIONS = 16;
const SAMPLE = 10_000;
const ROWS = 1_000_000;
const AT = Date.parse("2026-09-14T12:00:00Z");

const folder = scratch();
const github = await startGitHub();
const env = { ...serverEnvironment(github, folder), RECOVERY_CONFIG: join(folder, "recovery.yml") };
const noisy = github.repo("noisy/ops", 2);
github.route(/noisy.*permission$/, () => [200, { role_name: "write", permission: "write" }]);

let sent = 0;

/** A new comment of a real webhook's size. Its authors stay under the limit per user, so that every command is run. */
function delivery(body) {
  const comment = { id: ++sent, repoId: noisy.id, number: 1 + (sent % 500), body, user: user(`user${sent % 5000}`) };
  const payload = github.webhook({ ...comment, created_at: iso(Date.now()) });
  return signed("issue_comment", { ...payload, padding: "https://github.example/".repeat(520) });
}

/**
 * Sends deliveries over open connections for as long as `more` says so. Gives their rate and 99th percentile.
 * It writes to plain sockets, since Node's HTTP client would take more of the machine than the server does.
 */
async function flood(url, body, more) {
  const taken = [];
  async function connection() {
    const socket = connect({ host: "127.0.0.1", port: new URL(url).port, noDelay: true }).setEncoding("latin1");
    while (more(taken.length)) {
      const { body: text, headers } = delivery(body);
      const head = Object.entries({ ...headers, host: "127.0.0.1", "content-length": text.length }).map((pair) =>
        pair.join(": "),
      );
      const start = performance.now();
      socket.write(`POST /api/github/webhooks HTTP/1.1\r\n${head.join("\r\n")}\r\n\r\n${text}`);
      let answer = "";
      while (!/\r\n\r\n.*\S/s.test(answer)) answer += (await once(socket, "data"))[0];
      if (!answer.startsWith("HTTP/1.1 200")) throw new Error(`A delivery got ${answer}`);
      taken.push(performance.now() - start);
    }
    socket.destroy();
  }
  const start = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  const rate = taken.length / ((performance.now() - start) / 1000);
  return { rate, p99: taken.sort((a, b) => a - b)[Math.floor(taken.length * 0.99)] };
}

const sample = (url, body, count = SAMPLE) => flood(url, body, (done) => done < count);

// Probot takes port 0 for 3000.
const empty = await spawnServer({ ...env, PORT: String(await freePort()) }, [
  fileURLToPath(new URL("../empty-probot.mjs", import.meta.url)),
]);
await sample(empty.url, "/recovery help", SAMPLE / 2);
const yardstick = await sample(empty.url, "/recovery help");
await empty.kill();
figure("an empty Probot app", `${Math.round(yardstick.rate)} acks/s, p99 ${yardstick.p99.toFixed(1)} ms`);

function report(name, { rate, p99 }) {
  const value = `${Math.round(rate)} acks/s, p99 ${p99.toFixed(1)} ms, ${(rate / yardstick.rate).toFixed(2)} of the empty app`;
  figure(name, value, "2,000 a second, p99 under 25 ms", rate >= 2000 && p99 < 25);
}

const history = join(folder, "million.csv");
writeFileSync(history, "project,started,finished,outcome\n");
for (let first = 0; first < ROWS; first += SAMPLE) {
  const lines = Array.from({ length: SAMPLE }, (_, row) => {
    const started = AT - DAY + Math.floor(((first + row) * 2 * DAY) / ROWS);
    return `project-${row % 20},${iso(started)},${iso(started + 60_000)},${row % 11 ? "success" : "failure"}\n`;
  });
  // Flushed now, or the store's own writes would wait for it.
  appendFileSync(history, lines.join(""), { flush: true });
}
const sources = { million: { type: "file", path: history, repos: ["acme/ops"] } };
writeFileSync(env.RECOVERY_CONFIG, JSON.stringify({ sources }));

const server = await spawnServer(env);
async function say(text) {
  const comment = github.comment(text);
  await deliver(server.url, "issue_comment", github.webhook(comment));
  return () => github.replies(comment)[0];
}
async function megabytes() {
  const text = await (await fetch(`${server.url}/metrics`)).text();
  return Math.round(Number(/^recovery_resident_memory_bytes (\d+)/m.exec(text)[1]) / 2 ** 20);
}

await sample(server.url, "Looks good to me.", SAMPLE / 2);
report("comments without a command", await sample(server.url, "Looks good to me."));
await sample(server.url, "/recovery help");
report("commands, each written to disk", await sample(server.url, "/recovery help"));

const memory = [await megabytes()];
for (let part = 0; part < 4; part++) {
  await sample(server.url, "/recovery help", 25_000);
  memory.push(await megabytes());
}
const flat = memory.at(-1) < 1.15 * Math.max(...memory.slice(0, 2));
figure("memory every 25,000 of 100,000 further commands", `${memory.join(", ")} MB`, "flat", flat);
figure("the store, with most of them waiting", `${Math.round(statSync(env.RECOVERY_DB).size / 2 ** 20)} MB`);

const asked = performance.now();
await until(await say("/recovery help"));
const waited = (performance.now() - asked) / 1000;
figure("a quiet repository's reply, behind that backlog", `${waited.toFixed(1)} s`, "under 3 s", waited < 3);

const compared = await say(`/recovery compare --source million --at ${iso(AT)} --window 24h`);
const deadline = performance.now() + 10_000;
const comparing = () => !compared() && performance.now() < deadline;
report("commands, while a million rows are compared", await flood(server.url, "/recovery help", comparing));
if (!(await until(compared, 240_000)).includes("project-19")) throw new Error(`The comparison failed: ${compared()}`);

await server.kill();
await github.close();
