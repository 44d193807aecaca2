import fc from "fast-check";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/server.ts";
import { DAY, MINUTE } from "../../src/input/duration.ts";
import { sum } from "../../src/reports/totals.ts";
import { diagnosisReads } from "../../src/sources/detent/diagnosis/reads.ts";
import { openHistory } from "../../src/sources/detent/history.ts";
import { at, fleet, NOW, START } from "./fleet.ts";

const span = { from: START, to: START + DAY };
const tokens = fc.option(fc.nat(1000), { freq: 3 });
const attempt = fc.record({
  project: fc.constantFrom("api", "web"),
  minute: fc.integer({ min: -60, max: 23 * 60 }),
  state: fc.constantFrom("success", "failure"),
  metrics: tokens,
  // A session names its attempt or is named by it, or both; `resumes` names the previous attempt's session.
  sessions: fc.array(fc.record({ total: tokens, names: fc.boolean() }), { maxLength: 2 }),
  resumes: fc.boolean(),
});

/** Writes the attempts, and gives those of the span with what each one's sessions recorded. */
function write(history, attempts) {
  let owned = null;
  return attempts
    .toSorted((a, b) => a.minute - b.minute)
    .flatMap(({ project, minute, state, metrics, sessions, resumes }) => {
      const started = at(0, minute);
      const metrics_json = metrics === null ? {} : { total_tokens: metrics };
      const id = history.attempt({ project, started, ended: started + 2 * MINUTE, state, metrics_json });
      const ids = sessions.map(({ total, names }) =>
        history.session({ project, started, total, attempt: names ? id : null }),
      );
      history.set("work_attempts", id, "detent_session_id", ids.at(-1) ?? (resumes ? owned : null));
      if (sessions.at(-1)?.names) owned = ids.at(-1);
      const own = sessions.filter(({ names }, index) => names || index === sessions.length - 1);
      const known = own.filter(({ total }) => total !== null);
      const recorded = known.length ? sum(known, ({ total }) => total) : null;
      return minute < 0 ? [] : [{ project, state, metrics, sessions: own.length, recorded }];
    });
}

function totals(rows) {
  const found = {};
  for (const { project, state, count = 1, sessions, recorded, metrics } of rows) {
    const key = [project, state, sessions > 0, recorded === null, metrics === null].join(" ");
    found[key] = [count, sessions, recorded, metrics].map((value, index) => (found[key]?.[index] ?? 0) + value);
  }
  return found;
}

async function check(attempts) {
  let expected;
  const { config } = fleet({
    a(history) {
      expected = history.db.transaction(() => write(history, attempts))();
    },
  });
  const host = loadConfig(config).sources.fleet.hosts.a;
  const { attemptTokens } = diagnosisReads(openHistory("a", host, { now: NOW, replay: false, progress() {} }), host);
  const [whole, summed] = [await attemptTokens({ span }), await attemptTokens({ span, sums: ["state", "metrics"] })];
  expect(totals(whole.rows)).toEqual(totals(expected));
  expect(totals(summed.rows)).toEqual(totals(expected));
  return [whole.rows.length, summed.rows.length];
}

test("attempts give the same totals one by one and summed, each session counting for one attempt", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(attempt, { maxLength: 30, size: "max" }), async (attempts) => {
      await check(attempts);
    }),
    { numRuns: 40 },
  );
});

test("so do enough attempts to be read in parts", async () => {
  const [whole, summed] = await check(fc.sample(attempt, 28_000));
  expect(whole).toBeGreaterThan(25_000);
  expect(summed).toBeLessThan(whole);
});

test("a start that cannot be read is a gap, not a part of a sum", async () => {
  const { json } = fleet({
    a({ spend, set }) {
      const ids = [1, 2, 3].map((hour) => spend({ started: at(hour), total: 10 }));
      set("work_attempts", ids[1], "started_at", "2026-09-14T02:61:00Z");
    },
  });
  expect(await json("token-sources")).toMatchObject({
    rows: [{ attempts: 2, sum_pe_tokens: 20 }],
    coverage: { gaps: [{ cause: "a work_attempts row has a started_at that cannot be read" }] },
  });
});

test("ids that jump by billions change no total", async () => {
  const { json } = fleet({
    a({ attempt, session, db }) {
      session({ started: at(1), total: 10, attempt: attempt({ started: at(1) }) });
      const id = attempt({ id: 1e10, started: at(2) });
      db.exec("insert into codex_sessions (id) values (20000000000)");
      session({ started: at(2), total: 5, attempt: id });
    },
  });
  expect((await json("token-sources")).rows).toMatchObject([{ attempts: 2, sum_pe_tokens: 15 }]);
});

test("a lane move that is backdated into the window changes no total", async () => {
  const { json } = fleet({
    a({ spend, lane }) {
      spend({ started: at(1), total: 10 });
      for (let move = 0; move < 20; move++) lane({ item: "api#1", at: at(2), lane: "Todo" });
      lane({ item: "api#1", at: at(0), lane: "Todo", status: "exited", finished_at: at(1) });
    },
  });
  expect((await json("token-sources")).rows).toMatchObject([{ sum_pe_tokens: 10 }]);
  expect((await json("cache")).rows).toMatchObject([{ sessions: 1 }]);
});
