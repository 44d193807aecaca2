import { reaches, roleOf } from "../../github/permissions.ts";
import { describeException } from "../../incident/describe.ts";
import { offerReminder } from "../../incident/due.ts";
import { openExceptions, sameName } from "../../incident/incident.ts";
import { InputError } from "../../input/error.ts";
import type { HANDOFF_FLAGS } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { parseLogin } from "../flag.ts";
import { checked } from "./check.ts";
import { linked } from "./link.ts";
import { actorOf, homeOf, openRecordOf, replyOf, withFacts } from "./record.ts";

export async function run({ args, flags }: Request<typeof HANDOFF_FLAGS>, context: Context): Promise<Result> {
  const draft = openRecordOf(context);
  const [typed, ...rest] = args.filter((text, index) => index > 0 || text.toLowerCase() !== "to");
  if (typed === undefined || rest.length > 0) throw new InputError("Name one receiver, like handoff @octocat.");
  const to = sameName(typed, "me") ? actorOf(context) : parseLogin(typed.replace(/[,.]$/, ""));
  const { owner, offer } = draft.incident;
  if (sameName(to, owner)) {
    if (!offer) throw new InputError(`${owner} already owns this incident. Name someone else.`);
    return replyOf("withdrawn", withFacts(draft, [{ type: "offer_withdrawn" }], context), { receiver: offer.to });
  }
  await requireAccess(to, context);
  const { problem, ...now } = await checked(flags.pr ? await linked(draft, flags.pr, context) : draft, context);
  const offered = withFacts(now, [{ type: "offered", to }], context);
  const exceptions = openExceptions(offered.incident).map(describeException);
  const moves = (each: { owner: string }) => sameName(each.owner, owner) || sameName(each.owner, to);
  return replyOf("handoff", offered, {
    problem,
    taken: exceptions.filter(moves),
    staying: exceptions.filter((each) => !moves(each)),
    reminder_at: offerReminder(offered.incident),
    wording: context.settings.wording.handoff ?? null,
  });
}

/** Whoever cannot command the bot could never accept. */
async function requireAccess(login: string, context: Context): Promise<void> {
  const { github, repo } = await homeOf(context);
  const needed = context.settings.role;
  if (!reaches(await roleOf(github, repo, login), needed))
    throw new InputError(`${login} does not have ${needed} access to ${repo}. Check the login, or grant it first.`);
}
