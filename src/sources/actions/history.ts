import pLimit from "p-limit";
import type { Cause, Read } from "../../evidence/read.ts";
import { intersect, type Span, subtract } from "../../evidence/span.ts";
import { Unanswered, unanswered } from "../../github/ask.ts";
import { iso } from "../../input/time.ts";
import { keptRows } from "../kept/remote.ts";
import type { Shape } from "../kept/shapes.ts";
import type { Query } from "../source.ts";
import { type Api, once } from "./api.ts";
import { isListed, LISTING_LAG, listRuns, RERUN_PERIOD } from "./listing.ts";
import { prunedPart } from "./retention.ts";
import { type Run, runShape } from "./run.ts";
import type { Repository } from "./workflows.ts";

export function extentOf({ started, ended }: { started: number; ended: number | null }): Span {
  return { from: started, to: ended === null ? Number.POSITIVE_INFINITY : Math.max(ended, started + 1) };
}

const RUN: Shape<Run> = { extent: extentOf, unsettled: ({ ended }) => ended === null };

/** Every attempt of a branch's runs, by span. Its projects are workflow ids. */
export function historyOf(api: Api, repository: Repository, branch: string): (query: Query) => Promise<Read<Run>> {
  // A pull request from the default branch tests a merge into some other branch.
  const counts = ({ origin }: Run) =>
    origin === "branch" || (origin === "pull request" && branch !== repository.defaultBranch);

  async function download({ span, projects }: Query): Promise<Read<Run>> {
    const workflows = !projects || isListed(api, { branch, workflow: null }, span) ? [null] : projects;
    const listings = await Promise.all(workflows.map((workflow) => listRuns(api, { branch, workflow }, span)));
    const latest = listings
      .flatMap(({ runs }) => runs)
      .filter((run) => counts(run) && (projects?.includes(run.project) ?? true));
    const walks = await Promise.all(latest.map((run) => attemptsOf(api, run, span)));
    // A run that was not listed could have been re-run at any time in the next 30 days.
    const unlisted = listings
      .flatMap(({ causes }) => causes)
      .map(({ span: { from, to }, cause }) => ({ span: { from, to: to + RERUN_PERIOD }, cause, cursor: iso(to) }));
    const oldest = Math.min(...listings.map((listing) => listing.oldest));
    const unlistedSpans = unlisted.map((each) => each.span);
    const pruned =
      subtract(span, unlistedSpans).length === 0 ? [] : await prunedPart(api, span, oldest, repository.workflows);
    const rows = walks.flatMap((walk) => walk.rows).filter((run) => intersect(extentOf(run), span));
    const odd = rows
      .filter(({ understood }) => !understood)
      .map((run) => ({ span: extentOf(run), cause: `run ${run.id} has a conclusion that this version does not know` }));
    const read: Read<Run> = {
      rows: rows.filter(({ understood }) => understood),
      covered: [{ span, projects: projects ?? "all" }],
      causes: [],
      serves: "all",
    };
    return withGaps(read, [...unlisted, ...pruned, ...odd, ...walks.flatMap(({ causes }) => causes)]);
  }

  const keeping = { identity: [api.prefix, branch], settlesAfter: LISTING_LAG };
  const kept = keptRows(["runs"], RUN, download, keeping, { ...api, keep: async () => api.keep });
  // One at a time, so that each read finds the pages that the one before it kept.
  const inTurn = pLimit(1);
  return (query) => inTurn(() => kept(query));
}

/** Takes the spans of `causes` out of what a read covers. */
export function withGaps<T>(read: Read<T>, causes: Cause[]): Read<T> {
  const gaps = causes.map(({ span }) => span);
  const covered = read.covered.flatMap(({ span, projects }) =>
    subtract(span, gaps).map((part) => ({ span: part, projects })),
  );
  return { ...read, covered, causes: [...read.causes, ...causes] };
}

/** The list shows only a run's latest attempt, which hides a failure that was re-run green. */
async function attemptsOf(api: Api, latest: Run, span: Span): Promise<{ rows: Run[]; causes: Cause[] }> {
  const rows = [latest];
  const { id, created } = latest;
  for (let run = latest; run.attempt > 1 && run.started > span.from && created < span.to; rows.push(run)) {
    const attempt = run.attempt - 1;
    const earlier = await once(api, `attempt/${id}/${attempt}`, () =>
      api.ask("/actions/runs/{id}/attempts/{attempt}", { id, attempt, exclude_pull_requests: true }, runShape),
    ).catch(unanswered);
    if (earlier instanceof Unanswered) {
      return { rows, causes: [{ span: { from: created, to: run.started }, cause: earlier.message }] };
    }
    // Whatever its record says, an attempt was over before the next began.
    run = { ...earlier, attempt, created, ended: Math.min(earlier.ended ?? run.started, run.started) };
  }
  return { rows, causes: [] };
}
