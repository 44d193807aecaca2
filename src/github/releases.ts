import * as z from "zod";
import { type Ask, PAGE, pagesOf, Unanswered, unanswered } from "./ask.ts";
import { commitsBetween } from "./commits.ts";

export type Ref = { name: string; sha: string };

const refs = z.array(z.object({ ref: z.string(), object: z.object({ sha: z.string() }) }));
const tags = z.array(z.object({ name: z.string(), commit: z.object({ sha: z.string() }) }));
const activity = z.array(z.object({ activity_type: z.string(), after: z.string() }));

const numbersOf = (name: string) => /\d+(?:\.\d+)*/.exec(name)?.[0] ?? "";
const byVersion = (a: Ref, b: Ref) => numbersOf(a.name).localeCompare(numbersOf(b.name), "en", { numeric: true });

/** The numbered release branches, oldest series first. */
export async function releaseBranches(ask: Ask): Promise<Ref[]> {
  return (await ask("/git/matching-refs/heads/release", {}, refs))
    .map(({ ref, object }) => ({ name: ref.replace("refs/heads/", ""), sha: object.sha }))
    .filter(({ name }) => /^releases?[/-]v?\d/.test(name))
    .sort(byVersion);
}

/** Lowest version first. */
export async function releaseTags(ask: Ask): Promise<Ref[]> {
  const { rows } = await pagesOf(ask, "/tags", {}, tags, 10);
  return rows
    .map(({ name, commit }) => ({ name, sha: commit.sha }))
    .reverse()
    .sort(byVersion);
}

/** The branches after the last whose series has a final tag. The first is the one to ship. */
export function candidatesAmong(branches: Ref[], tagged: Ref[]): Ref[] {
  const finals = tagged.filter(({ name }) => !/\d[-.]?[a-z]/i.test(name)).map(({ name }) => `${numbersOf(name)}.`);
  const shipped = branches.map(({ name }) => finals.some((final) => final.startsWith(`${numbersOf(name)}.`)));
  return branches.slice(shipped.lastIndexOf(true) + 1);
}

/** How a candidate has changed other than by taking single fixes; null if it is still frozen. */
export async function movementOf(ask: Ask, candidate: Ref, trunk: string): Promise<string | null> {
  const [own, log] = await Promise.all([
    commitsBetween(ask, trunk, candidate.sha, 3),
    ask("/activity", { ref: `refs/heads/${candidate.name}`, per_page: PAGE }, activity).catch(unanswered),
  ]);
  const events = log instanceof Unanswered ? [] : log;
  const [cut, ...recut] = events.filter((event) => event.activity_type === "branch_creation");
  if (recut.length > 0) return "it was cut again";
  if (events.some((event) => event.activity_type === "force_push")) return "it was force-pushed";
  const shas = new Set(own.commits.map(({ sha }) => sha));
  if (own.commits.some(({ parents: [, side] }) => side && !shas.has(side))) return `${trunk} was merged into it`;
  const taken = cut ? (await commitsBetween(ask, cut.after, candidate.sha, 1)).total_commits - own.total_commits : 0;
  return taken > 0 ? `it has followed ${trunk} since it was cut` : null;
}
