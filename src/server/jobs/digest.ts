import type { Post } from "../../commands/job.ts";
import { renderComment } from "../../render/comment.ts";
import { type Digest, digestOf } from "../../store/digests.ts";
import type { Job } from "../../store/inbox.ts";
import { nextDigest } from "../digests.ts";
import { type MakeKind, NOTHING } from "./kind.ts";
import { visit } from "./visit.ts";

function failure({ payload }: Job<Digest>, problem: string): Post {
  const marker = `digest:${payload.dueAt}`;
  const body = renderComment(marker, [{ template: "incident/digest-failed", value: { problem } }]);
  return { kind: "once", number: payload.issue, marker, body, sources: [] };
}

export const digestJobs: MakeKind<Digest> = (core) => ({
  events: [],
  admit: () => [],

  async run(job, tools) {
    const { store, now } = core;
    const { issue, timing, dueAt } = job.payload;
    const visited = await visit(core, job, tools);
    const present = digestOf(store, job.repoId);
    if (!visited || present?.timing !== timing) return NOTHING;
    const next = nextDigest(present, now());
    const problem = typeof next === "string" ? next : visited.problem;
    if (problem) return { records: [], posts: [failure(job, problem)] };
    const { repository, settings } = visited;
    const thread = { repoId: repository.id, repo: repository.name, number: settings.digest?.issue ?? issue };
    return tools.task("runDigest", { issue: thread, marker: `digest:${dueAt}`, settings, now: now() });
  },

  setAside: async (job, reason) => [
    failure(job, `I set it aside, because ${reason}. Choose fewer reports, or look for ${job.key} in the app's log.`),
  ],
});
