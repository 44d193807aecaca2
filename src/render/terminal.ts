import { eastAsianWidth } from "get-east-asian-width";
import { SHIELDED, SHIELDS } from "./escape.ts";
import { renderTemplate } from "./template.ts";

/** A template as plain text, with its tables aligned. */
export function renderTerminal(template: string, value: object): string {
  return renderTemplate(template, value, "terminal")
    .replace(/<details><summary>(.*?)<\/summary>/g, "$1:")
    .replace(/<\/details>|<\/?sub>|^```\w*\n?|\*\*|`/gm, "")
    .replaceAll("<br>", "; ")
    .replace(/(?:^\|.*\|(?:\n|$))+/gm, aligned)
    .replace(/[\ue000-\ue003]/g, (shield) => SHIELDED.charAt(SHIELDS.indexOf(shield)))
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

function aligned(table: string): string {
  const [header = [], rule = [], ...body] = table
    .trimEnd()
    .split("\n")
    .map((row) =>
      row
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  const widthOf = (cell = "") => [...cell].reduce((width, mark) => width + eastAsianWidth(mark.codePointAt(0) ?? 0), 0);
  const widths = header.map((title, column) =>
    body.reduce((most, row) => Math.max(most, widthOf(row[column])), widthOf(title)),
  );
  const line = (row: string[]) =>
    row
      .map((cell, column) => {
        const padding = " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
        return rule[column]?.endsWith("-:") ? padding + cell : cell + padding;
      })
      .join("  ")
      .trimEnd();
  return `${[header, widths.map((width) => "─".repeat(width)), ...body].map(line).join("\n")}\n`;
}
