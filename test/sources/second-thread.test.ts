import { availableParallelism } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { readInParts } from "../../src/sources/second-thread.ts";
import { scratch } from "../support/terminal.ts";

const parts = [1, 2, 3, 4].map((part) => ({ part }));
const sql = "select :part * 10, 'there'";
const here = ({ part }) => [part * 10, "here"];

/** Gives the second thread a moment after the first part. */
async function scan(path) {
  const rows = readInParts({ path, sql, parts }, here, (row) => row);
  const first = rows.next().value;
  await new Promise((resolve) => setTimeout(resolve, 20));
  return [first, ...rows];
}

test.skipIf(availableParallelism() < 2)("what the second thread delivers takes its place in order", async () => {
  const path = join(scratch(), "empty.db");
  new Database(path).close();
  await expect
    .poll(() => scan(path), { timeout: 30_000 })
    .toEqual([[10, "here"], ...[20, 30, 40].map((value) => [value, "there"])]);
});

test("what it cannot read is read here", async () => {
  expect(await scan(join(scratch(), "missing.db"))).toEqual(parts.map(here));
});
