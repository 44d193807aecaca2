import type { Job } from "../store/inbox.ts";
import type { KeptWrite } from "../store/kept.ts";
import { repositoryOf } from "../store/repositories.ts";
import type { Core } from "./core.ts";
import type { Installations } from "./installations.ts";
import type { Tools } from "./jobs/kind.ts";
import { locate } from "./locate.ts";
import type { Pool } from "./pool.ts";

export type Workshop = { installations: Installations; pool: Pool; baseUrl: string };

/** Thrown inside a task, not by the server's own requests. */
export class TaskError extends Error {}

/** The tools for one run of a job. What its tasks keep is added to `kept`. */
export function toolsFor(core: Core, { installations, pool, baseUrl }: Workshop, job: Job, kept: KeptWrite[]): Tools {
  const { store, config, log, metrics } = core;
  const installation = installations.get(repositoryOf(store, job.repoId).installation);
  let token: string | null = null;
  return {
    installation,
    async connect() {
      const access = await installation.access();
      token = access.token;
      return { github: access.github, repository: await locate(core, access.github, repositoryOf(store, job.repoId)) };
    },
    async task(name, input) {
      const finished = await pool.run({ name, input, config, storePath: store.name, baseUrl, token });
      for (const write of finished.kept) kept.push(write);
      const [gap] = finished.gaps;
      metrics.sourceErrors.inc(finished.gaps.length);
      if (gap)
        log.warn({ job: job.key, gaps: finished.gaps.length, host: gap.host, reason: gap.cause }, "a source has gaps");
      if ("thrown" in finished) throw Object.assign(new TaskError(), finished.thrown);
      return finished.output as never;
    },
  };
}
