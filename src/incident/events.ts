import type { Verification } from "../evidence/results.ts";
import type { Cadence, Duty, Ending, Pause, Raised, Reminder, Rollout, Scope } from "./incident.ts";

/** What can happen to an incident. Stored as JSON for ever, so a released shape never changes. */
export type Fact =
  /** Starts the record or, later, amends and reopens it. */
  | { type: "opened"; owner: string; scope: Partial<Scope> }
  | { type: "rolled_out"; rollout: Rollout }
  | { type: "tracked"; fingerprint: string; text: string | null }
  | { type: "untracked"; fingerprint: string }
  | { type: "noted"; text: string }
  | { type: "retired"; host: string; reason: string }
  /** Its id is its place among the raised, so two writers cannot take the same one. */
  | { type: "exception_raised"; exception: Raised }
  | { type: "exception_amended"; id: string; changes: Partial<Duty & { detail: string }> }
  | { type: "exception_resolved"; id: string; reason: string | null }
  /** The evidence shows that its condition ended. */
  | { type: "exception_cleared"; id: string }
  | { type: "exception_reminded"; id: string; about: Reminder }
  | { type: "verdict"; basis: string; verification: Verification }
  /** Another look found the last verdict still true. */
  | { type: "confirmed"; basis: string }
  | { type: "watched"; cadence: Cadence | null }
  | { type: "watch_ran"; problem: string | null }
  | { type: "offered"; to: string }
  | { type: "offer_reminded" }
  | { type: "offer_withdrawn" }
  | { type: "accepted" }
  | { type: "declined"; reason: string | null }
  | { type: "linked"; pr: number }
  /** The bot has said that the closing does not end the record. */
  | { type: "issue_closed" }
  /** `from` is the old `owner/name#number`, and `rollout` what still holds of it in the new repository. */
  | { type: "transferred"; from: string; rollout: Rollout | null }
  | { type: "paused"; why: Pause }
  /** The cause of a pause may have ended. */
  | { type: "woken" }
  | { type: "resumed" }
  | ({ type: "closed" } & Ending);

/** `actor` is null for what the bot observed. */
export type IncidentEvent = Fact & { at: number; actor: string | null };

export function stamp(facts: readonly Fact[], at: number, actor: string | null): IncidentEvent[] {
  return facts.map((fact) => ({ at, actor, ...fact }));
}
