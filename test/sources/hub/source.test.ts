import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { DAY, HOUR } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { HUB_TOKEN, itemsOf } from "../../support/hub.ts";
import { NEW_VERSION, OLD_VERSION, simulateFleet } from "../../support/incident.ts";
import { recovery, recoveryJson, scratch } from "../../support/terminal.ts";
import { configured } from "../contract.ts";
import { at, busy, item, now, serve, span, tried } from "./serving.ts";

const [base, head] = ["b", "c"].map((digit) => digit.repeat(40));
const landing = (number, hours, by) =>
  item(number, {
    versions: [{ at: at(hours - 1), base, head }],
    landed: { at: at(hours), by },
    moves: [{ at: at(hours), to: "Done" }],
  });

describe("a Hub in trouble", () => {
  const echo = (status, code, headers) => ({ status, headers, body: { code, message: HUB_TOKEN } });
  test.each([
    [echo(401, HUB_TOKEN), "the key in HUB_TOKEN is wrong"],
    [echo(403, "access_denied"), "403 access_denied for its activity: its key needs read access to api"],
    [echo(404, "not_found"), "check the ids"],
    [echo(429, "allowance_exhausted", { "retry-after": 60 }), "its rate limit is reached for 60 s"],
    [echo(502), "answered 502"],
    [echo(302, "", { location: "http://127.0.0.1:1/" }), "redirects to another host"],
    [{ body: "<html>" }, "a shape that is not known here"],
    [{ body: { running: [], finished: [{ number: "1" }], partial: false } }, "at finished.0.work_item_id"],
  ])("%j is a gap that says why", async (answer, cause) => {
    const { hub, read } = await serve({ items: [item(1, { attempts: busy(5) })] });
    hub.meddle = ({ route }) => (route === "activity" ? answer : null);
    const found = await read("attempts");
    expect(found).toMatchObject({ status: "unavailable", gaps: [{ cause: expect.stringContaining(cause) }] });
    expect(JSON.stringify(found)).not.toContain(HUB_TOKEN);
    hub.meddle = null;
    expect((await read("attempts")).rows).toHaveLength(5);
  });

  test("a short Retry-After is waited out, and an expired cursor starts its list again", async () => {
    const { hub, read } = await serve({ items: [1, 2, 3].map((number) => landing(number, 5)), pageSize: 2 });
    const refusals = [echo(429, "slow_down", { "retry-after": 0 }), echo(422, "invalid_request")];
    hub.meddle = ({ query }) => (query.has("cursor") ? refusals.shift() : null);
    expect(await read("landings")).toMatchObject({ status: "complete", rows: { length: 3 } });
    expect(refusals).toEqual([]);
  });

  test("a cursor that loops is a gap", async () => {
    const { hub, read } = await serve({});
    hub.meddle = () => ({ body: { items: [], next_cursor: "again" } });
    expect((await read("landings")).gaps).toMatchObject([{ cause: expect.stringContaining("runs in a loop") }]);
  });

  test("after one item fails, only that item is downloaded again", async () => {
    const { hub, read, routes } = await serve({ items: [landing(1, 5), landing(2, 6)] });
    hub.meddle = (request) => (request.item === "wi_api_2" ? echo(500) : null);
    expect(await read("landings")).toMatchObject({ status: "partial", rows: [{ item: "api#1" }] });
    hub.meddle = null;
    expect((await read("landings")).status).toBe("complete");
    expect(routes()).toEqual(["items", "history", "changes"]);
  });
});

