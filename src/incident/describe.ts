import { iso } from "../input/time.ts";
import type { Exception } from "./incident.ts";

export function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : iso(instant);
}

/** An exception as `templates/partials/exceptions.hbs` and `--json` show it. */
export function describeException(exception: Exception) {
  const { id, subject, projects, detail, owner, next, trigger, due, triggerAt, detected, resolved } = exception;
  return {
    id,
    state: resolved ? "resolved" : "open",
    subject,
    projects,
    detail: detail?.replace(/\.$/, "") ?? null,
    owner,
    next: next.replace(/\.$/, ""),
    trigger: trigger.replace(/\.$/, ""),
    trigger_at: isoOrNull(triggerAt),
    due: isoOrNull(due),
    detected: detected !== null,
    raised_at: iso(exception.raisedAt),
    resolved: resolved && { ...resolved, at: iso(resolved.at) },
  };
}
