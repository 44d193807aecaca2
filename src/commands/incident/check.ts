import { observe } from "../../incident/observe.ts";
import { InputError } from "../../input/error.ts";
import type { Context } from "../context.ts";
import { evaluate } from "../evaluate.ts";
import { type Draft, withEvents } from "./record.ts";

/** Evaluates the incident's rollout afresh. `problem` is why it could not be, and the last verdict then stays. */
export async function checked(draft: Draft, context: Context): Promise<Draft & { problem: string | null }> {
  const { incident } = draft;
  if (!incident.rollout) return { ...draft, problem: null };
  try {
    const verification = await evaluate({}, { ...context, incident });
    return { ...withEvents(draft, observe(incident, verification)), problem: null };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...draft, problem: error.message };
  }
}
