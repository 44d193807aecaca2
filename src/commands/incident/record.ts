import { redact } from "../../fingerprint/redact.ts";
import { type Fact, type IncidentEvent, stamp } from "../../incident/events.ts";
import { fold } from "../../incident/fold.ts";
import type { Incident } from "../../incident/incident.ts";
import { viewOf } from "../../incident/view.ts";
import { InputError } from "../../input/error.ts";
import type { Result } from "../command.ts";
import type { Context } from "../context.ts";
import type { FlagSet, FlagsOf } from "../flag.ts";
import { spellFlags } from "../parse.ts";
import { quoteWord } from "../words.ts";

/** As much as a reply shows of one text. */
const LONGEST_TEXT = 2000;

/** What the corrected command holds where the user must fill something in. */
export const BLANK = "…";

/** An incident with what a command has done to it so far. */
export type Draft = { incident: Incident; events: IncidentEvent[] };

export function actorOf({ actor }: Context): string {
  if (actor === null) throw new Error("An incident's commands need the comment's author.");
  return actor;
}

/** The incident's repository, and a client for it. */
export async function homeOf(context: Context) {
  const [github, repo] = [await context.github(), context.repo];
  if (!github || !repo) throw new Error("An incident's commands need its repository and a GitHub client.");
  return { github, repo };
}

export function recordOf({ incident, thread }: Context): Draft {
  if (incident) return { incident, events: [] };
  throw thread?.isPull ? unlinked() : new InputError("This issue has no incident record yet. Start one:", "open");
}

export function openRecordOf(context: Context): Draft {
  const draft = recordOf(context);
  if (draft.incident.state === "open") return draft;
  throw new InputError("This incident's record is closed. Reopen it first:", "open");
}

export function unlinked(): InputError {
  return new InputError(
    "This pull request is not linked to an incident. Link it, with the number of the incident's issue:",
    "link N",
  );
}

export function withEvents(draft: Draft, events: readonly IncidentEvent[]): Draft {
  return { incident: fold(events, draft.incident), events: [...draft.events, ...events] };
}

export function withFacts(draft: Draft, facts: readonly Fact[], { now, actor }: Context): Draft {
  return withEvents(draft, stamp(facts, now, actor));
}

/** A verb's reply, which shows the incident as the verb leaves it. */
export function replyOf(template: string, { incident, events }: Draft, more: object = {}): Result {
  return { template: `incident/${template}`, value: { ...viewOf(incident), ...more }, events };
}

/** Typed text as it may be stored; null if nothing was filled in. */
export function storable(typed: string | undefined): string | null {
  const text = typed?.trim() ?? "";
  if (text.length > LONGEST_TEXT)
    throw new InputError(`That text has ${text.length} characters, and the limit is ${LONGEST_TEXT}. Shorten it.`);
  return /^[.…\s]*$/.test(text) ? null : redact(text);
}

/** A corrected command, for `InputError.paste`. */
export function pasteOf<F extends FlagSet>(words: string[], declared: F, flags: FlagsOf<F>): string {
  return [...words, ...spellFlags(declared, flags)].map((text) => quoteWord(text, false)).join(" ");
}
