import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { InputError } from "../input/error.ts";
import { INCIDENTS } from "./schema/incidents.ts";
import { KEPT } from "./schema/kept.ts";
import { QUEUES } from "./schema/queues.ts";

export type Store = Database.Database;

/** The store's format version is how many of these it has run. A released one never changes. */
const MIGRATIONS = [QUEUES + INCIDENTS + KEPT];

export function openStore(path: string): Store {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const store = new Database(path);
  const version = () => store.pragma("user_version", { simple: true }) as number;
  if (version() > MIGRATIONS.length) {
    store.close();
    throw new InputError(`${path} was written by a newer recovery-evidence. Upgrade, or point RECOVERY_DB elsewhere.`);
  }
  store.pragma("journal_mode = wal");
  if (version() < MIGRATIONS.length) {
    store
      .transaction(() => {
        for (const migration of MIGRATIONS.slice(version())) store.exec(migration);
        store.pragma(`user_version = ${MIGRATIONS.length}`);
      })
      .immediate();
  }
  return store;
}
