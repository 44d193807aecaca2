import type { Logger } from "pino";
import { Probot, ProbotOctokit } from "probot";
import type { AppCredentials } from "../config/app.ts";
import { TIMEOUT } from "../github/client.ts";

/**
 * Probot verifies webhooks and signs in as the app. Its server is left out, whose setup mode takes credentials from anyone,
 * and so are its retries, which repeat POSTs.
 */
export function createProbot(credentials: AppCredentials, log: Logger): Promise<Probot> {
  const timed: typeof fetch = (url, options) => fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT) });
  return new Probot({
    ...credentials,
    // What it logs holds whole request bodies, and its errors are thrown to us as well.
    log: log.child({}, { level: "silent" }),
    request: { fetch: timed },
    Octokit: ProbotOctokit.defaults((options: object) => ({
      ...options,
      throttle: { enabled: false },
      retry: { enabled: false },
    })),
  }).ready();
}
