import type { Core } from "../core.ts";
import { commentJobs } from "./comment.ts";
import { digestJobs } from "./digest.ts";
import { issueJobs } from "./issue.ts";
import type { JobKinds } from "./kind.ts";
import { pullJobs } from "./pull.ts";
import { repositoryJobs } from "./repository.ts";
import { restoreJobs } from "./restore.ts";
import { roundJobs } from "./round.ts";

/** Every kind of job, by the name that the inbox stores. */
export function jobKinds(core: Core): JobKinds {
  return {
    comment: commentJobs(core),
    pull: pullJobs(core),
    issue: issueJobs(core),
    repository: repositoryJobs(core),
    digest: digestJobs(core),
    restore: restoreJobs(core),
    round: roundJobs(core),
  };
}
