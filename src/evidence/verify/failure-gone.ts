import { roughDuration } from "../../input/duration.ts";
import { nearest } from "../../input/suggest.ts";
import { iso, shortTime } from "../../input/time.ts";
import { describeBuild } from "../builds.ts";
import { hostsWithGaps } from "../coverage.ts";
import { attemptsIn, coveredEnd, hostsUnread, sampleOf } from "../history.ts";
import { type Absence, judgeAbsence } from "../judge/absence.ts";
import { isWordless, strikes } from "../onset.ts";
import { countOf, whole } from "../phrases.ts";
import type { Claim, TrackedFailure } from "../results.ts";
import type { Attempt } from "../rows.ts";
import { earlierThan } from "../windows.ts";
import { type Case, type Evidence, holderOf, type Inquiry, oldBuildTest, sinceRollout } from "./case.ts";
import { claim, unlessUnread, worstOf } from "./claim.ts";

export type FailureGone = { claim: Claim; failures: TrackedFailure[]; resumedAt: number | null };

export function resumedClaim(resumedAt: number, rollout: number): Claim {
  return claim(
    "pending",
    `Success had resumed at ${shortTime(resumedAt)}, ${roughDuration(rollout - resumedAt)} before the rollout, so the rollout is not shown to be the cause.`,
    {
      brief: "healed earlier",
      next: `If the fix was out by then, correct its time with --at ${iso(resumedAt)}; otherwise find the cause, since it can return`,
    },
  );
}

/** `seen` is every fingerprint in the source's history, for telling a mistyped one from one that spared this project. */
export function failureGone(
  subject: Case,
  inquiry: Inquiry,
  evidence: Evidence,
  seen: ReadonlySet<string>,
): FailureGone {
  const { project, attempts, fingerprints } = subject;
  const { windows, now } = inquiry;
  if (!inquiry.claims.includes("failure_gone")) {
    return { claim: claim("not_checked", "This source records no error text."), failures: [], resumedAt: null };
  }
  const [isOld, holds] = [oldBuildTest(inquiry, evidence), holderOf(inquiry, evidence)];
  const onFix = ({ build }: Attempt) => holds(build) === "yes";
  // During a gradual rollout, only an attempt that is known to have had the fix speaks of it.
  const withFix = sampleOf(attempts, { from: windows.at, to: now }).trials.filter((attempt) =>
    attempt.started < windows.after.from ? onFix(attempt) : !isOld(attempt),
  );
  const since = { span: { from: windows.after.from, to: now }, trials: withFix };
  const looked = { from: Math.max(evidence.lookedFrom, earlierThan(windows.before).from), to: windows.at };
  const history = sampleOf(attempts, {
    from: Math.min(windows.before.from, coveredEnd(evidence.attempts, project, looked).from),
    to: windows.at,
  });

  const each = fingerprints.map((fingerprint) => {
    const struck = strikes([fingerprint]);
    const hits = attempts.filter(struck);
    const returns = withFix.filter(struck);
    const failure: TrackedFailure = {
      fingerprint,
      text:
        hits
          .at(-1)
          ?.failures.find((one) => one.fingerprint === fingerprint)
          ?.text?.slice(0, 500) ?? null,
      before: attemptsIn(sampleOf(hits, windows.counted.before).trials),
      after: attemptsIn(sampleOf(hits, windows.counted.after).trials),
      since: attemptsIn(returns),
      last_seen: hits.length ? iso((hits.at(-1) as Attempt).started) : null,
    };
    if (returns.length) return { failure, resumedAt: null, found: returned(fingerprint, returns) };
    if (!history.trials.some(struck)) return { failure, resumedAt: null, found: neverSeen(fingerprint, subject, seen) };
    const absence = judgeAbsence(history, since, struck);
    // A rollout is often recorded late. Where the builds say when the fix began to run, only a calm before that counts.
    const { resumedAt } =
      absence.resumedAt !== null && !hits.some(onFix)
        ? judgeAbsence({ ...history, trials: history.trials.filter((attempt) => !onFix(attempt)) }, since, struck)
        : absence;
    const receipts = [`${fingerprint} was last seen ${shortTime((hits.at(-1) as Attempt).started)}`];
    const found =
      resumedAt === null ? absenceClaim(fingerprint, project, absence) : resumedClaim(resumedAt, windows.at);
    return { failure, resumedAt, found: { ...found, receipts } };
  });

  const worst = worstOf(each.map(({ found }) => found));
  const wordless = sampleOf(attempts, windows.before).trials.filter(isWordless).length;
  const nothing = wordless
    ? claim(
        "unknown",
        `${countOf(wordless, "failure")} in the before window left no text, or their logs have expired, so the failure cannot be followed.`,
        {
          next: "Judge it by the other claims, and record that as an exception",
        },
      )
    : claim("unknown", "Nothing failed in the before window, so there is no failure to follow.", {
        next: `Check --at and --window, or leave ${project} out with --project`,
      });
  const spared =
    worst?.status === "not_checked" &&
    claim("unknown", `${worst.reason} Its absence here shows nothing.`, {
      next: `Leave ${project} out with --project, or track its own failure`,
    });
  const decided = spared || (worst ? unlessWordless(worst, withFix) : nothing);
  const unread = [
    ...hostsWithGaps(evidence.attempts, project, [windows.before, sinceRollout(inquiry)]),
    ...hostsUnread(evidence.attempts, project, looked),
  ];
  return {
    claim: {
      ...unlessUnread(decided, [...new Set(unread)]),
      children: each.map(({ failure, found }) => ({
        name: failure.fingerprint,
        status: found.status,
        reason: found.reason,
      })),
    },
    failures: each.map(({ failure }) => failure),
    resumedAt: each.find(({ resumedAt }) => resumedAt !== null)?.resumedAt ?? null,
  };
}

