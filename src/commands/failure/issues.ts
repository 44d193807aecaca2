import type { Sought } from "../../evidence/sightings.ts";
import { detentMarkersIn, detentValuesOf } from "../../fingerprint/detent.ts";
import { shapeOf } from "../../fingerprint/fingerprint.ts";
import { resembles, searchWords } from "../../fingerprint/likeness.ts";
import { redact } from "../../fingerprint/redact.ts";
import { type FoundIssue, searchIssues } from "../../github/search.ts";
import { markerOf } from "../../render/comment.ts";
import type { Context } from "../context.ts";

/** What ties an issue to a failure, the surest first. */
const TIES = ["marker", "detent_marker", "fingerprint", "near_text"] as const;

export type Issues = {
  /** Only `complete` lets an empty list mean that there is none. */
  search: "complete" | "incomplete" | "not_searched";
  problem: string | null;
  /** Whether asking again would meet the same problem. */
  lasting: boolean;
  found: { number: number; title: string; state: string; closed_at: string | null; by: (typeof TIES)[number] }[];
};

/** With 30 letters at most to a word, this stays under the 256 characters of a query. */
const SEARCH_WORDS = 6;

export function issueMarker(fingerprint: string): string {
  return `fingerprint:${fingerprint}`;
}

function tieOf({ title, body }: FoundIssue, { fingerprint, text }: Sought, detentValues: readonly string[]) {
  const whole = `${title}\n${body ?? ""}`;
  if (whole.includes(markerOf(issueMarker(fingerprint)))) return "marker";
  if (detentMarkersIn(whole).some((value) => value === text || detentValues.includes(value))) return "detent_marker";
  if (whole.toLowerCase().includes(fingerprint)) return "fingerprint";
  // The bot's own issue about another fingerprint is about another failure, however alike the words.
  if (text === null || whole.includes(`recovery:${issueMarker("")}`)) return null;
  return resembles(shapeOf(whole), shapeOf(text)) ? "near_text" : null;
}

/** The issues about a failure, in the command's own repository. `pasted` is the log that its text came from. */
export async function findIssues(sought: Sought, pasted: string | null, context: Context): Promise<Issues> {
  const { repo, thread, now } = context;
  const github = repo === null ? null : await context.github();
  if (repo === null || github === null) {
    const problem = repo === null ? "give --repo owner/name and set GITHUB_TOKEN" : "set GITHUB_TOKEN";
    return { search: "not_searched", problem, lasting: true, found: [] };
  }
  const text = pasted ?? sought.text;
  const detentValues = text === null ? [] : detentValuesOf(text);
  const queries = [
    [sought.fingerprint],
    ...detentValues.map((value) => [value]),
    searchWords(sought.text ?? "", SEARCH_WORDS),
  ].filter((terms) => terms.length > 0);
  const { issues, problem, lasting } = await searchIssues(github, repo, queries);
  const found = issues.flatMap((issue) => {
    const { number, title, state, closed_at = null, created_at } = issue;
    const by = tieOf(issue, sought, detentValues);
    // The issue that asks is bound to quote the failure.
    const asking = number === thread?.number && (by === "fingerprint" || by === "near_text");
    if (by === null || asking || (context.replay && Date.parse(created_at) > now)) return [];
    return [{ number, title: redact(title), state, closed_at, by }] as const;
  });
  found.sort(
    (a, b) => TIES.indexOf(a.by) - TIES.indexOf(b.by) || b.state.localeCompare(a.state) || b.number - a.number,
  );
  return { search: problem === null ? "complete" : "incomplete", problem, lasting, found };
}
