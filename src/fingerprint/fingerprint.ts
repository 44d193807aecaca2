import { hash } from "node:crypto";
import { mask } from "./mask.ts";
import { redact } from "./redact.ts";
import { remembering } from "./remember.ts";

const DIGITS = 10;
const TYPED = new RegExp(`^\\W*fp[-‐‑–—_]?([\\da-f]{${DIGITS}})\\W*$`, "i");

/** The message with everything masked that may differ between two occurrences. */
export function shapeOf(message: string): string {
  return mask(redact(message));
}

/** Case, punctuation, the plural after a count and a duration that is only sometimes added make no difference. */
export const fingerprintOfShape = remembering((shape) => {
  const words = shape
    .toLowerCase()
    .replace(/(?<=\S) \(§\)$/, "")
    .replace(/(§ [a-z]+)s\b/g, "$1")
    .replace(/[^\p{L}\p{N}§!<>]+/gu, " ")
    .replace(/§(?: ?§)+/g, "§");
  return `fp-${hash("sha256", words.trim()).slice(0, DIGITS)}`;
});

/** One searchable word for one failure, such as `fp-7c1e42a90b`. */
export function fingerprint(message: string): string {
  return fingerprintOfShape(shapeOf(message));
}

/** A fingerprint as someone typed or pasted it, or null if the word cannot be one. */
export function readFingerprint(typed: string): string | null {
  const digits = typed.length < 40 && TYPED.exec(typed)?.[1];
  return digits ? `fp-${digits.toLowerCase()}` : null;
}
