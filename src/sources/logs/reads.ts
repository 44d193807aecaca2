import type { HostLogs } from "../../config/sources/logs.ts";
import type { Reader } from "../source.ts";

/** Which of a host's logs each dataset comes from. */
export const LOG_OF = {
  loggedStartups: "service",
  loggedScans: "service",
  githubTimings: "service",
  lockRuns: "validation",
  transcripts: "transcripts",
} as const;

const service = () => import("./service.ts");

/** The datasets of the logs that a host has. In a replay, lines after the moment `replayed` are ignored. */
export function logReads(logs: HostLogs, replayed = Number.POSITIVE_INFINITY): Reader["read"] {
  const { service: log, validation, transcripts } = logs;
  return {
    ...(log && {
      loggedStartups: async ({ span }) => (await service()).readStartups(log, span),
      loggedScans: async ({ span }) => (await service()).readScans(log, span),
      githubTimings: async ({ span }) => (await import("./github-timing.ts")).readGitHubTimings(log, span),
    }),
    ...(validation && {
      lockRuns: async ({ span }) => (await import("./validation.ts")).readLockRuns(validation, span, logs, replayed),
    }),
    ...(transcripts && {
      transcripts: async ({ span }) => (await import("./transcripts.ts")).readTranscripts(transcripts, span, replayed),
    }),
  };
}
