import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";

// Importing a CommonJS package makes Node load a parser to find its exports, which requiring it does not.
const Connection: typeof Sqlite = createRequire(import.meta.url)("better-sqlite3");

export const { SqliteError } = Connection;

/** Most pages are read once, and a scan is quickest through a cache that fits in the processor's own. */
const CACHE_KIB = 500;

/** A read-only connection in a transaction, which waits so many milliseconds for a lock. */
export function connectTo(path: string, timeout: number): Sqlite.Database {
  const connection = new Connection(path, { readonly: true, fileMustExist: true, timeout });
  try {
    return connection.exec(`pragma cache_size = -${CACHE_KIB}; begin`);
  } catch (error) {
    connection.close();
    throw error;
  }
}