function absenceClaim(fingerprint: string, project: string, { status, reason, clean, needed }: Absence): Claim {
  if (status === "verified") return claim(status, reason);
  return claim(status, `It is too early to call ${fingerprint} gone: ${reason}`, {
    brief: needed !== null && clean < needed ? `${whole(clean)} of ${whole(needed)} runs` : null,
    next: `Let ${project} run`,
  });
}

function receiptOf({ item, host, build, started }: Attempt): string {
  return `${item ?? "An attempt"} on ${host}${build ? ` (${describeBuild(build)})` : ""}, ${shortTime(started)}`;
}

function returned(fingerprint: string, returns: Attempt[]): Claim {
  const last = returns.at(-1) as Attempt;
  return claim(
    "refuted",
    `${fingerprint} struck ${countOf(attemptsIn(returns), "time")} since the rollout, last at ${shortTime(last.started)} on ${last.host}.`,
    {
      brief: `struck ${countOf(attemptsIn(returns), "time")}`,
      next: `Find why ${fingerprint} is still there: start from ${last.item ?? "the attempt"} on ${last.host}`,
      receipts: returns.slice(-5).map(receiptOf),
    },
  );
}

function neverSeen(fingerprint: string, { project }: Case, seen: ReadonlySet<string>): Claim {
  if (seen.has(fingerprint))
    return claim("not_checked", `${fingerprint} did not strike ${project} before the rollout.`);
  const guess = nearest(fingerprint, [...seen]);
  return claim(
    "unknown",
    `${fingerprint} was never seen in this history, so its absence shows nothing.${guess ? ` Did you mean ${guess}?` : ""}`,
    {
      brief: "never seen",
      next: "Get the failure's fingerprint from its text with match",
    },
  );
}

/** A failure without text could be the tracked one. */
function unlessWordless(found: Claim, withFix: readonly Attempt[]): Claim {
  const wordless = withFix.filter(isWordless);
  const last = wordless.at(-1);
  if (!last || found.status === "refuted" || found.status === "unknown") return found;
  return claim(
    "unknown",
    `${countOf(attemptsIn(wordless), "failure")} since the rollout left no text, so the tracked one may be among them.`,
    {
      next: `Look at what failed: ${receiptOf(last)}`,
      receipts: wordless.slice(-5).map(receiptOf),
    },
  );
}
