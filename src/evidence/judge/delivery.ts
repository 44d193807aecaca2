import { countOf, whole } from "../phrases.ts";
import type { Finding } from "../status.ts";
import { zFor } from "./contrast.ts";

/** Landings bunch up, so their counts vary this much more than independent arrivals would. */
const BUNCHING = 1.5;
/** A busy project's volume moves this much from one window to the next with nothing wrong. */
const DRIFT = 0.2;
const FALLEN = zFor(0.025);

/** Whether autonomous deliveries, given as their times in two equal windows, go on. `verified`, `pending` or `refuted`. */
export function judgeDelivery({ length: before }: readonly number[], { length: after }: readonly number[]): Finding {
  const fall = before - after;
  if (fall > DRIFT * before && fall > FALLEN * Math.sqrt(BUNCHING * (before + after))) {
    return {
      status: "refuted",
      reason: `Autonomous deliveries fell from ${whole(before)} to ${whole(after)}, which is more than noise.`,
    };
  }
  if (after === 0) {
    return { status: "pending", reason: `No autonomous delivery since the rollout, against ${whole(before)} before.` };
  }
  const landed = countOf(after, "autonomous delivery", "autonomous deliveries");
  return {
    status: "verified",
    reason: `${landed} after the rollout, against ${whole(before)} before${fall > 0 ? ": within noise" : ""}.`,
  };
}
