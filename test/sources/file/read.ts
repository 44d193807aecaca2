import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { iso } from "../../../src/input/time.ts";
import { openFile } from "../../../src/sources/file/source.ts";
import { scratch } from "../../support/terminal.ts";
import { opened } from "../columns/opened.ts";

export const NOW = Date.parse("2026-10-01T00:00:00Z");
const folder = scratch();

/** Reads all of a file that holds `text`. `brief` has each row's project, start and outcome. */
export async function readText(text, settings = {}, around = {}) {
  const path = join(folder, "export.txt");
  writeFileSync(path, text);
  const source = await opened(openFile, { type: "file", path, ...settings }, { now: NOW, ...around });
  const read = await source.read({ from: 0, to: NOW }, { texts: true });
  return {
    ...read,
    claims: source.claims,
    brief: read.rows.map((row) => `${row.project} ${iso(row.started)} ${row.outcome}`),
  };
}
