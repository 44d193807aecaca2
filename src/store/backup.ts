import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { InputError, messageOf } from "../input/error.ts";
import { readStore } from "./open.ts";

/** Copies one moment of the store into a new file, which is itself a store. A server may go on writing meanwhile. */
export function backUp(path: string, target: string): void {
  if (!existsSync(path)) throw new InputError(`There is no store at ${path}. Set RECOVERY_DB as the server has it.`);
  if (existsSync(target)) throw new InputError(`${target} exists already. Name a new file.`);
  const store = readStore(path);
  // Under another name until it is whole, so that half a backup is never taken for one.
  const partial = `${target}.${process.pid}.partial`;
  try {
    writeFileSync(partial, "", { mode: 0o600, flag: "wx" });
    store.pragma("synchronous = full");
    store.prepare("vacuum into ?").run(partial);
    renameSync(partial, target);
  } catch (error) {
    rmSync(partial, { force: true });
    throw new InputError(`Cannot write ${target}: ${messageOf(error)}. Check that its folder exists and has room.`);
  } finally {
    store.close();
  }
}
