import type { Look } from "../../commands/round.ts";
import { appendEvents, type IssueRef, revisionOf } from "../../store/incidents.ts";
import { addPost } from "../../store/outbox.ts";
import { type Due, giveBack, isCommanded, setUnshown } from "../../store/schedule.ts";
import { type MakeKind, NOTHING } from "./kind.ts";
import { queueSummaries } from "./standing.ts";
import { visit } from "./visit.ts";

/** An incident that was lost with its batch is tried alone, and then told that it cannot be checked. */
const MOST_TRIES = 2;

/**
 * One scheduled look at some incidents of a repository. It runs beside their commands, so no reply waits for it; what it
 * decided about an incident counts only if no command came between, and otherwise the incident is looked at again.
 */
export const roundJobs: MakeKind<Due[]> = (core) => ({
  events: [],
  admit: () => [],

  async run(job, tools) {
    const { store, now } = core;
    const visited = await visit(core, job, tools);
    const again = (issues: IssueRef[]) => {
      for (const issue of issues) giveBack(store, issue, now());
      return [];
    };
    if (!visited) return { ...NOTHING, also: () => again(job.payload) };

    const { repository, settings } = visited;
    const lost = job.payload.some(({ tries }) => tries >= MOST_TRIES);
    const problem = lost
      ? `It crashed or ran past the time limit. Whoever runs this app will find why in its log, before ${job.key}.`
      : visited.problem;
    const issues = job.payload.map(({ repoId, number }) => ({ repoId, repo: repository.name, number }));
    const { looks } = await tools.task("runRound", { issues, settings, problem, now: now() });

    function commit({ issue, events, posts }: Look) {
      appendEvents(store, issue, events);
      const queued = posts.map((post) => addPost(store, job.repoId, post, now(), post.kind !== "once"));
      if (posts.length > 0) return [...queued, ...queueSummaries(core, issue)];
      if (events.some(({ type }) => type === "confirmed")) setUnshown(store, issue, now());
      return [];
    }
    return {
      ...NOTHING,
      also() {
        const valid = looks.filter(
          ({ issue, revision }) => revision === revisionOf(store, issue) && !isCommanded(store, issue),
        );
        again(issues.filter(({ number }) => !valid.some(({ issue }) => issue.number === number)));
        return valid.flatMap(commit);
      },
    };
  },
});
