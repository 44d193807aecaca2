import { type Cause, includes, type Read } from "../../evidence/read.ts";
import { type Attempt, failureOf, NO_FAILURES, type Outcome } from "../../evidence/rows.ts";
import { intersect, type Span, subtract, union } from "../../evidence/span.ts";
import { SECOND } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { keptRows } from "../kept/remote.ts";
import type { Shape } from "../kept/shapes.ts";
import type { Query } from "../source.ts";
import { readActivity, type Summary } from "./activity.ts";
import { attempt, type HubAttempt } from "./answers.ts";
import { byProject, type Found, gather, type Hub, type Project, routeIn, withWhole } from "./hub.ts";
import { itemsAtWork, keptOfItem, nameOf, noteArchived, pathOf, type Ref } from "./items.ts";

/** An attempt whose lease ran out is `interrupted`, which a Detent host records as abandoned. */
const OUTCOMES = new Map<string, Outcome>([
  ["succeeded", "succeeded"],
  ["failed", "failed"],
  ["interrupted", "failed"],
  ["cancelled", "other"],
  ["running", "active"],
]);

const SILENT_END = "attempt interrupted without a report from its runner";

const SUMMARY: Shape<Summary> = {
  extent: ({ started, ended }) => ({ from: started, to: Math.max(ended ?? Number.POSITIVE_INFINITY, started + 1) }),
  unsettled: ({ ended }) => ended === null,
};

/** An item's attempts in full, as of `to`. With `ends`, a kept list in which one still runs is read again. */
export function attemptsOf(hub: Hub, ref: Ref, to: number, ends = false): Promise<HubAttempt[]> {
  const download = async () => {
    const path = await pathOf(hub, ref, "attempts");
    return path ? hub.client.list(routeIn(ref.project, path, "an item's attempts", attempt)) : [];
  };
  return keptOfItem(
    hub,
    ref,
    "attempts",
    to,
    download,
    (all) => ends && all.some(({ status }) => status === "running"),
  );
}

/** Summaries of all attempts, then the details of only those items that have a failed one. */
export async function readAttempts(hub: Hub, query: Query): Promise<Read<Attempt>> {
  const download = (asked: Query) => byProject(hub, asked, (project, span) => summariesOf(hub, project, span));
  // A replay looks only so far ahead for its attempts' ends, so what it finds must not answer a later command.
  const shelves = hub.around.replay
    ? ([`summaries at ${hub.around.now}`, "attempt summaries"] as const)
    : (["attempt summaries"] as const);
  const read = await keptRows(shelves, SUMMARY, download, hub.keeping, hub.around)(query);
  const flaws: (Cause & { project: string })[] = [];
  const rows = await Promise.all(
    read.rows
      .filter(({ project, started }) => started < hub.around.now && (query.projects?.includes(project) ?? true))
      .map((row) =>
        attemptOf(hub, row, query.texts, (cause) =>
          flaws.push({ project: row.project, span: { from: row.started, to: row.started + SECOND }, cause }),
        ),
      ),
  );
  const covered = hub.projects.flatMap(({ name }) => {
    const unknown = flaws.filter(({ project }) => project === name).map(({ span }) => span);
    return union(read.covered.filter(({ projects }) => includes(projects, name)).map(({ span }) => span))
      .flatMap((span) => subtract(span, unknown))
      .map((span) => ({ span, projects: [name] }));
  });
  const causes = [...read.causes, ...flaws.map(({ span, cause }) => ({ span, cause }))];
  return withWhole(query.span, { ...read, rows, covered, causes, serves: hub.projects.map(({ name }) => name) });
}

async function summariesOf(hub: Hub, project: Project, span: Span): Promise<Found<Summary>> {
  const archived = await summariesByItem(hub, span, noteArchived(hub, project, span));
  // After those, since it can stop halfway and still cover something.
  const { doubtedTo, ...listed } = await readActivity(hub, project, span);
  const found = [archived, listed];
  if (doubtedTo !== undefined) {
    const doubted = { from: span.from, to: Math.min(span.to, doubtedTo) };
    found.unshift(await summariesByItem(hub, doubted, itemsAtWork(hub, project, doubted)));
  }
  const rows = new Map(found.flatMap((each) => each.rows).map((row) => [row.attemptId, row]));
  return {
    rows: [...rows.values()].filter((row) => intersect(SUMMARY.extent(row), span)),
    gaps: found.toReversed().flatMap(({ gaps }) => gaps),
  };
}

/** Summaries from each item's own list of attempts. */
async function summariesByItem(hub: Hub, span: Span, refs: Promise<Ref[]>): Promise<Found<Summary>> {
  // An archived item gets no further attempt.
  const knownTo = ({ listed }: Ref) => (listed?.archived ? Math.min(span.to, listed.updated_at) : span.to);
  const summariesOfItem = async (ref: Ref) =>
    (await attemptsOf(hub, ref, knownTo(ref), true)).map((row): Summary => {
      const state = row.outcome || (row.status === "running" && ref.listed?.archived ? "interrupted" : row.status);
      return {
        ...nameOf(ref),
        number: ref.number,
        itemId: ref.id ?? "",
        attemptId: row.attempt_id,
        runner: row.runner_id || null,
        started: row.started_at,
        ended: state === "running" ? null : row.updated_at,
        state,
      };
    });
  try {
    return await gather(span, (await refs).map(summariesOfItem));
  } catch (error) {
    return { rows: [], gaps: [{ span, cause: messageOf(error) }] };
  }
}

async function attemptOf(
  hub: Hub,
  row: Summary,
  texts: boolean | undefined,
  flaw: (cause: string) => void,
): Promise<Attempt> {
  const { project, item, started, state } = row;
  const { now, replay } = hub.around;
  const ended = replay && row.ended !== null && row.ended > now ? null : row.ended;
  const listed = ended === null ? "active" : OUTCOMES.get(state);
  if (!listed) flaw(`an attempt of ${item} ended as "${state}", a state that is not known here`);
  const outcome = listed ?? "other";
  const brief: Attempt = {
    project,
    item,
    host: row.runner ?? "unknown runner",
    run: null,
    started,
    ended: Math.max(started, ended ?? now),
    outcome,
    count: 1,
    build: null,
    class: outcome === "failed" || outcome === "other" ? state : null,
    failures: NO_FAILURES,
  };
  if (outcome !== "failed") return brief;
  try {
    const ref = {
      project: { name: project, id: hub.config.projects[project] ?? "" },
      number: row.number,
      id: row.itemId,
    };
    const full = (await attemptsOf(hub, ref, ended ?? now)).find(({ attempt_id }) => attempt_id === row.attemptId);
    const { terminal_failure: failure, finalization, runtime } = full ?? {};
    const words = failure?.error || failure?.summary || finalization?.error || finalization?.version_error;
    return {
      ...brief,
      build: runtime?.worker_launch ?? null,
      class: failure?.error_class || state,
      failures: texts ? [failureOf(item, words || (state === "interrupted" ? SILENT_END : null))] : NO_FAILURES,
    };
  } catch (error) {
    // Its count stands without its class, but an unread text could be the tracked failure.
    if (texts) flaw(messageOf(error));
    return texts ? { ...brief, failures: [failureOf(item, null)] } : brief;
  }
}
