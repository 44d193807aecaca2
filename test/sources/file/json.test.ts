import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../src/input/error.ts";
import { jsonValues } from "../../../src/sources/file/json-values.ts";
import { readText } from "./read.ts";

const first = { project: "api", started: "2026-09-14T10:00:00Z", outcome: "success" };
const second = { project: "api", started: 1789383600, outcome: "failed" };
const ROWS = ["api 2026-09-14T10:00:00Z succeeded", "api 2026-09-14T11:00:00Z failed"];
const json = JSON.stringify;
const lines = (...rows) => rows.map((row) => `${json(row)}\n`).join("");
const nested = ({ project, ...result }) => ({ of: { names: [project] }, result });
const padding = Array.from({ length: 2000 }, () => "x".repeat(1000));

test.each([
  ["an array", json([first, second], null, 2)],
  ["lines", lines(first, second)],
  ["jq's output", `${json(first, null, 2)}\n${json(second, null, 2)}`],
  ["joined arrays", `${json([first])}[]${json([second])}`],
  [
    "an envelope",
    json({ time: "2026-09-20", status: "ok", meta: { created_at: "2026-09-20" }, data: [first, second] }),
  ],
  [
    "pages in an array",
    json([
      { total: 2, all: [first] },
      { total: 2, all: [second] },
      { total: 2, all: [] },
    ]),
  ],
  [
    "an envelope too long to hold",
    json({ padding: { a: padding.slice(1000), b: padding.slice(1000) }, all: [first, second] }),
  ],
  ["an object keyed by id", json({ 7: first, 9: second })],
  ["a comment and a fence", `\`\`\`json\n// exported\n${json([first, second])}\n\`\`\``],
  ["arrays as rows", lines(Object.values(first), Object.values(second)), { project: 1, started: 2, outcome: 3 }],
  ["an array of arrays", json([Object.values(first), Object.values(second)]), { project: 1, started: 2, outcome: 3 }],
  [
    "dotted paths",
    json([nested(first), nested(second)]),
    { project: "of.names.1", started: "result.started", outcome: "result.outcome" },
  ],
])("%s gives the same rows", async (_, text, columns = {}) => {
  expect((await readText(text, { columns })).brief).toEqual(ROWS);
});

test("a field that only a later row has is read", async () => {
  const { claims, rows } = await readText(lines(first, { ...second, Error: "disk full" }));
  expect(claims).toContain("failure_gone");
  expect(rows[1].failures[0].text).toBe("disk full");
});

test.each([
  [`${lines(first)}{"project": "api",\n${lines(second)}`, /line 2: this is not valid JSON/],
  [`${lines(first)}{"project": "ap\n${lines(second)}`, /line 2: .*a string is not closed/],
  [`[\n${json(first)},\n${json(second)},\n]`, /line 4: .*"]" stands where a value should/],
  [`[\n${json(first)}\n${json(second)}]`, /line 3: .*a comma is missing/],
  [json([first, second], null, 1).slice(0, -30), /the file ends before this value does/],
  [`${lines(first)}oops\n${lines(second)}`, /line 2: this is not valid JSON/],
  [lines(first, 5, second), /line 2: a row must be an object/],
  [lines(first, { outcome: "failed" }), /line 2: it has no start time/],
  [lines(first, { tags: ["a"] }), /line 2: it has no start time/],
  [json({ 7: first, 9: { outcome: "failed" } }, null, 1), /line 7: it has no start time/],
  [json({ data: [{ when: 1, how: 2 }] }), /no column named started or outcome. It has: 1 "when", 2 "how"/],
  [lines({ ...first, of: {} }), /No row .* has the field "of.name"/, { project: "of.name" }],
  [lines(first, { ...second, padding }), /line 2: the row is longer than the limit/],
  [lines(first, { ...second, error: padding.join() }), /line 2: the row is longer than the limit/],
  ["[".repeat(100_000), /nested beyond the limit of 64/],
])("bad input names its cause and its line: %#", async (text, message, columns = {}) => {
  await expect(readText(text, { columns })).rejects.toThrow(message);
});

test("a last line that is cut off is a gap", async () => {
  const { brief, causes } = await readText(lines(first, second, second).slice(0, -9));
  expect(brief).toEqual(ROWS);
  expect(causes[0].cause).toBe("line 3, its last, is cut off");
});

/** Rebuilds a document from the splitter's calls, entering every array and object. */
function rebuilt(text, size) {
  const open = [[]];
  const put = (value, key) => {
    const parent = open.at(-1);
    if (key === null) parent.push(value);
    else Object.defineProperty(parent, key, { value, enumerable: true, configurable: true });
    return value;
  };
  const parser = jsonValues("file", {
    value(value, _, key) {
      if (typeof value !== "object" || value === null) return void put(value, key);
      open.push(put(Array.isArray(value) ? [] : {}, key));
      return "enter";
    },
    unseen: (_, key) => open.push(put([], key)),
    leave: () => open.pop(),
  });
  for (let at = 0; at < text.length; at += size) parser.write(text.slice(at, at + size));
  parser.end();
  return open[0];
}

test("the splitter agrees with JSON.parse, in pieces of any size and whatever the damage", () => {
  const noise = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n 1a'), maxLength: 2 });
  const property = fc.property(
    fc.jsonValue(),
    fc.nat(2),
    fc.nat(),
    fc.nat(1),
    noise,
    fc.integer({ min: 1, max: 20 }),
    (value, indent, place, lost, added, size) => {
      const clean = json(value, null, indent);
      const at = place % clean.length;
      for (const inner of [clean, clean.slice(0, at) + added + clean.slice(at + lost)]) {
        const text = `{"all":${inner}}\n`;
        let wanted = null;
        try {
          wanted = json([JSON.parse(text)]);
        } catch {
          expect(() => rebuilt(text, size)).toThrow(InputError);
        }
        if (wanted) expect(json(rebuilt(text, size))).toBe(wanted);
      }
    },
  );
  fc.assert(property, { numRuns: 2000 });
});
