import type { DetentHost } from "../../../config/sources/detent.ts";
import { logReads } from "../../logs/reads.ts";
import type { Query, Reader } from "../../source.ts";
import type { History, Reading } from "../history.ts";

const throughput = () => import("./throughput.ts");
const spend = () => import("./spend.ts");
const sessions = () => import("./sessions.ts");
const failures = () => import("./failures.ts");

/** The datasets that only reports read. Each loads its SQL on first use, so that `compare` does not pay for it. */
export function diagnosisReads(history: History, { logs = {} }: DetentHost, replayed?: number): Reader["read"] {
  const lazy =
    <T>(load: () => Promise<(reading: Reading) => T[]>) =>
    async (query: Query) =>
      history.dataset(await load())(query);
  return {
    dispatches: lazy(async () => (await throughput()).selectDispatches),
    codeAttempts: lazy(async () => (await throughput()).selectCodeAttempts),
    refusals: lazy(async () => (await throughput()).selectRefusals),
    blocks: lazy(async () => (await throughput()).selectBlocks),
    audits: lazy(async () => (await import("./audits.ts")).selectAudits),
    attemptTokens: lazy(async () => (await spend()).selectAttemptTokens),
    restarts: lazy(async () => (await spend()).selectRestarts),
    heads: lazy(async () => (await spend()).selectHeads),
    sessions: lazy(async () => (await sessions()).selectSessions),
    usage: lazy(async () => (await sessions()).selectUsage),
    largeSessions: lazy(async () => (await sessions()).selectLargeSessions),
    merges: lazy(async () => (await import("./merges.ts")).selectMerges),
    startups: lazy(async () => (await failures()).selectStartups),
    scans: lazy(async () => (await failures()).selectScans),
    activity: lazy(async () => (await import("./activity.ts")).selectActivity),
    deployments: lazy(async () => (await import("./deployments.ts")).selectDeployments),
    ...logReads(logs, replayed),
  };
}
