import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { InputError } from "../../../src/input/error.ts";
import { NOW, readText } from "./read.ts";

const HEADER = "project,started,outcome\n";
const BODY = "api,2026-09-14T10:00:00Z,success\napi,2026-09-14T11:00:00Z,failed\n";
const CLEAN = HEADER + BODY;
const ROWS = ["api 2026-09-14T10:00:00Z succeeded", "api 2026-09-14T11:00:00Z failed"];
const BY_POSITION = { columns: { project: 1, started: 2, outcome: 3 } };

test.each([
  ["semicolons", CLEAN.replaceAll(",", ";")],
  ["tabs", CLEAN.replaceAll(",", "\t")],
  ["psql's table", ` project | started | outcome\n---+---+---\n${BODY.replaceAll(",", " | ")}(2 rows)\n`],
  ["Windows line ends and a BOM", `\uFEFF"project"${CLEAN.slice(7).replaceAll("\n", "\r\n")}`],
  ["old Mac line ends", CLEAN.replaceAll("\n", "\r")],
  ["a padded header in capitals", ` Project , STARTED AT ,Outcome\n${BODY}`],
  ["words in another case", CLEAN.replace("success", " Passed.").replace("\napi,2026-09-14T11", "\nAPI,2026-09-14T11")],
  ["a title", `sep=,\nRuns, September\n\n${CLEAN}`],
  ["empty rows", `\n${CLEAN.replaceAll("\n", "\n,,\n\n")}`],
  ["a totals row", `${CLEAN}Total,,2\n`],
  ["the header again", CLEAN.replace("success\n", `success\n${HEADER}`)],
  ["a code fence", `\`\`\`csv\n${CLEAN}\`\`\``],
  ["no last line break", CLEAN.trim()],
  ["positions and no header", BODY, BY_POSITION],
  ["positions under a title and a header", `Runs,of,September\nwhat,when,how\n${BODY}`, BY_POSITION],
  ["names of its own", `a,b.c,d\n${BODY}`, { columns: { Project: "A", started: "b.c", outcome: "3" } }],
])("%s gives the rows of a clean file", async (_, text, settings) => {
  expect((await readText(text, settings)).brief).toEqual(ROWS);
});

test.each([
  [`${CLEAN}api,2026-02-30T10:00:00Z,failed\n`, /line 4: "2026-02-30T10:00:00Z" is not a time.*Write it like/],
  [`${HEADER}"a\nb",2026-09-14,failed\napi,,failed\n`, /line 4: it has no start time/],
  [`${HEADER}api,2026-09-14,failed,badly\n${BODY}`, /line 2: it has 4 fields where 3 are expected. Put quotes/],
  [`${HEADER}"api,2026-09-14,failed\n${BODY}`, /line 2: a quoted field is not closed/],
  [`${CLEAN}api,2026-09-15,flaky\napi,2026-09-15,0\n`, /"flaky" \(line 4\), "0" \(line 5\).*--failed WORD/],
  [`${CLEAN}api,2026-09-15,flaky`, /"flaky" \(line 4\)/],
  [BODY, /no column named started or outcome.*2 "2026-09-14T10:00:00Z".*--column started=FIELD/],
  [CLEAN, /no field "projet" for host. Did you mean project/, { columns: { host: "projet" } }],
  [CLEAN, /no column role "begun"/, { columns: { begun: "2" } }],
  [BODY, /line 2: "api" is not a time/, { columns: { started: 1, outcome: 2 } }],
  [CLEAN, /"odd" is given as both failed and other/, { failed: ["odd"], other: ["odd"] }],
  [`${CLEAN}${"x".repeat(2 ** 21)}\n`, /line 4: the row is longer than the limit of 1 MB/],
  [Buffer.from(CLEAN, "utf16le"), /not UTF-8 text/],
  [Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), /not UTF-8 text/],
  [Buffer.from(`${CLEAN}café,2026-09-15,failed\n`, "latin1"), /not UTF-8 text.*Windows-1252.*Save it again/],
])("bad input names its cause, its place and the remedy: %#", async (text, message, settings) => {
  await expect(readText(text, settings)).rejects.toThrow(message);
});

test("a file long enough to be packed keeps each error with its row", async () => {
  const rows = Array.from({ length: 160_000 }, (_, at) => (at % 40_000 === 39_999 ? `failed,disk ${at}` : "ok,"));
  const read = await readText(`started,outcome,error\n${rows.map((row, at) => `${1.78e9 + at},${row}\n`).join("")}`);
  const texts = read.rows.flatMap(({ started, failures }) =>
    failures.map(({ text }) => [started / 1e3 - 1.78e9, text]),
  );
  expect(texts).toEqual([39_999, 79_999, 119_999, 159_999].map((at) => [at, `disk ${at}`]));
});

