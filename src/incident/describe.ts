import { formatDuration } from "../input/duration.ts";
import { iso, isoOrNull } from "../input/time.ts";
import type { IncidentEvent } from "./events.ts";
import type { Exception } from "./incident.ts";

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

const TIME_KEYS = new Set(["at", "until", "since", "due", "triggerAt"]);
const LENGTH_KEYS = new Set(["window", "every"]);

/** An event as `export` prints it, with times and lengths spelled as everywhere else. */
export function describeEvent(event: IncidentEvent): object {
  if (event.type === "verdict")
    return { at: iso(event.at), actor: event.actor, type: event.type, verification: event.verification };
  return spelled(event);
}

function spelled(stored: object): object {
  const entries = Object.entries(stored).filter(([key]) => key !== "basis");
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const name = key === "triggerAt" ? "trigger_at" : key;
      if (value === null || Array.isArray(value)) return [name, value];
      if (typeof value === "object") return [name, spelled(value)];
      return [name, TIME_KEYS.has(key) ? iso(value) : LENGTH_KEYS.has(key) ? formatDuration(value) : value];
    }),
  );
}
