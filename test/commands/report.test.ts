import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { renderComment } from "../../src/render/comment.ts";
import { REPORT_NAMES } from "../../src/reports/catalog.ts";
import { REPORT_SCHEMAS } from "../../src/reports/schemas.ts";
import { hostReader } from "../../src/sources/detent/source.ts";
import { at, fleet, logFile, NOW, START } from "../reports/fleet.ts";
import { openDesk } from "../support/desk.ts";
import { recovery, scratch } from "../support/terminal.ts";

const blocks =
  (reasons, hour = 1) =>
  ({ lane }) =>
    reasons.map((reason) => lane({ item: "api#1", at: at(hour), lane: "Blocked", reason }));

test("alone it lists every report, and so does the manual", async () => {
  const { out } = await recovery(["report"]);
  const manual = readFileSync(new URL("../../docs/reports.md", import.meta.url), "utf8");
  for (const name of REPORT_NAMES) {
    expect(out).toMatch(new RegExp(`\\? +${name}$`, "m"));
    expect(manual).toContain(`| \`${name}\` |`);
  }
});

test.each([
  [["concurency"], /Did you mean concurrency\?.*transcripts/],
  [["blocked", "--project", "apo"], /Did you mean api/],
  [["blocked", "--host", "c"], /no host "c"/],
  [["blocked", "--from", iso(at(5)), "--to", iso(at(4))], /not before its end/],
  [["blocked", "--at", iso(at(5)), "--to", iso(at(9))], /cannot go with --from or --to/],
  [["blocked", "--window", "500d"], /at most 400d/],
  [["blocked", "--csv", "--json"], /Keep one/],
  [["blocked", "--log", "x.log"], /reads no log/],
  [["transcripts"], /logs\.transcripts/],
  [["transcripts", "--log", "nowhere"], /no file or folder nowhere/],
  [["latency"], /detent-hub/],
])("%j is refused with its remedy", async (words, message) => {
  const { status, err } = await fleet({ a: () => {} }).text(...words);
  expect([status, err]).toEqual([2, expect.stringMatching(message)]);
});

test("the default window is the last 24 full hours, and no window is open", async () => {
  const { json } = fleet({ a: blocks(["x"]) });
  expect(await json("blocked", "--project", "API")).toMatchObject({
    window: { from: iso(START), to: iso(START + DAY) },
    source: "fleet",
    hosts: ["a"],
    projects: ["api"],
    coverage: { status: "complete" },
    rows: [{ blocked_entries: 1 }],
  });
  expect((await json("blocked", "--from", iso(START), "--to", iso(NOW + DAY))).window.to).toBe(iso(NOW));
});

test("--at sets equal spans side by side, even while the after window is open", async () => {
  const { json, text } = fleet({
    a: (host) =>
      [blocks(["early"], 1), blocks(["x", "x", "x"], 15), blocks(["x", "new"], 21)].map((write) => write(host)),
  });
  const flags = ["--at", iso(at(18)), "--window", "24h"];
  const { rows, windows } = await json("blocked", ...flags);
  expect(windows).toMatchObject({ closed: false, counted: { before: { from: iso(at(11, 50)) } } });
  expect(rows.map((row) => `${row.window} ${row.recovery_reason}`)).toEqual(["before x", "after new", "after x"]);
  expect((await text("blocked", ...flags)).out).toMatch(/api +x +3 → 1 .*\napi +new +– → 1/);
});

test("a host with a gap in one window is left out of both", async () => {
  const { json } = fleet({
    a: blocks(["x"], 10),
    b: (host) => {
      host.db.exec(`update scheduler_decisions set decision_at = '${iso(at(11))}'`);
      blocks(["x", "x"], 13)(host);
    },
  });
  const report = await json("blocked", "--at", iso(at(12)), "--window", "6h");
  expect(report).toMatchObject({ rows: [{ window: "before" }], coverage: { status: "partial" } });
  expect(report.notes.join()).toMatch(/Left out of both windows.*: b\./);
});

