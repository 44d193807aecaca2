import { randomUUID } from "node:crypto";
import * as z from "zod";
import { SETTINGS_PATH } from "../../config/settings.ts";
import { pausedIncidents } from "../../store/incidents.ts";
import { installedIn } from "../../store/repositories.ts";
import { wake } from "../pauses.ts";
import { type MakeKind, NOTHING } from "./kind.ts";
import { visit } from "./visit.ts";
import { inRepository } from "./webhooks.ts";

const named = inRepository.shape.repository;
const paths = z.array(z.string()).default([]);

const news = z.object({
  action: z.string().optional(),
  installation: inRepository.shape.installation,
  repository: named.extend({ default_branch: z.string().optional() }).optional(),
  repositories: z.array(named).default([]),
  repositories_added: z.array(named).default([]),
  ref: z.string().optional(),
  forced: z.boolean().optional(),
  commits: z.array(z.object({ added: paths, modified: paths, removed: paths })).default([]),
});

/** A push's webhook lists no more commits than this. */
const LISTED_COMMITS = 2048;

function mayChangeSettings({ ref, repository, forced, commits }: z.infer<typeof news>): boolean {
  if (ref !== `refs/heads/${repository?.default_branch}`) return false;
  const touched = commits.some((commit) => Object.values(commit).some((files) => files.includes(SETTINGS_PATH)));
  return touched || forced === true || commits.length >= LISTED_COMMITS;
}

/** News of a repository's name, its settings or the app's access to it: reads the settings, and resumes what was paused. */
export const repositoryJobs: MakeKind<null> = (core) => ({
  events: [
    "push",
    ...["renamed", "transferred", "unarchived"].map((action) => `repository.${action}`),
    ...["created", "unsuspend", "new_permissions_accepted"].map((action) => `installation.${action}`),
    "installation_repositories.added",
  ],

  admit(payload) {
    const webhook = news.parse(payload);
    if (webhook.ref !== undefined && !mayChangeSettings(webhook)) return [];
    const installation = webhook.installation.id;
    const told = [webhook.repository ?? [], webhook.repositories, webhook.repositories_added].flat();
    const repositories = told.length
      ? told.map(({ id, full_name: name }) => ({ id, name, installation }))
      : installedIn(core.store, installation);
    return repositories.map((repository) => ({
      key: `repository ${randomUUID()}`,
      repository,
      lane: `${repository.id} repository`,
      at: core.now(),
      serial: 0,
      actor: null,
      payload: null,
    }));
  },

  async run(job, tools) {
    if (!(await visit(core, job, tools))) return NOTHING;
    const also = () => {
      for (const paused of pausedIncidents(core.store, job.repoId)) wake(core, paused);
      return [];
    };
    return { ...NOTHING, also };
  },
});
