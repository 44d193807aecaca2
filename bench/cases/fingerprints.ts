import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { groupMessages } from "../../src/fingerprint/group.ts";
import { causeOfLog } from "../../src/fingerprint/log/cause.ts";
import { figure, recovery, scratch, seconds } from "../measure.ts";

const id = (n) => (Math.imul(n, 2654435761) >>> 0).toString(16).padStart(8, "0");
const MESSAGES = [
  (n) => `wait for thread/start response: context deadline exceeded after ${5000 + (n % 9)}ms (pid ${n})`,
  (n) => `mkdir /var/lib/work/${id(n)}: no space left on device`,
  (n) => `dial tcp 192.0.2.${n % 250}:${n % 60000}: connection refused by run ${id(n)}`,
  (n) => `push of ${id(n)} failed: status ${500 + (n % 4)}`,
  (n) => `session memory ceiling exceeded: rss_bytes=${n * 4096} ceiling_bytes=8589934592`,
  (n) => `workspace hook failed: open /home/ci/${id(n)}/hook.sh: exit status ${n % 3}`,
];
const messages = Array.from({ length: 300_000 }, (_, n) => MESSAGES[n % MESSAGES.length](n));

for (const [name, work] of [
  ["fingerprints of distinct messages", () => messages.map((message) => fingerprint(message))],
  ["fingerprints and families", () => groupMessages(messages)],
]) {
  const rate = Math.round(messages.length / (await seconds(work, 3)));
  figure(name, `${rate} a second`, "200,000", rate >= 200_000);
}

const word = (n) => id(n).replace(/./g, (digit) => "ghjklmnpqrstvwxz"[Number.parseInt(digit, 16)]);
const unlike = (count) =>
  Array.from({ length: count }, (_, n) => `${word(n % 997)} lost ${word(n)} on ${word(n % 89)}`);
const [few, many] = [unlike(10_000), unlike(80_000)];
const growth = (await seconds(() => groupMessages(many), 1)) / (await seconds(() => groupMessages(few), 3));
figure("families of 8 times as many unlike messages", `${growth.toFixed(1)} times as long`, "under 20", growth < 20);

const stamped = (lines) => lines.map((line) => `2026-09-14T21:12:00.1234567Z ${line}\n`).join("");
const block = stamped(messages.slice(0, 10_000).map((message, n) => (n % 5 ? message : `ERROR ${message}`)));
for (const megabytes of [100, 300]) {
  const path = join(scratch(), "build.log");
  writeFileSync(path, stamped(["--- FAIL: TestLease (0.31s)"]));
  for (let size = 0; size < megabytes * 1e6; size += block.length) appendFileSync(path, block);
  let run;
  const taken = await seconds(() => (run = recovery(["fingerprint", "--log", path, "--json"], { memory: true })), 1);
  const found = JSON.parse(run.stdout).cause.includes("TestLease");
  const limit = (3 * megabytes) / 100;
  figure(
    `a ${megabytes} MB log`,
    `${taken.toFixed(2)} s, ${Math.round(run.megabytes)} MB`,
    `${limit} s`,
    found && taken < limit,
  );
}

const ODD = [
  "a",
  "1",
  " ",
  "a.",
  "a-",
  "a/",
  "a\\",
  "1:",
  '"',
  "'a ",
  "a@",
  "://",
  "/a?",
  "eyJ",
  "eyJ-",
  "sk-",
  "token=",
  "\x1b[",
  " at a(",
  "C:\\a ",
  "1 ",
  "--- FAIL: ",
  "_",
  "a > ",
  "curl ",
  "● a1",
  "a > FAILED ",
  "GET 404 ",
  "1::",
  "\n",
];
let worst = { ratio: 0, piece: "" };
for (const piece of ODD) {
  const cost = (length) => {
    const text = piece.repeat(length / piece.length);
    return seconds(() => causeOfLog([text]).then(() => groupMessages([text])), 3);
  };
  const ratio = (await cost(200_000)) / Math.max(await cost(25_000), 0.002);
  if (ratio > worst.ratio) worst = { ratio, piece };
}
figure(
  "the worst odd line, 8 times as long",
  `${worst.ratio.toFixed(1)} times as slow (${JSON.stringify(worst.piece)})`,
  "under 24",
  worst.ratio < 24,
);
