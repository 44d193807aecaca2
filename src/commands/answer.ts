import type { IncidentEvent } from "../incident/events.ts";
import { fold } from "../incident/fold.ts";
import { type Incident, sourcesShown } from "../incident/incident.ts";
import { InputError } from "../input/error.ts";
import { type Part, renderComment } from "../render/comment.ts";
import { type IssueRef, incidentsLinkedTo, loadIncident } from "../store/incidents.ts";
import type { Store } from "../store/open.ts";
import type { Command, Request } from "./command.ts";
import { botContext } from "./incident/bot-context.ts";
import { linkedNumber } from "./incident/link.ts";
import { standingPosts } from "./incident/publish.ts";
import { type CommentJob, gapsOf, type Outcome, type Post, type Services, type Thread, type Typed } from "./job.ts";
import { parseTyped } from "./parse-comment.ts";
import { COMMANDS } from "./registry.ts";

/** An issue's record, with what this comment has added so far. */
type Working = { issue: IssueRef; incident: Incident | null; events: IncidentEvent[] };

/** What a reply's "Next" line may advise. */
const STEPS: IncidentEvent["type"][] = ["rolled_out", "verdict", "closed"];

/** Runs a comment's commands in order, and gives their one reply. Anything but bad input is thrown. */
export async function answerComment(job: CommentJob, services: Services): Promise<Outcome> {
  const { thread, comment, settings, now } = job;
  const store = await services.store();
  const records = new Records(thread, store);
  const sources = new Set<string>();
  let parts: Part[] = [];
  const posts: Post[] = [];
  for (const [index, typed] of job.commands.entries()) {
    try {
      const { command, request } = parseTyped(typed, comment.at);
      const record = records.meantBy(command, request);
      const occasion = { thread, incident: record?.incident ?? null, actor: comment.author, settings, now };
      const context = { ...botContext(occasion, services, sources), typedAt: comment.at };
      const result = await (await command.load()).run(request, context);
      if (!result) continue;
      if (result.events?.some(({ type }) => STEPS.includes(type))) parts = parts.map(outdated);
      parts.push(result);
      posts.push(...(result.posts ?? []));
      if (record) records.add(record, result.events ?? []);
      if (record?.incident && (command.onIssue || result.events))
        for (const name of sourcesShown(record.incident)) sources.add(name);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const paste = error.paste && `/recovery ${error.paste}`;
      parts.push({ template: "error", value: { message: error.message, paste } });
      const later = job.commands.slice(index + 1);
      if (later.length === 0 || onlyReads(typed)) continue;
      const lines = later.map(({ line }) => `/recovery ${line}`.trim()).join("\n");
      parts.push({ template: "incident/skipped", value: { count: later.length, lines } });
      break;
    }
  }
  const marker = `reply:${comment.id}`;
  const body = renderComment(marker, parts, settings.wording.footer);
  const touched = [...records.touched];
  const shown = touched.flatMap(({ issue, incident }) => (incident ? [{ issue, incident }] : []));
  return {
    records: touched.filter(({ events }) => events.length > 0).map(({ issue, events }) => ({ issue, events })),
    posts: [
      { kind: "once", number: thread.number, marker, body, sources: [...sources] },
      ...posts,
      ...standingPosts(shown, store),
    ],
    gaps: gapsOf(parts),
  };
}

/** A later command in the comment took the step that this part would advise. */
function outdated({ template, value }: Part): Part {
  return { template, value: { ...value, outdated: true } };
}

/** Whether the commands after this one stand without it. A mistyped verb may have been meant to change the record. */
function onlyReads({ line }: Typed): boolean {
  const [verb = ""] = line.trim().toLowerCase().split(/\s/, 1);
  return COMMANDS.some(({ name, onIssue }) => name === verb && !onIssue);
}

/** The records that a thread's commands act on: an issue's own, or those that a pull request is linked to. */
class Records {
  readonly touched = new Set<Working>();
  private readonly thread: Thread;
  private readonly store: Store;
  private meant: Working[];

  constructor(thread: Thread, store: Store) {
    this.thread = thread;
    this.store = store;
    this.meant = thread.isPull
      ? incidentsLinkedTo(store, thread).map((each) => ({ ...each, events: [] }))
      : [this.load(thread.number)];
  }

  meantBy({ name, onIssue }: Command, { args }: Request): Working | null {
    if (this.thread.isPull && name === "link") this.meant = [this.load(linkedNumber(args))];
    if (this.meant.length < 2) return this.meant[0] ?? null;
    if (!onIssue) return null;
    const numbers = this.meant.map(({ issue }) => issue.number).join(" and ");
    throw new InputError(
      `This pull request is linked to the incidents in issues ${numbers}. Send the command on the one that you mean.`,
    );
  }

  add(record: Working, events: readonly IncidentEvent[]): void {
    record.incident = fold(events, record.incident);
    record.events.push(...events);
    this.touched.add(record);
  }

  private load(number: number): Working {
    const issue = { repoId: this.thread.repoId, repo: this.thread.repo, number };
    const earlier = [...this.touched].find((each) => each.issue.number === number);
    return earlier ?? { issue, incident: loadIncident(this.store, issue), events: [] };
  }
}
