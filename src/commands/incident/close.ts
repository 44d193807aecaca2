import { shortfallsOf } from "../../incident/closing.ts";
import type { Ending } from "../../incident/incident.ts";
import { InputError } from "../../input/error.ts";
import type { REASON_FLAG } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { checked } from "./check.ts";
import { recordOf, replyOf, storable, withFacts } from "./record.ts";

export async function run({ flags }: Request<typeof REASON_FLAG>, context: Context): Promise<Result> {
  const draft = recordOf(context);
  if (draft.incident.state === "closed") throw new InputError("This incident's record is already closed.");
  const reason = storable(flags.reason);
  const { problem, ...now } = await checked(draft, context);
  // An earlier verdict is no ground for closing when today's check failed.
  const verification = problem === null ? now.incident.verdict?.verification : undefined;
  const shortfalls = verification ? shortfallsOf(now.incident, verification) : [];
  const unowned = shortfalls.filter(({ under }) => under.length === 0);
  const excepted = shortfalls.filter(({ under }) => under.length > 0);
  const as: Ending["as"] = verification?.recovered
    ? "recovered"
    : excepted.length > 0 && unowned.length === 0
      ? "excepted"
      : "unverified";
  const found = { problem, unowned, excepted };
  if (as === "unverified" && reason === null) return replyOf("close-refused", now, found);
  return replyOf("close", withFacts(now, [{ type: "closed", as, reason }], context), found);
}
