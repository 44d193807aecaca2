import { digestOf } from "../../evidence/verify/digest.ts";
import { describeException } from "../../incident/describe.ts";
import { fold } from "../../incident/fold.ts";
import { openExceptions } from "../../incident/incident.ts";
import { observe } from "../../incident/observe.ts";
import { VERIFY_FLAGS } from "../catalog/flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { evaluatePlan } from "../evaluate.ts";
import { asksOwnQuestion } from "./defaults.ts";
import { planOf } from "./plan.ts";

export async function run({ flags }: Request<typeof VERIFY_FLAGS>, context: Context): Promise<Result> {
  const plan = await planOf(flags, context);
  const verification = await evaluatePlan(plan, context);
  const command = context.spell(["verify"], VERIFY_FLAGS, plan.flags);
  const value = { ...verification, digest: digestOf(verification), command };
  const { incident } = context;
  if (!incident || !asksOwnQuestion(flags, incident)) return { template: "verify", value };
  const events = observe(incident, verification);
  const exceptions = openExceptions(fold(events, incident)).map(describeException);
  return { template: "verify", value: { ...value, owner: incident.owner, exceptions }, events };
}
