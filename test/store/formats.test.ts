import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { openStore } from "../../src/store/open.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

function released(format) {
  const path = join(scratch(), "state.db");
  new Database(path).exec(readFileSync(new URL(`format-${format}.sql`, import.meta.url), "utf8")).close();
  return path;
}

function schemaOf(path) {
  const store = openStore(path);
  const schema = store.prepare("select sql from sqlite_schema order by name").pluck().all();
  store.close();
  return schema;
}

test("a store of format 1 opens with the tables of a new one, so a change to them needs a migration", () => {
  expect(schemaOf(released(1))).toEqual(schemaOf(join(scratch(), "state.db")));
});

test("an incident in a store of format 1 reads whole, and its tracked failure keeps its fingerprint", async () => {
  const env = { RECOVERY_DB: released(1) };
  const incident = await recoveryJson(["export", "acme/ops#12"], { env });
  expect(incident).toMatchObject({
    owner: "writer",
    rollout: { at: "2026-09-14T21:12:00Z", window: "24h", version: "v1.8.2" },
    exceptions: expect.arrayContaining([expect.objectContaining({ id: "E1", next: "read back its build" })]),
    notes: [{ text: "Reproduced on v1.8.1." }],
    verdict: { projects: [{ project: "api" }] },
  });
  const [tracked] = incident.tracked;
  expect(fingerprint(tracked.text)).toBe(tracked.fingerprint);
  expect((await recovery(["export", "acme/ops#12", "--html"], { env })).out).toContain("<svg");
});
