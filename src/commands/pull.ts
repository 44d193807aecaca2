import { ACTIONS } from "../config/server.ts";
import type { Settings } from "../config/settings.ts";
import { InputError } from "../input/error.ts";
import { type Part, renderComment } from "../render/comment.ts";
import { type IssueRef, loadIncident } from "../store/incidents.ts";
import type { Context } from "./context.ts";
import { botContext } from "./incident/bot-context.ts";
import { MOST_LINKS } from "./incident/link.ts";
import { standingPosts } from "./incident/publish.ts";
import { type Draft, withEvents, withFacts } from "./incident/record.ts";
import { run as recordRollout } from "./incident/rollout.ts";
import type { Outcome, Post, Services } from "./job.ts";
import { findReferences } from "./references.ts";

export type Merge = { at: number; base: string; defaultBranch: string };

export type Pull = { number: number; title: string; body: string; merge: Merge | null };

/** `actor` wrote or merged the pull request, and is already known to be allowed. */
export type PullJob = { issue: IssueRef; pull: Pull; actor: string; settings: Settings; now: number };

/** Links a pull request to an open incident that it references and, if it was merged as the fix, takes up the rollout. */
export async function followPull({ issue, pull, ...occasion }: PullJob, services: Services): Promise<Outcome> {
  const store = await services.store();
  const incident = loadIncident(store, issue);
  const [inTitle = [], inBody = []] = [pull.title, pull.body].map((text) =>
    findReferences(text, issue.repo).filter(({ number }) => number === issue.number),
  );
  const references = [...inTitle, ...inBody];
  if (incident?.state !== "open" || incident.paused?.why === "deleted" || references.length === 0)
    return { records: [], posts: [] };

  const sources = new Set<string>();
  const context = botContext({ ...occasion, thread: { ...issue, isPull: false }, incident }, services, sources);
  const links = !incident.links.includes(pull.number) && incident.links.length < MOST_LINKS;
  let draft = withFacts({ incident, events: [] }, links ? [{ type: "linked", pr: pull.number }] : [], context);
  const parts: Part[] = [];
  const { merge } = pull;
  if (merge && references.some(({ fixes }) => fixes)) {
    const taken = await takeUp(draft, pull.number, merge, context);
    draft = taken.draft;
    parts.push(...taken.parts);
    // GitHub reads closing keywords in the description, and only for the default branch.
    if (inBody.some(({ fixes }) => fixes) && merge.base === merge.defaultBranch && !incident.outlivesIssue) {
      draft = withFacts(draft, [{ type: "issue_closed" }], context);
      parts.push({ template: "incident/continues", value: { merged: true, owner: incident.owner } });
    }
  }
  const marker = `merged:${pull.number}`;
  const posts: Post[] = standingPosts([{ issue, incident: draft.incident }], store);
  if (parts.length > 0) {
    const body = renderComment(marker, parts, occasion.settings.wording.footer);
    posts.unshift({ kind: "once", number: issue.number, marker, body, sources: [...sources] });
  }
  return { records: [{ issue, events: draft.events }], posts };
}

/** Records the rollout where the merge is the rollout, and otherwise offers the command. */
async function takeUp(draft: Draft, pr: number, merge: Merge, context: Context) {
  const { incident } = draft;
  if (incident.rollout && (incident.rollout.pr === pr || incident.rollout.at >= merge.at)) return { draft, parts: [] };
  const source = context.config.sources[incident.source ?? ""];
  const ownCode = (source?.code ?? context.repo)?.toLowerCase() === context.repo?.toLowerCase();
  const offer = (problem: string | null) => {
    const paste = ownCode ? `/recovery rollout --pr ${pr}` : "/recovery rollout";
    return { draft, parts: [{ template: "incident/merged", value: { pr, owner: incident.owner, problem, paste } }] };
  };
  const actions = source?.type === "github-actions" ? source : null;
  const watched = incident.branch ?? actions?.branch ?? merge.defaultBranch;
  if (!(actions || incident.source === ACTIONS) || !ownCode || merge.base !== watched) return offer(null);
  try {
    const result = await recordRollout(
      { args: [], flags: { pr, at: merge.at }, block: null },
      { ...context, incident },
    );
    return { draft: withEvents(draft, result.events ?? []), parts: [result] };
  } catch (error) {
    if (error instanceof InputError) return offer(error.message);
    throw error;
  }
}
