import type { Lineage } from "../evidence/fix.ts";
import type { Keep } from "../store/kept.ts";
import { type Ask, askers, PAGE, unanswered } from "./ask.ts";
import type { GitHub } from "./client.ts";
import { commitsBetween } from "./commits.ts";
import { type History, lineageIn, tell } from "./reverts.ts";

const BUDGET = 150;
const MOST_PAGES = 50;
const HASH = /^[0-9a-f]{7,64}$/i;

/** How each of `commits` stands to the fix. Quickest when they come in order of time, either way. */
export async function lineageOf(
  github: GitHub,
  repo: string,
  fixCommit: string,
  commits: string[],
  keep: Keep | null,
): Promise<Map<string, Lineage>> {
  const { ask } = askers(github, repo, BUDGET);
  const keyOf = (commit: string) => `lineage/${repo}/${fixCommit}/${commit}`.toLowerCase();
  const known = (commit: string) => (commit === fixCommit ? "descendant" : keep?.get<Lineage>(keyOf(commit)));
  const answers = new Map<string, Lineage>(commits.map((commit) => [commit, known(commit) ?? "unknown"]));
  let open = [...answers.keys()].filter((commit) => answers.get(commit) === "unknown");
  // The two ends of a branch settle everything between them.
  for (let head = open.pop(); head !== undefined; head = open.reverse().pop()) {
    const settled = await settle(ask, fixCommit, head, open).catch((error) => void unanswered(error));
    for (const [commit, lineage] of settled ?? []) {
      answers.set(commit, lineage);
      if (HASH.test(fixCommit) && HASH.test(commit)) keep?.put(keyOf(commit), lineage);
    }
    open = open.filter((commit) => !settled?.has(commit));
  }
  return answers;
}

export function holdsFix(lineage: Lineage | undefined): boolean {
  return lineage === "descendant" || lineage === "cherry-pick";
}

/** The lineage of `head`, and of those `others` that its history shows too. */
async function settle(ask: Ask, fix: string, head: string, others: string[]): Promise<Map<string, Lineage>> {
  const later = await commitsBetween(ask, fix, head, MOST_PAGES);
  if (later.status === "identical") return new Map([[head, "descendant"]]);
  if (later.status === "behind") {
    const older = others.length > later.behind_by / PAGE + 1 ? await olderThan(ask, fix, head) : [];
    return new Map([head, ...among(others, older).keys()].map((commit) => [commit, "absent"]));
  }
  const commits = new Map(later.commits.map((commit) => [commit.sha, tell(commit)]));
  // An unread commit could be the revert.
  if (commits.size < later.total_commits) return new Map();
  const history: History = { fix: tell(later.base_commit), parts: [], commits };
  const [mainline, side] = history.fix.parents;
  if (mainline && side && [...commits.values()].some(({ picked, undoes }) => picked.length + undoes.length > 0)) {
    const merged = await commitsBetween(ask, mainline, side, MOST_PAGES);
    history.parts = merged.commits.filter(({ parents }) => parents.length < 2).map(tell);
  }
  const parents = new Set(later.commits.flatMap((commit) => commit.parents));
  const tip = later.commits.find(({ sha }) => !parents.has(sha))?.sha ?? head;
  const heads = among(others, [history.fix.sha, ...commits.keys()]).set(head, tip);
  return new Map([...heads].map(([commit, sha]) => [commit, lineageIn(history, sha)]));
}

async function olderThan(ask: Ask, fix: string, head: string): Promise<string[]> {
  const earlier = await commitsBetween(ask, head, fix, MOST_PAGES).catch((error) => void unanswered(error));

  return earlier?.commits.flatMap((commit) => commit.parents) ?? [];
}

/** The full hash of each of `commits`, which may be abbreviated, that is one of `shas`. */
function among(commits: string[], shas: string[]): Map<string, string> {
  const byStart = new Map(shas.map((sha) => [sha.slice(0, 7), sha]));
  return new Map(
    commits.flatMap((commit) => {
      const sha = byStart.get(commit.slice(0, 7).toLowerCase());
      return sha?.startsWith(commit.toLowerCase()) ? [[commit, sha]] : [];
    }),
  );
}
