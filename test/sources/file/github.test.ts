import { expect, test } from "vitest";
import { isWordless } from "../../../src/evidence/onset.ts";
import { readText } from "./read.ts";

const at = (hour) => `2026-09-14T${String(hour).padStart(2, "0")}:00:00Z`;
const common = { head_branch: "main", head_sha: "abc1234", status: "completed", conclusion: "success", run_attempt: 1 };
const run = (id, more) => ({
  id,
  name: "CI",
  event: "push",
  ...common,
  created_at: at(id),
  run_started_at: at(id),
  updated_at: at(id + 1),
  ...more,
});
const job = (id, more) => ({
  id,
  run_id: 1,
  workflow_name: "CI",
  name: "test",
  ...common,
  created_at: at(1),
  started_at: at(1),
  completed_at: at(2),
  steps: [{ name: "Check out", conclusion: "success", started_at: at(1) }],
  ...more,
});
const read = (value, selection = {}) => readText(JSON.stringify(value), {}, { selection });
const outcomes = ({ rows }) => rows.toSorted((a, b) => a.started - b.started).map((row) => row.outcome);

test("pages of runs need no flags, and a run on two pages counts once", async () => {
  const pages = [
    [run(3, { conclusion: null }), run(2, { conclusion: null })],
    [run(2, { conclusion: "timed_out" }), run(1)],
    [],
  ];
  const found = await readText(pages.map((runs) => JSON.stringify({ total_count: 3, workflow_runs: runs })).join(""));
  expect(outcomes(found)).toEqual(["succeeded", "failed", "active"]);
  expect(found.rows[1]).toMatchObject({
    project: "CI",
    item: "CI",
    run: "2",
    class: "timed_out",
    build: { commit: "abc1234" },
  });
});

test("gh run list needs no flags, and names a project after its workflow", async () => {
  const listed = { databaseId: 5, name: "Bump x", workflowName: "CI", conclusion: "failure", createdAt: at(1) };
  const found = await read([listed, { ...listed, databaseId: 6, conclusion: "", startedAt: "0001-01-01T00:00:00Z" }]);
  expect(found.brief).toEqual([`CI ${at(1)} failed`, `CI ${at(1)} active`]);
  expect(found.notes).toContain("The export names no branches, so every row is counted.");
});

test("the default branch is counted, without a fork's pull request from a branch of that name", async () => {
  const runs = [run(1), run(2, { head_branch: "fix" }), run(3, { event: "pull_request" })];
  expect(await read(runs)).toMatchObject({
    brief: [`CI ${at(1)} succeeded`],
    notes: [expect.stringMatching(/branch main is counted.*\(2\)/)],
  });
  expect((await read(runs, { branch: "fix" })).brief).toEqual([`CI ${at(2)} succeeded`]);
  expect((await read([...runs, run(4, { head_branch: "dev", event: "schedule" })])).brief).toEqual([
    `CI ${at(4)} succeeded`,
  ]);
  await expect(read(runs, { branch: "mian" })).rejects.toThrow(/Did you mean main/);
});

test("a run that was re-run green does not hide its first attempt", async () => {
  const again = run(1, { run_attempt: 2, run_started_at: at(5), updated_at: at(6) });
  expect(outcomes(await read([again]))).toEqual(["other", "succeeded"]);
  expect(outcomes(await read([again, run(1, { conclusion: "failure" })]))).toEqual(["failed", "succeeded"]);
});

test("a re-run whose earlier attempt is missing may hide the failure, in an export of runs or of jobs", async () => {
  for (const row of [run(1, { run_attempt: 2 }), job(1, { run_attempt: 2 })]) {
    expect((await read([row])).rows.some(isWordless)).toBe(true);
    expect((await read([{ ...row, run_attempt: 1 }])).rows.some(isWordless)).toBe(false);
  }
});

test("a job counts once for each time that it ran, and --job chooses among them", async () => {
  const steps = [{ name: "Run tests", conclusion: "failure" }];
  const again = { run_attempt: 2, created_at: at(5) };
  const jobs = [
    job(1, { conclusion: "failure", steps }),
    job(2, { name: "lint" }),
    job(3, { ...again, started_at: at(5), completed_at: at(6) }),
    job(4, { ...again, name: "lint" }),
  ];
  const found = await read({ total_count: 4, jobs });
  expect(found.rows.map(({ item, run, outcome, class: kind }) => [item, run, outcome, kind])).toEqual([
    ["test", "1", "failed", "Run tests"],
    ["lint", "1", "succeeded", null],
    ["test", "1", "succeeded", null],
  ]);
  expect((await read(jobs, { job: ["Lint"] })).rows).toHaveLength(1);
  expect((await read(jobs.slice(2))).notes.join()).toMatch(/lacks 1 of the attempts.*filter=all/);
  await expect(read([run(1)], { job: ["test"] })).rejects.toThrow(/--job needs an export of jobs/);
});
