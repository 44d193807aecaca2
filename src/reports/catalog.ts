import { scans } from "./failures/scans.ts";
import { startup } from "./failures/startup.ts";
import { githubTiming } from "./latency/github-timing.ts";
import { latency } from "./latency/latency.ts";
import { cache } from "./spend/cache.ts";
import { cost } from "./spend/cost.ts";
import { largeSessions } from "./spend/large-sessions.ts";
import { repeats } from "./spend/repeats.ts";
import { restarts } from "./spend/restarts.ts";
import { tokenSources } from "./spend/token-sources.ts";
import { tokensByOutcome } from "./spend/tokens-by-outcome.ts";
import { tokensDaily } from "./spend/tokens-daily.ts";
import { tokensPerMerge } from "./spend/tokens-per-merge.ts";
import { usageEquivalence } from "./spend/usage-equivalence.ts";
import { audits } from "./throughput/audits.ts";
import { blocked } from "./throughput/blocked.ts";
import { concurrency } from "./throughput/concurrency.ts";
import { dispatches } from "./throughput/dispatches.ts";
import { lanes } from "./throughput/lanes.ts";
import { refusals } from "./throughput/refusals.ts";
import { activity } from "./work/activity.ts";
import { transcripts } from "./work/transcripts.ts";
import { validationLock } from "./work/validation-lock.ts";

/** In the order in which they are listed. */
export const REPORTS = {
  concurrency,
  refusals,
  dispatches,
  lanes,
  blocked,
  audits,
  "token-sources": tokenSources,
  "usage-equivalence": usageEquivalence,
  "tokens-per-merge": tokensPerMerge,
  "tokens-daily": tokensDaily,
  "tokens-by-outcome": tokensByOutcome,
  repeats,
  cache,
  "large-sessions": largeSessions,
  restarts,
  cost,
  startup,
  scans,
  latency,
  "github-timing": githubTiming,
  activity,
  "validation-lock": validationLock,
  transcripts,
};

export const REPORT_NAMES = Object.keys(REPORTS) as (keyof typeof REPORTS)[];
