import { stat } from "node:fs/promises";
import { basename, parse } from "node:path";
import type { FileConfig } from "../../config/sources/file.ts";
import { unread } from "../../evidence/read.ts";
import { subtract } from "../../evidence/span.ts";
import { InputError } from "../../input/error.ts";
import { claimsOf, readOf } from "../columns/table.ts";
import { zoneOf } from "../columns/times.ts";
import type { Query, Selection, Source, Surroundings } from "../source.ts";
import { type Export, type Scan, scan } from "./scan.ts";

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
    const whole = await scan(file, around, null);
    const attempts = attemptsIn(file, whole, around);
    return { name, claims: claimsOf(whole.table.layout), stages: [], readers: [{ host, read: { attempts } }] };
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    const cause = error.code === "ENOENT" ? `there is no file ${shown}` : `${shown} cannot be read (${error.code})`;
    const attempts = async ({ span }: Query) => unread<never>(span, cause);
    return { name, claims: ["failure_gone", "healthy"], stages: [], readers: [{ host, read: { attempts } }] };
  }
}

function attemptsIn(file: Export, whole: Scan, around: Surroundings) {
  let latest: { span: Query["span"]; scan: Promise<Scan> } | undefined;
  return async (query: Query) => {
    if (!whole.rows && (!latest || subtract(query.span, [latest.span]).length > 0)) {
      latest = { span: query.span, scan: scan(file, around, query.span, whole.order) };
    }
    const { table, rows } = (await latest?.scan) ?? whole;
    return rows ? readOf(table, rows, query, around) : unread<never>(query.span, "its rows did not fit in memory");
  };
}
