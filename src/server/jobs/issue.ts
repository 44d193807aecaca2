import { randomUUID } from "node:crypto";
import * as z from "zod";
import { summaryPosts } from "../../commands/incident/publish.ts";
import { ACTIONS } from "../../config/server.ts";
import { stamp } from "../../incident/events.ts";
import { sourcesShown } from "../../incident/incident.ts";
import { viewOf } from "../../incident/view.ts";
import { renderComment } from "../../render/comment.ts";
import { digestOf } from "../../store/digests.ts";
import { issueLane, nextJob } from "../../store/inbox.ts";
import {
  appendEvents,
  type IssueRef,
  incidentsLinkedTo,
  loadIncident,
  moveIncident,
  type Recorded,
  revisionOf,
} from "../../store/incidents.ts";
import { addPost, type PostLane } from "../../store/outbox.ts";
import { recordRepository, repositoryOf } from "../../store/repositories.ts";
import type { Core } from "../core.ts";
import { wakeIssue } from "../pauses.ts";
import { type Decision, type MakeKind, NOTHING } from "./kind.ts";
import { queueSummaries } from "./standing.ts";
import { visit } from "./visit.ts";
import { inRepository, repositoryIn } from "./webhooks.ts";

const ACTS = ["closed", "deleted", "unlocked", "transferred"] as const;

const numbered = z.object({ number: z.int() });
const issueWebhook = inRepository.extend({
  action: z.enum(ACTS),
  issue: numbered,
  changes: z.object({ new_issue: numbered, new_repository: inRepository.shape.repository }).optional().catch(undefined),
});

type Payload = { action: (typeof ACTS)[number]; number: number; to: IssueRef | null };

/** What happens to an incident's issue. None of it ends the record. */
export const issueJobs: MakeKind<Payload> = (core) => ({
  events: ACTS.map((action) => `issues.${action}`),

  admit(payload) {
    const webhook = issueWebhook.parse(payload);
    const { action, issue, changes } = webhook;
    const { number } = issue;
    const repository = repositoryIn(webhook);
    const { id: repoId, name: repo } = repository;
    const lane = issueLane(repoId, number);
    // A command that is still waiting may be about to open the record.
    const known = revisionOf(core.store, { repoId, repo, number }) !== null || nextJob(core.store, lane);
    if (!known && digestOf(core.store, repoId)?.issue !== number) return [];
    const to = changes
      ? { repoId: changes.new_repository.id, repo: changes.new_repository.full_name, number: changes.new_issue.number }
      : null;
    const key = `issue ${randomUUID()}`;
    return [{ key, repository, lane, at: core.now(), serial: 0, actor: null, payload: { action, number, to } }];
  },

  async run(job, tools) {
    const { action, number, to } = job.payload;
    if (action === "unlocked") await visit(core, job, tools);
    const issue = { repoId: job.repoId, repo: repositoryOf(core.store, job.repoId).name, number };
    const incident = loadIncident(core.store, issue);
    if (!incident) return NOTHING;
    if (action === "closed") return closed(core, { issue, incident });
    function also(): PostLane[] {
      if (action !== "unlocked") return to ? transfer(core, issue, to) : lose(core, issue);
      wakeIssue(core, issue);
      return [];
    }
    return { ...NOTHING, also };
  },
});

function closed({ now }: Core, { issue, incident }: Recorded): Decision {
  if (incident.state === "closed" || incident.outlivesIssue) return NOTHING;
  const marker = "continues";
  const body = renderComment(marker, [{ template: "incident/continues", value: viewOf(incident) }]);
  return {
    records: [{ issue, events: stamp([{ type: "issue_closed" }], now(), null) }],
    posts: [{ kind: "once", number: issue.number, marker, body, sources: sourcesShown(incident) }],
  };
}

function lose(core: Core, issue: IssueRef): PostLane[] {
  appendEvents(core.store, issue, stamp([{ type: "paused", why: "deleted" }], core.now(), null));
  return queueSummaries(core, issue);
}

function transfer(core: Core, from: IssueRef, to: IssueRef): PostLane[] {
  const { store, config, now } = core;
  const incident = loadIncident(store, from);
  // Someone has already opened a record there. Neither overwrites the other.
  if (!incident || revisionOf(store, to) !== null) return lose(core, from);
  // A transfer stays within one owner, and so within one installation.
  const { installation } = repositoryOf(store, from.repoId);
  recordRepository(store, { id: to.repoId, name: to.repo, installation, seenAt: now() });
  moveIncident(store, from, to);

  // In the new repository, "its own runs" and a pull request's number mean something else.
  const source = config.sources[incident.source ?? ""];
  const ownRuns = incident.source === ACTIONS || (source?.type === "github-actions" && !source.repo);
  const kept = ownRuns ? null : incident.rollout;
  const rollout = kept && { ...kept, pr: source?.code ? kept.pr : null };
  appendEvents(store, to, stamp([{ type: "transferred", from: `${from.repo}#${from.number}`, rollout }], now(), null));

  // The new repository may be private, so its name stays out of the old one.
  const body = renderComment("summary", [{ template: "incident/moved", value: { number: from.number } }]);
  return incident.links.map((number) => {
    const others = summaryPosts(incidentsLinkedTo(store, { ...from, number }), store);
    const post = others.find((each) => "number" in each && each.number === number);
    return addPost(
      store,
      from.repoId,
      post ?? { kind: "in place", number, marker: "summary", body, sources: [] },
      now(),
      true,
    );
  });
}
