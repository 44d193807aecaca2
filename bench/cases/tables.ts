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

function* batches() {
  for (let first = 0; first < ROWS; first += BATCH) yield Array.from({ length: BATCH }, (_, row) => rowOf(first + row));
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

for (const [format, { head = "", line, between = "\n", tail = "\n" }] of Object.entries(FORMATS)) {
  const path = join(scratch(), `million.${format}`);
  let lead = head;
  for (const rows of batches()) {
    appendFileSync(path, lead + rows.map((row) => line(row)).join(between));
    lead = between;
  }
  appendFileSync(path, tail);
  await measure(`${format} of ${Math.round(statSync(path).size / 2 ** 20)} MB`, ["--source", path]);
  rmSync(path);
}

if (INITDB) {
  const server = await startPostgres();
  try {
    await server.sql(`create unlogged table million
      (project text, item text, host text, started timestamptz, finished timestamptz, outcome text, error text)`);
    for (const rows of batches()) {
      await server.sql("insert into million select * from json_populate_recordset(null::million, $1)", [
        JSON.stringify(rows),
      ]);
    }
    await server.sql("create index on million (started); create index on million (finished); analyze million");
    const config = join(scratch(), "recovery.yml");
    appendFileSync(config, "sources: { million: { type: postgres, url_env: HISTORY_URL, table: million } }");
    await measure("PostgreSQL", ["--config", config, "--source", "million"], { HISTORY_URL: server.url });
  } finally {
    await server.stop();
  }
}
