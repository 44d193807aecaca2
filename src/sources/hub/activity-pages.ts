import type * as z from "zod";
import type { Span } from "../../evidence/span.ts";
import { DAY, HOUR } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { activity } from "./answers.ts";
import { type Client, PAGE, refusedWith } from "./client.ts";
import { type Hub, type Project, SETTLES_AFTER } from "./hub.ts";

/** `full`: the Hub may have shortened its lists to fit the page. */
export type Page = z.infer<typeof activity> & { full: boolean };

/** The Hub takes spans of up to 90 days. */
const WIDEST = 89 * DAY;
/** A span that may be crowded is narrowed this far. */
const NARROWEST = HOUR;
/** The Hub halves a list until its answer fits 256 KiB, so an answer well under half of that was not shortened. */
const UNSHORTENED = 100 * 1024;
const NO_RUNNER = "runner_none";

/** The attempts that finished in a span, the newest first, and all that run now. Without `to`, up to the Hub's now. */
export async function askActivity(
  client: Client,
  project: Project,
  { from, to, runner }: { from: number; to?: number | undefined; runner?: string },
): Promise<Page> {
  const stamp = (at: number | undefined) => (at === undefined ? at : new Date(at).toISOString());
  const { value, size } = await client.get({
    path: "activity",
    query: { project_id: project.id, runner_id: runner, from: stamp(from), to: stamp(to), limit: PAGE },
    schema: activity,
    what: "its activity",
    needs: `read access to ${project.name}`,
  });
  return { ...value, full: value.finished.length >= PAGE || (value.partial && size > UNSHORTENED) };
}

/**
 * There is no cursor, so a span is read from its end back to its start. `rest` is the part that no page vouches for:
 * unread for a `cause`, or else in doubt.
 */
export async function walk(hub: Hub, project: Project, { from, to: end }: Span) {
  const { now, replay } = hub.around;
  const pages: Page[] = [];
  let [to, width] = [end, WIDEST];
  try {
    while (to > from) {
      const start = Math.max(from, to - width);
      // The Hub refuses an end that its own clock has not reached.
      const atPresent = to === end && end > now - SETTLES_AFTER;
      let asked = { from: start, to: atPresent && !replay ? undefined : to };
      const page = await askActivity(hub.client, project, asked).catch((error) => {
        if (!atPresent || !replay || !refusedWith(error, 422)) throw error;
        asked = { from: start, to: undefined };
        return askActivity(hub.client, project, asked);
      });
      pages.push(page);
      const reach = await reachOf(page, { from: start, to }, () => isUncrowded(hub.client, project, asked));
      if (reach === null && (page.full || to - start <= NARROWEST)) return { pages, rest: { from, to } };
      if (reach === null) width = Math.max(NARROWEST, Math.floor((to - start) / 4));
      if (reach === start) width = Math.min(WIDEST, 2 * width);
      to = reach ?? to;
    }
  } catch (error) {
    return { pages, rest: { from, to }, cause: messageOf(error) };
  }
  return { pages };
}

/**
 * How far back a page vouches for its span; null for none of it. The Hub picks an organization's newest 10,000 attempts
 * before it picks the project's, and `partial` does not tell that cut from a missing timing. So a partial page reaches
 * only to its oldest row, unless the organization was `uncrowded`.
 */
async function reachOf(page: Page, { from, to }: Span, uncrowded: () => Promise<boolean>): Promise<number | null> {
  // The oldest millisecond may hold more than the page shows.
  const reachBy = (rows: Page["finished"]) => {
    const reach = Math.min(to, ...rows.map(({ finished_at }) => finished_at + 1));
    return reach < to ? reach : null;
  };
  if (!page.partial && !page.full) return from;
  // An attempt whose lease has lapsed comes from another list than the 10,000, and so may be older than their cut.
  const sure = reachBy(page.finished.filter(({ outcome }) => outcome !== "interrupted"));
  if (sure !== null || (page.partial && !(await uncrowded()))) return sure;
  return reachBy(page.finished) ?? (page.full ? null : from);
}

/**
 * Whether the organization's attempts in a span were few enough not to be cut. Asked about a runner that does not exist,
 * the Hub has no row that could be partial, and a cut sets both of its flags.
 */
async function isUncrowded(client: Client, project: Project, span: { from: number; to: number | undefined }) {
  try {
    const { partial, issues_partial } = await askActivity(client, project, { ...span, runner: NO_RUNNER });
    return !partial || issues_partial === false;
  } catch (error) {
    if (refusedWith(error, 404, 422)) return false;
    throw error;
  }
}
