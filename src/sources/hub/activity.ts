import { intersect, type Span, subtract } from "../../evidence/span.ts";
import { DAY, HOUR } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import { keptRows } from "../kept/remote.ts";
import type { Shape } from "../kept/shapes.ts";
import { type Page, walk } from "./activity-pages.ts";
import type { Found, Hub, Project } from "./hub.ts";
import { noteArchived } from "./items.ts";

/** An attempt as the Hub's lists show it. `ended` is null while it runs. */
export type Summary = {
  project: string;
  item: string;
  number: number;
  itemId: string;
  attemptId: string;
  runner: string | null;
  started: number;
  ended: number | null;
  state: string;
};

const OLDEST = 400 * DAY;
/** What ended after a replay's present was still active then, so the replay misses no failure by this limit. */
const PAST_REPLAY = 6 * HOUR;

const BY_FINISH: Shape<Summary> = { extent: ({ ended }) => ({ from: ended ?? 0, to: (ended ?? 0) + 1 }) };

/** The Hub may have left out attempts that finished before `doubtedTo`, and does not say whether it has. */
type Listed = Found<Summary> & { doubtedTo?: number };

/** The Hub lists attempts by their finish, so a span's are known only from all that has finished since it began. */
export async function readActivity(hub: Hub, project: Project, span: Span): Promise<Listed> {
  const { now, replay } = hub.around;
  const from = Math.max(span.from, now - OLDEST);
  const tooOld = subtract(span, [{ from, to: span.to }]).map((part) => ({
    span: part,
    cause: `it is not read before ${shortTime(from)}`,
    beforeHistory: true as const,
  }));
  if (from >= span.to) return { rows: [], gaps: tooOld };
  const to = Math.min(
    replay ? now + PAST_REPLAY : now,
    span.to + (hub.config.longest_attempt ?? Number.POSITIVE_INFINITY),
  );
  const running: Summary[] = [];
  const doubts: number[] = [];
  const download = async (asked: { span: Span }) => {
    await noteArchived(hub, project, asked.span);
    const { pages, rest, cause } = await walk(hub, project, asked.span);
    running.push(...(pages[0]?.running ?? []).map((row) => summaryOf(project, row, null, "running")));
    if (rest && !cause) doubts.push(rest.to);
    const finished = new Map(pages.flatMap((page) => page.finished).map((row) => [row.attempt_id, row]));
    return {
      rows: [...finished.values()].map((row) => summaryOf(project, row, row.finished_at, row.outcome)),
      covered: subtract(asked.span, rest ? [rest] : []).map((part) => ({ span: part, projects: "all" as const })),
      causes: rest && cause ? [{ span: rest, cause }] : [],
      serves: "all" as const,
    };
  };
  const kept = keptRows([`finishes ${project.id}`], BY_FINISH, download, hub.keeping, { ...hub.around, replay: false });
  const { rows, causes } = await kept({ span: { from, to } });
  // An attempt whose finish is unread may have started at any time before it.
  const unread = causes.flatMap(({ span: { to: end }, cause }) => {
    const part = intersect(span, { from, to: end });
    return part ? [{ span: part, cause }] : [];
  });
  return {
    rows: [...running, ...rows],
    gaps: [...tooOld, ...unread],
    ...(doubts.length > 0 && { doubtedTo: Math.max(...doubts) }),
  };
}

function summaryOf(project: Project, row: Page["running"][number], ended: number | null, state: string): Summary {
  return {
    project: project.name,
    item: `${project.name}#${row.number}`,
    number: row.number,
    itemId: row.work_item_id,
    attemptId: row.attempt_id,
    runner: row.runner_id || null,
    started: row.started_at,
    ended,
    state,
  };
}
