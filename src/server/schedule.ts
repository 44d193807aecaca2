import { randomUUID } from "node:crypto";
import { type Bucket, bucket } from "../github/pace.ts";
import { HOUR, SECOND } from "../input/duration.ts";
import { dueDigests, saveDigest } from "../store/digests.ts";
import { type Due, dueIssues, longestUnshown, runningJobs, setUnshown, takeForRound } from "../store/schedule.ts";
import type { Core } from "./core.ts";
import { nextDigest } from "./digests.ts";
import type { Inbox } from "./inbox.ts";
import type { Installations } from "./installations.ts";
import { queueStanding } from "./jobs/standing.ts";
import type { Outbox } from "./outbox.ts";

/** The other threads stay free for commands. */
const ROUNDS_AT_ONCE = 3;
const DIGESTS_AT_ONCE = 2;
/** Incidents in one round. They share reads, and one transaction, which acknowledgements have to wait for. */
const BATCH = 50;
const AFTER_ERROR = 5 * SECOND;

type Parts = { inbox: Inbox; outbox: Outbox; installations: Installations; open: () => boolean };

/** Turns the due times in the store into jobs. */
export function createSchedule(core: Core, { inbox, outbox, installations, open }: Parts) {
  const { store, write, now, log } = core;
  const refreshes = new Map<number, Bucket>();
  let step: Promise<void> | null = null;
  let restUntil = 0;

  function startRounds(): Promise<void>[] {
    const free = ROUNDS_AT_ONCE - runningJobs(store, "round");
    return (free > 0 ? batchesOf(dueIssues(store, now())) : []).slice(0, free).map(({ repoId, issues }) => {
      const key = `round ${randomUUID()}`;
      const also = () => {
        for (const issue of issues) takeForRound(store, issue, key, now());
      };
      const job = { key, kind: "round", repoId, lane: key, at: now(), serial: 0, actor: null, payload: issues };
      return inbox.add([job], { also });
    });
  }

  /** The next one is set at once, so downtime leads to one digest and a failed one is not repeated. */
  function startDigests(): Promise<void>[] {
    return dueDigests(store, now(), runningJobs(store, "digest") < DIGESTS_AT_ONCE ? 1 : 0).map((digest) => {
      const { repoId } = digest;
      const next = nextDigest(digest, now());
      const also = () => saveDigest(store, { ...digest, dueAt: typeof next === "string" ? null : next });
      const job = { key: `digest ${randomUUID()}`, kind: "digest", repoId, lane: `${repoId} digest`, at: now() };
      return inbox.add([{ ...job, serial: 0, actor: null, payload: digest }], { also });
    });
  }

  /** A new "checked at" matters least of all posts: it gets what is spare of GitHub's limits, and only so much of that. */
  function refreshStatuses(): Promise<void>[] {
    return longestUnshown(store).flatMap(({ installation, ...issue }) => {
      const allowance = refreshes.get(installation) ?? bucket(10, 110, HOUR);
      refreshes.set(installation, allowance);
      if (allowance.level(now()) < 1 || !installations.get(installation).pace.hasSpare(now())) return [];
      allowance.take(now());
      const queued = write(() => {
        setUnshown(store, issue, null);
        return queueStanding(core, issue);
      });
      return queued.then((lanes) => lanes.forEach(outbox.wake));
    });
  }

  function rest(err: unknown): void {
    log.error({ err }, "the schedule is held up");
    restUntil = now() + AFTER_ERROR;
  }

  return {
    tick(): void {
      if (step || !open() || now() < restUntil) return;
      try {
        const begun = [...startRounds(), ...startDigests(), ...refreshStatuses()];
        if (begun.length === 0) return;
        step = Promise.all(begun.map((each) => each.catch(rest))).then(() => {
          step = null;
        });
      } catch (err) {
        rest(err);
      }
    },
    steps: (): Promise<void>[] => (step ? [step] : []),
  };
}

/** By repository. An incident whose last round was lost may be the cause, and goes alone. */
function batchesOf(due: Due[]): { repoId: number; issues: Due[] }[] {
  const batches = new Map<number | Due, { repoId: number; issues: Due[] }>();
  for (const issue of due) {
    const key = issue.tries > 0 ? issue : issue.repoId;
    const batch = batches.get(key) ?? { repoId: issue.repoId, issues: [] };
    if (batch.issues.length < BATCH) batch.issues.push(issue);
    batches.set(key, batch);
  }
  return [...batches.values()];
}
