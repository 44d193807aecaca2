import { spawn } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test } from "vitest";
import { loadConfig } from "../../../src/config/server.ts";
import { coverageOf } from "../../../src/evidence/coverage.ts";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { REPORT_NAMES } from "../../../src/reports/catalog.ts";
import { openSource } from "../../../src/sources/open.ts";
import { linkTo } from "../../../src/sources/push/link.ts";
import { DATASETS, MOST_BYTES } from "../../../src/sources/push/protocol.ts";
import { readAll } from "../../../src/sources/read.ts";
import { bufferedKeep } from "../../../src/store/kept.ts";
import { detentHistory } from "../../support/fleet.ts";
import { NEW_VERSION, simulateFleet } from "../../support/incident.ts";
import { startPushServer, tokenOf } from "../../support/push.ts";
import { PROGRAM, until } from "../../support/server-process.ts";
import { recovery, recoveryJson, scratch } from "../../support/terminal.ts";
import { configured } from "../contract.ts";
import { SECRET } from "../contract-history.ts";

const now = Date.parse("2026-09-16T12:00:00Z");
const today = now - 12 * HOUR;

const running = [];
afterEach(() => {
  for (const server of running.splice(0)) server.stop();
});

async function serve(hosts = ["alpha"], tokens = tokenOf) {
  const folder = scratch();
  const server = await startPushServer(folder, "history", hosts, now, tokens);
  running.push(server);
  const config = configured(server.source);
  const words = (host, db) => ["push", "--source", join(folder, db ?? `${host}.db`), "--to", server.url];
  const own = (host, at) => ({ now: at ?? server.clock.now, env: { RECOVERY_PUSH_TOKEN: tokenOf(host) } });
  return {
    ...{ server, folder, config },
    push: (host = "alpha", { at, db } = {}) => recoveryJson(words(host, db), own(host, at)),
    attempt: (extra = [], env = {}, at = now) =>
      recovery([...words("alpha").slice(0, extra.includes("--to") ? 3 : 5), ...extra], {
        now: at,
        env: { ...own("alpha").env, ...env },
      }),
    read: (dataset, query) => readFrom(config, server, dataset, query),
    post: (body, headers = {}) =>
      fetch(`${server.url}/push`, {
        method: "POST",
        headers: { authorization: `Bearer ${tokenOf("alpha")}`, ...headers },
        body: Buffer.isBuffer(body) ? body : JSON.stringify({ version: 1, ...body }),
      }).then(async (response) => ({ status: response.status, ...(await response.json()) })),
  };
}

async function readFrom(config, { store, clock }, dataset, query) {
  const [[name, source]] = Object.entries(loadConfig(config).sources);
  const around = { now: clock.now, replay: false, keep: async () => bufferedKeep(store), progress() {} };
  const reads = await readAll(await openSource(name, source, around, {}), dataset, query);
  return reads && { rows: reads.flatMap(({ rows }) => rows), ...coverageOf(reads, [query.span]) };
}

/** A host that has made an attempt every hour for some days. */
function hostIn(folder, days = 3) {
  const history = detentHistory(join(folder, "alpha.db"));
  history.add("worker_generations", { version: "1.0.0", state: "active", started_at: now - days * DAY });
  for (let started = now - days * DAY; started < now; started += HOUR) history.attempt({ started });
  return history;
}

