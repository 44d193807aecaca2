import { MINUTE } from "../input/duration.ts";
import type { Landing } from "./rows.ts";

/** How far apart two hosts may date one merge. */
const SAME_MERGE = 10 * MINUTE;

/** Each item's first landing ever, on any host. One that a host merely saw takes its kind from the host that made it. */
export function firstLandings(landings: readonly Landing[]): Map<string, Landing> {
  const first = new Map<string, Landing>();
  for (const landing of landings.toSorted((a, b) => a.at - b.at || (a.by < b.by ? 1 : -1))) {
    const earlier = first.get(landing.item);
    if (!earlier) first.set(landing.item, landing);
    else if (earlier.by === "unattributed" && landing.by === "autonomous" && landing.at - earlier.at <= SAME_MERGE) {
      first.set(landing.item, { ...landing, at: earlier.at });
    }
  }
  return first;
}
