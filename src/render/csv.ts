import Papa from "papaparse";

/** What a spreadsheet would run as a formula, even after blanks. The library's own pattern misses a cell of two lines. */
const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** RFC 4180 text. Unknown is an empty cell, and a text that looks like a formula gets a leading apostrophe. */
export function renderCsv(fields: string[], rows: readonly Record<string, unknown>[]): string {
  const lines = [fields, ...rows.map((row) => fields.map((field) => row[field]))];
  return `${Papa.unparse(lines, { escapeFormulae: FORMULA })}\r\n`;
}