describe("one fleet, read in place and pushed", () => {
  const rollout = now - 26 * HOUR;
  async function both() {
    const served = await serve(["studio", "laptop"]);
    const local = simulateFleet(served.folder, { now, rollout, perHour: 4 });
    for (const host of ["studio", "laptop"]) await served.push(host);
    return { ...served, local };
  }

  test("every dataset has the same rows and coverage", async () => {
    const { local, read, server } = await both();
    const query = { span: { from: rollout - 30 * HOUR, to: rollout + 5 * HOUR }, texts: true };
    const plain = (found) =>
      found && [found.status, found.rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort()];
    for (const dataset of DATASETS) {
      expect(plain(await read(dataset, query)), dataset).toEqual(plain(await readFrom(local, server, dataset, query)));
    }
  });

  test("every report gives the same answer, from logs too", async () => {
    const { folder, server } = await serve(["studio", "laptop"]);
    const validation = join(folder, "detent-validation-events.jsonl");
    const run = (hours) => {
      const [started_at, at] = [iso(now - hours * HOUR), iso(now - hours * HOUR + 20 * MINUTE)];
      return JSON.stringify({ run_id: `r${hours}`, host: "mac", started_at, at, phase: "passed", wait_seconds: 900 });
    };
    writeFileSync(validation, [run(70), "{cut", run(36.1), run(20), run(1)].join("\n"));
    const settings = { studio: { logs: { validation } } };
    const local = simulateFleet(folder, { now, rollout, perHour: 3, settings });
    for (const host of ["studio", "laptop"]) {
      await recoveryJson(["push", "--config", local, "--to", server.url], {
        now,
        env: { RECOVERY_PUSH_TOKEN: tokenOf(host) },
      });
    }
    const window = ["--from", iso(rollout - 20 * HOUR), "--to", iso(rollout + 20 * HOUR), "--json", "--config"];
    const answered = [];
    for (const name of REPORT_NAMES) {
      const [pushed, inPlace] = await Promise.all(
        [configured(server.source), local].map(async (config) => {
          const { status, out } = await recovery(["report", name, ...window, config], { now, env: server.env });
          return status === 0 ? { ...JSON.parse(out), source: null, command: null } : null;
        }),
      );
      expect(pushed, name).toEqual(inPlace);
      if (pushed?.rows?.length) answered.push(name);
    }
    expect(answered).toEqual(expect.arrayContaining(["concurrency", "tokens-per-merge", "validation-lock"]));
  });

  test("verify says recovered some minutes after a push, and no longer once the hosts fall silent", async () => {
    const { local, config, server } = await both();
    const words = ["verify", "--at", iso(rollout), "--window", "24h", "--version", NEW_VERSION, "--config"];
    const verify = (path, at) => recoveryJson([...words, path], { now: at, env: server.env });
    const essence = ({ projects: [{ verdict, before, after, cohort, recovered }] }) => ({
      verdict,
      before,
      after,
      cohort,
      recovered,
    });
    expect(essence(await verify(config, now))).toEqual(essence(await verify(local, now)));
    expect((await verify(config, now + 4 * MINUTE)).projects).toMatchObject([{ recovered: true }]);
    const late = await verify(config, now + HOUR);
    expect(late.projects).toMatchObject([{ recovered: false }]);
    expect(late.builds.targets.map(({ state }) => state)).toEqual(["stale", "stale"]);
    expect(late.coverage.gaps[0]).toMatchObject({
      cause: "it has not pushed since Sep 16 12:00 UTC",
      cursor: iso(now),
    });
  });
});

