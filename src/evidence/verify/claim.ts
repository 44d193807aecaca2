import { hostsWithGaps } from "../coverage.ts";
import { listOf } from "../phrases.ts";
import type { HostRead } from "../read.ts";
import type { Claim } from "../results.ts";
import type { Span } from "../span.ts";
import type { Status } from "../status.ts";

const WORST_FIRST: Status[] = ["refuted", "unknown", "pending", "verified", "not_checked"];

export function claim(status: Status, reason: string, more: Partial<Claim> = {}): Claim {
  return { status, reason, brief: null, next: null, receipts: [], children: [], ...more };
}

/** The first of those with the worst status. */
export function worstOf<T extends { status: Status }>(findings: readonly T[]): T | undefined {
  return findings.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status))[0];
}

/** Partial evidence can refute a claim, but cannot verify one. */
export function unlessUnread(found: Claim, hosts: readonly string[]): Claim {
  if (hosts.length === 0 || found.status === "refuted") return found;
  return {
    ...found,
    status: "unknown",
    brief: `gap on ${listOf(hosts, 1)}`,
    reason: `The history of ${listOf(hosts)} has a gap. On what was read: ${found.reason}`,
    next: `Close the gap in the history of ${listOf(hosts)}; the coverage gives its cause`,
  };
}

export function unlessGaps(
  found: Claim,
  reads: readonly HostRead<unknown>[],
  project: string,
  spans: readonly Span[],
): Claim {
  return unlessUnread(found, hostsWithGaps(reads, project, spans));
}
