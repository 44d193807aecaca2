import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { InputError } from "../../../src/input/error.ts";
import { openPostgres } from "../../../src/sources/postgres/source.ts";
import { INITDB, PASSWORD, startPostgres } from "../../support/postgres.ts";
import { freePort } from "../../support/programs.ts";
import { opened } from "../columns/opened.ts";
import { sourceContract } from "../contract.ts";
import { tableOf } from "../contract-history.ts";

const noon = Date.parse("2026-09-14T12:00:00Z");
const HOUR_FROM_NOON = { from: noon, to: noon + HOUR };
const now = noon + 2 * DAY;

describe.runIf(INITDB)("PostgreSQL", () => {
  let server = {};
  beforeAll(async () => {
    server = await startPostgres();
    await server.sql(`create table minutes as select at as started, 'success' as outcome, extract(epoch from at) as seconds
      from generate_series(timestamptz '2026-09-12 00:00Z', '2026-09-16 00:00Z', '1 minute') as at`);
  }, 120_000);
  afterAll(() => server.stop?.());
  beforeEach(() => void vi.stubEnv("HISTORY_URL", server.url));

  const source = (table, more) => ({ type: "postgres", url_env: "HISTORY_URL", table, ...more });
  const open = (table, more, around) => opened(openPostgres, source(table, more), { now, ...around });
  const read = async (table, more, span = HOUR_FROM_NOON) => (await open(table, more)).read(span);
  const causeOf = async (...words) => {
    const { causes, covered } = await read(...words);
    expect(covered).toEqual([]);
    expect(JSON.stringify(causes)).not.toMatch(new RegExp(`${PASSWORD}|owner|127\\.0`));
    return causes[0].cause;
  };

  sourceContract("postgres", async (history) => {
    await server.sql(`create table history (project text, item text, started timestamptz, finished timestamptz,
      outcome text, class text, error text)`);
    const rows = JSON.stringify(tableOf(history));
    await server.sql("insert into history select * from json_populate_recordset(null::history, $1)", [rows]);
    return { source: source("history"), broken: source("gone") };
  });

  test.each([
    ["timestamp", "started at time zone 'UTC'"],
    ["timestamp in a zone", "started at time zone 'Asia/Tokyo'", { zone: "Asia/Tokyo" }],
    ["integer seconds", "seconds::int"],
    ["milliseconds", "(seconds * 1000)::bigint"],
    ["nanoseconds", "(seconds * 1e9)::bigint"],
    ["float seconds", "seconds::float8"],
    ["text with an offset", `to_char(started at time zone 'Asia/Tokyo', 'YYYY-MM-DD"T"HH24:MI:SS"+09:00"')`],
    ["seconds as text", "seconds::bigint::text"],
    [
      "a path in JSON",
      "json_build_object('times', json_build_array(started))",
      { columns: { started: "started.times.1" } },
    ],
  ])("a start kept as %s gives the same rows", async (name, value, more) => {
    await server.sql(`create view "${name}" as select ${value} as started, outcome from minutes`);
    const { rows, covered } = await read(name, more);
    expect(rows.map((row) => row.started).sort()).toEqual(Array.from({ length: 60 }, (_, at) => noon + at * MINUTE));
    expect(covered).toEqual([{ span: HOUR_FROM_NOON, projects: "all" }]);
  });

  test("rows outside the span are not read", async () => {
    await server.sql(`create view bounded as select started,
      case when started < '2026-09-14' then 'strange' else outcome end as outcome from minutes`);
    expect((await read("bounded")).rows).toHaveLength(60);
    await expect(read("bounded", {}, { from: noon - DAY, to: noon })).rejects.toThrow(/not understood: "strange"/);
  });

  test("names are quoted, whatever they hold", async () => {
    await server.sql(`create schema "Ops"; create view "Ops"."a""; drop table minutes; --" as
      select started as "Began ""At""", outcome as "select" from minutes`);
    const columns = { started: 'Began "At"', outcome: "select" };
    expect((await read('Ops.a"; drop table minutes; --', { columns })).rows).toHaveLength(60);
  });

  test("a view that writes is refused", async () => {
    await server.sql(`create sequence turns;
      create view writing as select started, outcome, nextval('turns') as item from minutes`);
    expect(await causeOf("writing")).toMatch(/read-only transaction/);
  });

  test("a table is up to date only while its last row is recent, unless told otherwise", async () => {
    const last = noon + 36 * HOUR;
    const reach = async (age, more) => {
      const { read } = await open("minutes", more, { now: last + age });
      return (await read({ from: last - HOUR, to: last + DAY })).covered[0].span.to - last;
    };
    expect(await reach(10 * MINUTE)).toBe(10 * MINUTE);
    expect(await reach(HOUR)).toBe(1000);
    expect(await reach(HOUR, { silence: "2h" })).toBe(HOUR);
    expect(await reach(HOUR, { complete_to: "now" })).toBe(HOUR);
  });

  test("a connection that breaks part of the way keeps the rows before it", async () => {
    const { port } = new URL(server.url);
    const breaking = createServer((client) => {
      const upstream = connect(port, "127.0.0.1");
      client.pipe(upstream);
      upstream.on("data", (bytes) => (upstream.bytesRead < 120_000 ? client.write(bytes) : client.end()));
    }).listen(0, "127.0.0.1");
    await once(breaking, "listening");
    vi.stubEnv("HISTORY_URL", server.url.replace(port, breaking.address().port));
    const span = { from: noon - 2 * DAY, to: noon + DAY };
    const { rows, covered, causes } = await read("minutes", {}, span);
    breaking.close();
    expect(rows).toHaveLength(2000);
    expect(covered).toEqual([{ span: { from: span.from, to: rows.at(-1).started }, projects: "all" }]);
    expect(causes[0].cause).toMatch(/closed the connection/);
  });

  test("a slow statement is ended by the server", async () => {
    await server.sql("create view slow as select started, outcome from minutes where pg_sleep(60) is not null");
    expect(await causeOf("slow", { timeout: "1s" })).toMatch(/did not answer within 1s/);
  });

  test("a row that cannot be read is an error that shows it", async () => {
    await server.sql("create view typo as select '2026-09-14 12:61' as started, 'failed' as outcome");
    await expect(read("typo")).rejects.toThrow(InputError);
    await expect(read("typo")).rejects.toThrow(/"2026-09-14 12:61" is not a time/);
  });

  test("each failure is a gap that names its cause and no part of the connection string", async () => {
    expect(await causeOf("Minutes")).toMatch(/no table or view Minutes/);
    expect(await causeOf("minutes", { columns: { outcome: "outcom" } })).toMatch(/Did you mean outcome/);
    await server.sql(`create role reader login password '${PASSWORD}'`);
    const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
    await once(silent, "listening");
    const onPort = (port) => server.url.replace(/:\d+\//, `:${port}/`);
    for (const [url, cause, more] of [
      [server.url.replace("owner", "reader"), /grant it .*SELECT on minutes/],
      [server.url.replace(PASSWORD, `${PASSWORD}x`), /refused the login/],
      [`${server.url}x`, /no such database/],
      [onPort(await freePort()), /could not be reached \(ECONNREFUSED\)/],
      [onPort(silent.address().port), /did not answer within 1s/, { timeout: "1s" }],
      [`password=${PASSWORD}`, /HISTORY_URL must look like/],
      ["", /HISTORY_URL is not set/],
    ]) {
      vi.stubEnv("HISTORY_URL", url);
      expect(await causeOf("minutes", more)).toMatch(cause);
    }
    silent.close();
  });
});
