import { recordRepository } from "../store/repositories.ts";
import type { Core } from "./core.ts";
import type { Inbox } from "./inbox.ts";
import type { JobKinds } from "./jobs/kind.ts";

export type Intake = ReturnType<typeof createIntake>;

/**
 * Turns webhooks into jobs, which wait for `hold` before they start. Probot's own dispatch is not used: it builds an API
 * client for every event, and nothing here may call GitHub.
 */
export function createIntake({ store, now }: Core, kinds: JobKinds, inbox: Inbox, hold: number) {
  const takers = (event: string, action: unknown) =>
    Object.entries(kinds).filter(([, { events }]) => events.includes(event) || events.includes(`${event}.${action}`));
  return {
    takes: (event: string, action: string | null) => takers(event, action).length > 0,

    /** Resolves once the webhook's jobs, if it has any, are on disk. */
    async receive(event: string, payload: { action?: unknown }): Promise<void> {
      const jobs = takers(event, payload.action).flatMap(([kind, { admit }]) =>
        admit(payload).map((job) => ({ ...job, kind, repoId: job.repository.id })),
      );
      if (jobs.length === 0) return;
      const also = () => {
        for (const { repository, at } of jobs) recordRepository(store, { ...repository, seenAt: Math.min(at, now()) });
      };
      await inbox.add(jobs, { hold, also });
    },
  };
}
