import type { Core } from "../core.ts";
import { commentJobs } from "./comment.ts";
import type { JobKinds } from "./kind.ts";
import { restoreJobs } from "./restore.ts";
import { roundJobs } from "./round.ts";

/** Every kind of job, by the name that the inbox stores. */
export function jobKinds(core: Core): JobKinds {
  return { comment: commentJobs(core), restore: restoreJobs(core), round: roundJobs(core) };
}
