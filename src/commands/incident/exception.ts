import { listOf } from "../../evidence/phrases.ts";
import { readComing } from "../../incident/coming.ts";
import { describeException } from "../../incident/describe.ts";
import type { Fact } from "../../incident/events.ts";
import { type Duty, type Exception, type Incident, openExceptions, sameName } from "../../incident/incident.ts";
import { InputError } from "../../input/error.ts";
import { pickName, unknownName } from "../../input/suggest.ts";
import { type DUTY_FLAGS, EXCEPTION_FLAGS, type REASON_FLAG } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { parseLogin } from "../flag.ts";
import { actorOf, BLANK, type Draft, openRecordOf, pasteOf, recordOf, replyOf, storable, withFacts } from "./record.ts";

export async function add({ args, flags }: Request<typeof EXCEPTION_FLAGS>, context: Context): Promise<Result> {
  const draft = openRecordOf(context);
  const { owner, due = null } = flags;
  const [subject, next, trigger] = [args.join(" "), flags.next, flags.trigger].map(storable);
  if (!subject || !owner || !next || !trigger) {
    const given = { "a subject": subject, "--owner": owner, "--next": next, "--trigger": trigger };
    const missing = Object.entries(given).flatMap(([name, value]) => (value ? [] : [name]));
    const filled = { ...flags, owner: owner ?? actorOf(context), next: next ?? BLANK, trigger: trigger ?? BLANK };
    throw new InputError(
      `An exception needs an owner, a next action and a trigger, and this one lacks ${listOf(missing, missing.length)}. Complete this and send it:`,
      pasteOf(["exception", "add", subject ?? BLANK], EXCEPTION_FLAGS, filled),
    );
  }
  const projects = (flags.project ?? []).map((typed) => projectOf(draft.incident, typed));
  const duty = { owner, next, trigger, triggerAt: readComing(trigger, context.now), due };
  const exception = { subject, projects, detail: null, detected: null, ...duty };
  const added = withFacts(draft, [{ type: "exception_raised", exception }], context);
  return replyAbout("added", added, added.incident.exceptions.slice(-1));
}

export async function assign({ args, flags }: Request<typeof DUTY_FLAGS>, context: Context): Promise<Result> {
  const draft = recordOf(context);
  const [typed, ...rest] = args.filter((text, index) => index !== 1 || text.toLowerCase() !== "to");
  const exception = findOpen(draft.incident, typed);
  const owners = [...rest.map(parseLogin), ...(flags.owner ? [flags.owner] : [])];
  if (owners.length > 1) throw new InputError("An exception has one owner. Name one.");
  const [owner, next, trigger] = [owners[0], storable(flags.next), storable(flags.trigger)];
  const changes: Partial<Duty> = {
    ...(owner && { owner }),
    ...(next && { next }),
    ...(trigger && { trigger, triggerAt: readComing(trigger, context.now) }),
    ...(flags.due && { due: flags.due }),
  };
  if (Object.keys(changes).length === 0) {
    throw new InputError(
      "Say what changes: its owner, --next, --trigger or --due. To take it yourself:",
      `exception assign ${exception.id} @${actorOf(context)}`,
    );
  }
  return replyAbout("changed", withFacts(draft, [{ type: "exception_amended", id: exception.id, changes }], context), [
    exception,
  ]);
}

export async function resolve({ args, flags }: Request<typeof REASON_FLAG>, context: Context): Promise<Result> {
  const draft = recordOf(context);
  const named = [...new Set((args.length ? args : [undefined]).map((typed) => findOpen(draft.incident, typed)))];
  const reason = storable(flags.reason);
  const facts = named.map(({ id }): Fact => ({ type: "exception_resolved", id, reason }));
  return replyAbout("resolved", withFacts(draft, facts, context), named);
}

function replyAbout(done: "added" | "changed" | "resolved", draft: Draft, named: Exception[]): Result {
  const now = draft.incident.exceptions.filter((each) => named.some(({ id }) => id === each.id));
  return replyOf("exception", draft, { done, named: now.map(describeException) });
}

/** By its id or, when only one has it, by its subject. */
function findOpen(incident: Incident, typed: string | undefined): Exception {
  const open = openExceptions(incident);
  const ids = open.map(({ id }) => id);
  if (open.length === 0) throw new InputError("This incident has no open exception.");
  if (typed === undefined) throw new InputError(`Name the exception by its id: ${ids.join(", ")}.`);
  const name = typed.replace(/[,.]$/, "");
  const byId = incident.exceptions.find(({ id }) => sameName(id, name.replace(/^(?=\d+$)/, "E")));
  if (byId?.resolved) throw new InputError(`${byId.id} is already resolved. Still open: ${ids.join(", ")}.`);
  const [found, ...others] = byId ? [byId] : open.filter(({ subject }) => sameName(subject, name));
  if (!found || others.length > 0) throw unknownName("open exception with the id", name, ids);
  return found;
}

function projectOf({ projects, verdict }: Incident, typed: string): string {
  const known = verdict?.verification.projects.map(({ project }) => project) ?? projects;
  return known.length ? pickName("project in this incident named", typed, known) : typed;
}
