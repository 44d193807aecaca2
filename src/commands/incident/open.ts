import { stamp } from "../../incident/events.ts";
import { fold } from "../../incident/fold.ts";
import { type Scope, sameName } from "../../incident/incident.ts";
import { MINUTE } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import type { OPEN_FLAGS } from "../catalog/incident-flags.ts";
import { chooseSource } from "../choose-source.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import type { FlagsOf } from "../flag.ts";
import { actorOf, type Draft, replyOf, unlinked } from "./record.ts";

type Flags = FlagsOf<typeof OPEN_FLAGS>;

export type Opening = "opened" | "reopened" | "amended" | null;

export async function run({ flags }: Request<typeof OPEN_FLAGS>, context: Context): Promise<Result> {
  const { opening, ...draft } = await opened(flags, context);
  return replyOf("open", draft, { opening });
}

/** The incident, open and with the scope that the flags give it, whatever it was before. */
export async function opened(flags: Flags, context: Context): Promise<Draft & { opening: Opening }> {
  const { incident: was, now } = context;
  if (!was && context.thread?.isPull) throw unlinked();
  if (was?.state === "open" && flags.owner && !sameName(flags.owner, was.owner))
    throw new InputError("An open incident changes owner only by an accepted handoff:", `handoff @${flags.owner}`);
  const scope = scopeChanges(flags, context);
  if (was?.state === "open" && Object.keys(scope).length === 0) return { incident: was, events: [], opening: null };
  const owner = was?.state === "open" ? was.owner : (flags.owner ?? actorOf(context));
  const events = stamp([{ type: "opened", owner, scope }], now, context.actor);
  const incident = fold(events, was);
  if (!incident) throw new Error("Opening an incident gave no record.");
  return { incident, events, opening: was ? (was.state === "open" ? "amended" : "reopened") : "opened" };
}

function scopeChanges(flags: Flags, context: Context): Partial<Scope> {
  const { incident: was, now } = context;
  if (flags.since !== undefined && flags.since > now + MINUTE)
    throw new InputError(`The incident cannot begin in the future (--since ${iso(flags.since)}). Check the time zone.`);
  const source = chooseSource(flags.source, context).name;
  // Another source has other projects, branches and jobs.
  const kept = was?.source === source ? was : null;
  const scope: Scope = {
    source,
    projects: flags.project ? [...new Set(flags.project)] : (kept?.projects ?? []),
    branch: flags.branch ?? kept?.branch ?? null,
    jobs: flags.job ? [...new Set(flags.job)] : (kept?.jobs ?? []),
    since: flags.since ?? was?.since ?? null,
  };
  const differs = ([key, value]: [string, unknown]) =>
    JSON.stringify(was?.[key as keyof Scope]) !== JSON.stringify(value);
  return Object.fromEntries(Object.entries(scope).filter(differs));
}