describe("a host that pushes", () => {
  const span = { from: now - 3 * DAY, to: now };

  test("sends nothing twice, and catches up after silence", async () => {
    const { folder, push, read, server } = await serve();
    const history = hostIn(folder);
    expect((await push()).rows).toBeGreaterThanOrEqual(72);
    expect(await push()).toMatchObject({ host: "alpha", source: "history", rows: 0, since: iso(now) });
    server.clock.now += 5 * DAY;
    for (let started = now; started < server.clock.now; started += HOUR) history.attempt({ started });
    await push();
    const whole = await read("attempts", { span: { ...span, to: server.clock.now } });
    expect([whole.rows.length, whole.status]).toEqual([8 * 24, "complete"]);
  });

  test("resends an old attempt when it ends, and by the next day any other row that changed", async () => {
    const { folder, push, read, server } = await serve();
    const { db } = hostIn(folder, 9);
    db.exec("update work_attempts set completed_at = null, terminal_state = null where id = 1");
    await push();
    db.exec("update work_attempts set completed_at = heartbeat_at, terminal_state = 'failure' where id in (1, 50)");
    const failed = async (wait) => {
      server.clock.now += wait;
      await push();
      const { rows } = await read("attempts", { span: { from: now - 9 * DAY, to: now } });
      return [rows.length, rows.filter(({ outcome }) => outcome === "failed").length];
    };
    expect(await failed(5 * MINUTE)).toEqual([216, 1]);
    expect(await failed(DAY)).toEqual([216, 2]);
  });

  test("knows an item's first landing from long before its other history", async () => {
    const { folder, push, read } = await serve();
    const history = hostIn(folder);
    for (const at of [now - 700 * DAY, now - HOUR]) history.lane({ item: "acme/api#1", at, lane: "Done" });
    await push();
    const query = { span: { from: today - 1000, to: today }, items: [{ project: "api", item: "acme/api#1" }] };
    expect(await read("landings", query)).toMatchObject({ status: "complete", rows: [{ at: now - 700 * DAY }] });
  });

  test("has its rows dropped after 400 days, but for its landings", async () => {
    const { folder, push, read, server } = await serve();
    hostIn(folder).lane({ item: "acme/api#1", at: now - HOUR, lane: "Done" });
    await push();
    server.clock.now += 402 * DAY;
    await push();
    const days = server.store.prepare("select key from kept where key like '%/2026-09-16%'").pluck().all();
    expect(new Set(days.map((key) => /\/([a-z]+)[+/]/.exec(key.slice(30))[1]))).toEqual(
      new Set(["landings", "merges"]),
    );
    expect(await read("attempts", { span })).toMatchObject({
      rows: [],
      gaps: [{ cause: expect.stringContaining("history begins at Sep 18") }],
    });
    const lately = { from: server.clock.now - HOUR, to: server.clock.now };
    const { rows } = await read("landings", { span: lately, items: [{ project: "api", item: "acme/api#1" }] });
    expect(rows).toMatchObject([{ at: now - HOUR }]);
  });

  test("leaves on the server what it prunes", async () => {
    const { folder, push, read, server } = await serve();
    const history = hostIn(folder, 31);
    await push();
    server.clock.now += DAY;
    for (let started = now; started < server.clock.now; started += HOUR) history.attempt({ started });
    history.db.prepare("delete from work_attempts where completed_at < ?").run(iso(now - 29 * DAY - 2 * HOUR));
    await push();
    const { rows, status } = await read("attempts", { span: { from: now - 31 * DAY, to: now } });
    expect([rows.length, status]).toEqual([31 * 24, "complete"]);
  });

  test("cannot replace newer rows or a newer readback with a push that arrives late", async () => {
    const { folder, push, read, config, server } = await serve();
    const history = hostIn(folder);
    history.db.pragma("wal_checkpoint(truncate)");
    copyFileSync(join(folder, "alpha.db"), join(folder, "earlier.db"));
    history.attempt({ started: now - 2 * MINUTE });
    await push();
    await push("alpha", { at: now - 5 * MINUTE, db: "earlier.db" });
    expect(await read("attempts", { span })).toMatchObject({ status: "complete", rows: { length: 73 } });
    const { targets } = await recoveryJson(["builds", "--config", config], { now, env: server.env });
    expect(targets).toMatchObject([{ name: "alpha", observed_at: iso(now - MINUTE) }]);
  });

  test("sends a busy day in small requests, and completes a push that was cut off", async () => {
    const { folder, push, attempt, read, server } = await serve();
    const history = hostIn(folder);
    history.db.exec("begin");
    for (let index = 0; index < 3000; index++) history.attempt({ started: now - 27 * MINUTE + index * 500 });
    history.db.exec("commit");
    const stored = server.store.prepare("select count(*) from kept where length(value) > 100000").pluck();
    server.meddle = (_, response) => stored.get() === 2 && response.writeHead(503).end();
    expect(await attempt()).toMatchObject({ status: 1, err: expect.stringContaining("answered 503") });
    expect((await read("attempts", { span })).gaps[0].cause).toContain("has not completed a push");
    server.meddle = null;
    await push();
    expect(await read("attempts", { span })).toMatchObject({ status: "complete", rows: { length: 3072 } });
    expect(server.store.prepare("select max(length(value)) from kept").pluck().get()).toBeLessThan(200_000);
  });

  test("takes its database from a configuration, and says what it did", async () => {
    const { folder, server } = await serve();
    hostIn(folder);
    const config = configured({ type: "detent", hosts: { alpha: { db: join(folder, "alpha.db") } } });
    const env = { RECOVERY_PUSH_TOKEN: tokenOf("alpha") };
    const { out } = await recovery(["push", "--config", config, "--to", `${server.url}/push`], { now, env });
    expect(out).toMatch(/^Pushed alpha to .?history.?, read to Sep 16 12:00 UTC: \d+ rows sent/);
  });

  test.each([
    [[], { RECOVERY_PUSH_TOKEN: "" }, now, "Set RECOVERY_PUSH_TOKEN"],
    [["--every", "5m"], { RECOVERY_PUSH_TOKEN: SECRET }, now, "No host has this token"],
    [[], {}, now + HOUR, "Set the clocks"],
    [["--to", "no address"], {}, now, "--to needs the server's address"],
  ])("is told what is wrong with %j", async (words, env, at, message) => {
    const { folder, attempt } = await serve();
    hostIn(folder);
    const { status, err } = await attempt(words, env, at);
    expect([status, err]).toEqual([2, expect.stringContaining(message)]);
    expect(err).not.toContain(SECRET);
  });

  test("with --every, pushes again and again, and outlasts a server that fails", async () => {
    const { folder, server } = await serve();
    Object.defineProperty(server.clock, "now", { get: Date.now });
    const history = detentHistory(join(folder, "alpha.db"));
    history.attempt({ started: Date.now() - HOUR });
    const words = ["push", "--source", join(folder, "alpha.db"), "--to", server.url, "--every", "1s", "--json"];
    const host = spawn(process.execPath, [PROGRAM, ...words], { env: { RECOVERY_PUSH_TOKEN: tokenOf("alpha") } });
    running.push({ stop: () => host.kill() });
    const said = { out: "", err: "" };
    host.stdout.on("data", (text) => (said.out += text));
    host.stderr.on("data", (text) => (said.err += text));
    const span = { from: Date.now() - DAY, to: Date.now() };
    const held = async () => (await readFrom(configured(server.source), server, "attempts", { span })).rows.length;
    await until(() => said.out);
    expect(await held()).toBe(1);
    server.meddle = (_, response) => response.writeHead(400).end();
    await until(() => said.err);
    history.attempt({ started: Date.now() - 5 * MINUTE });
    server.meddle = null;
    await until(async () => (await held()) === 2);
    expect(host.exitCode).toBeNull();
  });

  test("does not send its token in clear beyond loopback, nor after a redirect", async () => {
    const { folder, attempt, server } = await serve();
    hostIn(folder);
    const paths = [];
    server.meddle = ({ url }, response) => paths.push(url) && response.writeHead(307, { location: "/elsewhere" }).end();
    expect(() => linkTo("http://recovery.invalid", tokenOf("alpha"), false)).toThrow("in clear");
    expect(linkTo("http://recovery.invalid", tokenOf("alpha"), true)).toBeTypeOf("function");
    expect((await attempt()).err).toContain("final address");
    expect(paths).toEqual(["/push"]);
  });

  test("pushes nothing from a file that is no history", async () => {
    const { folder, attempt, server } = await serve();
    writeFileSync(join(folder, "alpha.db"), "not a database, though it is long enough to be taken for one");
    expect(await attempt()).toMatchObject({ status: 2, err: expect.stringContaining("Nothing was pushed") });
    expect(server.store.prepare("select count(*) from kept").pluck().get()).toBe(0);
  });
});

