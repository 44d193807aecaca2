import { sourcesFor } from "../config/server.ts";
import { SETTINGS_PATH, type Settings } from "../config/settings.ts";
import { describeException } from "../incident/describe.ts";
import { openExceptions, sourcesShown } from "../incident/incident.ts";
import { viewOf } from "../incident/view.ts";
import { InputError } from "../input/error.ts";
import { type Part, renderComment } from "../render/comment.ts";
import { type IssueRef, listIncidents } from "../store/incidents.ts";
import { botContext } from "./incident/bot-context.ts";
import { gapsOf, type Outcome, type Services } from "./job.ts";
import { run as report } from "./report.ts";

/** `issue` is the one that it is posted on. */
export type DigestJob = { issue: IssueRef; marker: string; settings: Settings; now: number };

/** A repository's incidents as their records have them, and its chosen reports. Only the reports read a source. */
export async function runDigest({ issue, marker, settings, now }: DigestJob, services: Services): Promise<Outcome> {
  const listed = sourcesFor(services.config, issue.repo);
  const sources = new Set<string>();
  const open: object[] = [];
  const overdue: object[] = [];
  const offers: object[] = [];
  for (const { issue: where, incident } of listIncidents(await services.store(), issue.repoId)) {
    const { number } = where;
    if (incident.paused?.why === "deleted") continue;
    const withheld = sourcesShown(incident).some((name) => !listed.includes(name));
    const late = withheld ? [] : openExceptions(incident).filter(({ due }) => due !== null && due <= now);
    if (incident.state === "closed" && late.length === 0) continue;
    const view = viewOf(incident);
    if (incident.state === "open") open.push({ ...view, number, withheld });
    if (view.offer) offers.push({ ...view.offer, number });
    overdue.push(...late.map((exception) => ({ ...describeException(exception), number })));
    if (!withheld) for (const name of sourcesShown(incident)) sources.add(name);
  }

  const parts: Part[] = [{ template: "incident/digest", value: { open, overdue, offers } }];
  const occasion = { thread: { ...issue, isPull: false }, incident: null, actor: null, settings, now };
  const context = botContext(occasion, services, sources);
  for (const name of new Set(settings.digest?.reports)) {
    const part = await report({ args: [name], flags: {}, block: null }, context).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      return { template: "error", value: { message: `${SETTINGS_PATH}, digest, report ${name}: ${error.message}` } };
    });
    parts.push(part);
  }
  const body = renderComment(marker, parts, settings.wording.footer);
  return {
    records: [],
    posts: [{ kind: "once", number: issue.number, marker, body, sources: [...sources] }],
    gaps: gapsOf(parts),
  };
}
