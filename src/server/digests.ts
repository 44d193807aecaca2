import { SETTINGS_PATH, type Settings } from "../config/settings.ts";
import { nextBeat, parseCadence } from "../incident/cadence.ts";
import { InputError } from "../input/error.ts";
import { namedZone } from "../input/zone.ts";
import { type Digest, digestOf, dropDigest, saveDigest } from "../store/digests.ts";
import type { Core } from "./core.ts";

/** When a digest is next due, or what is wrong with its settings. */
export function nextDigest({ timing, since }: Pick<Digest, "timing" | "since">, now: number): number | string {
  const { schedule, zone } = JSON.parse(timing) as { schedule: string; zone?: string };
  try {
    return nextBeat(parseCadence(schedule, now, zone && namedZone(zone).name), since, now);
  } catch (error) {
    if (error instanceof InputError) return `${SETTINGS_PATH}, digest: ${error.message}`;
    throw error;
  }
}

/** Every job that reads a repository's settings passes them here, so a digest starts, changes and ends without polling. */
export async function learnDigest({ store, write, now }: Core, repoId: number, { digest }: Settings): Promise<void> {
  const known = digestOf(store, repoId);
  if (!digest) return known ? write(() => dropDigest(store, repoId)) : undefined;
  const { issue, schedule, zone } = digest;
  const learnt = { repoId, issue, timing: JSON.stringify({ schedule, zone }), since: now() };
  const next = nextDigest(learnt, now());
  const same = known?.timing === learnt.timing && known.issue === issue;
  if (same && (known.dueAt !== null || typeof next === "string")) return;
  // A schedule that cannot be read is due at once, to say so.
  await write(() => saveDigest(store, { ...learnt, dueAt: typeof next === "string" ? now() : next }));
}
