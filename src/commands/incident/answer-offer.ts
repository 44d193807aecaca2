import { describeException } from "../../incident/describe.ts";
import { openExceptions, sameName } from "../../incident/incident.ts";
import { InputError } from "../../input/error.ts";
import type { REASON_FLAG } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { actorOf, openRecordOf, replyOf, storable, withFacts } from "./record.ts";

export async function accept(_request: Request, context: Context): Promise<Result> {
  const { draft, giver } = offerTo(context, "accept");
  const accepted = withFacts(draft, [{ type: "accepted" }], context);
  const yours = openExceptions(accepted.incident).filter(({ owner }) => sameName(owner, accepted.incident.owner));
  return replyOf("accept", accepted, { giver, yours: yours.map(describeException) });
}

export async function decline({ args, flags }: Request<typeof REASON_FLAG>, context: Context): Promise<Result> {
  const { draft } = offerTo(context, "decline");
  const reason = storable([flags.reason ?? "", ...args].join(" "));
  const declined = withFacts(draft, [{ type: "declined", reason }], context);
  return replyOf("decline", declined, { receiver: actorOf(context), reason });
}

function offerTo(context: Context, verb: string) {
  const draft = openRecordOf(context);
  const { offer, owner } = draft.incident;
  const actor = actorOf(context);
  if (!offer && sameName(owner, actor)) throw new InputError("No handoff is on offer, and you own this incident.");
  if (!offer)
    throw new InputError(`No handoff is on offer; ${owner} owns this incident. To take it over:`, `handoff @${actor}`);
  if (!sameName(offer.to, actor))
    throw new InputError(`Only ${offer.to} can ${verb} this handoff. Until then ${owner} owns the incident.`);
  return { draft, giver: offer.from };
}
