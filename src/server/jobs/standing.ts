import { standingPosts, summaryPosts } from "../../commands/incident/publish.ts";
import { type IssueRef, loadIncident } from "../../store/incidents.ts";
import { addPost, type PostLane } from "../../store/outbox.ts";
import type { Core } from "../core.ts";

/**
 * Queues an incident's status comment and summaries as the store has it now. Called within a transaction, it shows what
 * jobs in other lanes have committed too.
 */
export function queueStanding({ store, now }: Core, issue: IssueRef, postsOf = standingPosts): PostLane[] {
  const incident = loadIncident(store, issue);
  const posts = incident ? postsOf([{ issue, incident }], store) : [];
  return posts.map((post) => addPost(store, issue.repoId, post, now(), true));
}

export function queueSummaries(core: Core, issue: IssueRef): PostLane[] {
  return queueStanding(core, issue, summaryPosts);
}
