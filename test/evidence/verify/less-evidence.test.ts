import fc from "fast-check";
import { expect, test } from "vitest";
import { unread } from "../../../src/evidence/read.ts";
import { failureOf, LANDING_STAGES } from "../../../src/evidence/rows.ts";
import { subtract, within } from "../../../src/evidence/span.ts";
import { CLAIMS } from "../../../src/evidence/status.ts";
import { verify } from "../../../src/evidence/verify/verify.ts";
import { windowsOf } from "../../../src/evidence/windows.ts";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { seeded } from "../../support/random.ts";

const AT = Date.parse("2026-09-14T21:12:00Z");
const NOW = AT + 30 * HOUR;
const SPAN = { from: AT - 3 * DAY, to: NOW };
const HOSTS = ["a", "b"];

const inquiry = {
  source: "fleet",
  windows: windowsOf({ at: AT, window: DAY }, NOW),
  projects: ["api"],
  inferred: [],
  now: NOW,
  since: null,
  fingerprints: [],
  fix: { version: "2.0.0", commit: null, pr: null },
  claims: CLAIMS,
  stages: LANDING_STAGES,
  retired: [],
  awaited: [],
};

/** Two hosts, each with its own troubles after the rollout, so that losing one could flatter the other. */
function evidenceOf(seed) {
  const random = seeded(seed);
  const sometimes = (odds, value) => (random() < odds ? value : 0);
  const hosts = HOSTS.map((host) => {
    const [relapse, replaced, stuck, unaudited, old] = [
      sometimes(0.2, 0.02),
      sometimes(0.2, 0.5),
      sometimes(0.2, 0.9),
      sometimes(0.3, 1),
      sometimes(0.2, 1),
    ];
    const rows = { attempts: [], landings: [], receipts: [] };
    for (let at = SPAN.from; at < NOW - HOUR; at += 20 * MINUTE) {
      const retried = at >= AT && random() < 0.1;
      const item = `${host}${retried ? at - DAY : at}`;
      const after = at >= AT;
      const text =
        random() < (after ? relapse : at >= AT - DAY ? 0.6 : 0)
          ? "stall"
          : after && random() < replaced
            ? "disk full"
            : null;
      const build = { version: after && !old ? "2.0.0" : "1.0.0", commit: null };
      rows.attempts.push({
        project: "api",
        item,
        host,
        run: null,
        started: at,
        ended: at + MINUTE,
        outcome: text ? "failed" : "succeeded",
        count: 1,
        build,
        class: text,
        failures: text ? [failureOf(item, text)] : [],
      });
      if (text || (after && random() < stuck)) continue;
      rows.landings.push({ project: "api", item, at: at + MINUTE, by: "autonomous", observed: null });
      for (const stage of LANDING_STAGES) {
        const head = stage === "audit" && unaudited ? "ccccccc" : "bbbbbbb";
        rows.receipts.push({
          project: "api",
          item,
          stage,
          result: "passed",
          at: at + MINUTE,
          ref: "",
          scope: null,
          base: "aaaaaaa",
          head,
          build,
        });
      }
    }
    return { host, rows, build: rows.attempts.at(-1).build };
  });
  const reads = (dataset) =>
    hosts.map(({ host, rows }) => ({
      host,
      rows: rows[dataset],
      covered: [{ span: SPAN, projects: "all" }],
      causes: [],
      serves: ["api"],
    }));
  return {
    attempts: reads("attempts"),
    landings: reads("landings"),
    receipts: reads("receipts"),
    stays: null,
    holds: null,
    lookedFrom: SPAN.from,
    readbacks: hosts.map(({ host, build }) => ({
      target: host,
      projects: ["api"],
      answer: "answered",
      running: build,
      staged: null,
      observed: NOW,
      detail: "",
      custody: null,
    })),
    lineage: new Map(),
    trail: null,
  };
}

const loss = fc.record({
  host: fc.constantFrom(...HOSTS),
  dataset: fc.constantFrom("attempts", "landings", "receipts", "readbacks"),
  hours: fc.option(fc.tuple(fc.integer({ min: -72, max: 28 }), fc.integer({ min: 1, max: 100 }))),
});

function lose(evidence, { host, dataset, hours }) {
  const span = hours && { from: AT + hours[0] * HOUR, to: AT + (hours[0] + hours[1]) * HOUR };
  const less = (read) => {
    if (dataset === "readbacks") return { ...read, answer: "silent", running: null, observed: null };
    if (!span) return { host, ...unread(SPAN, "lost") };
    const covered = read.covered.flatMap((each) =>
      subtract(each.span, [span]).map((left) => ({ ...each, span: left })),
    );
    return { ...read, covered, rows: read.rows.filter((row) => !within(span, row.started ?? row.at)) };
  };
  return {
    ...evidence,
    [dataset]: evidence[dataset].map((read) => ((read.host ?? read.target) === host ? less(read) : read)),
  };
}

test("taking evidence away never turns a claim to verified", () => {
  const seen = new Set();
  fc.assert(
    fc.property(fc.nat(), fc.array(loss, { minLength: 1, maxLength: 3 }), (seed, losses) => {
      const whole = evidenceOf(seed);
      const [full, partial] = [whole, losses.reduce(lose, whole)].map(
        (evidence) => verify(inquiry, evidence).projects[0],
      );
      for (const name of CLAIMS) {
        seen.add(`${name} ${full.claims[name].status === "verified"}`);
        if (partial.claims[name].status === "verified")
          expect(full.claims[name], name).toMatchObject({ status: "verified" });
      }
      expect(partial.recovered && !full.recovered).toBe(false);
    }),
    { numRuns: 400 },
  );
  expect(seen.size, "each claim was seen both verified and not").toBe(2 * CLAIMS.length);
});
