import * as z from "zod";
import { MINUTE, SECOND } from "../input/duration.ts";
import { type Ask, ifRefused, pagesOf, Unanswered } from "./ask.ts";
import { readPull } from "./pulls.ts";
import { instant } from "./shapes.ts";

/** Something that an issue's timeline offers as its fix. `at` is null until it is known to have landed. */
export type Candidate = ({ pr: number } | { commit: string }) & { at: number | null; how: "closed" | "references" };

/** A repository, and the way to ask about it. */
export type Place = { repo: string; ask: Ask };

const MOST_PAGES = 30;

const timeline = z.array(
  z.object({
    event: z.string().optional(),
    created_at: instant.optional(),
    commit_id: z.string().nullish(),
    commit_url: z.string().nullish(),
    source: z
      .object({
        issue: z
          .object({
            number: z.number(),
            state: z.string(),
            body: z.string().nullish(),
            repository_url: z.string(),
            pull_request: z.object({ merged_at: instant.nullish() }).optional(),
          })
          .optional(),
      })
      .optional(),
  }),
);

const pulls = z.array(z.object({ number: z.number(), merged_at: instant.nullable() }));
const commitShape = z.object({ sha: z.string(), commit: z.object({ committer: z.object({ date: instant }) }) });

const issueShape = z.object({ title: z.string(), body: z.string().nullish(), created_at: instant });

export type Issue = z.infer<typeof issueShape>;

export function readIssue(ask: Ask, number: number): Promise<Issue> {
  return ask("/issues/{number}", { number }, issueShape);
}

/**
 * The likeliest fixes of an issue in `code`, oldest first: what closed it, or else the merged pull requests that
 * reference it, or else the open ones, or else the commits. More than one means that the timeline cannot tell.
 */
export async function fixesOf(issue: Place, number: number, code: Place, now: number): Promise<Candidate[]> {
  const { rows, whole } = await pagesOf(issue.ask, "/issues/{number}/timeline", { number }, timeline, MOST_PAGES);
  if (!whole) throw new Unanswered("the issue's timeline is too long to read");
  const events = rows.filter(({ created_at = 0 }) => created_at <= now);
  const inCode = (url: string | null | undefined) =>
    `${url ?? `/repos/${issue.repo}`}/`.toLowerCase().includes(`/repos/${code.repo}/`.toLowerCase());
  const promise = new RegExp(`\\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\\s+\\S{0,200}(#|/issues/)${number}\\b`, "i");
  const sources = events.flatMap(({ source }) =>
    source?.issue?.pull_request && inCode(source.issue.repository_url) ? source.issue : [],
  );
  const linked = await Promise.all(
    [...new Map(sources.map((pull) => [pull.number, pull])).values()].map(async (pull) => {
      // A timeline need not say whether a pull request was merged.
      const told = pull.pull_request?.merged_at;
      const mergedAt =
        told === undefined && pull.state !== "open" ? (await readPull(code.ask, pull.number)).mergedAt : (told ?? null);
      const at = mergedAt !== null && mergedAt <= now ? mergedAt : null;
      const abandoned = mergedAt === null && pull.state !== "open";
      return { pr: pull.number, at, abandoned, promises: promise.test(pull.body ?? "") };
    }),
  );

  const last = events.findLast(({ event }) => event === "closed" || event === "reopened");
  const turned = last?.created_at ?? 0;
  if (last?.event === "closed") {
    const closer = linked.findLast(({ at }) => at !== null && Math.abs(turned - at) <= MINUTE);
    if (closer) return [{ pr: closer.pr, at: closer.at, how: "closed" }];
    if (last.commit_id && inCode(last.commit_url)) return [{ commit: last.commit_id, at: turned, how: "closed" }];
    if (events.some(({ event }) => event === "connected")) {
      // The timeline does not name a pull request that was linked by hand, but its merge closes the issue at once.
      const recent = await code
        .ask("/pulls", { state: "closed", sort: "updated", direction: "desc", per_page: 100 }, pulls)
        .catch(ifRefused(() => []));
      const merged = recent.filter(
        ({ merged_at }) => merged_at !== null && Math.abs(turned - merged_at) <= 10 * SECOND,
      );
      if (merged.length > 0) return merged.map((pull) => ({ pr: pull.number, at: pull.merged_at, how: "closed" }));
    }
  }

  const merged = linked.filter(({ at }) => at !== null).sort((a, b) => Number(a.at) - Number(b.at));
  // Reopening says that what was merged before it did not work.
  const fresh = merged.filter(({ at }) => last?.event !== "reopened" || Number(at) > turned);
  const open = linked.filter(({ at, abandoned }) => at === null && !abandoned);
  const promised = ({ promises }: { promises: boolean }) => promises;
  const best = [fresh.filter(promised), open.filter(promised), fresh, open, merged].find((some) => some.length > 0);
  if (best) return best.map(({ pr, at }) => ({ pr, at, how: "references" }));
  const commits = events.flatMap(({ commit_id, commit_url }) => (commit_id && inCode(commit_url) ? commit_id : []));
  return [...new Set(commits)].map((commit) => ({ commit, at: null, how: "references" }));
}

/** The commit that a hash or a tag names, and when it landed: by its pull request's merge, or else by its own date. */
export async function landingOf(ask: Ask, ref: string): Promise<{ commit: string; at: number; pr: number | null }> {
  const { sha, commit } = await ask("/commits/{ref}", { ref, per_page: 1 }, commitShape);
  const [first] = (await ask("/commits/{sha}/pulls", { sha }, pulls).catch(ifRefused(() => [])))
    .flatMap(({ number, merged_at }) => (merged_at === null ? [] : { pr: number, at: merged_at }))
    .sort((a, b) => a.at - b.at);
  return { commit: sha, ...(first ?? { at: commit.committer.date, pr: null }) };
}
