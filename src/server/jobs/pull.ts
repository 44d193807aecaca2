import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Pull } from "../../commands/pull.ts";
import { possibleReferences } from "../../commands/references.ts";
import { reaches, roleOf } from "../../github/permissions.ts";
import { instant } from "../../github/shapes.ts";
import { issueLane } from "../../store/inbox.ts";
import { linkedNumbers, revisionOf } from "../../store/incidents.ts";
import { type MakeKind, NOTHING } from "./kind.ts";
import { withLinks } from "./linked.ts";
import { type Commenter, strangerLimits } from "./strangers.ts";
import { visit } from "./visit.ts";
import { inRepository, isBot, repositoryIn, user } from "./webhooks.ts";

const MOST_REFERENCES = 200;
const MOST_INCIDENTS = 10;

const pullWebhook = inRepository.extend({
  action: z.string(),
  repository: inRepository.shape.repository.extend({ default_branch: z.string().default("") }),
  pull_request: z.object({
    number: z.int(),
    title: z.string().default(""),
    body: z.string().nullish(),
    user: user.nullable(),
    author_association: z.string().default("NONE"),
    merged_at: instant.nullish(),
    merged_by: user.nullish(),
    base: z.object({ ref: z.string() }),
  }),
});

/** `vouchers` are those whose access makes the pull request count: its author, and whoever merged it. */
type Payload = { number: number; pull: Pull; vouchers: Commenter[] };

/** One job for each incident that a pull request seems to reference, in that incident's lane. */
export const pullJobs: MakeKind<Payload> = (core) => {
  const { store, now } = core;
  const strangers = strangerLimits(now);
  return {
    events: ["opened", "reopened", "edited", "closed"].map((action) => `pull_request.${action}`),

    admit(payload) {
      const webhook = pullWebhook.parse(payload);
      const { number: pr, title, merged_at: at, merged_by: merger, base, ...about } = webhook.pull_request;
      const closed = webhook.action === "closed";
      if (closed && !at) return [];
      const repository = repositoryIn(webhook);
      const { id: repoId, name: repo } = repository;
      const merge = closed && at ? { at, base: base.ref, defaultBranch: webhook.repository.default_branch } : null;
      const pull = { number: pr, title, body: about.body ?? "", merge };
      const vouchers = [
        ...(merge && merger && !isBot(merger) ? [{ repoId, login: merger.login, association: "COLLABORATOR" }] : []),
        ...(about.user ? [{ repoId, login: about.user.login, association: about.author_association }] : []),
      ];
      const linked = merge ? [] : linkedNumbers(store, repoId, pr);
      const mentioned = new Set(possibleReferences(`${title}\n${pull.body}`, repo).map(({ number }) => number));
      return [...mentioned]
        .slice(0, MOST_REFERENCES)
        .filter((number) => !linked.includes(number) && revisionOf(store, { repoId, repo, number }) !== null)
        .slice(0, MOST_INCIDENTS)
        .map((number) => ({
          key: `pull ${repoId} ${pr} ${number} ${merge ? "merged" : randomUUID()}`,
          repository,
          lane: issueLane(repoId, number),
          at: merge?.at ?? now(),
          serial: 0,
          actor: null,
          payload: { number, pull, vouchers },
        }));
    },

    async run(job, tools) {
      const { number, pull } = job.payload;
      const vouchers = job.payload.vouchers.filter(strangers.mayLookUp);
      const visited = vouchers.length > 0 ? await visit(core, job, tools) : null;
      // Under a broken settings file nobody is known to be allowed.
      if (!visited || visited.problem) return NOTHING;
      const { github, repository, settings } = visited;
      for (const who of vouchers) {
        const role = await roleOf(github, repository.name, who.login);
        // Where any reader may command, a passer-by's pull request must still not link itself.
        if (!reaches(role, settings.role) || !reaches(role, "write")) {
          strangers.refuse(who);
          continue;
        }
        strangers.allow(who);
        const issue = { repoId: repository.id, repo: repository.name, number };
        return withLinks(core, await tools.task("followPull", { issue, pull, actor: who.login, settings, now: now() }));
      }
      return NOTHING;
    },
  };
};
