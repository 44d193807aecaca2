import { shortTime } from "../../input/time.ts";
import type { Compared } from "../compare/project.ts";
import { hostsWithGaps } from "../coverage.ts";
import { coveredEnd, hostsUnread, sampleOf } from "../history.ts";
import { judgeHealth } from "../judge/health.ts";
import type { Sample } from "../judge/trial.ts";
import type { Claim } from "../results.ts";
import type { Attempt } from "../rows.ts";
import { baselineOf, type Case, type Evidence, type Inquiry, oldBuildTest, sinceRollout } from "./case.ts";
import { claim, unlessUnread } from "./claim.ts";

export function healthyClaim(
  subject: Case,
  inquiry: Inquiry,
  evidence: Evidence,
  { judgement, before, after }: Compared,
): Claim {
  const { project, attempts } = subject;
  const { windows, now } = inquiry;
  const span = baselineOf(subject, inquiry, evidence.lookedFrom);
  // A failure that is older than all that was read has no window before it.
  const reached = span.from >= evidence.lookedFrom;
  const whole = reached && coveredEnd(evidence.attempts, project, span).from === span.from;
  const baseline = whole ? sampleOf(attempts, span) : null;
  const unread = [
    ...hostsWithGaps(evidence.attempts, project, [before.span, sinceRollout(inquiry)]),
    ...hostsUnread(evidence.attempts, project, { from: Math.max(span.from, evidence.lookedFrom), to: windows.at }),
  ];
  const isOld = oldBuildTest(inquiry, evidence);
  const rest = sampleOf(attempts, { from: after.span.to, to: Math.max(after.span.to, now) });
  // What was running when a host fell silent is unknown, not hung.
  const judged = ({ span: its, trials }: Sample<Attempt>) => ({
    span: its,
    trials: trials.filter((attempt) => !isOld(attempt) && !(unread.length > 0 && attempt.outcome === "active")),
  });
  const { status, reason, byVerdict } = judgeHealth({
    baseline: baseline?.trials.length ? baseline : null,
    before,
    after: judged(after),
    later: judged(rest),
    judgement,
  });

  // More work cannot change the verdict of a closed window.
  const settled = byVerdict && windows.closed;
  const found = claim(status, reason, {
    next:
      status === "verified"
        ? null
        : status === "refuted"
          ? `Find what keeps ${project} from succeeding; compare lists its failure classes`
          : settled
            ? "Verify with a longer --window or, if the trouble began earlier, with --since"
            : `Let ${project} run`,
    receipts: baseline ? [`Before the incident: ${shortTime(span.from)} to ${shortTime(span.to)}`] : [],
  });
  return unlessUnread(found, [...new Set(unread)]);
}
