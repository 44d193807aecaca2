import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { coverageOf } from "../../../src/evidence/coverage.ts";
import { failureOf } from "../../../src/evidence/rows.ts";
import { DAY, HOUR } from "../../../src/input/duration.ts";
import { keepSpan, withPinned } from "../../../src/sources/kept/pinned.ts";
import { keptReader } from "../../../src/sources/kept/remote.ts";
import { applyKept, bufferedKeep, expireKept } from "../../../src/store/kept.ts";
import { openStore } from "../../../src/store/open.ts";
import { scratch } from "../../support/terminal.ts";

const START = Date.parse("2026-09-01T00:00:00Z");
const hours = (from, to) => ({ from: START + from * HOUR, to: START + to * HOUR });
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const statusOf = (read, span, projects) => coverageOf([{ ...read, host: "far" }], [span], projects).status;

function attempt(from, length, project = "api", outcome = "failed") {
  const { from: started, to: ended } = hours(from, from + length);
  const failures = outcome === "failed" ? [failureOf(null, "disk full")] : [];
  return { project, item: null, host: "far", started, ended, outcome, count: 1, class: null, failures };
}

/** A reader of `rows` as they stand at `now`, which knows nothing before `from` and notes what it is asked. */
function remote(rows, { now = START + 99 * DAY, from = 0, asked = [] } = {}) {
  async function attempts({ span, projects, texts }) {
    asked.push(span);
    const known = { from: Math.max(from, span.from), to: Math.min(now, span.to) };
    return {
      rows: rows
        .map((row) => (row.ended > now ? { ...row, ended: now, outcome: "active", failures: [] } : row))
        .filter(({ started, ended }) => started < known.to && (started >= known.from || ended > known.from))
        .filter(({ project }) => projects?.includes(project) ?? true)
        .map((row) => (texts ? row : { ...row, failures: [] })),
      covered: known.from < known.to ? [{ span: known, projects: projects ?? "all" }] : [],
      causes: [],
      serves: ["api", "web"],
    };
  }
  return { host: "far", read: { attempts } };
}

const memory = () => openStore(join(scratch(), "state.db"));
const around = (keep, now = START + 99 * DAY, replay = false) => ({ now, replay, keep: async () => keep });
const keeping = { identity: "https://far.example", settlesAfter: HOUR };

describe("a kept reader", () => {
  test("answers as its source does, whatever was asked before and whichever writes were lost", async () => {
    const hour = (most) => fc.integer({ min: 0, max: most });
    const project = fc.constantFrom("api", "web");
    const row = fc.tuple(hour(20), fc.constantFrom(0, 1, 30), project).map(([at, ...rest]) => attempt(at * 4, ...rest));
    const step = fc.record({
      span: fc.tuple(hour(80), hour(50)).map(([from, length]) => hours(from, from + length + 1)),
      projects: fc.option(fc.tuple(project), { nil: undefined, freq: 2 }),
      texts: fc.boolean(),
      wait: hour(30),
      lost: hour(3),
    });
    const store = memory();
    await fc.assert(
      fc.asyncProperty(fc.array(row, { maxLength: 40, size: "max" }), fc.array(step), async (rows, steps) => {
        store.exec("delete from kept");
        let now = START + 40 * HOUR;
        for (const { wait, lost, ...query } of steps) {
          now += wait * HOUR;
          const [keep, source] = [bufferedKeep(store), remote(rows, { now })];
          const got = await keptReader(source, keeping, around(keep, now)).read.attempts(query);
          const wanted = await source.read.attempts(query);
          const asked = got.rows.filter(({ project: name }) => query.projects?.includes(name) ?? true);
          expect(sorted(asked)).toEqual(sorted(wanted.rows));
          expect(statusOf(got, query.span, query.projects)).toBe(statusOf(wanted, query.span, query.projects));
          applyKept(
            store,
            keep.takeWrites().filter((_, index) => index % 4 !== lost),
            now,
          );
        }
      }),
      { numRuns: 300 },
    );
  });

  test("downloads only what it lacks, and keeps what a failed read did get", async () => {
    const [keep, asked, rows] = [bufferedKeep(memory()), [], [attempt(1, 1), attempt(30, 1)]];
    const read = (span, from, identity = keeping.identity) =>
      keptReader(remote(rows, { asked, from }), { ...keeping, identity }, around(keep)).read.attempts({ span });
    expect(statusOf(await read(hours(0, 48), START + 20 * HOUR), hours(0, 48))).toBe("partial");
    expect((await read(hours(0, 60))).rows).toHaveLength(2);
    await read(hours(5, 55));
    await read(hours(5, 6), 0, "https://another.example");
    expect(asked).toEqual([hours(0, 48), hours(48, 60), hours(0, 20), hours(5, 6)]);
  });

  test("derives a fingerprint from the kept text, and shows a replay only its past", async () => {
    const stale = { ...attempt(1, 4), failures: [{ item: null, text: "disk full", fingerprint: "fp-older-masks" }] };
    const [keep, query] = [bufferedKeep(memory()), { span: hours(0, 24), texts: true }];
    await keptReader(remote([stale, attempt(9, 1)]), keeping, around(keep)).read.attempts(query);
    const again = (...clock) =>
      keptReader(remote([], { now: START }), keeping, around(keep, ...clock)).read.attempts(query);
    expect((await again()).rows[0].failures).toEqual([failureOf(null, "disk full")]);
    expect(await again(START + 3 * HOUR, true)).toMatchObject({
      rows: [{ outcome: "active", ended: START + 3 * HOUR, failures: [] }],
      covered: [{ span: hours(0, 3) }],
    });
  });
});

