import type * as z from "zod";
import type { Span } from "../../evidence/span.ts";
import { DAY, HOUR } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { shortTime } from "../../input/time.ts";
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

const LONGEST_ATTEMPT = 6 * HOUR;
/** The Hub takes spans of up to 90 days. */
const WIDEST = 89 * DAY;
const OLDEST = 400 * DAY;
/**
 * The Hub picks an organization's newest 1,000 attempts before it picks the project's, so an empty answer that is
 * marked partial proves little. It is believed for this long a stretch.
 */
const BELIEVED = 6 * HOUR;

/** The attempts that finished in a span, the newest first, and all that run now. Without `to`, up to the Hub's now. */
export async function askActivity(client: Client, project: Project, from: number, to?: number) {
  const stamp = (at: number | undefined) => (at === undefined ? at : new Date(at).toISOString());
  const { value } = await client.get({
    path: "activity",
    query: { project_id: project.id, from: stamp(from), to: stamp(to), limit: PAGE },
    schema: activity,
    what: "its activity",
    needs: `read access to ${project.name}`,
  });
  return value;
}

/** The Hub lists attempts by their finish and has no cursor, so a span is read from past its end back to its start. */
export async function walkActivity(hub: Hub, project: Project, span: Span): Promise<Found<Summary>> {
  const { now } = hub.around;
  const found = new Map<string, Summary>();
  const gaps: Found<Summary>["gaps"] = [];
  const first = Math.max(span.from, now - OLDEST);
  if (span.from < first) {
    gaps.push({
      span: { ...span, to: first },
      cause: `it is not read before ${shortTime(first)}`,
      beforeHistory: true,
    });
  }
  let longest = hub.config.longest_attempt ?? LONGEST_ATTEMPT;

  const take = ({ running, finished }: z.infer<typeof activity>) => {
    for (const row of [...running.map((each) => ({ ...each, outcome: "running", finished_at: null })), ...finished]) {
      if (row.finished_at === null && found.has(row.attempt_id)) continue;
      found.set(row.attempt_id, {
        project: project.name,
        item: `${project.name}#${row.number}`,
        number: row.number,
        itemId: row.work_item_id,
        attemptId: row.attempt_id,
        runner: row.runner_id || null,
        started: row.started_at,
        ended: row.finished_at,
        state: row.outcome,
      });
      if (row.finished_at !== null) longest = Math.max(longest, 1.5 * (row.finished_at - row.started_at));
    }
    if (running.length >= PAGE) {
      const since = Math.min(...running.map(({ started_at }) => started_at), now - longest);
      gaps.push({ span: { from: since, to: now }, cause: `more than ${PAGE} attempts run, and the Hub lists no more` });
    }
  };

  /** Gives whether the walk reached the Hub's now. */
  const walk = async ({ from, to: end }: Span): Promise<boolean> => {
    // The Hub refuses an end that its own clock has not reached.
    let toNow = !hub.around.replay && end > now - SETTLES_AFTER;
    for (let to = toNow ? now : end, isFirst = true; to > from; isFirst = false) {
      const start = Math.max(from, to - WIDEST);
      let page: z.infer<typeof activity>;
      try {
        page = await askActivity(hub.client, project, start, toNow && isFirst ? undefined : to).catch((error) => {
          if (!isFirst || toNow || to <= now || !refusedWith(error, 422)) throw error;
          toNow = true;
          return askActivity(hub.client, project, start);
        });
      } catch (error) {
        // Whatever finished before `to` is unread, and it may have started at any time before that.
        gaps.push({ span: { from: span.from, to }, cause: messageOf(error) });
        return true;
      }
      take(page);
      const oldest = Math.min(...page.finished.map(({ finished_at }) => finished_at));
      if (!page.partial && page.finished.length < PAGE) to = start;
      else if (oldest + 1 < to) to = oldest + 1;
      else if (page.finished.length < PAGE) to = Math.max(start, to - BELIEVED);
      else {
        gaps.push({ span: { from: span.from, to }, cause: `more than ${PAGE} attempts finished in one millisecond` });
        return true;
      }
      if (page.partial && page.finished.length === 0 && to > start && (await beganAfter(hub, project, to))) break;
    }
    return toNow;
  };

  for (let [from, isDone] = [first, first >= span.to]; !isDone; ) {
    const to = span.to + longest;
    isDone = (await walk({ from, to })) || span.to + longest <= to;
    from = to;
  }
  return { rows: [...found.values()], gaps };
}

/** Whether the project's first item is later than a time, which spares stepping back through empty years. */
async function beganAfter(hub: Hub, project: Project, time: number): Promise<boolean> {
  const day = Math.ceil(time / DAY) * DAY;
  return !(await hub.once(`${project.id} ${day}`, () => hasItemsBefore(hub, project, day)).catch(() => true));
}
