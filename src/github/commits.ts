import * as z from "zod";
import { type Ask, PAGE } from "./ask.ts";

export type Commit = { sha: string; parents: string[]; message: string };

const commit = z
  .object({
    sha: z.string(),
    parents: z.array(z.object({ sha: z.string() })),
    commit: z.object({ message: z.string() }),
  })
  .transform(
    (each): Commit => ({ sha: each.sha, parents: each.parents.map(({ sha }) => sha), message: each.commit.message }),
  );

const comparison = z.object({
  status: z.enum(["ahead", "behind", "diverged", "identical"]),
  behind_by: z.number(),
  total_commits: z.number(),
  base_commit: commit,
  commits: z.array(commit),
});

/** `git log base..head`. It has all of `total_commits` only if they fit in `pages`; otherwise just the first page. */
export async function commitsBetween(ask: Ask, base: string, head: string, pages: number) {
  const page = (number: number) =>
    ask("/compare/{basehead}", { basehead: `${base}...${head}`, per_page: PAGE, page: number }, comparison);
  const first = await page(1);
  const needed = Math.ceil(first.total_commits / PAGE);
  const rest = await Promise.all(Array.from({ length: needed > pages ? 0 : needed - 1 }, (_, at) => page(at + 2)));
  return { ...first, commits: [first, ...rest].flatMap((each) => each.commits) };
}