test("the user's outcome words outrank the usual ones", async () => {
  const { brief } = await readText(`${CLEAN}api,2026-09-15,-1\napi,2026-09-16,1\n`, {
    other: ["FAILED", -1],
    failed: [1],
  });
  expect(brief.map((row) => row.split(" ")[2])).toEqual(["succeeded", "other", "other", "failed"]);
});

test("a file covers its first row to its last, unless told that it is complete to a later time", async () => {
  const from = Date.parse("2026-09-14T10:00:00Z");
  const spanOf = async (settings) => (await readText(CLEAN, settings)).covered.map(({ span }) => span);
  expect(await spanOf()).toEqual([{ from, to: Date.parse("2026-09-14T11:00:01Z") }]);
  expect(await spanOf({ complete_to: "2026-09-15" })).toEqual([{ from, to: Date.parse("2026-09-15T00:00:00Z") }]);
  expect(await spanOf({ complete_to: "2030-01-01" })).toEqual([{ from, to: NOW }]);
  expect(await readText(HEADER)).toMatchObject({ covered: [], causes: [{ cause: "history has no rows" }] });
});

test.each(["ap", "api,2026-09-14T1", "api,2026-09-14T12:00:00Z,fai", '"ap'])(
  "a last line cut off at %s is a gap",
  async (rest) => {
    const { brief, covered, causes } = await readText(CLEAN + rest, { complete_to: "now" });
    expect(brief).toEqual(ROWS);
    expect(covered[0].span.to).toBeLessThan(Date.parse("2026-09-14T11:00:01Z"));
    expect(causes[0].cause).toBe("line 4, its last, is cut off");
  },
);

test("a failure is claimed gone only by a file that says what went wrong", async () => {
  expect((await readText(CLEAN)).claims).toEqual(["healthy"]);
  const { claims, rows } = await readText("started,outcome,class\n2026-09-14,failed,disk_full\n");
  expect(claims).toEqual(["failure_gone", "healthy"]);
  expect(rows).toMatchObject([{ ended: null, class: "disk_full", failures: [{ text: "disk_full" }] }]);
});

test("rows that are unfinished or never began are told of", async () => {
  const { rows, notes } = await readText(
    "started,finished,outcome\n2026-09-14T10:00Z,,\n,,queued\n2026-09-14T11:00Z,2026-09-14T10:59Z,ok\n",
  );
  expect(rows.map(({ outcome, started, ended }) => [outcome, ended - started])).toEqual([
    ["active", 3_601_000],
    ["succeeded", 0],
  ]);
  expect(notes.join(" ")).toMatch(/without a start were not counted: 1.*count as active: 1.*no length: 1/);
});

test("a field between tabs may begin with a quote", async () => {
  const { rows } = await readText(
    'started\toutcome\terror\n2026-09-14\tfailed\t"make" ended\n2026-09-15\tfailed\t"go" too\n',
  );
  expect(rows.map((row) => row.failures[0].text)).toEqual(['"make" ended', '"go" too']);
});

test("any text survives quoting, wherever the pieces of the file end", async () => {
  const text = fc
    .string({ unit: fc.constantFrom("a", "é", "😀", '"', ",", ";", "\t", "\n", " ") })
    .map((each) => `<${each}>`);
  const property = fc.asyncProperty(
    fc.array(text, { minLength: 1 }),
    fc.constantFrom(",", ";", "\t"),
    fc.nat(300),
    async (texts, delimiter, back) => {
      const items = ["x".repeat(2 ** 16 - back), ...texts];
      const table = items.map((item) => ({ started: "2026-09-14", outcome: "ok", item }));
      const { rows } = await readText(Papa.unparse(table, { delimiter }));
      expect(rows.map((row) => row.item)).toEqual(items);
    },
  );
  await fc.assert(property);
});

test("a damaged file is read or refused, and never crashes", async () => {
  const property = fc.asyncProperty(
    fc.nat(CLEAN.length),
    fc.nat(9),
    fc.string(),
    fc.boolean(),
    async (at, lost, noise, positions) => {
      const text = CLEAN.slice(0, at) + noise + CLEAN.slice(at + lost);
      const read = await readText(text, positions ? BY_POSITION : {}).catch((error) => error);
      expect(read instanceof InputError || Array.isArray(read.rows)).toBe(true);
    },
  );
  await fc.assert(property);
});
