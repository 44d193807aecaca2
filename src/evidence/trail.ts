import { namesBuild } from "./builds.ts";
import type { Fix, Trail } from "./fix.ts";
import { countOf } from "./phrases.ts";
import type { Target } from "./results.ts";

/** Ends a trail with the one step that only a readback can show, where there is one. */
export function withRunningStep(trail: Trail | null, targets: readonly Target[], fix: Fix): Trail | null {
  if (!trail || targets.length === 0) return trail;
  const running = namesBuild(fix) ? targets.filter(({ state }) => state === "running").length : 0;
  const status = running === targets.length ? "verified" : "pending";
  const reason = `${running} of ${countOf(targets.length, "target")} read back the fix.`;
  return { ...trail, steps: [...trail.steps, { step: "running", status, reason }] };
}
