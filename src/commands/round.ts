import { sourcesFor } from "../config/server.ts";
import type { Settings } from "../config/settings.ts";
import type { Gap } from "../evidence/coverage.ts";
import type { Verification } from "../evidence/results.ts";
import { redact } from "../fingerprint/redact.ts";
import { changesBetween } from "../incident/changes.ts";
import { nextCheck, nextDue, offerReminder } from "../incident/due.ts";
import { type Fact, type IncidentEvent, stamp } from "../incident/events.ts";
import { fold } from "../incident/fold.ts";
import { basisOf, type Incident, openExceptions, sameName, sourcesShown } from "../incident/incident.ts";
import { observe } from "../incident/observe.ts";
import { remindersFor } from "../incident/trigger.ts";
import { viewOf } from "../incident/view.ts";
import { HOUR, SECOND } from "../input/duration.ts";
import { messageOf } from "../input/error.ts";
import { renderComment } from "../render/comment.ts";
import { type IssueRef, loadIncident, type Recorded, revisionOf } from "../store/incidents.ts";
import { evaluate } from "./evaluate.ts";
import { botContext } from "./incident/bot-context.ts";
import { statusPost } from "./incident/publish.ts";
import { sharedSources } from "./incident/shared-reads.ts";
import type { Post, Services } from "./job.ts";

/** Due incidents of one repository, as plain data. With a `problem`, no source is read and each check fails with it. */
export type RoundJob = { issues: IssueRef[]; settings: Settings; problem: string | null; now: number };

/** What a round decided about one incident, from its record at `revision`. */
export type Look = { issue: IssueRef; revision: number | null; events: IncidentEvent[]; posts: Post[] };

type Occasion = Pick<RoundJob, "settings" | "now">;
type Check = { verification: Verification | null; problem: string | null };

/** After this long, a round hands in what it has, and the rest of its incidents go to the next. */
const LONGEST_ROUND = 10 * SECOND;

/** One scheduled look at each incident, however long ago it came due. */
export async function runRound({ issues, problem, ...occasion }: RoundJob, services: Services) {
  const store = await services.store();
  const gaps: Gap[] = [];
  const check = problem ? () => ({ verification: null, problem }) : sharedChecks(occasion, services, gaps);
  const looks: Look[] = [];
  const started = performance.now();
  for (const issue of issues) {
    if (performance.now() - started > LONGEST_ROUND) break;
    const revision = revisionOf(store, issue);
    const incident = loadIncident(store, issue);
    if (!incident) continue;
    if (!hasCome(nextDue(incident), occasion.now)) {
      looks.push({ issue, revision, events: [], posts: [] });
      continue;
    }
    const listed = sourcesFor(services.config, issue.repo);
    if (sourcesShown(incident).some((name) => !listed.includes(name))) {
      looks.push({ issue, revision, ...unlisted({ issue, incident }, occasion.now) });
      continue;
    }
    const next = nextCheck(incident);
    const found = (incident.paused ? next !== null : hasCome(next, occasion.now))
      ? await check({ issue, incident })
      : null;
    const { events, report } = decide({ issue, incident }, found, occasion);
    const posts = report ? [report, statusPost({ issue, incident: fold(events, incident) })] : [];
    looks.push({ issue, revision, events, posts });
  }
  return { looks, gaps };
}

/** Nothing is read and no evidence is posted until a source lists the repository again. */
function unlisted({ issue, incident }: Recorded, now: number): Pick<Look, "events" | "posts"> {
  const marker = `report:${issue.number}:${now}`;
  const value = { owner: incident.owner, repo: issue.repo };
  const body = renderComment(marker, [{ template: "incident/unlisted", value }]);
  const news = incident.paused?.why !== "unlisted" && (incident.state === "open" || !incident.paused);
  return {
    events: stamp([{ type: "paused", why: "unlisted" }], now, null),
    posts: news ? [{ kind: "once", number: issue.number, marker, body, sources: [] }] : [],
  };
}

function hasCome(time: number | null, now: number): boolean {
  return time !== null && time <= now;
}

