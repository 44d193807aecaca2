import { InputError } from "../../input/error.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { recordOf, replyOf, storable, withFacts } from "./record.ts";

export async function run({ args, block }: Request, context: Context): Promise<Result> {
  const draft = recordOf(context);
  const text = storable([...args, block ?? ""].join("\n"));
  if (text === null) throw new InputError("A note needs its text, after the word note or in a code block under it.");
  return replyOf("note", withFacts(draft, [{ type: "noted", text }], context), { text });
}
