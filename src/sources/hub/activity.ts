import type * as z from "zod";
import { intersect, type Span, subtract } from "../../evidence/span.ts";
import { DAY, HOUR } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { shortTime } from "../../input/time.ts";
import { keptRows } from "../kept/remote.ts";
import type { Shape } from "../kept/shapes.ts";
import { activity } from "./answers.ts";
import { type Client, PAGE, refusedWith } from "./client.ts";
import { type Found, type Hub, type Project, SETTLES_AFTER } from "./hub.ts";
import { hasItemsBefore } from "./items.ts";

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

type Page = z.infer<typeof activity>;

/** The Hub takes spans of up to 90 days. */
const WIDEST = 89 * DAY;
const OLDEST = 400 * DAY;
/** How long a stretch is believed empty when the Hub shows no attempt of any project in it, yet calls that partial. */
const BELIEVED = 6 * HOUR;
/** What ended after a replay's present was still active then, so this look ahead can miss no failure. */
const PAST_REPLAY = 6 * HOUR;

const BY_FINISH: Shape<Summary> = { extent: ({ ended }) => ({ from: ended ?? 0, to: (ended ?? 0) + 1 }) };

/**
 * The attempts that finished in a span, the newest first, and all that run now. Without `to`, up to the Hub's now;
 * without a project, of all that the key may read.
 */
export async function askActivity(client: Client, project: Project | null, from: number, to?: number) {
  const stamp = (at: number | undefined) => (at === undefined ? at : new Date(at).toISOString());
  const { value } = await client.get({
    path: "activity",
    query: { project_id: project?.id, from: stamp(from), to: stamp(to), limit: PAGE },
    schema: activity,
    what: "its activity",
    needs: `read access to ${project?.name ?? "a project"}`,
  });
  return value;
}

/** The Hub lists attempts by their finish, so a span's are known only from all that has finished since it began. */
export async function readActivity(hub: Hub, project: Project, span: Span): Promise<Found<Summary>> {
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
  const crowded: Found<Summary>["gaps"] = [];
  const download = async (asked: { span: Span }) => {
    const { pages, unread } = await walk(hub, project, asked.span);
    const [{ running: atWork = [] } = {}] = pages;
    running.push(...atWork.map((row) => summaryOf(project, row, null, "running")));
    if (atWork.length >= PAGE)
      crowded.push({ span, cause: `more than ${PAGE} attempts run, and the Hub lists no more` });
    const finished = new Map(pages.flatMap((page) => page.finished).map((row) => [row.attempt_id, row]));
    return {
      rows: [...finished.values()].map((row) => summaryOf(project, row, row.finished_at, row.outcome)),
      covered: subtract(asked.span, unread ? [unread.span] : []).map((part) => ({
        span: part,
        projects: "all" as const,
      })),
      causes: unread ? [unread] : [],
      serves: "all" as const,
    };
  };
  const kept = keptRows([`finished ${project.id}`], BY_FINISH, download, hub.keeping, { ...hub.around, replay: false });
  const { rows, causes } = await kept({ span: { from, to } });
  // An attempt whose finish is unread may have started at any time before it.
  const unread = causes.flatMap(({ span: { to: end }, cause }) => {
    const part = intersect(span, { from, to: end });
    return part ? [{ span: part, cause }] : [];
  });
  return { rows: [...running, ...rows], gaps: [...tooOld, ...crowded, ...unread] };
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

/** There is no cursor, so a span is read from its end back to its start. `unread` is what a failure left of it. */
async function walk(hub: Hub, project: Project, { from, to: end }: Span) {
  const { now, replay } = hub.around;
  const pages: Page[] = [];
  let to = end;
  try {
    while (to > from) {
      const start = Math.max(from, to - WIDEST);
      // The Hub refuses an end that its own clock has not reached.
      const atPresent = pages.length === 0 && end > now - SETTLES_AFTER;
      const page = await askActivity(hub.client, project, start, atPresent && !replay ? undefined : to).catch(
        (error) => {
          if (!atPresent || !replay || !refusedWith(error, 422)) throw error;
          return askActivity(hub.client, project, start);
        },
      );
      pages.push(page);
      to = await readBackTo(hub, page, { from: start, to });
      if (page.partial && page.finished.length === 0 && to > start && (await beganAfter(hub, project, to))) break;
    }
  } catch (error) {
    return { pages, unread: { span: { from, to }, cause: messageOf(error) } };
  }
  return { pages };
}

/**
 * How far back a page vouches for its span. The Hub picks an organization's newest 1,000 attempts before it picks the
 * project's, so a partial page reaches only to the oldest attempt that it, or the organization's own page, shows.
 */
async function readBackTo(hub: Hub, page: Page, { from, to }: Span): Promise<number> {
  const reach = ({ finished }: Page) => Math.min(...finished.map(({ finished_at }) => finished_at)) + 1;
  if (!page.partial && page.finished.length < PAGE) return from;
  if (reach(page) < to) return reach(page);
  if (page.finished.length >= PAGE) throw new Error(`more than ${PAGE} attempts finished in one millisecond`);
  const all = await askActivity(hub.client, null, from, to > hub.around.now - SETTLES_AFTER ? undefined : to);
  return reach(all) < to ? reach(all) : Math.max(from, to - BELIEVED);
}

/** Whether the project's first item is later than a time, which spares stepping back through empty years. */
async function beganAfter(hub: Hub, project: Project, time: number): Promise<boolean> {
  const day = Math.ceil(time / DAY) * DAY;
  return !(await hub.once(`${project.id} ${day}`, () => hasItemsBefore(hub, project, day)).catch(() => true));
}
