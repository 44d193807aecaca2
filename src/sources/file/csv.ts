import Papa from "papaparse";
import { textOf } from "../columns/mapper.ts";
import { layoutOf, plain } from "../columns/roles.ts";
import type { Collector } from "./collector.ts";
import { badLine, LONGEST_ROW, linesIn, type Parser } from "./text.ts";

const SEPARATORS = [",", "\t", ";", "|"];
/** How far down the header may be. */
const MOST_TITLES = 50;
const TOTALS = /^(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|count|average)\b|^\(\d+ rows?\)$|^#/i;

type Heading = { separator: string; names: string[] /** The rows above the first of data. */; skip: number };

/** Reads delimited text, whose separator and header are found in `sample`, its beginning. */
export function csvParser(file: string, sample: string, into: Collector): Parser {
  const { separator, names, skip } = headingOf(sample, into);
  into.name(names);
  into.requireRoles();
  let [pending, line, index] = ["", 1, 0];

  function take(cells: string[]): void {
    if (index++ < skip) return;
    if (cells.length > names.length && cells.slice(names.length).some((cell) => cell.trim())) {
      const problem = `it has ${cells.length} fields where ${names.length} are expected. Put quotes around a field that holds "${separator}".`;
      throw badLine(file, line, problem);
    }
    if (!isFurniture(cells)) into.add(cells, line);
  }

  /** Empty rows, rules, totals, comments and the header again, as in files that were joined. */
  function isFurniture(cells: string[]): boolean {
    const start = cells[into.layout.started?.column ?? 0] ?? "";
    if (start.length > 7 && /^\s?\d/.test(start)) return false;
    const first = cells.find((cell) => /[^\s=+:-]/.test(cell))?.trim();
    if (
      first === undefined ||
      first.startsWith("```") ||
      cells.every((cell, at) => plain(cell) === plain(names[at] ?? ""))
    )
      return true;
    if (!TOTALS.test(first) || looksLikeData(cells, into)) return false;
    into.skipped(line);
    return true;
  }

  function parse(text: string, last: boolean): number {
    const { data, errors, meta } = rowsOf(text, separator, last);
    const quoted = text.includes('"');
    for (const [row, cells] of data.entries()) {
      if (errors[0]?.row === row) throw badLine(file, line, BAD_QUOTE);
      take(cells);
      line += quoted ? cells.reduce((lines, cell) => lines + linesIn(cell), 1) : 1;
    }
    return meta.cursor;
  }

  return {
    write(text) {
      pending += text;
      pending = pending.slice(parse(pending.slice(0, pending.lastIndexOf("\n") + 1), false));
      if (pending.length <= LONGEST_ROW) return;
      throw badLine(file, line, "the row is longer than the limit of 1 MB. Shorten it, or close its open quote.");
    },
    end() {
      const { data, errors } = rowsOf(pending, separator, true);
      const unended = index > skip && data[0] && !pending.includes("\n") && !isFurniture(data[0]);
      if (unended && (errors.length > 0 || into.isCutOff(data[0] ?? []))) return line;
      parse(pending, true);
      return null;
    },
  };
}

const BAD_QUOTE = 'a quoted field is not closed properly. End it with a quote, and write a quote inside it as "".';

function rowsOf(text: string, delimiter: string, last: boolean): Papa.ParseResult<string[]> {
  const parse = (fastMode?: boolean) => new Papa.Parser({ delimiter, newline: "\n", fastMode }).parse(text, 0, !last);
  const result: Papa.ParseResult<string[]> = parse();
  // Most programs that write tabs quote nothing, so a field may merely begin with a quote.
  return delimiter === "\t" && result.errors.some(({ code }) => code === "InvalidQuotes") ? parse(true) : result;
}

function looksLikeData(cells: string[], into: Collector, layout = into.layout): boolean {
  const [start, outcome] = [cells[layout.started?.column ?? -1], textOf(cells[layout.outcome?.column ?? -1])];
  return into.mapper.times.read(start) !== null || (outcome !== null && into.mapper.knows(outcome));
}

/** The first row, under any separator, that has every role; failing that the widest, for the error to show. */
function headingOf(sample: string, into: Collector): Heading {
  const { named } = into;
  const tables = SEPARATORS.map((separator) => ({
    separator,
    rows: Papa.parse<string[]>(sample, { delimiter: separator, newline: "\n", preview: MOST_TITLES }).data,
  }));
  const candidates = tables
    .flatMap(({ separator, rows }) => rows.map((names, row) => ({ separator, names, rows, skip: row + 1 })))
    .sort((a, b) => a.skip - b.skip || b.names.length - a.names.length);
  for (const { separator, names, rows, skip } of candidates) {
    const layout = layoutOf(names, named);
    if (!layout.started || !layout.outcome) continue;
    if (looksLikeData(names, into, layout)) {
      const width = Math.max(...rows.map((row) => row.length));
      return { separator, names: Array.from({ length: width }, () => ""), skip: skip - 1 };
    }
    // A position fits a title as well as a header, but only the header has data under it.
    const below = rows.slice(skip).find((row) => row.some((cell) => cell.trim()));
    const byPosition = /^\d+$/.test(named.started ?? "") && /^\d+$/.test(named.outcome ?? "");
    if (!byPosition || (below && looksLikeData(below, into, layout))) return { separator, names, skip };
  }
  const filled = (heading: Heading) => heading.names.filter((name) => name.trim()).length;
  return candidates.sort((a, b) => filled(b) - filled(a))[0] ?? { separator: ",", names: [], skip: 0 };
}
