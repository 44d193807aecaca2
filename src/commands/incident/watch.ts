import { parseCadence } from "../../incident/cadence.ts";
import { InputError } from "../../input/error.ts";
import type { WATCH_FLAGS } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { openRecordOf, recordOf, replyOf, withFacts } from "./record.ts";

export const OFF = /^(?:off|stop|never)\.?$/i;

export async function run({ args, flags }: Request<typeof WATCH_FLAGS>, context: Context): Promise<Result> {
  const typed = args.join(" ");
  if (OFF.test(typed))
    return replyOf("watch", withFacts(recordOf(context), [{ type: "watched", cadence: null }], context));
  const draft = openRecordOf(context);
  const zone = flags.zone && (await import("../../input/zone.ts")).namedZone(flags.zone).name;
  const cadence = parseCadence(typed || context.settings.watch, context.now, zone);
  if (zone && "every" in cadence)
    throw new InputError("An interval is the same in every zone. Drop --zone, or give a cron expression.");
  return replyOf("watch", withFacts(draft, [{ type: "watched", cadence }], context));
}
