import type { Probot } from "probot";
import { recordRepository } from "../store/repositories.ts";
import type { Core } from "./core.ts";
import type { Inbox } from "./inbox.ts";
import type { JobKinds } from "./jobs/kind.ts";

export type Intake = ReturnType<typeof createIntake>;

type Webhook = { id: string; name: string; payload: object };

/** Turns webhooks into jobs. A job waits for `hold`, so that one delivered a moment early does not jump the line. */
export function createIntake({ store, now }: Core, probot: Probot, kinds: JobKinds, inbox: Inbox, hold: number) {
  const events = new Set(Object.values(kinds).flatMap((kind) => kind.events));
  for (const [kind, { events: own, admit }] of Object.entries(kinds)) {
    probot.on(own as Parameters<Probot["on"]>[0], async ({ payload }) => {
      const admitted = admit(payload);
      if (admitted.length === 0) return;
      const also = () => {
        for (const { repository, at } of admitted)
          recordRepository(store, { ...repository, seenAt: Math.min(at, now()) });
      };
      await inbox.add(
        admitted.map(({ repository, ...job }) => ({ ...job, kind, repoId: repository.id })),
        { hold, also },
      );
    });
  }
  return {
    takes: (event: string, action: string | null) => events.has(event) || events.has(`${event}.${action}`),
    verify: (body: string, signature: string) => probot.webhooks.verify(body, signature),
    /** Resolves once the webhook's jobs, if it has any, are on disk. */
    receive: (webhook: Webhook): Promise<void> =>
      probot.webhooks.receive(webhook as Parameters<Probot["receive"]>[0]).catch((error: AggregateError) => {
        throw error.errors[0];
      }),
  };
}
