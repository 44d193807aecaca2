import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { HOUR, MINUTE } from "../../src/input/duration.ts";
import { jobKinds } from "../../src/server/jobs/kinds.ts";
import { openStore } from "../../src/store/open.ts";
import { startBot } from "../support/bot.ts";
import { serverEnvironment, signed } from "../support/server-process.ts";
import { recovery, scratch } from "../support/terminal.ts";

const get = (bot, path, headers = {}) => fetch(`${bot.url}${path}`, { headers });
const metrics = async (bot) => (await get(bot, "/metrics")).text();

test("only a signed, well-formed webhook within the limit is taken", async () => {
  const bot = await startBot();
  const payload = bot.github.webhook(bot.github.comment("/recovery help"));
  const post = async (request) => (await fetch(`${bot.url}/api/github/webhooks`, request)).status;
  const huge = signed("issue_comment", { ...payload, padding: "x".repeat(6 * 2 ** 20) });
  expect(await bot.deliver("issue_comment", payload, "development")).toBe(401);
  expect(await post({ method: "POST", body: JSON.stringify(payload) })).toBe(400);
  expect(await bot.deliver("issue_comment", "{")).toBe(400);
  expect(await bot.deliver("issue_comment", { ...payload, installation: undefined })).toBe(400);
  expect(await post(huge)).toBe(413);
  expect(await post({ ...huge, body: Readable.from([huge.body]), duplex: "half" })).toBe(413);
  await bot.settle();
  expect(bot.github.comments).toHaveLength(1);
  expect((await get(bot, "/probot")).status).toBe(404);
});

test("a full disk refuses the webhook and fails readiness, but not liveness", async () => {
  const bot = await startBot();
  const { store } = bot.server.core;
  const comment = bot.github.comment(`/recovery help\n\n${"long ".repeat(10_000)}`);
  const send = () => bot.deliver("issue_comment", bot.github.webhook(comment));
  const health = () => Promise.all(["/ping", "/ready"].map(async (path) => (await get(bot, path)).status));
  store.pragma(`max_page_count = ${store.pragma("page_count", { simple: true })}`);
  expect(await send()).toBe(503);
  expect(await health()).toEqual([200, 503]);
  store.pragma("max_page_count = 1000000");
  expect(await health()).toEqual([200, 200]);
  expect(await send()).toBe(200);
  await bot.settle();
  expect(bot.github.replies(comment)).toHaveLength(1);
});

test("metrics give queue age, replies and the API budget, and name nothing private", async () => {
  const bot = await startBot();
  const limits = { "x-ratelimit-remaining": "4321", "x-ratelimit-reset": `${(bot.clock.now + HOUR) / 1000}` };
  await bot.ask("/recovery help");
  bot.github.fail(/^POST .*comments$/, { status: 429, headers: { "retry-after": "600", ...limits } });
  await bot.ask("/recovery help");
  await bot.advance(MINUTE);
  const text = await metrics(bot);
  expect(text).toContain('recovery_queue_age_seconds{queue="outbox"} 60\n');
  expect(text).toContain('recovery_posts_total{kind="once",result="sent"} 1\n');
  expect(text).toContain("recovery_github_requests_remaining 4321\n");
  expect(text).not.toMatch(/acme|writer/);
});

test("an unreadable host counts as a source error", async () => {
  const fleet = { type: "detent", repos: ["acme/ops"], hosts: { alpha: { db: "missing.db" } } };
  const bot = await startBot({ sources: { fleet } });
  await bot.ask("/recovery compare --source fleet --at 2026-09-14T12:00:00Z --window 24h");
  expect(await metrics(bot)).toMatch(/^recovery_source_errors_total [1-9]/m);
  expect(bot.logs).toContainEqual(expect.objectContaining({ msg: "a source has gaps", host: "alpha" }));
});

test("/push is served, to a host's token only", async () => {
  const fleet = { type: "detent", hosts: { alpha: { push_token_env: "ALPHA" } } };
  const bot = await startBot({ sources: { fleet }, env: { ALPHA: "sesame" } });
  const statusWith = async (authorization) =>
    (await fetch(`${bot.url}/push`, { method: "POST", headers: { authorization }, body: "{" })).status;
  expect(await Promise.all(["Bearer wrong", "Bearer sesame"].map(statusWith))).toEqual([401, 400]);
});

test("METRICS_TOKEN closes the metrics", async () => {
  const bot = await startBot({ env: { METRICS_TOKEN: "sesame" } });
  const statusWith = async (authorization) => (await get(bot, "/metrics", { authorization })).status;
  expect(await Promise.all(["", "Bearer wrong", "Bearer sesame"].map(statusWith))).toEqual([401, 401, 200]);
});

test("the log holds no secret and no comment's text, even at debug level", async () => {
  const bot = await startBot({ env: { LOG_LEVEL: "debug" } });
  const leaked = ["ghs", "a1B2".repeat(9)].join("_");
  bot.github.fail(/permission$/, { status: 500, message: `Bad token ${leaked}` });
  await bot.ask("/recovery help\n\nconfidential");
  await bot.deliver("issue_comment", { action: "created", comment: { body: "confidential" } });
  await bot.advance(MINUTE);
  const text = JSON.stringify(bot.logs);
  expect(text).toContain("Bad token");
  for (const secret of [leaked, "token-of-1", bot.env.WEBHOOK_SECRET, "PRIVATE KEY", "confidential"])
    expect(text).not.toContain(secret);
});

