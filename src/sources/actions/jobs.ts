import * as z from "zod";
import { ifRefused, PAGE, Unanswered, unanswered } from "../../github/ask.ts";
import { instant } from "../../github/shapes.ts";
import { MINUTE, SECOND } from "../../input/duration.ts";
import { type Api, once } from "./api.ts";
import { conclusion, outcomeOf, type Run } from "./run.ts";

const jobShape = z
  .object({
    id: z.number(),
    run_attempt: z.number().optional(),
    name: z.string(),
    status: z.string(),
    conclusion,
    created_at: instant.optional(),
    started_at: instant,
    completed_at: instant.nullable(),
    steps: z.array(z.object({ name: z.string(), conclusion: z.string().nullable() })).default([]),
  })
  .transform((job) => ({
    id: job.id,
    attempt: job.run_attempt,
    name: job.name,
    created: job.created_at ?? job.started_at,
    started: job.started_at,
    ended: job.status === "completed" ? Math.max(job.started_at, job.completed_at ?? 0) : null,
    conclusion: job.status === "completed" ? (job.conclusion ?? "neutral") : null,
    gathers: GATHERING.test(`${job.name} ${job.steps.find((step) => step.conclusion === "failure")?.name ?? ""}`),
  }));

export type Job = z.infer<typeof jobShape>;

const jobsShape = z.object({ total_count: z.number(), jobs: z.array(jobShape) });

const GATHERING =
  /(?<![a-z])(alls?|green|gate|required|status|results?|summary|conclusion|success|succeeded|passed|complete|done|finish|ok|needs)(?![a-z])/i;

/** The jobs of one attempt, or why they could not be read. */
export function jobsOf(api: Api, { id, attempt, ended }: Run): Promise<Job[] | Unanswered> {
  const list = async (path: string, choice: object) => {
    const jobs = new Map<number, Job>();
    for (let page = 1; ; page++) {
      const answer = await api.ask(path, { id, ...choice, per_page: PAGE, page }, jobsShape);
      for (const job of answer.jobs) jobs.set(job.id, job);
      if (jobs.size >= answer.total_count) return [...jobs.values()];
      if (jobs.size < page * PAGE) throw new Unanswered("GitHub's pages repeated or left out some jobs; ask again");
    }
  };
  const isOwn = (job: Job) => (job.attempt ? job.attempt === attempt : ended === null || job.started <= ended);
  const fromWholeRun = async () => (await list("/actions/runs/{id}/jobs", { filter: "all" })).filter(isOwn);
  const download = () => list("/actions/runs/{id}/attempts/{attempt}/jobs", { attempt }).catch(ifRefused(fromWholeRun));
  return (ended === null ? download() : once(api, `jobs/${id}/${attempt}`, download)).catch(unanswered);
}

/** A re-run of some jobs lists the others again, with their old times. */
export function ranIn(run: Run, jobs: Job[]): Job[] {
  return jobs.filter(({ started }) => run.attempt === 1 || started >= run.started);
}

/** The failed jobs, without a gate: a brief job that waits for the others and fails only because one of them did. */
export function failedOnTheirOwn(jobs: Job[]): Job[] {
  const failed = jobs.filter((job) => outcomeOf(job.conclusion) === "failed");
  const isGate = (job: Job) =>
    (job.ended ?? job.started) - job.started <= (job.gathers ? 2 * MINUTE : 5 * SECOND) &&
    failed.some((other) => other.started < job.started && other.ended !== null && other.ended <= job.created);
  return failed.filter((job) => !isGate(job));
}

/** `test` also means each `test (…)` of a matrix, and each `test / …` of a called workflow. */
export function isNamed(job: string, typed: string): boolean {
  const [name, wanted] = [job.toLowerCase(), typed.toLowerCase()];
  return name === wanted || name.startsWith(`${wanted} (`) || name.startsWith(`${wanted} / `);
}
