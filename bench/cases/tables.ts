import { appendFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { INITDB, startPostgres } from "../../test/support/postgres.ts";
import { figure, recovery, scratch, seconds } from "../measure.ts";

const ROWS = 1_000_000;
const BATCH = 10_000;
const at = Date.parse("2026-09-14T12:00:00Z");

/** All inside the two windows: 20 projects, 8 hosts, 5,000 items, and one failure in ten, each with its own text. */
function rowOf(index) {
  const started = at - DAY + Math.floor((index * 2 * DAY) / ROWS);
  const failed = (index * 7919) % 101 < 10;
  return {
    project: `project-${index % 20}`,
    item: `acme/api#${index % 5000}`,
    host: `runner-${index % 8}`,
    started: iso(started),
    finished: iso(started + 30_000 + (index % 300) * 1000),
    outcome: failed ? "failure" : "success",
    error: failed ? `request ${index} failed: status 504` : null,
  };
}

const delimited = (separator) => ({
  head: `${Object.keys(rowOf(0)).join(separator)}\n`,
  line: (row) => Object.values(row).join(separator),
});
const FORMATS = {
  csv: delimited(","),
  tsv: delimited("\t"),
  json: { head: "[", line: JSON.stringify, between: ",", tail: "]" },
  jsonl: { line: JSON.stringify },
};

async function measure(name, words, env) {
  let run = {};
  const taken = await seconds(() => {
    run = recovery(["compare", ...words, "--at", iso(at), "--window", "24h", "--json"], { env, memory: true });
  }, 1);
  const counted = JSON.parse(run.stdout).projects.reduce(
    (sum, { before, after }) => sum + before.attempts + after.attempts,
    0,
  );
  if (counted !== ROWS) throw new Error(`${name}: ${counted} of ${ROWS} rows were counted`);
  const value = `${taken.toFixed(1)} s, ${run.megabytes.toFixed(0)} MB`;
  figure(`a million rows, ${name}`, value, "under 10 s and 300 MB", taken < 10 && run.megabytes < 300);
}

const folder = scratch();
const pathOf = (format) => join(folder, `million.${format}`);
const server = INITDB && (await startPostgres());
try {
  await server?.sql(`create unlogged table million
    (project text, item text, host text, started timestamptz, finished timestamptz, outcome text, error text)`);
  for (let first = 0; first < ROWS; first += BATCH) {
    const rows = Array.from({ length: BATCH }, (_, row) => rowOf(first + row));
    for (const [format, { head = "", line, between = "\n", tail = "\n" }] of Object.entries(FORMATS)) {
      const lines = rows.map((row) => line(row)).join(between);
      appendFileSync(pathOf(format), `${first === 0 ? head : between}${lines}${first + BATCH === ROWS ? tail : ""}`);
    }
    await server?.sql("insert into million select * from json_populate_recordset(null::million, $1)", [
      JSON.stringify(rows),
    ]);
  }
  await server?.sql("create index on million (started); create index on million (finished); analyze million");
  for (const format of Object.keys(FORMATS)) {
    await measure(`${format} of ${Math.round(statSync(pathOf(format)).size / 2 ** 20)} MB`, [
      "--source",
      pathOf(format),
    ]);
    rmSync(pathOf(format));
  }
  const config = join(folder, "recovery.yml");
  appendFileSync(config, "sources: { million: { type: postgres, url_env: HISTORY_URL, table: million } }");
  if (server) await measure("PostgreSQL", ["--config", config, "--source", "million"], { HISTORY_URL: server.url });
} finally {
  await server?.stop();
}