test("a backup taken while serving restores, and repeats nothing that was sent after it", async () => {
  const bot = await startBot();
  const file = join(scratch(), "backup.db");
  bot.github.fail(/^POST .*comments$/, { status: 429 });
  const waiting = await bot.say("/recovery help");
  await bot.settle();
  expect(await recovery(["backup", file], { env: bot.env })).toMatchObject({ status: 0, err: "" });
  expect(statSync(file).mode & 0o077).toBe(0);
  const after = await bot.say("/recovery help");
  await bot.advance(HOUR);

  bot.env.RECOVERY_DB = file;
  await bot.restart();
  await bot.deliver("issue_comment", bot.github.webhook(after));
  await bot.settle();
  expect(await metrics(bot)).toContain('recovery_posts_total{kind="once",result="sent"} 2\n');
  expect([waiting, after].map((comment) => bot.github.replies(comment).length)).toEqual([1, 1]);
});

test("backup overwrites nothing, and invents no store", async () => {
  const folder = scratch();
  const env = { RECOVERY_DB: join(folder, "state.db") };
  const error = async (...words) => (await recovery(["backup", ...words], { env })).err;
  expect(await error(join(folder, "a.db"))).toContain("There is no store");
  openStore(env.RECOVERY_DB).close();
  expect(await error()).toContain("Name one new file");
  expect(await error(env.RECOVERY_DB)).toContain("exists already");
  expect(await error(join(folder, "no", "a.db"))).toContain("Check that its folder exists");
});

const ENV = () => serverEnvironment({ url: "http://127.0.0.1:9" }, scratch());

test.each([
  ["a newer store", (path) => openStore(path).exec("pragma user_version = 999").close(), "a newer recovery-evidence"],
  ["another program's database", (path) => new Database(path).exec("create table a (b)").close(), "another program's"],
  ["a file that is no database", (path) => writeFileSync(path, "text ".repeat(999)), "Cannot open the store"],
])("%s is refused unharmed", async (_, make, message) => {
  const env = ENV();
  make(env.RECOVERY_DB);
  const before = readFileSync(env.RECOVERY_DB);
  expect(await recovery(["serve"], { env })).toMatchObject({ status: 2, err: expect.stringContaining(message) });
  expect(readFileSync(env.RECOVERY_DB).equals(before)).toBe(true);
});

test.each([
  [{ WEBHOOK_SECRET: undefined }, "WEBHOOK_SECRET is not set"],
  [{ WEBHOOK_SECRET: "development" }, "WEBHOOK_SECRET is shorter"],
  [{ APP_ID: "" }, "APP_ID must be"],
  [{ PRIVATE_KEY: "" }, "Set PRIVATE_KEY_PATH"],
  [{ PRIVATE_KEY: "nonsense" }, "PRIVATE_KEY does not hold a private key"],
  [{ PRIVATE_KEY: "", PRIVATE_KEY_PATH: "missing.pem" }, "Cannot read PRIVATE_KEY_PATH"],
  [{ PORT: "http" }, "PORT must be"],
  [{ GITHUB_API_URL: "github.example" }, "GITHUB_API_URL must be"],
  [{ LOG_LEVEL: "loud" }, "LOG_LEVEL"],
])("serve refuses to start with %o", async (change, message) => {
  const env = { ...ENV(), ...change };
  expect(await recovery(["serve"], { env })).toMatchObject({ status: 2, err: expect.stringContaining(message) });
});

test("a key may be given on one line, or in base64", async () => {
  const key = ENV().PRIVATE_KEY;
  for (const PRIVATE_KEY of [key.replaceAll("\n", "\\n"), Buffer.from(key).toString("base64")])
    expect(await (await startBot({ env: { PRIVATE_KEY } })).ask("/recovery help")).toBeDefined();
});

test("a port in use is refused", async () => {
  const bot = await startBot();
  const env = { ...serverEnvironment(bot.github, scratch()), PORT: `${bot.server.port}` };
  expect(await recovery(["serve"], { env })).toMatchObject({ status: 2, err: expect.stringContaining("EADDRINUSE") });
});

test("app.yml subscribes to every event that a job takes, and writes only comments and issues", async () => {
  const manifest = parse(readFileSync(new URL("../../app.yml", import.meta.url), "utf8"));
  const taken = Object.values(jobKinds((await startBot()).server.core)).flatMap(({ events }) => events);
  // Every app gets its installation's events.
  const needed = taken.map((event) => event.split(".")[0]).filter((event) => !event.startsWith("installation"));
  expect(manifest.default_events).toEqual(expect.arrayContaining(needed));
  const writes = Object.keys(manifest.default_permissions).filter(
    (name) => manifest.default_permissions[name] !== "read",
  );
  expect(writes).toEqual(["issues", "pull_requests"]);
});
