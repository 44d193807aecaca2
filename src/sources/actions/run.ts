import * as z from "zod";
import type { Outcome } from "../../evidence/rows.ts";
import { instant } from "../../github/shapes.ts";

const OUTCOMES = {
  success: "succeeded",
  failure: "failed",
  timed_out: "failed",
  startup_failure: "failed",
  cancelled: "other",
  skipped: "other",
  neutral: "other",
  action_required: "other",
  stale: "other",
} as const satisfies Record<string, Outcome>;

type Conclusion = keyof typeof OUTCOMES;

export const conclusion = z.enum(Object.keys(OUTCOMES) as Conclusion[]).nullable();

export function outcomeOf(concluded: Conclusion | null): Outcome {
  return concluded === null ? "active" : OUTCOMES[concluded];
}

const repository = z.object({ full_name: z.string() }).nullish();

export const runShape = z
  .object({
    id: z.number(),
    run_attempt: z.int().min(1).max(1000).default(1),
    workflow_id: z.number(),
    path: z.string(),
    event: z.string(),
    status: z.string().nullable(),
    // One odd run must not cost its whole page.
    conclusion: conclusion.optional().catch(undefined),
    head_branch: z.string().nullish(),
    head_sha: z.string(),
    created_at: instant,
    run_started_at: instant.nullish(),
    updated_at: instant,
    repository,
    head_repository: repository,
  })
  .transform((run) => {
    const started = run.run_started_at ?? run.created_at;
    const done = run.status === "completed";
    const pull = run.event.startsWith("pull_request");
    const sameRepository = run.head_repository?.full_name === run.repository?.full_name;
    return {
      id: run.id,
      attempt: run.run_attempt,
      /** The workflow's id, which outlasts its name. */
      project: String(run.workflow_id),
      path: run.path,
      branch: run.head_branch,
      head: run.head_sha,
      origin: pull ? (sameRepository ? "pull request" : "fork") : "branch",
      created: run.created_at,
      started,
      ended: done ? Math.max(started, run.updated_at) : null,
      conclusion: done ? (run.conclusion ?? "neutral") : null,
      understood: !done || run.conclusion !== undefined,
    } as const;
  });

/** One attempt of a workflow run. */
export type Run = z.infer<typeof runShape>;
