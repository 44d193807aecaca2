import * as z from "zod";
import { InputError } from "../input/error.ts";
import type { Keep } from "../store/kept.ts";
import { type Ask, askers, Unanswered, unanswered } from "./ask.ts";
import type { GitHub } from "./client.ts";
import { instant } from "./shapes.ts";

const MERGERS_BUDGET = 200;

const pull = z.object({
  title: z.string(),
  state: z.string(),
  merged_at: instant.nullable(),
  merge_commit_sha: z.string().nullish(),
  merged_by: z.object({ type: z.string() }).nullish(),
  base: z.object({ ref: z.string() }),
});

export async function readPull(ask: Ask, number: number) {
  const { title, state, merged_at, merge_commit_sha, merged_by, base } = await ask("/pulls/{number}", { number }, pull);
  // Until the merge, GitHub gives a test merge here, which no build will ever hold.
  const commit = merged_at === null ? null : (merge_commit_sha ?? null);
  return { title, open: state === "open", mergedAt: merged_at, commit, merger: merged_by?.type, base: base.ref };
}

/** `commit` is null until the pull request is merged, and when GitHub cannot say, which `unread` then explains. */
export async function fixOfPull(
  github: GitHub,
  repo: string,
  number: number,
): Promise<{ commit: string | null; mergedAt: number | null; title: string; unread?: string }> {
  const read = await readPull(askers(github, repo, 1).ask, number).catch(unanswered);
  if (!(read instanceof Unanswered)) return { commit: read.commit, mergedAt: read.mergedAt, title: read.title };
  if (read.status !== 404) return { commit: null, mergedAt: null, title: "", unread: read.message };
  throw new InputError(`${repo} has no pull request ${number} that I can read. Check --pr, or give --commit.`);
}

type Merger = "autonomous" | "operator";

/** Who merged each pull request, keyed `repo#number`. One that GitHub could not attribute is left out. */
export async function mergersOf(
  github: GitHub,
  pulls: readonly { repo: string; number: number }[],
  keep: Keep | null,
): Promise<Map<string, Merger>> {
  const mergers = new Map<string, Merger>();
  const unread = [...new Map(pulls.map((each) => [`${each.repo}#${each.number}`, each]))].filter(([key]) => {
    const kept = keep?.get<Merger>(`merger/${key}`);
    if (kept) mergers.set(key, kept);
    return !kept;
  });
  for (const repo of new Set(unread.map(([, each]) => each.repo))) {
    const { ask } = askers(github, repo, MERGERS_BUDGET);
    const own = unread.slice(0, MERGERS_BUDGET).filter(([, each]) => each.repo === repo);
    await Promise.all(
      own.map(async ([key, { number }]) => {
        const read = await readPull(ask, number).catch(unanswered);
        if (read instanceof Unanswered || !read.merger) return;
        mergers.set(key, read.merger === "Bot" ? "autonomous" : "operator");
        keep?.put(`merger/${key}`, mergers.get(key));
      }),
    );
  }
  return mergers;
}
