import { InputError } from "../../input/error.ts";
import { VERIFY_FLAGS } from "../catalog/flags.ts";
import type { Context } from "../context.ts";
import type { Flags } from "../evidence/defaults.ts";

/** Flags with more filled in, and a sentence for each thing that was worked out. */
export type Inference = { flags: Flags; inferred: string[] };

/** Asks for what could not be worked out. `answer` is the likeliest one, to paste or correct. */
export function question(text: string, answer: Flags, context: Context): InputError {
  return new InputError(text, context.spell(["verify"], VERIFY_FLAGS, answer).replace(/^\S+ /, ""));
}
