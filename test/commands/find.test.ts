import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { findCommands, mayHoldCommand } from "../../src/commands/find.ts";

const lines = (body) => findCommands(body).map(({ line }) => line);

test.each([
  ["alone", "/recovery status", ["status"]],
  ["bare", "/recovery", [""]],
  ["with CRLF", "Out.\r\n\r\n/recovery compare --window 24h\r\n", ["compare --window 24h"]],
  ["with a phone's capital", "/Recovery status", ["status"]],
  ["after a no-break space", "\u00a0/recovery\u00a0status", ["status"]],
  ["several, among prose", "Now:\n/recovery open\nand then\n  /recovery verify  ", ["open", "verify"]],
  ["with Markdown marks kept", "/recovery note a *b* `c` <d> &amp; \\_", ["note a *b* `c` <d> &amp; \\_"]],
  ["whose note goes on", "/recovery note a\nb\n/recovery note\nc\n\nThanks", ["note a b", "note c"]],
  ["whose note ends at a signature", "/recovery note a\n-- \nAda", ["note a"]],
  ["whose note ends at a quotation", "/recovery note a\n> b", ["note a"]],
  ["right under a list", "- `one`\n- two\n/recovery status", ["status"]],
  ["right under a screenshot", '<img width="9" src="a.png" />\n/recovery status', ["status"]],
  ["after a closed HTML quotation", "<blockquote>\n\nold\n\n</blockquote>\n\n/recovery status", ["status"]],
  ["above a signature", "/recovery status\n-- \nAda <ada@example.com>", ["status"]],
  [
    "wrapped by an email client",
    "/recovery compare --at 02:40\n--window 24h\nThanks",
    ["compare --at 02:40 --window 24h"],
  ],
  ["above a quoted thread", "/recovery accept\n\nOn Mon, A <a@example.com> wrote:\n> /recovery close", ["accept"]],
  ["below a quoted thread", "On Mon, A <a@example.com> wrote:\n\n> /recovery close\n\n/recovery accept", ["accept"]],
  ["above Outlook's thread", "/recovery accept\n\n______\nFrom: A\nSent: Monday\n\n/recovery close", ["accept"]],
  ["above an unquoted thread", "/recovery accept\n\nOn Mon, A <a@example.com> wrote:\n\n/recovery close", ["accept"]],
  ["above thousands of nested lists", `/recovery help\n\n${"- ".repeat(32_000)}<`, ["help"]],
])("finds a command %s", (_, body, expected) => {
  expect(lines(body)).toEqual(expected);
});

test.each([
  ["a backtick fence", "```\n/recovery status\n```"],
  ["a fence that never ends", "```sh\n/recovery status"],
  ["a fence around a shorter one", "````\n```\n/recovery status\n```\n````"],
  ["a tilde fence", "~~~\n/recovery status\n~~~"],
  ["a fence in a list", "- try\n  ```\n  /recovery status\n  ```"],
  ["indented code", "    /recovery status"],
  ["a code span over lines", "Type `this:\n/recovery status\n` there"],
  ["a quotation", "> /recovery status"],
  ["a quotation's next line", "> They said\n/recovery status"],
  ["an HTML comment", "<!--\n\n/recovery status\n\n-->"],
  ["an HTML comment that starts in a sentence", "See <!--\n/recovery status\n--> this"],
  ["an HTML comment that starts in a tag", "<div><!--\n\n/recovery status\n\n--></div>"],
  ["an HTML quotation", "<blockquote>\n<blockquote>\n</blockquote>\n\n/recovery status\n\n</blockquote>"],
  ["HTML code", "<pre>\n\n/recovery status\n</pre>"],
  ["the middle of a line", "Try /recovery status"],
  ["a longer word", "/recoveryx status\n/recovery/status"],
  ["a forwarded message", "-----Original Message-----\n/recovery close"],
])("finds none in %s", (_, body) => {
  expect(lines(body)).toEqual([]);
});

test("a code block belongs to the command right above it", () => {
  const body =
    "/recovery match\r\n\r\n```text\r\nboom\r\n/recovery close\r\n```\r\n/recovery status\n\nAlso:\n```\nx\n```";
  expect(findCommands(body)).toEqual([
    { line: "match", block: "boom\n/recovery close" },
    { line: "status", block: null },
  ]);
  expect(findCommands("/recovery match\n\n    boom")).toEqual([{ line: "match", block: "boom" }]);
});

const PIECES = [
  "\n",
  "\n",
  "\n\n",
  "\n/recovery help\n",
  "\n/recovery help\n",
  "/recovery",
  " ",
  "    ",
  "\t",
  "> ",
  "- ",
];
const MARKS = [
  "1. ",
  "```",
  "~~~",
  "`",
  "<!--",
  "-->",
  "<pre>",
  "</pre>",
  "<div>",
  "*",
  "\\",
  "#",
  "word",
  "\u0000",
  "😀",
];
const markdown = fc
  .array(fc.constantFrom(...PIECES, ...MARKS), { maxLength: 30, size: "max" })
  .map((all) => all.join(""));

function proseOf(node) {
  if (node.type === "text") return node.value;
  return node.type === "blockquote" ? "" : (node.children ?? []).map(proseOf).join("\n");
}

test("fuzz: never finds more commands than a full Markdown parse shows as unquoted prose", () => {
  fc.assert(
    fc.property(markdown, (body) => {
      const shown = proseOf(fromMarkdown(body)).split("/recovery").length - 1;
      expect(findCommands(body).length).toBeLessThanOrEqual(shown);
    }),
    { numRuns: 800 },
  );
});

test("fuzz: line ends do not matter, and the quick filter misses nothing", () => {
  fc.assert(
    fc.property(fc.oneof(markdown, fc.string({ unit: "binary" })), (body) => {
      const found = findCommands(body);
      if (found.length > 0) expect(mayHoldCommand(body)).toBe(true);
      if (!body.includes("\r")) expect(findCommands(body.replaceAll("\n", "\r\n"))).toEqual(found);
    }),
    { numRuns: 500 },
  );
});

test("fuzz: whatever follows, a first line is a command; quoted or fenced, nothing is", () => {
  fc.assert(
    fc.property(markdown, (body) => {
      expect(lines(`/recovery status\n\n${body}`)[0]).toBe("status");
      expect(lines(body.replace(/^/gm, "> "))).toEqual([]);
      expect(lines(`${"~".repeat(99)}\n${body}\n${"~".repeat(99)}`)).toEqual([]);
    }),
    { numRuns: 500 },
  );
});