test("a table or column that an older Detent lacks is named, and its host gives no half answer", async () => {
  const older = ({ db, session }) => [session({ started: at(1), total: 5 }), db.exec("drop table usage_events")];
  const alone = fleet({ a: older });
  expect(await alone.json("usage-equivalence")).toMatchObject({
    answer: expect.stringMatching(/unavailable.*no table usage_events/),
    coverage: { status: "unavailable" },
    rows: [],
  });
  expect(await alone.text("usage-equivalence", "--csv")).toMatchObject({ status: 2, out: "" });
  const mixed = await fleet({ a: older, b: ({ session }) => session({ started: at(1), total: 5 }) }).json(
    "usage-equivalence",
  );
  expect(mixed).toMatchObject({
    hosts: ["b"],
    coverage: { status: "partial" },
    rows: [{ phase_rows: 1, phase_without_usage: 0 }],
  });
  const laneless = fleet({ a: ({ db }) => db.exec("alter table work_attempts drop column lane") });
  expect((await laneless.json("lanes")).answer).toContain("column work_attempts.lane");
});

test("CSV cells stay text, and each row says what it covers", async () => {
  const reasons = ["=1+1\nmore", "@SUM(A1)", 'plain, "quoted"'];
  const { out } = await fleet({ a: blocks(reasons) }).text("blocked", "--csv");
  const { data } = Papa.parse(out, { header: true, skipEmptyLines: true });
  expect(data.map((row) => row.recovery_reason)).toEqual(["'=1+1\nmore", "'@SUM(A1)", 'plain, "quoted"']);
  expect(data[0]).toMatchObject({ blocked_entries: "1", window_from: iso(START), coverage: "complete" });
});

test("a host without the log is a gap, and a typed log needs its host", async () => {
  const validation = logFile([{ at: iso(at(1)) }]);
  const { json, text } = fleet({ a: () => {}, b: () => {} }, { hosts: { a: { logs: { validation } } } });
  expect((await json("validation-lock")).coverage.gaps).toContainEqual(
    expect.objectContaining({ host: "b", cause: "no logs.validation is configured for it" }),
  );
  expect((await text("validation-lock", "--source", "fleet", "--log", validation)).err).toContain("--host: a, b");
  expect((await json("validation-lock", "--host", "b", "--log", validation)).rows).toMatchObject([
    { host: "b", legacy_records: 1 },
  ]);
});

test("a long report fits a comment, with a narrow table first and outside text defused", async () => {
  const { json } = fleet({ a: blocks(Array.from({ length: 3000 }, (_, index) => `@someone | reason ${index}`)) });
  const body = renderComment("reply:1", [{ template: "report", value: await json("blocked") }]);
  expect(body).toMatch(/\| Project \| Reason \| Entries \|\n\|---\|---\|--:\|\n(\|.*\n){12}\n<details>/);
  expect(body).toMatch(/\d+ more rows did not fit/);
  expect(body).toContain("Coverage: complete");
  expect(body).not.toContain("@someone");
});

test("comments get every database report, a chart, and no way to name a path", async () => {
  const folder = scratch();
  const desk = openDesk(folder, { now: NOW, rollout: NOW - 30 * HOUR, days: 3 });
  for (const name of REPORT_NAMES.filter(
    (each) => !["latency", "github-timing", "validation-lock", "transcripts"].includes(each),
  )) {
    for (const flags of ["", "--at 30h ago"])
      expect(await desk.say(`/recovery report ${name} ${flags}`), name).toContain("coverage (complete)");
  }
  expect(await desk.say("/recovery report concurrency")).toContain("xychart-beta");
  expect(await desk.say("/recovery report transcripts --log sessions")).toContain("no flag of report named");

  const { read } = hostReader("studio", { db: `${folder}/studio.db` }, { now: NOW, replay: false, progress: () => {} });
  for (const [dataset, schema] of Object.entries(REPORT_SCHEMAS)) {
    const { rows = [] } = (await read[dataset]?.({ span: { from: START - DAY, to: NOW } })) ?? {};
    expect(
      rows.map((row) => schema.parse(row)),
      dataset,
    ).toEqual(rows);
  }
});
