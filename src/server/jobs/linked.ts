import type { Outcome } from "../../commands/job.ts";
import { issueLane, nextJob } from "../../store/inbox.ts";
import { linkedNumbers } from "../../store/incidents.ts";
import type { Store } from "../../store/open.ts";
import type { Core } from "../core.ts";
import type { Decision } from "./kind.ts";
import { queueStanding } from "./standing.ts";

/** A linked pull request's jobs run in its incident's lane, once those that came before the link are done. */
export function pullLane(store: Store, repoId: number, number: number): string {
  const own = issueLane(repoId, number);
  const [incident, ...others] = linkedNumbers(store, repoId, number);
  return incident === undefined || others.length > 0 || nextJob(store, own) ? own : issueLane(repoId, incident);
}

/** Through a pull request, two lanes can change what one comment shows. Such comments are rendered again at the commit. */
export function withLinks(core: Core, outcome: Outcome): Decision {
  if (!outcome.posts.some(({ marker }) => marker === "summary")) return outcome;
  return { ...outcome, also: () => outcome.records.flatMap(({ issue }) => queueStanding(core, issue)) };
}