describe("a pinned span", () => {
  const rows = [attempt(1, 1), attempt(1, 1), attempt(9, 4), attempt(20, 1, "web")];
  const query = { span: hours(0, 24), texts: true };
  const sourceOf = (reader, surroundings, place = "alpha.db") =>
    withPinned({ name: "fleet", readers: [reader] }, () => place, surroundings);
  const pruned = remote(rows, { from: START + 10 * HOUR });

  test("answers for what the source has pruned since, outlasts expiry, and counts nothing twice", async () => {
    const store = memory();
    const keep = bufferedKeep(store);
    expect(await keepSpan(sourceOf(remote(rows), around(keep)), query.span, undefined, keep)).toEqual([]);
    applyKept(store, keep.takeWrites(), START);
    expireKept(store, Number.MAX_SAFE_INTEGER, 100);
    const read = await sourceOf(pruned, around(keep)).readers[0].read.attempts(query);
    expect([sorted(read.rows), statusOf(read, query.span)]).toEqual([sorted(rows), "complete"]);
    expect(read.notes).toEqual([expect.stringContaining("kept at the rollout")]);
    const moved = await sourceOf(pruned, around(keep), "other.db").readers[0].read.attempts(query);
    expect(statusOf(moved, query.span)).toBe("partial");
  });

  test("vouches only for the projects that were pinned, and names a host that was not pinned in full", async () => {
    const keep = bufferedKeep(memory());
    await keepSpan(sourceOf(remote(rows), around(keep)), query.span, ["api"], keep);
    const read = await sourceOf(pruned, around(keep)).readers[0].read.attempts(query);
    expect([["api"], ["web"]].map((names) => statusOf(read, query.span, names))).toEqual(["complete", "partial"]);
    expect(await keepSpan(sourceOf(pruned, around(keep)), query.span, ["web"], keep)).toEqual(["far"]);
  });

  test("leaves the store shut while the source covers the span, and does without one", async () => {
    let opened = 0;
    const shut = { ...around(null), keep: () => Promise.reject(new Error(`opened ${++opened}`)) };
    await sourceOf(remote(rows), shut).readers[0].read.attempts(query);
    expect(opened).toBe(0);
    expect(await sourceOf(pruned, shut).readers[0].read.attempts(query)).toEqual(await pruned.read.attempts(query));
  });
});
