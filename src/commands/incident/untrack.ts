import type { Fact } from "../../incident/events.ts";
import { InputError } from "../../input/error.ts";
import { pickName } from "../../input/suggest.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { openRecordOf, replyOf, withFacts } from "./record.ts";
import { failuresTyped } from "./track.ts";

export async function run(request: Request, context: Context): Promise<Result> {
  const draft = openRecordOf(context);
  const tracked = draft.incident.tracked.map(({ fingerprint }) => fingerprint);
  if (tracked.length === 0) throw new InputError("This incident tracks no fingerprint.");
  const dropped = failuresTyped(request).map(({ fingerprint }) =>
    pickName("tracked fingerprint", fingerprint, tracked),
  );
  const facts = dropped.map((fingerprint): Fact => ({ type: "untracked", fingerprint }));
  return replyOf("untrack", withFacts(draft, facts, context), { dropped });
}
