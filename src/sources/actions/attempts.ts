import type { Cause, Read } from "../../evidence/read.ts";
import { type Attempt, failureOf, NO_FAILURES } from "../../evidence/rows.ts";
import { Unanswered } from "../../github/ask.ts";
import type { Api } from "./api.ts";
import { extentOf, withGaps } from "./history.ts";
import { failedOnTheirOwn, isNamed, type Job, jobsOf, ranIn } from "./jobs.ts";
import { readLogs } from "./logs.ts";
import { outcomeOf, type Run } from "./run.ts";

/** The item of a run that failed without a failed job, such as one whose workflow file is invalid. */
export const WHOLE_RUN = "(whole run)";

const NO_START = "The workflow could not start (startup_failure)";

/** An attempt, and if its failures are wanted, the jobs that hold them. */
type Draft = { attempt: Attempt; failed?: Job[] | Unanswered };

/** One attempt for each attempt of a run. */
export async function runAttempts(api: Api, runs: Read<Run>, texts: boolean): Promise<Read<Attempt>> {
  const drafts = runs.rows.map(async (run): Promise<Draft> => {
    const attempt = attemptOf(api, run, run);
    if (!texts || attempt.outcome !== "failed") return { attempt };
    if (run.conclusion === "startup_failure")
      return { attempt: { ...attempt, failures: [failureOf(WHOLE_RUN, NO_START)] } };
    const jobs = await jobsOf(api, run);
    return { attempt, failed: jobs instanceof Unanswered ? jobs : failedOnTheirOwn(jobs) };
  });
  return withFailures(api, runs, await Promise.all(drafts));
}

/** One attempt for each time that one of the named jobs ran. `seen` gathers the name of every job. */
export async function jobAttempts(
  api: Api,
  runs: Read<Run>,
  texts: boolean,
  names: readonly string[],
  seen: Set<string>,
): Promise<Read<Attempt>> {
  const causes: Cause[] = [];
  const drafts = runs.rows.map(async (run): Promise<Draft[]> => {
    const jobs = await jobsOf(api, run);
    if (jobs instanceof Unanswered) {
      causes.push({ span: extentOf(run), cause: jobs.message });
      return [];
    }
    for (const { name } of jobs) seen.add(name);
    return ranIn(run, jobs)
      .filter((job) => names.some((name) => isNamed(job.name, name)))
      .map((job) => {
        const attempt = { ...attemptOf(api, run, job), item: job.name };
        return texts && attempt.outcome === "failed" ? { attempt, failed: [job] } : { attempt };
      });
  });
  return withGaps(await withFailures(api, runs, (await Promise.all(drafts)).flat()), causes);
}

function attemptOf(api: Api, run: Run, { started, ended, conclusion }: Run | Job): Attempt {
  const outcome = outcomeOf(conclusion);
  return {
    project: run.project,
    item: null,
    host: api.repo,
    run: String(run.id),
    started,
    ended: ended ?? Math.max(started, api.now),
    outcome,
    count: 1,
    build: { version: null, commit: run.head },
    class: outcome === "failed" || outcome === "other" ? conclusion : null,
    failures: NO_FAILURES,
  };
}

async function withFailures(api: Api, runs: Read<Run>, drafts: Draft[]): Promise<Read<Attempt>> {
  const logs = await readLogs(
    api,
    drafts.map(({ failed }) => (Array.isArray(failed) ? failed : [])),
  );
  const causes: Cause[] = [];
  const rows = drafts.map(({ attempt, failed }) => {
    if (!failed) return attempt;
    const unread =
      failed instanceof Unanswered ? [failed.message] : failed.flatMap((job) => logs.get(job)?.unread ?? []);
    for (const cause of new Set(unread)) causes.push({ span: extentOf(attempt), cause });
    if (failed instanceof Unanswered) return { ...attempt, failures: [failureOf(null, null)] };
    const failures = failed.map((job) => failureOf(job.name, logs.get(job)?.text));
    return { ...attempt, failures: failures.length > 0 ? failures : [failureOf(WHOLE_RUN, null)] };
  });
  const words = [...logs.values()];
  const reasons = new Set([...causes.map(({ cause }) => cause), ...words.flatMap(({ gone }) => gone ?? [])]);
  const notes = [...reasons].map((reason) => `Some failures have no text, since their logs were not read: ${reason}.`);
  // A few failures without text leave the counts whole. With no text at all, nothing can be followed.
  return withGaps({ ...runs, rows, notes }, words.some(({ text }) => text !== null) ? [] : causes);
}
