import type { ProbotOctokit } from "probot";
import { type GitHub, tokenClient } from "../github/client.ts";
import { failureOf } from "../github/failure.ts";
import { type Pace, pace } from "../github/pace.ts";
import { statusOf } from "../github/repo.ts";
import { MINUTE, SECOND } from "../input/duration.ts";
import { markAt, setMark } from "../store/marks.ts";
import type { Core } from "./core.ts";

/** A token lasts an hour, and the longest job must be able to finish on it. */
const TOKEN_USE = 45 * MINUTE;

export type Access = { token: string; github: GitHub };

export type Installation = {
  pace: Pace;
  /** GitHub asked for no request before this time. */
  pausedUntil: number;
  budget: { remaining: number; resetAt: number } | null;
  access: () => Promise<Access>;
};

export type Installations = ReturnType<typeof createInstallations>;

export function createInstallations(core: Core, app: ProbotOctokit, baseUrl: string) {
  const known = new Map<number, Installation>();
  let login: string | undefined;
  return {
    get(id: number): Installation {
      const installation = known.get(id) ?? openInstallation(core, app, baseUrl, id);
      known.set(id, installation);
      return installation;
    },
    /** The name under which the app writes. */
    async login(): Promise<string> {
      const slug = login ? null : (await app.rest.apps.getAuthenticated()).data?.slug;
      if (slug) login = `${slug}[bot]`;
      if (!login) throw Object.assign(new Error("GitHub did not name the app"), { status: 502 });
      return login;
    },
    leastBudget(): number | null {
      const left = [...known.values()].flatMap(({ budget }) =>
        budget && budget.resetAt > core.now() ? [budget.remaining] : [],
      );
      return left.length ? Math.min(...left) : null;
    },
  };
}

function openInstallation(core: Core, app: ProbotOctokit, baseUrl: string, id: number): Installation {
  const { store, write, now, log, metrics } = core;
  const pauseMark = `pause ${id}`;
  let granted: { at: number; access: Promise<Access> } | null = null;

  function observe(status: number | null, headers: Record<string, unknown> = {}): void {
    metrics.requests.inc({ status: status ?? 0 });
    const { "x-ratelimit-remaining": remaining, "x-ratelimit-reset": reset } = headers;
    if (remaining !== undefined)
      installation.budget = { remaining: Number(remaining), resetAt: Number(reset) * SECOND };
  }

  async function failed(error: unknown): Promise<never> {
    observe(statusOf(error), (error as { response?: { headers?: Record<string, unknown> } }).response?.headers);
    if (statusOf(error) === 401) granted = null;
    const failure = failureOf(error, now());
    if (failure?.kind === "limited" && failure.until > installation.pausedUntil) {
      installation.pausedUntil = failure.until;
      log.warn({ installation: id, until: new Date(failure.until) }, "rate limited by GitHub");
      await write(() => setMark(store, pauseMark, Math.ceil(failure.until)));
    }
    throw error;
  }

  // Not `app.auth({ type: "installation" })`: under Probot it ignores the base URL and asks api.github.com.
  async function grant(): Promise<Access> {
    const { data } = await app.rest.apps.createInstallationAccessToken({ installation_id: id }).catch((error) => {
      granted = null;
      return failed(error);
    });
    const github = tokenClient(data.token, baseUrl);
    github.hook.after("request", ({ status, headers }) => observe(status, headers));
    github.hook.error("request", failed);
    return { token: data.token, github };
  }

  const installation: Installation = {
    pace: pace(),
    pausedUntil: markAt(store, pauseMark) ?? 0,
    budget: null,
    access() {
      if (!granted || now() - granted.at > TOKEN_USE) granted = { at: now(), access: grant() };
      return granted.access;
    },
  };
  return installation;
}
