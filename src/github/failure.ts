import { MINUTE, SECOND } from "../input/duration.ts";
import { messageOf } from "../input/error.ts";
import { statusOf } from "./repo.ts";

export type Failure =
  /** Nothing was done, and nothing more may be asked before `until`. */
  | { kind: "limited"; until: number }
  /** It may work later. A write may have happened all the same. */
  | { kind: "passing" }
  | { kind: "moved" }
  /** Deleted, locked, archived, uninstalled or refused: asking again changes nothing. */
  | { kind: "final" };

/** What a failed request means; null for an error that is no request's. */
export function failureOf(error: unknown, now: number): Failure | null {
  const status = statusOf(error);
  if (status === null) return null;
  const headers = (error as { response?: { headers?: Record<string, string | undefined> } }).response?.headers ?? {};
  const after = headers["retry-after"];
  const spent = headers["x-ratelimit-remaining"] === "0";
  const throttled = /rate limit|abuse detection|submitted too quickly/i.test(messageOf(error));
  if (status === 429 || (status === 403 && (after || spent || throttled)) || (status === 422 && throttled)) {
    const asked = after ? retryTime(after, now) : spent ? Number(headers["x-ratelimit-reset"]) * SECOND : Number.NaN;
    return { kind: "limited", until: Number.isFinite(asked) ? Math.max(asked, now + SECOND) : now + MINUTE };
  }
  if (status >= 500 || status === 401 || status === 408) return { kind: "passing" };
  return { kind: status < 400 ? "moved" : "final" };
}

function retryTime(retryAfter: string, now: number): number {
  return /^\d+$/.test(retryAfter) ? now + Number(retryAfter) * SECOND : Date.parse(retryAfter);
}

/** When to try again after `delays` failures: a second later, doubling up to five minutes. */
export function backOff(delays: number, now: number): number {
  return now + Math.min(SECOND * 2 ** delays, 5 * MINUTE);
}
