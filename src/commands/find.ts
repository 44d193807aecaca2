import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Typed } from "./job.ts";

type Range = { from: number; to: number };

const COMMAND = /^ {0,3}[\u00a0\u200b\ufeff]{0,3}\/recovery(?=\s|$)/im;
/** A note is prose, which runs to the end of its paragraph: a blank line, a command, code, a quotation or a signature. */
const NOTE = new RegExp(`[ \\t]+note\\b.*(?:\\n(?!${COMMAND.source}| *(?:$|\`{3}|~{3}|[<>]|-- *$)| {4}|\\t).*)*`);
/** Any other command is its line, and the lines of flags that an email client wrapped it onto. */
const LINE = /.*(?:\n *(?:--|[–—])[a-z].*)*/;
const COMMAND_LINES = new RegExp(`${COMMAND.source}(${NOTE.source}|${LINE.source})`, "gim");

/** Where an email client starts the message that is being answered, when it does not quote it with `>`. */
const EARLIER_MAIL =
  /^(?:-{2,20} ?(?:Original|Forwarded) message ?-{2,20}|\*{0,2}From:.*\n\*{0,2}(?:Sent|Date):.*|On (?=.*@).*wrote:(?!\s*>))$/im;

/** These cannot hide a command, and the parser takes quadratic time over some runs of them. */
const SKIPPED = ["attention", "labelStartImage", "labelStartLink", "labelEnd", "definition", "setextUnderline"];

/** The parser takes minutes over thousands of nested lists. What is nested deeper than this is no command either way. */
const DEEPEST = /^((?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){6}[ \t]*)[-+*>\d]/gm;

/** False for nearly every comment, at almost no cost. */
export function mayHoldCommand(body: string): boolean {
  return COMMAND.test(body);
}

/** The commands that a comment's author typed: not those in a quotation, in code or in an HTML comment. */
export function findCommands(body: string): Typed[] {
  const whole = body.replace(/\r\n?/g, "\n").replace(/[\u2028\u2029]/g, " ");
  const text = whole.slice(0, EARLIER_MAIL.exec(whole)?.index);
  const lines = [...text.matchAll(COMMAND_LINES)];
  if (lines.length === 0) return [];
  // Most commands come without any mark that could start a quotation, code or HTML.
  const { hidden, blocks } = /[`~<>]|^(?: {4}| *\t)/m.test(text) ? readMarkdown(text) : { hidden: [], blocks: null };
  const space = /\s*/y;
  return lines
    .filter(({ index }) => !hidden.some(({ from, to }) => from <= index + 3 && index + 3 < to))
    .map(({ index, 0: all, 1: rest = "" }) => {
      space.lastIndex = index + all.length;
      space.test(text);
      return { line: rest.replaceAll("\n", " ").trim(), block: blocks?.get(space.lastIndex) ?? null };
    });
}

/** The ranges in which nothing is a command, and each code block by the offset of its first mark. */
export function readMarkdown(text: string): { hidden: Range[]; blocks: Map<number, string> } {
  const hidden: Range[] = [];
  const blocks = new Map<number, string>();
  const html: Range[] = [];
  const stack: Nodes[] = [fromMarkdown(text.replace(DEEPEST, "$1x"), { extensions: [{ disable: { null: SKIPPED } }] })];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const range = { from: node.position?.start.offset ?? 0, to: node.position?.end.offset ?? text.length };
    if (node.type === "code") blocks.set(range.from + text.slice(range.from, range.to).search(/\S/), node.value);
    if (node.type === "html") html.push(range);
    // A pasted screenshot is an HTML block, which runs on into the line under it.
    const screenshot = node.type === "html" && /^(?:\s*<img [^<>]*>)+[^<>`~]*$/.test(node.value);
    if (["blockquote", "code", "inlineCode", "html"].includes(node.type) && !screenshot) hidden.push(range);
    else if ("children" in node) for (const child of node.children.toReversed()) stack.push(child);
  }
  return { hidden: [...hidden, ...enclosed(text, html)], blocks };
}

/** HTML quotations, code and comments, which go on past the blank line that ends a Markdown node. */
function enclosed(text: string, html: Range[]): Range[] {
  const ranges: Range[] = [];
  let open: { name: string; depth: number; range: Range } | undefined;
  for (const { from, to } of html) {
    for (const tag of text.slice(from, to).matchAll(/<!--|-->|<(\/?)(blockquote|pre|code)\b/gi)) {
      const name = tag[2]?.toLowerCase() ?? "comment";
      const closes = tag[0] === "-->" || tag[1] === "/";
      if (!open && !closes) {
        open = { name, depth: 1, range: { from: from + tag.index, to: text.length } };
        ranges.push(open.range);
      } else if (open?.name === name && closes && --open.depth === 0) {
        open.range.to = from + tag.index;
        open = undefined;
      } else if (open?.name === name && !closes && name !== "comment") open.depth++;
    }
  }
  return ranges;
}
