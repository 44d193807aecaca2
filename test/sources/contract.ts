import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { TERMINAL_FLAGS } from "../../src/cli/flags.ts";
import { runInSession } from "../../src/cli/session.ts";
import { coverageOf, hostsWithGaps } from "../../src/evidence/coverage.ts";
import { within } from "../../src/evidence/span.ts";
import { DAY, HOUR, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { readAll } from "../../src/sources/read.ts";
import { openDesk } from "../support/desk.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";
import { HISTORY, SECRET, tableOf } from "./contract-history.ts";

const { from, at, now, projects, attempts } = HISTORY;
const BEFORE = { from: at - DAY, to: at };
const AFTER = { from: at, to: at + DAY };
const COMPARE = ["compare", "--at", iso(at), "--window", "24h"];

/** A configuration file with one source, named `history`. */
export function configured(source) {
  const path = join(scratch(), "recovery.yml");
  writeFileSync(path, JSON.stringify({ sources: { history: source } }));
  return path;
}

/**
 * What every source must do. `serve(history)` makes `HISTORY` available and gives:
 * - `source`: its configuration; `broken`: that of one which cannot be read;
 * - optionally `env` (a `RECOVERY_DB` in it is shared by every check), `repo` (for `--repo`) and `stop()`.
 *
 * `traits` says what its data cannot show: `clock: "finished"` for counters, and `ends`, `texts` or `classes: false`.
 */
export function sourceContract(title, serve, traits = {}) {
  const { clock = "started", ends = true, texts = true, classes = true } = traits;
  const timeOf = (attempt) => (clock === "started" ? attempt.started : attempt.ended);
  const wanted = (span) => attempts.filter((attempt) => within(span, timeOf(attempt)));

  describe(`the contract of a source: ${title}`, () => {
    let served = {};
    beforeAll(async () => {
      served = await serve(HISTORY);
      for (const [name, value] of Object.entries(served.env ?? {})) vi.stubEnv(name, value);
    }, 120_000);
    afterAll(async () => {
      vi.unstubAllEnvs();
      await served.stop?.();
    });

    async function read(query, { source = served.source, replay } = {}) {
      const flags = { config: configured(source), repo: served.repo, now: replay };
      const terminal = { env: { RECOVERY_DB: join(scratch(), "state.db"), ...served.env }, now: () => now };
      const reading = async (_, context) => ({
        value: await readAll(await context.source("history"), "attempts", query),
      });
      const command = { flags: TERMINAL_FLAGS, load: async () => ({ run: reading }) };
      const reads = (await runInSession(command, { flags }, replay ?? now, [], terminal)).result.value;
      return { reads, rows: reads.flatMap((each) => each.rows) };
    }

    function run(command, words, source = served.source) {
      const scope = [
        "--config",
        configured(source),
        "--source",
        "history",
        ...(served.repo ? ["--repo", served.repo] : []),
      ];
      return command([...words, ...scope], { env: served.env, now });
    }

    test("spans are half-open, and an attempt belongs to the one in which it started", async () => {
      for (const span of [BEFORE, AFTER, { from: at - HOUR, to: at + HOUR }]) {
        const { reads, rows } = await read({ span });
        expect(counts(rows.filter((row) => within(span, row.started)))).toEqual(counts(wanted(span)));
        expect(rows.filter((row) => row.started >= span.to)).toEqual([]);
        expect(coverageOf(reads, [span])).toMatchObject({ status: "complete", gaps: [] });
      }
    });

    test(
      ends ? "what began earlier is there while it holds a slot" : "an end that it cannot tell is null",
      async () => {
        const { rows } = await read({ span: AFTER });
        if (!ends) return expect(new Set(rows.map((row) => row.ended))).toEqual(new Set([null]));
        const times = (list) => list.map(({ project, started, ended }) => `${project} ${started} ${ended}`).sort();
        expect(times(rows)).toEqual(times(attempts.filter(({ started, ended }) => started < AFTER.to && ended > at)));
      },
    );

    test("coverage does not reach back before the history", async () => {
      const span = { from: from - 500 * DAY, to: from - 499 * DAY };
      const { reads, rows } = await read({ span });
      expect(rows).toEqual([]);
      for (const project of projects) expect(hostsWithGaps(reads, project, [span])).not.toEqual([]);
      for (const gap of coverageOf(reads, [span]).gaps) expect(gap.cause).not.toBe("the source did not cover it");
    });

    test("coverage does not reach beyond now", async () => {
      const { reads } = await read({ span: { from: now - HOUR, to: now + DAY } });
      const reached = reads.flatMap(({ covered }) => covered.map(({ span }) => span.to));
      expect(Math.max(...reached)).toBeGreaterThan(now - HOUR);
      expect(Math.max(...reached)).toBeLessThanOrEqual(now);
    });

    test("failures are read only when asked for, and their texts are redacted", async () => {
      const span = { from: at - 2 * HOUR, to: at };
      expect((await read({ span })).rows.flatMap((row) => row.failures)).toEqual([]);
      const { reads, rows } = await read({ span, texts: true });
      const failed = rows.filter((row) => row.outcome === "failed");
      expect(JSON.stringify(reads)).not.toContain(SECRET);
      expect(failed.length).toBeGreaterThan(0);
      for (const { failures } of failed) {
        expect(failures).toHaveLength(1);
        if (texts) expect(failures[0].fingerprint).toMatch(/^fp-/);
        if (texts) expect(failures[0].text).toContain("push failed: status 504");
      }
    });

    test("a replay ignores later rows, and what ended later was still active", async () => {
      const replay = at + 6 * HOUR + 5 * MINUTE;
      const span = { from: at, to: replay };
      const { reads, rows } = await read({ span: AFTER }, { replay });
      const then = wanted(span).map((each) => (each.ended > replay ? { ...each, outcome: "active" } : each));
      expect(counts(rows.filter((row) => row.started >= at))).toEqual(counts(then));
      expect(rows.filter((row) => row.ended > replay)).toEqual([]);
      expect(reads.flatMap(({ covered }) => covered).filter((each) => each.span.to > replay)).toEqual([]);
      expect(coverageOf(reads, [span]).status).toBe("complete");
    });

    test("a source that cannot be read is a gap with its cause, and gives no verdict", async () => {
      const { status, out } = await run(recovery, [...COMPARE, "--json"], served.broken);
      expect(status).toBe(0);
      const { coverage, projects: rows } = JSON.parse(out);
      expect(coverage.status).not.toBe("complete");
      expect(coverage.gaps.filter((gap) => gap.cause !== "the source did not cover it")).not.toEqual([]);
      expect(rows.filter((row) => row.verdict !== "unknown")).toEqual([]);
    });

    test("compare gives the history's counts, and the verdicts that it gets everywhere", async () => {
      const result = await run(recoveryJson, COMPARE);
      expect(result.coverage).toMatchObject({ status: "complete" });
      expect(result.projects.map((row) => row.project).sort()).toEqual(projects.toSorted());
      for (const row of result.projects) {
        for (const [side, span] of Object.entries({ before: BEFORE, after: AFTER })) {
          const own = wanted(span).filter((attempt) => attempt.project === row.project);
          const [succeeded, failed, other] = ["succeeded", "failed", "other"].map(
            (outcome) => own.filter((attempt) => attempt.outcome === outcome).length,
          );
          expect(row[side]).toMatchObject({ attempts: own.length, succeeded, failed, other });
          if (classes) expect(row[side].failure_classes).toEqual(failed ? { runner_error: failed } : {});
        }
      }
      const path = join(scratch(), "history.json");
      writeFileSync(path, JSON.stringify(tableOf(HISTORY)));
      const plain = await recoveryJson([...COMPARE, "--source", path], { now });
      expect(verdicts(result)).toEqual(verdicts(plain));
      expect(verdicts(result)).toMatchObject({ repaired: "improved", regressed: "worse" });
    });

    test("verify tells the repaired project from the one that regressed", async () => {
      const result = await run(recoveryJson, ["verify", ...COMPARE.slice(1)]);
      const of = (name) => result.projects.find(({ project }) => project === name);
      expect(of("repaired").claims.healthy.status).toBe("verified");
      expect(of("regressed")).toMatchObject({ recovered: false, claims: { healthy: { status: "refuted" } } });
      expect(result.recovered).toBe(false);
    });

    test(
      texts ? "match counts a failure by its text" : "match does not claim that a failure never occurred",
      async () => {
        const { seen } = await run(recoveryJson, ["match", `push failed: status 504 with token ${SECRET}`]);
        const failed = attempts.filter(({ outcome }) => outcome === "failed");
        expect(seen?.count ?? null).toBe(texts ? failed.length : null);
      },
    );

    test("a watch's round gives the same verdicts", async () => {
      const config = configured({ ...served.source, repos: ["acme/ops"] });
      const { RECOVERY_DB: store, GITHUB_API_URL: github } = served.env ?? {};
      const desk = openDesk(scratch(), { now: now - 30 * MINUTE, config, store }, github);
      await desk.say(`/recovery rollout --source history --at ${iso(at)} --window 24h\n/recovery watch 20m`);
      desk.now = now;
      await desk.round();
      const { checkedAt, verification } = desk.incident().verdict;
      expect(checkedAt).toBe(now);
      expect(verdicts(verification)).toMatchObject({ repaired: "improved", regressed: "worse" });
    });
  });
}

function verdicts(result) {
  return Object.fromEntries(result.projects.map(({ project, verdict }) => [project, verdict]));
}

/** Attempts by project and outcome. */
export function counts(rows) {
  const sums = {};
  for (const { project, outcome, count = 1 } of rows)
    sums[`${project} ${outcome}`] = (sums[`${project} ${outcome}`] ?? 0) + count;
  return sums;
}
