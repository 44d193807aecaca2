import { realpathSync } from "node:fs";
import Database from "better-sqlite3";
import { InputError } from "../input/error.ts";

/**
 * Makes this process the store's only server, and gives the function that lets go. The lock is on a file beside the
 * store, so the terminal is not kept out, and it is the system's, so it ends with the process however that ends.
 */
export function lockStore(path: string): () => void {
  const lock = new Database(`${realpathSync(path)}-lock`, { timeout: 1000 });
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code !== "SQLITE_BUSY") throw error;
    throw new InputError(`Another server is using ${path}. Stop it first, or give this one its own RECOVERY_DB.`);
  }
  return () => lock.close();
}
