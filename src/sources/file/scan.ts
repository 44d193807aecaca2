import { basename } from "node:path";
import type { FileConfig } from "../../config/sources/file.ts";
import type { Span } from "../../evidence/span.ts";
import { MINUTE } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso, type Zone } from "../../input/time.ts";
import { Mapper } from "../columns/mapper.ts";
import type { DateOrder } from "../columns/respell.ts";
import type { Held } from "../columns/source.ts";
import { completeTo, type Table, unsureHoles } from "../columns/table.ts";
import { Times } from "../columns/times.ts";
import type { Selection, Surroundings } from "../source.ts";
import { Collector } from "./collector.ts";
import { notText, type Parser, piecesOf } from "./text.ts";

const JSON_START = /^\s*(?:\{|\[\s*(?:[[{"\]]|[\d.]+\s*,|$))/;

/** A file as it stood when the command began. `name` is its project and host where it has no such columns. */
type Export = { name: string; size: number; config: FileConfig; zone: Zone; selection: Selection };

type Scan = Held & { whole: boolean; order: DateOrder };

/** Reads a file from end to end. Dates are taken day first, and read again if one of them proves otherwise. */
export async function scan(file: Export, around: Surroundings, span: Span | null, known?: DateOrder): Promise<Scan> {
  const { name, config, zone } = file;
  const shown = basename(config.path);
  const order = known ?? config.date_order ?? "dmy";
  const times = new Times(zone, order);
  const into = new Collector(shown, config, new Mapper(name, config, times), span);
  let parser: Parser | undefined;
  let done = 0;
  for await (const text of piecesOf(config.path, file.size)) {
    parser ??= await parserFor(shown, text, into);
    parser.write(text);
    done += text.length;
    around.progress(`Reading ${shown}: ${Math.floor((100 * done) / file.size)}%`);
    if (times.orders.mdy && order === "dmy" && !config.date_order) return scan(file, around, span, "mdy");
  }
  const cutOff = parser?.end() ?? null;
  if (times.orders.mdy && order === "dmy" && !config.date_order) return scan(file, around, span, "mdy");
  requireOneOrder(shown, times, config.date_order);
  const notes = into.finish(file.selection);
  const holes = unsureHoles(times.unsure, zone);
  const { starts, layout, projects } = into;
  if (cutOff !== null) {
    const cause = `line ${cutOff}, its last, is cut off`;
    holes.push({ span: { from: (starts?.last ?? 0) + 1, to: Number.POSITIVE_INFINITY }, cause });
    notes.push(`In ${shown}, ${cause} and is not counted.`);
  }
  if (starts && starts.last > around.now + MINUTE && !around.replay) {
    notes.push(`${shown} has rows in the future, up to ${iso(starts.last)}. Check their time zone.`);
  }
  const table: Table = {
    name,
    layout,
    starts,
    completeTo: completeTo(config.complete_to, around.now, zone),
    projects: projects.size > 0 ? [...projects] : "all",
    holes,
    notes,
  };
  return { table, rows: into.rows, whole: into.whole, order };
}

/** The content decides, since exports are named .log and .txt as often as not. */
async function parserFor(file: string, sample: string, into: Collector): Promise<Parser> {
  if (sample.slice(0, 200).split("\0").length > 2) throw notText(file);
  if (JSON_START.test(sample.replace(/^[ \t]*(?:#|\/\/|```).*/gm, "")))
    return (await import("./json.ts")).jsonParser(file, into);
  return (await import("./csv.ts")).csvParser(file, sample, into);
}

function requireOneOrder(file: string, { orders }: Times, setting: DateOrder | undefined): void {
  const { dmy, mdy, assumed } = orders;
  const remedy = "Write the dates year first, like 2026-09-14";
  if (dmy && mdy) throw new InputError(`${file} has dates day first ("${dmy}") and month first ("${mdy}"). ${remedy}.`);
  const against = setting && (setting === "dmy" ? mdy : dmy);
  if (against) throw new InputError(`"${against}" in ${file} does not fit the date order ${setting}. Correct one.`);
  if (assumed && !dmy && !mdy && !setting) {
    throw new InputError(
      `"${assumed}" in ${file} may be day first or month first, and no row settles it. ${remedy}, or give --date-order dmy or mdy (date_order, in a configuration).`,
    );
  }
}
