import type { Outcome, Post } from "../../commands/job.ts";
import type { GitHub } from "../../github/client.ts";
import type { Job, NewJob } from "../../store/inbox.ts";
import type { PostLane } from "../../store/outbox.ts";
import type { Repository } from "../../store/repositories.ts";
import type { Core } from "../core.ts";
import type { Installation } from "../installations.ts";
import type { TaskInput, TaskName, TaskOutput } from "../tasks.ts";

/** What one run of a job may draw on. Nothing is asked of GitHub until `connect` is called. */
export type Tools = {
  installation: Installation;
  /** The installation's client, and the job's repository under its present name. */
  connect: () => Promise<{ github: GitHub; repository: Repository }>;
  /** Runs a task on a thread. It has GitHub if the job has connected. */
  task: <N extends TaskName>(name: N, input: TaskInput<N>) => Promise<TaskOutput<N>>;
};

/** `also` makes further changes in the outcome's transaction, and gives the posts that it queued. */
export type Decision = Outcome & { also?: () => PostLane[] };

export const NOTHING: Outcome = { records: [], posts: [] };

export type Admitted<Payload> = Omit<NewJob<Payload>, "kind" | "repoId"> & { repository: Omit<Repository, "seenAt"> };

/** One kind of job in the inbox. Its payload is stored as JSON. */
export type JobKind<Payload = unknown> = {
  /** The webhooks that it takes, as `event` or `event.action`. */
  events: string[];
  /** The jobs that a webhook means. It runs before the acknowledgement: be quick, and ask GitHub nothing. */
  admit(webhook: unknown): Admitted<Payload>[];
  /** May run more than once, and only one run's decision is committed. A failed request to GitHub may just be thrown. */
  run(job: Job<Payload>, tools: Tools): Promise<Decision>;
  /** What to post when the job is given up because it keeps crashing. */
  setAside?(job: Job<Payload>, reason: string, tools: Tools): Promise<Post[]>;
};

export type JobKinds = Record<string, JobKind>;
export type MakeKind<Payload> = (core: Core) => JobKind<Payload>;
