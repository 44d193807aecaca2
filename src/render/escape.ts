import { stripVTControlCharacters } from "node:util";
import Handlebars from "handlebars";
import { redact } from "../fingerprint/redact.ts";

export type Place = "comment" | "terminal";

/** Where rendered text is read. */
export type Medium = Place | "page";

const BREAK = "\u200b";
const LONGEST_TEXT = 2000;

/** Stand-ins that keep outside text from reading as the terminal's own markup; `toTerminal` turns them back. */
export const SHIELDED = "|*`<";
export const SHIELDS = "\ue000\ue001\ue002\ue003";

function shield(text: string): string {
  return text.replace(/[|*`<]/g, (mark) => SHIELDS.charAt(SHIELDED.indexOf(mark)));
}

/** Without terminal escapes, control characters or the marks that reverse reading order. */
function printable(text: string, place: Medium): string {
  const clean = stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069\ue000-\ue003]/gu, "");
  return place === "terminal" ? clean : redact(clean);
}

function oneLine(text: string, place: Medium): string {
  const line = printable(text, place).replace(/[\t\n\u2028\u2029]+/g, " ");
  return line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT).toWellFormed()}…` : line;
}

/** An email reply can bring these back to life even from inside code. */
function defuse(text: string): string {
  return text.replace(/@(?=\w)/g, `@${BREAK}`).replace(/<!--/g, `<${BREAK}!--`);
}

/** Outside text that stays text: no markup, mention, reference, link, marker or command. */
export function escapeText(text: string, place: Medium): string {
  const line = oneLine(text, place);
  if (place === "terminal") return shield(line);
  if (place === "page") return Handlebars.escapeExpression(line);
  return defuse(line.replace(/^\s{2,}/, " "))
    .replace(
      /[\\`*[\]<>|~$]|&(?=[#\w]+;)|(?<![a-z\d])_|_(?![a-z\d])|^ ?[-+=#](?![\w])|(?<=^ ?\d{1,9})[.)](?!\S)/gi,
      (mark) => mark.replace(/\S/, "\\$&"),
    )
    .replace(/(?<=#|\bgh-)(?=\d)|(?<=:)(?=\/\/)|(?<=\bwww)(?=\.)|(?<=\/)(?=recovery\b)/gi, BREAK)
    .replace(/(?<![\w-])([\da-f]{6})(?=[\da-f]{1,34}\b)(?=\d*[a-f]|(?<=[a-f]\d*))/g, `$1${BREAK}`);
}

/** Outside text as a code span that is safe in a table's cell too. */
export function escapeCode(text: string, place: Medium): string {
  const line = oneLine(text, place);
  if (place === "terminal") return shield(line);
  if (place === "page") return `<code>${Handlebars.escapeExpression(line)}</code>`;
  const inside = defuse(line).replace(/\\?\|/g, (pipe) => (pipe === "|" ? "\\|" : `\\${BREAK}\\|`)) || " ";
  const ticks = ticksAround(inside, 1);
  return ticks.length > 1 ? `${ticks} ${inside} ${ticks}` : `${ticks}${inside}${ticks}`;
}

/** A fenced block, to copy from. It must start a line. */
export function escapeBlock(text: string, place: Medium): string {
  const lines = printable(text, place).trimEnd();
  if (place === "page") return `<pre>${Handlebars.escapeExpression(lines)}</pre>`;
  if (place === "terminal") return shield(lines).replace(/^/gm, "  ");
  const ticks = ticksAround(lines, 3);
  return `${ticks}\n${lines.replace(/<!--/g, `<${BREAK}!--`)}\n${ticks}`;
}

function ticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
