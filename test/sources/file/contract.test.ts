import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { scratch } from "../../support/terminal.ts";
import { sourceContract } from "../contract.ts";
import { tableOf } from "../contract-history.ts";

const FORMATS = {
  csv: (rows) => Papa.unparse(rows),
  tsv: (rows) => Papa.unparse(rows, { delimiter: "\t" }),
  json: (rows) => JSON.stringify(rows, null, 2),
  jsonl: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
};

for (const [format, write] of Object.entries(FORMATS)) {
  sourceContract(format, (history) => {
    const path = join(scratch(), `history.${format}`);
    writeFileSync(path, write(tableOf(history)));
    return { source: { type: "file", path }, broken: { type: "file", path: `${path}.gone` } };
  });
}
