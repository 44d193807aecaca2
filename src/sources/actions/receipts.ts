import type { Cause, Read } from "../../evidence/read.ts";
import type { Item, Receipt } from "../../evidence/rows.ts";
import { Unanswered } from "../../github/ask.ts";
import type { Api } from "./api.ts";
import { WHOLE_RUN } from "./attempts.ts";
import { extentOf, withGaps } from "./history.ts";
import { type Job, jobsOf, ranIn } from "./jobs.ts";
import { outcomeOf, type Run } from "./run.ts";

const RESULTS = { succeeded: "passed", failed: "failed", active: "running", other: null } as const;
const LARGEST_BATCH = 16;

/**
 * How `items`, or without them all jobs, fared in `runs`, which come newest first. Each run's jobs cost a request, so
 * once every item has passed, older runs that did not fail are left out: they could only repeat that.
 */
export async function receiptsIn(
  api: Api,
  runs: Read<Run>,
  items: readonly Item[] | undefined,
): Promise<Read<Receipt>> {
  const rows: Receipt[] = [];
  const causes: Cause[] = [];
  const follow = async (project: string) => {
    const wanted = items?.filter((each) => each.project === project).map(({ item }) => item);
    const unproven = new Set(wanted);
    const read = async (run: Run) => {
      const jobs = await jobsOf(api, run);
      if (jobs instanceof Unanswered) return void causes.push({ span: extentOf(run), cause: jobs.message });
      const ran = ranIn(run, jobs);
      const chosen = wanted ? [...ran, { ...run, name: WHOLE_RUN }].filter(({ name }) => wanted.includes(name)) : ran;
      for (const job of chosen) {
        rows.push(...receiptOf(api, run, job));
        // A re-run may be of a head from before the fix.
        if (job.conclusion === "success" && run.attempt === 1) unproven.delete(job.name);
      }
    };
    const left = runs.rows.filter((run) => run.project === project && run.conclusion !== "skipped");
    for (let size = 1; left.length > 0 && unproven.size > 0; size = Math.min(size * 2, LARGEST_BATCH)) {
      await Promise.all(left.splice(0, size).map(read));
    }
    await Promise.all(left.filter((run) => !wanted || outcomeOf(run.conclusion) === "failed").map(read));
  };
  await Promise.all([...new Set((items ?? runs.rows).map(({ project }) => project))].map(follow));
  return withGaps({ ...runs, rows: rows.sort((a, b) => a.at - b.at) }, causes);
}

/** A skipped or cancelled job shows nothing either way. */
function receiptOf(api: Api, run: Run, job: Pick<Job, "name" | "started" | "ended" | "conclusion">): Receipt[] {
  const ended = job.ended === null || (api.replay && job.ended > api.now) ? null : job.ended;
  const result = ended === null ? "running" : RESULTS[outcomeOf(job.conclusion)];
  if (result === null || job.conclusion === "skipped" || (api.replay && job.started >= api.now)) return [];
  return [
    {
      project: run.project,
      item: job.name,
      stage: "job",
      result,
      at: ended ?? job.started,
      ref: `${api.repo}: run ${run.id}${run.attempt > 1 ? `, attempt ${run.attempt}` : ""}`,
      scope: job.name,
      base: null,
      head: run.head,
      build: { version: null, commit: run.head },
    },
  ];
}
