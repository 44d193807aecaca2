import { stat } from "node:fs/promises";
import { basename, parse } from "node:path";
import type { FileConfig } from "../../config/sources/file.ts";
import { InputError } from "../../input/error.ts";
import { claimsOf, heldReads, unreadSource } from "../columns/source.ts";
import { zoneOf } from "../columns/times.ts";
import type { Selection, Source, Surroundings } from "../source.ts";
import { scan } from "./scan.ts";

const LARGEST = 4 * 2 ** 30;

/** Reads the file at once: in JSON, only the last row may show that there is an error field, and so what it can claim. */
export async function openFile(
  name: string,
  config: FileConfig,
  around: Surroundings,
  selection: Selection,
): Promise<Source> {
  const shown = basename(config.path);
  const host = basename(name) === shown ? parse(shown).name : name;
  const zone = await zoneOf(config.zone);
  try {
    const { size } = await stat(config.path);
    if (size > LARGEST) throw new InputError(`${shown} is larger than the limit of 4 GB. Export a shorter period.`);
    const file = { name: host, size, config, zone, selection };
    const first = await scan(file, around, null);
    const attempts = heldReads(
      async ({ span }) => (first.whole ? first : scan(file, around, span, first.order)),
      around,
    );
    return { name, claims: claimsOf(first.table.layout), stages: [], readers: [{ host, read: { attempts } }] };
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    return unreadSource(
      name,
      host,
      error.code === "ENOENT" ? `there is no file ${shown}` : `${shown} cannot be read (${error.code})`,
    );
  }
}