/** Incidents that ask the same question share its answer, and the others share what reads they can. */
function sharedChecks({ settings, now }: Occasion, services: Services, gaps: Gap[]) {
  const checks = new Map<string, Check>();
  const share = sharedSources();
  return async ({ issue, incident }: Recorded): Promise<Check> => {
    const context = botContext({ thread: { ...issue, isPull: false }, incident, actor: null, settings, now }, services);
    // An evaluation also asks after the runners that an open exception awaits.
    const awaited = openExceptions(incident).flatMap(({ detected }) => detected?.key ?? []);
    const question = JSON.stringify([basisOf(incident), awaited.sort()]);
    const check =
      checks.get(question) ??
      (await evaluate({}, share(context)).then(
        (verification) => ({ verification, problem: null }),
        // One incident's failure is reported on that incident, and does not hold up the rest.
        (error: unknown) => ({ verification: null, problem: redact(messageOf(error)) }),
      ));
    if (!checks.has(question)) gaps.push(...(check.verification?.coverage.gaps ?? []));
    checks.set(question, check);
    return check;
  };
}

function decide({ issue, incident }: Recorded, check: Check | null, { settings, now }: Occasion) {
  const verification = check?.verification ?? null;
  const ran = stamp(check ? [{ type: "watch_ran", problem: check.problem }] : [], now, null);
  const observed = verification ? observe(incident, verification) : [];
  const reminded = stamp(reminders(fold(observed, incident), verification, now), now, null);
  const woke = stamp(incident.paused ? [{ type: "resumed" }] : [], now, null);
  const events = [...woke, ...ran, ...observed, ...reminded];
  const after = fold(events, incident);
  const changes = changesBetween(incident, after);
  const unanswered = reminded.some(({ type }) => type === "offer_reminded");
  const wasFailing = Boolean(incident.watch?.problem);
  const failed = Boolean(check?.problem) && (!wasFailing || incident.paused !== null);
  const resumed = verification !== null && wasFailing;
  const pause = incident.state === "open" ? (incident.paused?.why ?? null) : null;
  if (changes.length === 0 && !unanswered && !failed && !resumed && !pause)
    return { events: [...woke, ...ran, ...quietly(incident, observed, now)], report: null };

  const view = viewOf(after);
  const act = [
    ...changes.map((change) => change.act),
    ...(unanswered && after.offer ? [after.offer.to, after.offer.from] : []),
    // A report may have been lost in the pause.
    failed || (pause && !verification?.recovered) ? after.owner : null,
  ].filter((login) => login !== null);
  // The verdict's next step is the owner's; an exception or a host has its own.
  const forOwner = changes.some((change) => change.act && !("id" in change || "host" in change));
  const value = {
    ...view,
    quiet: true,
    checked: verification !== null,
    failed,
    resumed,
    pause,
    unanswered,
    changes: changes.filter((change) => !("item" in change)),
    proven: changes.filter((change) => "item" in change),
    for_owner: forOwner,
    concerned: view.exceptions.filter(({ id }) => changes.some((change) => "id" in change && change.id === id)),
    act: [...new Map(act.map((login) => [login.toLowerCase(), login])).values()].filter(
      (login) => !(forOwner && sameName(login, after.owner)),
    ),
  };
  const marker = `report:${issue.number}:${now}`;
  const body = renderComment(marker, [{ template: "incident/report", value }], settings.wording.footer);
  const report: Post = { kind: "once", number: issue.number, marker, body, sources: sourcesShown(after) };
  return { events, report };
}

function reminders(incident: Incident, verification: Verification | null, now: number): Fact[] {
  const facts = openExceptions(incident).flatMap((exception) =>
    remindersFor(exception, verification, now).map(
      (about): Fact => ({ type: "exception_reminded", id: exception.id, about }),
    ),
  );
  return hasCome(offerReminder(incident), now) ? [...facts, { type: "offer_reminded" }] : facts;
}

/** A verdict that is not posted is not kept: the last one stands, confirmed at most hourly. */
function quietly(incident: Incident, observed: IncidentEvent[], now: number): IncidentEvent[] {
  const stale = observed.length > 0 && now - (incident.verdict?.checkedAt ?? 0) >= HOUR;
  const confirmed = stamp(stale ? [{ type: "confirmed", basis: basisOf(incident) }] : [], now, null);
  return [...confirmed, ...observed.filter(({ type }) => type === "exception_cleared")];
}
