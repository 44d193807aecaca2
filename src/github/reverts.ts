import type { Lineage } from "../evidence/fix.ts";
import type { Commit } from "./commits.ts";

/** A commit with what its message says. A name is a short hash, a `#number` or a `"title`. */
type Told = Commit & { picked: string[]; names: string[]; undoes: string[] };

/** The fix, the commits that it merged in if it is a merge, and the commits that its own history lacks. */
export type History = { fix: Told; parts: Told[]; commits: Map<string, Told> };

const OWN_NUMBER = /\s*\((#\d+)\)$/;

const hashName = (sha: string) => sha.slice(0, 7).toLowerCase();
const titleName = (subject: string) => `"${subject.replace(OWN_NUMBER, "")}`;
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1] ?? "");

export function tell(commit: Commit): Told {
  const [subject = "", ...body] = commit.message.split("\n").flatMap((line) => line.trim() || []);
  const merged = /^Merge pull request (#\d+)/.exec(subject)?.[1];
  const number = merged ?? OWN_NUMBER.exec(subject)?.[1];
  const picked = found(commit.message, /^[\s*]{0,8}\(cherry picked from commit ([0-9a-f]{7,64})\)/gim).map(hashName);
  const names = [hashName(commit.sha), titleName(merged ? (body[0] ?? subject) : subject), ...picked];
  return { ...commit, picked, names: number ? [...names, number] : names, undoes: undoneBy(subject, commit.message) };
}

/** Git names the commit; GitHub's Revert button names the pull request; a squash may leave only the title. */
function undoneBy(subject: string, message: string): string[] {
  const target = /^revert\b(?:\([^)]*\))?[:\s]*"?(.*?)"?$/i.exec(subject.replace(OWN_NUMBER, ""))?.[1] ?? "";
  const unquoted = target.includes('"') || /^revert\s+"/i.test(subject) ? "" : target;
  const named = [
    ...found(message, /\breverts commit\s+([0-9a-f]{7,64})\b/gi).map(hashName),
    ...found(message, /^Reverts (?:[\w.-]+\/[\w.-]+)?(#\d+)/gim),
    ...found(subject, /^Merge pull request #\d+ from \S+?\/revert-(\d+)-/g).map((number) => `#${number}`),
    ...found(target, /\((#\d+)\)$/g),
    ...found(unquoted, /(#\d+|\b[0-9a-f]{7,64}\b)/g).map((name) => (name.startsWith("#") ? name : hashName(name))),
  ];
  return named.length > 0 || target === "" ? named : [titleName(target)];
}

/** The known ancestors of `head` and itself, each before its parents. */
function ancestry(head: string | undefined, { fix, commits }: History): Told[] {
  const order: Told[] = [];
  const seen = new Set<string>();
  const stack: (string | Told)[] = head === undefined ? [] : [head];
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next !== "string") order.push(next);
    else if (!seen.has(next)) {
      seen.add(next);
      const commit = next === fix.sha ? fix : commits.get(next);
      if (commit) stack.push(commit, ...[...commit.parents].reverse());
    }
  }
  return order.reverse();
}

/** The commits that carry the fix. Picking only some of a merge's commits carries nothing. */
function copiesIn(line: Told[], { fix, parts }: History): Told[] {
  const picksOf = (original: Told) => line.filter(({ picked }) => picked.includes(hashName(original.sha)));
  const partPicks = parts.map(picksOf);
  const piecemeal = partPicks.every((picks) => picks.length > 0) ? partPicks.flat() : [];
  return [...line.filter((commit) => commit === fix), ...picksOf(fix), ...piecemeal];
}

function mergedInBy(merge: Told, history: History): Told[] {
  if (merge.parents.length < 2) return [];
  const had = new Set(ancestry(merge.parents[0], history));
  return ancestry(merge.sha, history).filter((commit) => !had.has(commit));
}

/** Walks back from `head`: the newest copy of the fix stands, unless a revert that itself stands has undone it. */
export function lineageIn(history: History, head: string): Lineage {
  const line = ancestry(head, history);
  const copies = copiesIn(line, history);
  const undone = new Set<string>();
  for (const commit of line) {
    if (copies.includes(commit)) {
      const names = [history.fix, ...history.parts, ...copies].flatMap((each) => each.names);
      if (names.some((name) => undone.has(name))) return "reverted";
      return copies.includes(history.fix) ? "descendant" : "cherry-pick";
    }
    const hits = commit.names.filter((name) => undone.has(name));
    // Titles repeat, so one means only the nearest commit that bears it.
    for (const name of hits) if (name.startsWith('"')) undone.delete(name);
    const lost = hits.length > 0 ? mergedInBy(commit, history).map(({ sha }) => hashName(sha)) : commit.undoes;
    for (const name of lost) undone.add(name);
  }
  return "absent";
}
