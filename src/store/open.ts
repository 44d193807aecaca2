import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { InputError, messageOf } from "../input/error.ts";
import { INCIDENTS } from "./schema/incidents.ts";
import { KEPT } from "./schema/kept.ts";
import { QUEUES } from "./schema/queues.ts";

export type Store = Database.Database;

/** The store's format version is how many of these it has run. A released one never changes. */
const MIGRATIONS = [QUEUES + INCIDENTS + KEPT];

/** "Rcvy", in the file's header: tells a store from any other SQLite database. */
const APPLICATION_ID = 0x52637679;

/** Opens the store for writing, and makes or upgrades it if need be. */
export function openStore(path: string): Store {
  return connect(path, { readonly: false }, (store) => {
    store.pragma("journal_mode = wal");
    if (versionOf(store) === MIGRATIONS.length) return;
    store
      .transaction(() => {
        for (const migration of MIGRATIONS.slice(versionOf(store))) store.exec(migration);
        store.pragma(`application_id = ${APPLICATION_ID}`);
        store.pragma(`user_version = ${MIGRATIONS.length}`);
      })
      .immediate();
  });
}

/** Opens a store that exists, and cannot change it. */
export function readStore(path: string): Store {
  return connect(path, { readonly: true }, () => {});
}

function versionOf(store: Store): number {
  return store.pragma("user_version", { simple: true }) as number;
}

function connect(path: string, { readonly }: { readonly: boolean }, prepare: (store: Store) => void): Store {
  let store: Store | undefined;
  try {
    if (!readonly && path !== ":memory:" && !existsSync(path)) {
      // It holds private repositories' evidence. SQLite gives its journal the same mode.
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      appendFileSync(path, "", { mode: 0o600 });
    }
    store = new Database(path, { readonly });
    const foreign = store.prepare("select 1 from sqlite_schema, pragma_application_id where application_id != ?");
    if (foreign.get(APPLICATION_ID))
      throw new InputError(`${path} is another program's database. Point RECOVERY_DB at a file of its own.`);
    if (versionOf(store) > MIGRATIONS.length)
      throw new InputError(
        `${path} was written by a newer recovery-evidence. Upgrade, or point RECOVERY_DB elsewhere.`,
      );
    prepare(store);
    return store;
  } catch (error) {
    store?.close();
    if (error instanceof InputError) throw error;
    throw new InputError(`Cannot open the store ${path}: ${messageOf(error)}. Check RECOVERY_DB, or restore a backup.`);
  }
}
