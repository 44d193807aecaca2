import type { Fact } from "../../incident/events.ts";
import { type Incident, openExceptions, sameName } from "../../incident/incident.ts";
import { InputError } from "../../input/error.ts";
import { pickName } from "../../input/suggest.ts";
import { REASON_FLAG } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { BLANK, openRecordOf, pasteOf, replyOf, storable, withFacts } from "./record.ts";
import { sourceOf } from "./source.ts";

export async function run({ args, flags }: Request<typeof REASON_FLAG>, context: Context): Promise<Result> {
  const draft = openRecordOf(context);
  const [typed, reason] = [storable(args.join(" ")), storable(flags.reason)];
  if (!typed || !reason) {
    throw new InputError(
      "Retiring a runner needs its name and a reason, for the record. Complete this and send it:",
      pasteOf(["retire", typed ?? BLANK], REASON_FLAG, { reason: reason ?? BLANK }),
    );
  }
  if (draft.incident.retired.some((each) => sameName(each.host, typed)))
    throw new InputError(`${typed} is already retired.`);
  const host = await hostOf(typed, draft.incident, context);
  const ended = openExceptions(draft.incident)
    .filter(({ subject }) => sameName(subject, host))
    .map(({ id }) => id);
  const facts = ended.map((id): Fact => ({ type: "exception_resolved", id, reason: `retired: ${reason}` }));
  const retired = withFacts(draft, [{ type: "retired", host, reason }, ...facts], context);
  return replyOf("retire", retired, { host, reason, ended });
}

async function hostOf(typed: string, incident: Incident, context: Context): Promise<string> {
  const { readers } = await sourceOf(incident, context);
  const known = [
    ...readers.map(({ host }) => host),
    ...(incident.verdict?.verification.builds.targets.map(({ name }) => name) ?? []),
    ...incident.exceptions.filter(({ detected }) => detected && detected.kind !== "item").map(({ subject }) => subject),
  ];
  if (!known.some((name) => sameName(name, typed))) {
    const readbacks = await Promise.all(readers.map((reader) => reader.readbacks?.() ?? []));
    known.push(...readbacks.flat().map(({ target }) => target));
  }
  return pickName("runner", typed, [...new Set(known)]);
}
