import type { Cause, Read } from "../../evidence/read.ts";
import { type Attempt, type Failure, failureOf, NO_FAILURES } from "../../evidence/rows.ts";
import { Unanswered } from "../../github/ask.ts";
import type { Api } from "./api.ts";
import { extentOf, withGaps } from "./history.ts";
import { failedOnTheirOwn, isNamed, type Job, jobsOf, ranIn } from "./jobs.ts";
import { wordsOf } from "./logs.ts";
import { outcomeOf, type Run } from "./run.ts";

/** The item of a run that failed without a failed job, such as one whose workflow file is invalid. */
export const WHOLE_RUN = "(whole run)";

const NO_START = "The workflow could not start (startup_failure)";

/** One attempt for each attempt of a run. */
export async function runAttempts(api: Api, runs: Read<Run>, texts: boolean): Promise<Read<Attempt>> {
  const unread = new Set<string>();
  const failuresOf = async (run: Run): Promise<Failure[]> => {
    if (run.conclusion === "startup_failure") return [failureOf(WHOLE_RUN, NO_START)];
    const jobs = await jobsOf(api, run);
    if (jobs instanceof Unanswered) {
      unread.add(jobs.message);
      return [failureOf(null, null)];
    }
    const failed = failedOnTheirOwn(jobs);
    return failed.length > 0 ? failuresIn(api, failed, unread) : [failureOf(WHOLE_RUN, null)];
  };
  const rows = runs.rows.map(async (run) => {
    const attempt = attemptOf(api, run, run);
    return texts && attempt.outcome === "failed" ? { ...attempt, failures: await failuresOf(run) } : attempt;
  });
  return { ...runs, rows: await Promise.all(rows), notes: notesOn(unread) };
}

/** One attempt for each time that one of the named jobs ran. `seen` gathers the name of every job. */
export async function jobAttempts(
  api: Api,
  runs: Read<Run>,
  texts: boolean,
  names: readonly string[],
  seen: Set<string>,
): Promise<Read<Attempt>> {
  const unread = new Set<string>();
  const causes: Cause[] = [];
  const rows = runs.rows.map(async (run) => {
    const jobs = await jobsOf(api, run);
    if (jobs instanceof Unanswered) {
      causes.push({ span: extentOf(run), cause: jobs.message });
      return [];
    }
    for (const { name } of jobs) seen.add(name);
    const chosen = ranIn(run, jobs).filter((job) => names.some((name) => isNamed(job.name, name)));
    return Promise.all(
      chosen.map(async (job) => {
        const attempt = { ...attemptOf(api, run, job), item: job.name };
        if (!texts || attempt.outcome !== "failed") return attempt;
        return { ...attempt, failures: await failuresIn(api, [job], unread) };
      }),
    );
  });
  return withGaps({ ...runs, rows: (await Promise.all(rows)).flat(), notes: notesOn(unread) }, causes);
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

function failuresIn(api: Api, jobs: Job[], unread: Set<string>): Promise<Failure[]> {
  return Promise.all(
    jobs.map(async (job) => {
      const words = await wordsOf(api, job);
      if (words.unread) unread.add(words.unread);
      return failureOf(job.name, words.text);
    }),
  );
}

function notesOn(unread: Set<string>): string[] {
  return [...unread].map((cause) => `Some failures have no text, since their logs were not read: ${cause}.`);
}
