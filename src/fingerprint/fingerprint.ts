import { createHash } from "node:crypto";

/** One searchable word for one failure, such as `fp-7c1e42a90b`. */
export function fingerprint(message: string): string {
  return `fp-${createHash("sha256").update(message.replace(/\d+/g, "")).digest("hex").slice(0, 10)}`;
}
