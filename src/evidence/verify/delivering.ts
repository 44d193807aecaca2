import { firstLandings } from "../deliveries.ts";
import { rowsOf, sampleOf } from "../history.ts";
import { findDrought, findStandstill, judgeDelivery } from "../judge/delivery.ts";
import { countOf } from "../phrases.ts";
import type { Claim } from "../results.ts";
import { lengthOf, type Span, within } from "../span.ts";
import { type Case, type Evidence, type Inquiry, sinceRollout } from "./case.ts";
import { claim, unlessGaps } from "./claim.ts";

export function deliveringClaim({ project, attempts }: Case, inquiry: Inquiry, evidence: Evidence): Claim {
  const { landings } = evidence;
  if (!inquiry.claims.includes("delivering") || !landings)
    return claim("not_checked", "This source records no deliveries.");
  const { windows, now } = inquiry;
  const { before, after } = windows.counted;
  const deliveries = [...firstLandings(rowsOf(landings, project)).values()];
  const autonomousIn = (span: Span) =>
    deliveries.filter(({ at, by }) => by === "autonomous" && within(span, at)).map(({ at }) => at);

  const first = judgeDelivery(autonomousIn(before), autonomousIn(after));
  // A window that closed with too little to tell would stay pending for ever, so the latest equal one may settle it.
  const latest =
    first.status === "pending" &&
    windows.closed &&
    judgeDelivery(autonomousIn(before), autonomousIn({ from: now - lengthOf(after), to: now }));
  const counted =
    latest && latest.status === "verified"
      ? { ...latest, reason: `In the latest equal window: ${latest.reason}` }
      : first;
  const all = { from: windows.before.from, to: now };
  const successes = sampleOf(attempts, all)
    .trials.flatMap(({ outcome, started, ended }) => (outcome === "succeeded" ? (ended ?? started) : []))
    .sort((a, b) => a - b);
  // A merge that nobody could attribute may be the system's, so it ends a drought.
  const landed = deliveries
    .filter(({ at, by }) => (by === "autonomous" || by === "unattributed") && within(all, at))
    .map(({ at }) => at)
    .sort((a, b) => a - b);
  const starts = sampleOf(attempts, { from: 0, to: now }).trials.map(({ started }) => started);
  const stopped = findDrought(successes, landed) ?? findStandstill(starts, windows.after, now);
  const { status, reason } = (counted.status === "verified" && stopped) || counted;
  const others = deliveries.filter(({ at, by }) => by !== "autonomous" && within(after, at)).length;
  const aside =
    status !== "verified" && others
      ? ` ${countOf(others, "item")} reached Done by hand or unattributed, which does not count.`
      : "";
  const found = claim(status, reason + aside, {
    next: status === "verified" ? null : `Find what keeps the work of ${project} from landing by itself`,
  });
  return unlessGaps(found, [...landings, ...evidence.attempts], project, [before, sinceRollout(inquiry)]);
}
