import { Octokit } from "@octokit/rest";

/** What both Probot's client and the token client can do. */
export type GitHub = Pick<Octokit, "rest" | "paginate" | "request">;

// Later versions drop merge_commit_sha from pull requests.
const API_VERSION = "2022-11-28";
export const TIMEOUT = 30_000;

/** Sends each request once: the caller decides what a failure means. */
export function tokenClient(token: string, baseUrl: string): GitHub & Pick<Octokit, "hook"> {
  const quiet = () => {};
  const client = new Octokit({
    auth: token,
    baseUrl,
    userAgent: "recovery-evidence",
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  client.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = API_VERSION;
    // fetch would repeat a redirected POST as a GET, and its success would pass for the write's.
    const redirect = options.method === "GET" ? "follow" : "manual";
    options.request = { signal: AbortSignal.timeout(TIMEOUT), redirect, ...options.request };
  });
  client.hook.after("request", ({ status, headers, data }, { method }) => {
    if (method !== "GET" && status >= 300)
      throw Object.assign(new Error("the repository was renamed, or the issue was transferred"), { status });
    // Octokit gives the text of an answer that was cut short as if it were the value.
    if (status !== 204 && typeof data === "string" && headers["content-type"]?.startsWith("application/json"))
      throw Object.assign(new Error("GitHub's answer was cut short"), { status: 502 });
  });
  return client;
}
