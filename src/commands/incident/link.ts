import * as z from "zod";
import { askers, Unanswered, unanswered } from "../../github/ask.ts";
import { InputError } from "../../input/error.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { parseNumber } from "../flag.ts";
import { type Draft, homeOf, recordOf, replyOf, withFacts } from "./record.ts";

/** Each one is a comment to keep current. */
export const MOST_LINKS = 20;

export async function run({ args }: Request, context: Context): Promise<Result> {
  const number = linkedNumber(args);
  const { thread, incident } = context;
  if (thread?.isPull && !incident)
    throw new InputError(`Issue ${number} has no incident record. Check the number, or send /recovery open there.`);
  const pr = thread?.isPull ? thread.number : number;
  return replyOf("link", await linked(recordOf(context), pr, context), { pr });
}

/** The other end of the link: a pull request when typed on an issue, and the reverse. */
export function linkedNumber([typed, ...rest]: string[]): number {
  if (typed === undefined || rest.length > 0) throw new InputError("Give one number to link, like 34 or #34.");
  return parseNumber(typed);
}

export async function linked(draft: Draft, pr: number, context: Context): Promise<Draft> {
  if (draft.incident.links.includes(pr)) return draft;
  if (draft.incident.links.length >= MOST_LINKS)
    throw new InputError(`This incident already has ${MOST_LINKS} linked pull requests, which is the limit.`);
  const typedThere = context.thread?.isPull && context.thread.number === pr;
  if (!typedThere) await requirePull(pr, context);
  return withFacts(draft, [{ type: "linked", pr }], context);
}

async function requirePull(number: number, context: Context): Promise<void> {
  const { github, repo } = await homeOf(context);
  const found = await askers(github, repo, 1).ask("/pulls/{number}", { number }, z.object({})).catch(unanswered);
  if (!(found instanceof Unanswered)) return;
  if (found.status === 404) throw new InputError(`${repo} has no pull request ${number}. Check the number.`);
  throw new InputError(`I could not look up pull request ${number}: ${found.message}.`);
}
