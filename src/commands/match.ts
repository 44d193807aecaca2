import { fingerprint, readFingerprint } from "../fingerprint/fingerprint.ts";
import { causeOfLog } from "../fingerprint/log/cause.ts";
import { redact } from "../fingerprint/redact.ts";
import { InputError } from "../input/error.ts";
import type { Request, Result } from "./command.ts";
import type { Context } from "./context.ts";
import { MATCH_FLAGS } from "./failure/flags.ts";
import { type Asked, lookUp } from "./failure/look-up.ts";

/** A source records either a whole message or, from a log, only its cause; what was pasted may be either. */
async function readTyped(typed: string): Promise<Asked & { excerpt: string | null }> {
  const word = readFingerprint(typed);
  if (word) return { readings: [{ fingerprint: word, text: null }], pasted: null, excerpt: null };
  if (/^(?:fp-\w*|[\da-f]{10})$/i.test(typed))
    throw new InputError(`"${typed}" is not a fingerprint, which is fp- and 10 hex digits. Copy it again.`);
  const pasted = redact(typed);
  const whole = { fingerprint: fingerprint(pasted), text: pasted };
  const { cause, excerpt } = await causeOfLog([typed]);
  if (cause === null) return { readings: [whole], pasted, excerpt: null };
  const found = { fingerprint: fingerprint(cause), text: cause };
  return typed.includes("\n")
    ? { readings: [found, whole], pasted, excerpt }
    : { readings: [whole, found], pasted, excerpt: null };
}

export async function run({ args, flags, block }: Request<typeof MATCH_FLAGS>, context: Context): Promise<Result> {
  // Words beside a code block introduce it: "match this one".
  const typed = block?.trim() || args.join(" ").trim();
  if (!typed) {
    throw new InputError(
      "match needs a failure's message or fingerprint after it or, in a comment, a log in a code block under it.",
      'match "connection refused"',
    );
  }
  const { excerpt, ...asked } = await readTyped(typed);
  const found = await lookUp(asked, flags, context);
  const span = found.span ? { from: Date.parse(found.span.from), to: Date.parse(found.span.to) } : {};
  const subject = found.seen || found.text === null || found.text.includes("\n") ? found.fingerprint : found.text;
  const command = context.spell(["match", subject], MATCH_FLAGS, {
    ...flags,
    ...span,
    source: found.source ?? undefined,
  });
  return { template: "match", value: { ...found, excerpt, on_incident: context.incident?.state === "open", command } };
}
