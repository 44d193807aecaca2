import { posix } from "node:path";
import * as z from "zod";
import { ifRefused, pagesOf, unanswered } from "../../github/ask.ts";
import { instant } from "../../github/shapes.ts";
import { pickName } from "../../input/suggest.ts";
import type { Api } from "./api.ts";

export type Workflow = { id: string; name: string; path: string; created: number };

export type Repository = { defaultBranch: string; workflows: Workflow[] };

const repositoryShape = z.object({ default_branch: z.string() });

const workflowsShape = z
  .object({ workflows: z.array(z.object({ id: z.number(), name: z.string(), path: z.string(), created_at: instant })) })
  .transform((page) => page.workflows);

/** The workflows that some runs belong to, under the name of each one's latest run. */
const ranShape = z
  .object({
    workflow_runs: z.array(z.object({ workflow_id: z.number(), name: z.string().nullish(), path: z.string() })),
  })
  .transform((page) =>
    page.workflow_runs.map(({ workflow_id: id, name, path }) => ({ id, name: name ?? path, path, created_at: 0 })),
  );

async function listWorkflows({ ask }: Api) {
  const ofLatestRuns = async () => {
    const { rows } = await pagesOf(ask, "/actions/runs", { exclude_pull_requests: true }, ranShape, 3);
    return { rows: [...new Map(rows.reverse().map((row) => [row.id, row])).values()] };
  };
  return pagesOf(ask, "/actions/workflows", {}, workflowsShape, 20).catch(ifRefused(ofLatestRuns));
}

/** Names come from here, since a run's own name can differ every time. While GitHub is down, the last answer serves. */
export async function readRepository(api: Api): Promise<Repository> {
  const key = `${api.prefix}repository`;
  const kept = api.keep.get<Repository & { readAt: number }>(key);
  if (kept?.readAt === api.now) return kept;
  try {
    const [{ default_branch }, { rows }] = await Promise.all([api.ask("", {}, repositoryShape), listWorkflows(api)]);
    const workflows = rows.map(({ id, name, path, created_at }) => {
      const shared = rows.some((other) => other.id !== id && other.name.toLowerCase() === name.toLowerCase());
      return { id: String(id), name: shared ? `${name} (${posix.basename(path)})` : name, path, created: created_at };
    });
    api.keep.put(key, { defaultBranch: default_branch, workflows, readAt: api.now });
    return { defaultBranch: default_branch, workflows };
  } catch (error) {
    const failure = unanswered(error);
    if (!kept) throw failure;
    return kept;
  }
}

/** The workflow that a project's name or file means. Null for a deleted one, whose runs go by its path. */
export function workflowNamed(typed: string, workflows: Workflow[]): Workflow | null {
  const byFile = workflows.find(({ path }) => path === typed || posix.basename(path) === typed);
  if (byFile || typed.startsWith(".github/workflows/")) return byFile ?? null;
  const names = workflows.map(({ name }) => name);
  return workflows[names.indexOf(pickName("workflow", typed, names))] ?? null;
}
