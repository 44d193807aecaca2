import { hash } from "node:crypto";
import { mask } from "./mask.ts";
import { redact } from "./redact.ts";

const DIGITS = 10;
const TYPED = new RegExp(`^\\W*fp[-‐‑–—_]?([\\da-f]{${DIGITS}})\\W*$`, "i");

/** Most failures repeat, word for word or in shape. */
function remembering(derive: (text: string) => string): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    if (text.length > 4000) return derive(text);
    const remembered = known.get(text);
    if (remembered !== undefined) return remembered;
    if (known.size >= 4096) known.clear();
    const derived = derive(text);
    known.set(text, derived);
    return derived;
  };
}

/** The message with everything masked that may differ between two occurrences. */
export function shapeOf(message: string): string {
  return mask(redact(message));
}

/** Case, punctuation and the plural after a count make no difference. */
export const fingerprintOfShape = remembering((shape) => {
  const words = shape
    .toLowerCase()
    .replace(/(§ [a-z]+)s\b/g, "$1")
    .replace(/[^\p{L}\p{N}§!<>]+/gu, " ")
    .replace(/§(?: ?§)+/g, "§");
  return `fp-${hash("sha256", words.trim()).slice(0, DIGITS)}`;
});

/** One searchable word for one failure, such as `fp-7c1e42a90b`. */
export const fingerprint = remembering((message) => fingerprintOfShape(shapeOf(message)));

/** A fingerprint as someone typed or pasted it, or null if the word cannot be one. */
export function readFingerprint(typed: string): string | null {
  const digits = typed.length < 40 && TYPED.exec(typed)?.[1];
  return digits ? `fp-${digits.toLowerCase()}` : null;
}
