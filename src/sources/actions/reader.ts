import { type Read, unread } from "../../evidence/read.ts";
import type { Attempt, Receipt } from "../../evidence/rows.ts";
import { intersect, subtract } from "../../evidence/span.ts";
import { Unanswered, unanswered } from "../../github/ask.ts";
import { pickName } from "../../input/suggest.ts";
import { asOf, clip } from "../kept/layers.ts";
import { ATTEMPT } from "../kept/shapes.ts";
import type { Query, Selection } from "../source.ts";
import type { Api } from "./api.ts";
import { jobAttempts, runAttempts } from "./attempts.ts";
import { historyOf } from "./history.ts";
import { isNamed } from "./jobs.ts";
import { receiptsIn } from "./receipts.ts";
import type { Run } from "./run.ts";
import { readRepository, workflowNamed } from "./workflows.ts";

type Datasets = {
  attempts: (query: Query) => Promise<Read<Attempt>>;
  receipts: (query: Query) => Promise<Read<Receipt>>;
};

/** The datasets of one branch, with each workflow under its name, or under the spelling that was asked for. */
export async function datasetsOf(api: Api, selection: Selection): Promise<Datasets> {
  const repository = await readRepository(api).catch(unanswered);
  if (repository instanceof Unanswered) {
    const nothing = async ({ span }: Query) => unread<never>(span, repository.message);
    return { attempts: nothing, receipts: nothing };
  }
  const { workflows, defaultBranch } = repository;
  const branch = selection.branch ?? defaultBranch;
  const history = historyOf(api, repository, branch);
  const jobsSeen = new Set<string>();

  async function runsIn({ span, projects = [] }: Query): Promise<Read<Run>> {
    const past = intersect(span, { from: 0, to: api.now });
    if (!past) return unread(span, "it has not happened yet");
    const ids = projects.flatMap((typed) => workflowNamed(typed, workflows)?.id ?? []);
    const narrowed = ids.length > 0 && ids.length === projects.length;
    const read = await history({ span: past, ...(narrowed ? { projects: [...new Set(ids)] } : {}) });
    const names = new Map(workflows.map(({ id, name }) => [id, name]));
    for (const typed of projects) names.set(workflowNamed(typed, workflows)?.id ?? typed, typed);
    const named = (id: string) => names.get(id) ?? id;
    return {
      ...read,
      rows: read.rows
        .map((run) => ({ ...run, project: names.get(run.project) ?? run.path }))
        .filter(({ project }) => projects.length === 0 || projects.includes(project))
        // The newest evidence gets the budget first.
        .sort((a, b) => b.started - a.started),
      covered: read.covered.map((each) => ({
        ...each,
        projects: each.projects === "all" ? "all" : each.projects.map(named),
      })),
      causes: [
        ...read.causes,
        ...subtract(span, [past]).map((rest) => ({ span: rest, cause: "it has not happened yet" })),
      ],
    };
  }

  async function attempts(query: Query): Promise<Read<Attempt>> {
    const { span, texts = false } = query;
    const runs = await runsIn(query);
    const jobs = selection.job ?? [];
    const read = await (jobs.length > 0
      ? jobAttempts(api, runs, texts, jobs, jobsSeen)
      : runAttempts(api, runs, texts));
    const unseen = jobs.find((typed) => ![...jobsSeen].some((name) => isNamed(name, typed)));
    // Throws, with the nearest name.
    if (unseen && jobsSeen.size > 0 && read.causes.length === 0) pickName("job", unseen, [...jobsSeen]);
    const counted = `Counts every attempt of ${jobs.length > 0 ? "the chosen jobs" : "the workflow runs"} on ${branch}.`;
    const shown = { ...clip(read, span, ATTEMPT), notes: [counted, ...(read.notes ?? [])] };
    shown.rows.sort((a, b) => a.started - b.started);
    return api.replay ? asOf(shown, api.now, ATTEMPT) : shown;
  }

  async function receipts(query: Query): Promise<Read<Receipt>> {
    const { items, span } = query;
    const projects = items ? [...new Set(items.map(({ project }) => project))] : query.projects;
    if (items?.length === 0) return { rows: [], covered: [{ span, projects: "all" }], causes: [], serves: "all" };
    return receiptsIn(api, await runsIn({ span, ...(projects ? { projects } : {}) }), items);
  }

  return { attempts, receipts };
}