describe("lanes and receipts", () => {
  test("a delivery is told by who landed the change, or who moved the item without one", async () => {
    const moved = (number, by) => item(number, { moves: [{ at: at(number), to: "Done", by }] });
    const shipped = { ...landing(5, 5), moves: [{ at: at(5), to: "Shipped" }] };
    const { read } = await serve({
      items: [landing(1, 1), landing(2, 2, "human"), moved(3, "human"), moved(4), shipped],
    });
    const kinds = ["autonomous", "operator", "correction", "unattributed", "autonomous"];
    expect((await read("landings")).rows.map(({ by }) => by)).toEqual(kinds);
  });

  test("an item's landings are known from the start of history, by its number alone", async () => {
    const { read } = await serve({ items: [{ ...landing(1, -900), created: at(-999) }, landing(12, -5)] });
    const items = ["api#1", "api#77"].map((name) => ({ project: "api", item: name }));
    expect((await read("landings", { items })).rows).toMatchObject([{ item: "api#1", at: at(-900) }]);
  });

  test("stays and holds come from an item's moves, and a hold from before the window is found", async () => {
    const moves = [
      { at: at(1), to: "Human Review" },
      { at: at(4), to: "Merging" },
    ];
    const parked = item(2, { created: at(-99), moves: [{ at: at(-50), to: "Blocked", reason: "mail a@example.com" }] });
    const { read } = await serve({ items: [item(1, { moves }), parked] });
    expect((await read("stays")).rows).toMatchObject([
      { stage: "Todo", length: 2 * HOUR },
      { stage: "Human Review", length: 3 * HOUR },
    ]);
    expect((await read("holds")).rows).toMatchObject([
      { item: "api#2", lane: "Blocked", reason: "mail [email]", human: false, until: null },
      { item: "api#1", human: true, since: at(1), until: at(4) },
    ]);
  });

  test.each([
    [{ checks: [{ at: at(2), check_run_id: "unit", conclusion: "success" }], expects: ["unit"] }, "passed"],
    [{ checks: [{ at: at(2), check_run_id: "unit", conclusion: "failure" }], reviews: [{ at: at(3) }] }, "failed"],
    [{ reviews: [{ at: at(3) }], expects: ["unit"] }, "running"],
    [{ reviews: [{ at: at(3), security_audit: { verdict: "pass" } }] }, undefined],
  ])("validation of %j is %s", async (results, result) => {
    const { read, hub } = await serve({
      items: [item(1, { versions: [{ at: at(1), base, head, ...results }] }), landing(2, 3)],
    });
    const { rows } = await read("receipts", { items: [{ project: "api", item: "api#1" }] });
    expect(rows.find(({ stage }) => stage === "validation")?.result).toBe(result);
    expect(rows[0]).toMatchObject({ stage: "publication", base, head });
    expect(hub.requests.filter((request) => request.item === "wi_api_2")).toEqual([]);
  });

  test("route latency comes by the hour, and needs an administrator", async () => {
    const { hub, read } = await serve({});
    const found = await read("latency");
    expect(found).toMatchObject({ status: "complete", rows: { length: 24 } });
    expect(found.rows[0]).toMatchObject({ at: span.from, until: at(1), route: "GET /work-items", p95_ms: 90 });
    hub.admin = false;
    expect((await read("latency")).gaps[0].cause).toContain("needs an administrator's access");
  });
});