describe("the server", () => {
  const page = (rows) => ({ kind: "pages", pages: [{ dataset: "signals", day: today, digest: "a".repeat(32), rows }] });
  const signal = { project: "api", item: null, kind: "blocked", at: today, text: `token ${SECRET}` };

  test("redacts again, and ends coverage where the host read", async () => {
    const { post, server } = await serve();
    await post(page([signal]));
    const covered = [{ span: { from: 0, to: now + DAY }, projects: "all" }];
    const day = { dataset: "signals", day: today, read_at: now - HOUR, covered, causes: [], notes: [] };
    expect(await post({ kind: "offer", days: [{ ...day, pages: ["a".repeat(32)] }] })).toMatchObject({ wanted: [[]] });
    const kept = server.store.prepare("select group_concat(value) from kept").pluck().get();
    expect(kept).toContain(JSON.stringify({ from: today, to: now - HOUR }));
    expect(kept).toContain("token [redacted]");
  });

  test.each([
    [401, "No host has this token", { kind: "hello" }, { authorization: "" }],
    [400, "version 1", { kind: "hello", version: 2 }, {}],
    [400, "signals row 1.at", page([signal, { ...signal, at: "noon" }]), {}],
    [400, "neither JSON", Buffer.from("{"), {}],
    [413, "compressed or not", gzipSync(" ".repeat(20 * MOST_BYTES)), { "content-encoding": "gzip" }],
    [413, "compressed or not", Buffer.alloc(MOST_BYTES + 1, " "), {}],
  ])("answers %i, %s, and stores nothing", async (status, refused, body, headers) => {
    const { post, server } = await serve();
    expect(await post(body, headers)).toEqual({ status, refused: expect.stringContaining(refused) });
    expect(server.store.prepare("select count(*) from kept").pluck().get()).toBe(0);
  });

  test("refuses a token that two hosts share", async () => {
    const { post } = await serve(["alpha", "beta"], () => tokenOf("alpha"));
    expect((await post({ kind: "hello" })).status).toBe(409);
  });
});
