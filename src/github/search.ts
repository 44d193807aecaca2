import * as z from "zod";
import { PAGE } from "./ask.ts";
import type { GitHub } from "./client.ts";
import { statusOf } from "./repo.ts";

const issue = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  state_reason: z.string().nullish(),
  created_at: z.string(),
  closed_at: z.string().nullish(),
  repository_url: z.string(),
  pull_request: z.unknown().optional(),
});

const page = z.object({ total_count: z.number(), incomplete_results: z.boolean(), items: z.array(issue) });

export type FoundIssue = z.infer<typeof issue>;

/** With a `problem`, there may be more issues than those found. One that is `lasting` will not pass by waiting. */
export type Search = { issues: FoundIssue[]; problem: string | null; lasting: boolean };

const REFUSALS: Record<number, string> = {
  401: "GitHub rejected the token (401)",
  403: "GitHub refused the search (403), for its rate limit or a missing permission to read issues",
  422: "GitHub cannot search this repository (422); check its name and that the token may read it",
  429: "GitHub's search rate limit was reached (429)",
};

/**
 * The open and closed issues of one repository whose title or body holds all the terms of any one query. Queries go
 * one by one, since an OR can reach past the repository, and stop at a refusal, since GitHub allows 30 a minute.
 */
export async function searchIssues(github: GitHub, repo: string, queries: readonly string[][]): Promise<Search> {
  const found = new Map<number, FoundIssue>();
  const ours = `/repos/${repo}`.toLowerCase();
  let problem: string | null = null;
  let lasting = false;
  for (const terms of queries) {
    const q = `${terms.map((term) => `"${term}"`).join(" ")} repo:${repo} is:issue in:title,body`;
    try {
      const { data } = await github.request("GET /search/issues", { q, per_page: PAGE, request: { retries: 0 } });
      const { items, total_count, incomplete_results } = page.parse(data);
      for (const item of items)
        if (!item.pull_request && item.repository_url.toLowerCase().endsWith(ours)) found.set(item.number, item);
      if (incomplete_results) problem = "GitHub's search timed out and gave only some results";
      else if (total_count > items.length) {
        problem = `${total_count} issues hold these words, and only the best ${items.length} were read`;
        lasting = true;
      }
    } catch (error) {
      const status = statusOf(error);
      problem = REFUSALS[status ?? 0] ?? `GitHub gave no usable answer to the search${status ? ` (${status})` : ""}`;
      lasting ||= status === 401 || status === 422;
      break;
    }
  }
  return { issues: [...found.values()], problem, lasting };
}