describe("builds", () => {
  const runners = [
    { id: "runner_new", version: NEW_VERSION, leases: 2 },
    { id: "runner_staged", version: OLD_VERSION, receipt: { status: "applied", applied: { version: NEW_VERSION } } },
    { id: "runner_asleep", version: NEW_VERSION, seen: now - HOUR },
    { id: "runner_gone", version: OLD_VERSION, health: "revoked" },
    { id: "runner_elsewhere", version: OLD_VERSION, projects: ["web"] },
  ];
  async function states(hub, config) {
    const words = ["builds", "--config", configured({ ...hub.source, ...config }), "--version", NEW_VERSION];
    const { targets } = await recoveryJson(words, { now });
    return Object.fromEntries(
      targets.map(({ name, state, custody }) => [name, [state, custody?.leases].join(" ").trim()]),
    );
  }

  test("an applied update is not running, and an offline runner is not assumed", async () => {
    const { hub } = await serve({ runners });
    expect(await states(hub)).toEqual({
      hub: "running",
      runner_new: "running 2",
      runner_staged: "staged 0",
      runner_asleep: "offline 0",
    });
  });

  test("runners past a page that fails are not overlooked", async () => {
    const many = Array.from({ length: 120 }, (_, index) => ({ id: `runner_${index}`, version: NEW_VERSION }));
    const { hub } = await serve({ runners: many });
    expect(Object.keys(await states(hub))).toHaveLength(121);
    hub.meddle = ({ query }) => (query.get("offset") === "100" ? { status: 500, body: {} } : null);
    expect(await states(hub)).toMatchObject({ runner_99: "running 0", "unlisted runners": "unknown" });
  });

  test("a project's key reads diagnostics, and knows every runner only if they are named", async () => {
    const items = [item(1, { attempts: [tried(now - HOUR, { runner: "runner_new" })] })];
    const { hub } = await serve({ runners, items, admin: false });
    expect(await states(hub)).toEqual({ hub: "running", runner_new: "running 2", "unlisted runners": "unknown" });
    expect(await states(hub, { runners: { api: ["runner_staged", "runner_asleep"] } })).toEqual({
      hub: "running",
      runner_staged: "outdated 0",
      runner_asleep: "offline",
    });
    hub.runners = runners.slice(0, 1);
    expect(await states(hub)).toEqual({ hub: "running", runner_new: "running 2" });
  });

  test("a Hub that refuses the key is unknown, not offline", async () => {
    const { hub } = await serve({ runners });
    vi.stubEnv("HUB_TOKEN", "revoked");
    expect(await states(hub)).toEqual({ hub: "unknown", "unlisted runners": "unknown" });
  });

  test("a Hub that never answers is offline by the deadline", async () => {
    const { hub, reader } = await serve({ runners });
    hub.meddle = () => new Promise(() => {});
    expect(await (await reader()).readbacks()).toMatchObject([
      { target: "hub", answer: "silent", detail: expect.stringContaining("did not answer in time") },
      { target: "unlisted runners", answer: "unasked" },
    ]);
  });
});

test("one fleet's work gets the same answers from a Hub as from its hosts' databases", async () => {
  const [folder, rollout] = [scratch(), now - 26 * HOUR];
  const local = simulateFleet(folder, { now, rollout, perHour: 4 });
  const { hub, routes } = await serve({
    items: itemsOf({ studio: join(folder, "studio.db"), laptop: join(folder, "laptop.db") }),
    runners: ["studio", "laptop"].map((host) => ({ id: `runner_${host}`, version: NEW_VERSION })),
  });
  const options = { now, env: { RECOVERY_DB: join(folder, "state.db") } };
  const asked = ["--at", iso(rollout), "--window", "24h", "--config"];
  const verdicts = async (config) =>
    (await recoveryJson(["verify", "--version", NEW_VERSION, ...asked, config], options)).projects.map(
      ({ verdict, recovered, claims, cohort, before, after }) => ({
        ...{ verdict, recovered, claims: Object.values(claims).map(({ status }) => status) },
        cohort: cohort.map((each) => [each.item.split("#")[1], Object.values(each.stages).map(({ status }) => status)]),
        sides: [before, after].map(({ attempts, failed, failure_classes, delivered, concurrency }) => ({
          ...{ attempts, failed, failure_classes, delivered, concurrency },
        })),
      }),
    );
  const expected = await verdicts(local);
  expect(expected).toMatchObject([{ recovered: true }]);
  expect(await verdicts(configured(hub.source))).toEqual(expected);

  const report = ["report", "concurrency", "--from", iso(rollout), "--to", iso(rollout + DAY), "--config"];
  const levels = async (config) => (await recoveryJson([...report, config], options)).rows;
  expect(await levels(configured(hub.source))).toEqual(await levels(local));

  await recovery(["compare", ...asked, configured(hub.source)], options);
  hub.requests.length = 0;
  expect((await recovery(["compare", ...asked, configured(hub.source)], options)).status).toBe(0);
  expect(routes()).toEqual([]);
});
