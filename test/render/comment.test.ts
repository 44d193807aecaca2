import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { renderComment } from "../../src/render/comment.ts";
import { escapeBlock, escapeCode, escapeText } from "../../src/render/escape.ts";
import { renderTerminal } from "../../src/render/terminal.ts";
import { story } from "../commands/evidence/story.ts";

const hostile = fc
  .array(
    fc.constantFrom(
      ..."`*_[]()<>!#|~&\\\n-=+. a1",
      "```",
      "@ana",
      "#12",
      "GH-3",
      "https://x.test",
      "www.x.test",
      "<!-- recovery:status -->",
      "&#64;",
      "/recovery close",
      "1. ",
      "    ",
    ),
  )
  .map((pieces) => pieces.join(""));

const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)];
const textIn = (node) => node.value ?? (node.children ?? []).map(textIn).join("");

test("outside text stays text", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const escaped = escapeText(text, "comment");
      const tree = fromMarkdown(escaped);
      expect(typesIn(tree).filter((type) => !["root", "paragraph", "text"].includes(type))).toEqual([]);
      expect(textIn(tree)).not.toMatch(/@\w|#\d|\bGH-\d|:\/\/|\bwww\.|<!--|\/recovery\b/i);
      expect(escaped.replaceAll("\\\\", "")).not.toMatch(/(?<!\\)\||\n/);
    }),
    { numRuns: 3000 },
  );
});

test("outside text cannot leave a code span or a block", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(typesIn(fromMarkdown(`a ${escapeCode(text, "comment")}`))).toEqual([
        "root",
        "paragraph",
        "text",
        "inlineCode",
      ]);
      expect(typesIn(fromMarkdown(escapeBlock(text, "comment")))).toEqual(["root", "code"]);
    }),
    { numRuns: 1000 },
  );
});

test("trap 27: with 2,000 runners, rows are cut and counted, but never the answer, the coverage or the cursors", async () => {
  const value = await story().verify();
  value.builds.targets = Array.from({ length: 2000 }, (_, index) => ({
    ...value.builds.targets[0],
    name: `runner-${index}`,
  }));
  const body = renderComment("reply:1", [{ template: "verify", value }]);
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_536);
  expect(body).toMatch(/^<!-- recovery:reply:1 -->\n\*\*api recovered\.\*\*/);
  expect(body).toMatch(/\d+ more targets did not fit/);
  expect(body).toContain("Coverage: complete");
  expect(body).toContain(`\`laptop\` read to cursor \`${value.coverage.hosts[1].cursor}\``);
});

test("the terminal aligns tables, and outside text neither breaks a column nor drives the screen", () => {
  const commands = [
    { name: "a|b **c**", summary: "\x1b[2Jfirst" },
    { name: "日本", summary: "second" },
  ];
  expect(renderTerminal("help", { program: "recovery", commands }).split("\n").slice(-2)).toEqual([
    "a|b **c**  first",
    "日本       second",
  ]);
});
