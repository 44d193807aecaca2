import { rowsOf, sampleOf } from "../history.ts";
import type { Case, Evidence, Inquiry } from "./case.ts";

/** An item of the cohort, and when it last failed with the followed failure before the rollout. */
export type Member = { item: string; failedAt: number };

/** The items that failed with a followed fingerprint in the before window and had not landed by the rollout. */
export function cohortOf(
  { project, attempts, fingerprints }: Case,
  { windows }: Inquiry,
  landings: Evidence["landings"],
): Member[] {
  const failedAt = new Map<string, number>();
  for (const { outcome, failures, started } of sampleOf(attempts, { from: windows.before.from, to: windows.at })
    .trials) {
    for (const { item, fingerprint } of outcome === "failed" ? failures : []) {
      const joins = item !== null && (started < windows.before.to || failedAt.has(item));
      // With no text to tell failures apart, every item that failed is followed.
      if (joins && (fingerprint === null ? fingerprints.length === 0 : fingerprints.includes(fingerprint)))
        failedAt.set(item, started);
    }
  }
  for (const { item, at } of rowsOf(landings ?? [], project)) if (at < windows.at) failedAt.delete(item);
  return [...failedAt].map(([item, at]) => ({ item, failedAt: at }));
}
