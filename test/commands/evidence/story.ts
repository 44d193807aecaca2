import { join } from "node:path";
import Database from "better-sqlite3";
import { HOUR } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { NEW_VERSION, simulateFleet } from "../../support/incident.ts";
import { recovery, recoveryJson, scratch } from "../../support/terminal.ts";

export const ROLLOUT = Date.parse("2026-09-14T21:12:00Z");
export const NOW = ROLLOUT + 30 * HOUR;

/** A simulated fleet, and the commands that ask about its rollout. */
export function story(options = {}) {
  const folder = scratch();
  const config = simulateFleet(folder, { now: NOW, rollout: ROLLOUT, ...options });
  const words = (verb, more) => [
    verb,
    ...["--config", config, ...more],
    ...(verb === "builds" || more.includes("--at") ? [] : ["--at", iso(ROLLOUT)]),
    ...(verb === "builds" || more.includes("--window") ? [] : ["--window", "24h"]),
  ];
  const json = (verb, ...more) => recoveryJson(words(verb, more), { now: NOW });
  return {
    folder,
    config,
    json,
    text: (verb, ...more) => recovery(words(verb, more), { now: NOW }),
    verify: (...more) => json("verify", "--version", NEW_VERSION, ...more),
    sql(host, statement) {
      const db = new Database(join(folder, `${host}.db`));
      db.exec(statement);
      db.close();
    },
  };
}

export function statuses({ claims }) {
  return Object.fromEntries(Object.entries(claims).map(([name, { status }]) => [name, status]));
}
