import { backOff, failureOf } from "../github/failure.ts";
import { SECOND } from "../input/duration.ts";
import {
  addJob,
  type Job,
  type NewJob,
  nextJob,
  postponeJob,
  resumeJobs,
  settleJob,
  startJob,
} from "../store/inbox.ts";
import { appendEvents } from "../store/incidents.ts";
import { applyKept, type KeptWrite } from "../store/kept.ts";
import { addPost } from "../store/outbox.ts";
import { repositoryOf } from "../store/repositories.ts";
import { isStoreTrouble } from "../store/writer.ts";
import type { Core } from "./core.ts";
import { LONGEST_TRYING } from "./expire.ts";
import { type Decision, type JobKinds, NOTHING } from "./jobs/kind.ts";
import { createLanes } from "./lanes.ts";
import type { Outbox } from "./outbox.ts";
import { Overdue, THREADS } from "./pool.ts";
import { TaskError, toolsFor, type Workshop } from "./tools.ts";

const MOST_CRASHES = 3;
/** After this many delays, about four minutes, a request that fails only inside the task is the task's own trouble. */
const TASK_DELAYS = 8;

/**
 * A job that was running when the process died may be the cause, or a bystander. By how often that has happened, this is
 * how long the server must first stay up without it; past the end of the list, the job is set aside.
 */
const PROBATION = [0, 0, 3 * SECOND, 15 * SECOND];

/** With this many new jobs in a tick, only one starts in the next: a job can wait, and an acknowledgement cannot. */
const FLOOD = 10;

export type Inbox = ReturnType<typeof createInbox>;

/** Runs the jobs in the store, and commits what each decides. */
export function createInbox(core: Core, workshop: Workshop, kinds: JobKinds, outbox: Outbox, open: () => boolean) {
  const { store, write, now, log, metrics } = core;
  let sinceTick = { added: 0, started: 0, flooded: false };
  const mayStart = () => open() && !(sinceTick.flooded && sinceTick.started > 0);
  const lanes = createLanes(core, { slots: THREADS, open: mayStart, step });
  // By kind too, so that a repository's scheduled work does not hold up its commands.
  const wake = ({ repoId, kind, lane }: Pick<Job, "repoId" | "kind" | "lane">, dueAt = 0) =>
    lanes.wake(`${repoId} ${kind}`, lane, dueAt);
  let suspectRuns = false;

  async function step(lane: string): Promise<number | null> {
    const job = nextJob(store, lane);
    if (!job) return null;
    const { pausedUntil } = workshop.installations.get(repositoryOf(store, job.repoId).installation);
    const probation = PROBATION[job.interruptions];
    const dueAt = Math.max(job.dueAt, pausedUntil, probation ? core.startedAt + probation : 0);
    if (dueAt > now()) return dueAt;
    // Suspects run one at a time, so that the next death points at one of them.
    if (probation && suspectRuns) return now() + SECOND;
    if (probation) suspectRuns = true;
    sinceTick.started++;
    try {
      await attempt(job);
    } finally {
      if (probation) suspectRuns = false;
    }
    return 0;
  }

  async function attempt(job: Job): Promise<void> {
    const kept: KeptWrite[] = [];
    const tools = toolsFor(core, workshop, job, kept);
    const kind = kinds[job.kind];
    const hopeless = whyHopeless(job);
    await write(() => startJob(store, job.id));
    try {
      if (!kind) throw new Error(`This version has no job of the kind ${job.kind}.`);
      if (hopeless) log.error({ job: job.key, reason: hopeless }, "set a job aside");
      const decision = hopeless
        ? { records: [], posts: (await kind.setAside?.(job, hopeless, tools)) ?? [] }
        : await kind.run(job, tools);
      await commit(job, decision, kept, hopeless ? "set_aside" : "done");
    } catch (error) {
      await failed(job, error, kept, hopeless !== null);
    }
  }

  async function commit(job: Job, { records, posts, also }: Decision, kept: KeptWrite[], result: string) {
    // An earlier server may have answered what was asked before this one started, and left no trace in a restored store.
    const old = job.at < core.startedAt;
    const queued = await write(() => {
      for (const { issue, events } of records) appendEvents(store, issue, events);
      applyKept(store, kept, now());
      settleJob(store, job.id, now());
      const added = posts.map((post) => addPost(store, job.repoId, post, now(), old || post.kind !== "once"));
      return [...added, ...(also?.() ?? [])];
    });
    for (const lane of queued) outbox.wake(lane);
    metrics.jobs.inc({ kind: job.kind, result });
    log.debug({ job: job.key, result, seconds: (now() - job.receivedAt) / SECOND }, "settled a job");
  }

  async function failed(job: Job, err: unknown, kept: KeptWrite[], lastChance: boolean): Promise<void> {
    const failure = isStoreTrouble(err) ? ({ kind: "passing" } as const) : failureOf(err, now());
    const persistent = err instanceof TaskError && job.delays >= TASK_DELAYS;
    const passing = failure?.kind === "limited" || (failure?.kind === "passing" && !persistent);
    if (passing ? now() - job.receivedAt > LONGEST_TRYING : lastChance) {
      log.error({ err, job: job.key }, "gave up a job");
      return commit(job, NOTHING, kept, "given_up");
    }
    const next = { ...job, dueAt: failure?.kind === "limited" ? failure.until : backOff(job.delays, now()) };
    if (passing) next.delays++;
    // A stop is not the job's fault.
    else if (open()) next.crashes = err instanceof Overdue ? MOST_CRASHES + 1 : job.crashes + 1;
    await write(() => {
      applyKept(store, kept, now());
      postponeJob(store, next);
    });
    metrics.jobs.inc({ kind: job.kind, result: passing ? "delayed" : "crashed" });
    log[passing ? "warn" : "error"]({ err, job: job.key }, passing ? "put a job off" : "a job crashed");
  }

  for (const waiting of resumeJobs(store)) wake(waiting);

  return {
    /** Resolves once the jobs are on disk, in one transaction with `also`. They start after `hold`. */
    async add(jobs: readonly NewJob[], { hold = 0, also = () => {} } = {}): Promise<void> {
      const dueAt = now() + hold;
      const added = await write(() => {
        also();
        return jobs.filter((job) => addJob(store, job, now(), dueAt));
      });
      sinceTick.added += added.length;
      for (const job of added) wake(job, dueAt);
    },
    tick(): void {
      sinceTick = { added: 0, started: 0, flooded: sinceTick.added >= FLOOD };
      lanes.tick();
    },
    steps: lanes.steps,
  };
}

function whyHopeless({ crashes, interruptions }: Job): string | null {
  if (crashes > MOST_CRASHES) return "it ran past the time limit";
  if (crashes === MOST_CRASHES) return `it failed ${crashes} times`;
  return interruptions >= PROBATION.length ? `the server died ${interruptions} times while running it` : null;
}
