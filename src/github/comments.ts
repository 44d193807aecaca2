import type { GitHub } from "./client.ts";
import { repoParams } from "./repo.ts";

type Written = { id: number; body?: string | null; user?: { login: string } | null };

/** Who wrote it, and a body whose first line is its marker. */
type Wanted = { author: string; body: string };

/** Anyone can type a marker, so only the author's own count. A failed page throws: it is never "not there". */
async function findMarked(pages: AsyncIterable<{ data: Written[] }>, wanted: Wanted): Promise<Written | null> {
  const firstLine = (body: Written["body"]) => body?.split(/\r?\n/, 1)[0];
  for await (const { data } of pages) {
    const found = data.find(
      ({ user, body }) => user?.login === wanted.author && firstLine(body) === firstLine(wanted.body),
    );
    if (found) return found;
  }
  return null;
}

export function findComment(github: GitHub, repo: string, number: number, wanted: Wanted) {
  const query = { ...repoParams(repo), issue_number: number, per_page: 100 };
  return findMarked(github.paginate.iterator(github.rest.issues.listComments, query), wanted);
}

/** Lists the issues changed since a time, because the search index can lag behind a new one. */
export function findIssue(github: GitHub, repo: string, since: number, wanted: Wanted) {
  const query = { ...repoParams(repo), state: "all", since: new Date(since).toISOString(), per_page: 100 } as const;
  return findMarked(github.paginate.iterator(github.rest.issues.listForRepo, query), wanted);
}
