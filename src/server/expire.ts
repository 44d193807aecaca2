import { DAY } from "../input/duration.ts";
import { expireJobs } from "../store/inbox.ts";
import { expireKept } from "../store/kept.ts";
import { expirePosts } from "../store/outbox.ts";
import type { Core } from "./core.ts";

/** Twice as long as GitHub can redeliver a webhook. */
export const SETTLED_KEPT = 14 * DAY;
/** A job or a post that GitHub has failed for this long is given up. */
export const LONGEST_TRYING = 3 * DAY;
const EVIDENCE_KEPT = 90 * DAY;
/** Rows in one transaction, which acknowledgements have to wait for. */
const BATCH = 200;

/** Keeps the store bounded. An incident's record and its pinned evidence never expire. */
export async function expire({ store, write, now }: Core): Promise<void> {
  const sweeps = [
    // A day's grace, for a clock that is behind GitHub's.
    () => expireJobs(store, now() - SETTLED_KEPT - DAY, BATCH),
    () => expirePosts(store, now() - SETTLED_KEPT - DAY, BATCH),
    () => expireKept(store, now() - EVIDENCE_KEPT, BATCH),
  ];
  for (const sweep of sweeps) while ((await write(sweep)) === BATCH);
}
