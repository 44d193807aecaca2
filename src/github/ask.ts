import pLimit from "p-limit";
import type * as z from "zod";
import { iso } from "../input/time.ts";
import { type GitHub, TIMEOUT } from "./client.ts";
import { failureOf } from "./failure.ts";
import { repoParams, statusOf } from "./repo.ts";

/** Why GitHub gave no usable answer, in our own words: nothing that a server sent, and so no token, is repeated. */
export class Unanswered extends Error {
  readonly status: number | null;

  constructor(cause: string, status: number | null = null) {
    super(cause);
    this.status = status;
  }
}

/** Reads `path`, such as `/pulls/{number}`, under one repository. Fails only with `Unanswered`. */
export type Ask = <T>(path: string, params: Record<string, unknown>, shape: z.ZodType<T>) => Promise<T>;

export type Tagged<T> = { value: T; etag: string | null };

/** The same, but gives back `held` without a download if GitHub says that it has not changed. */
export type AskAgain = <T>(
  path: string,
  params: Record<string, unknown>,
  shape: z.ZodType<T>,
  held: Tagged<T> | undefined,
) => Promise<Tagged<T>>;

export const PAGE = 100;
// GitHub's secondary limits punish bursts.
const AT_ONCE = 6;

const PERMISSIONS: [RegExp, string][] = [
  [/^\/actions\/(runners|permissions)/, "administration"],
  [/^\/actions/, "actions"],
  [/^\/deployments/, "deployments"],
  [/^\/pulls|\/pulls$/, "pull_requests"],
  [/^\/issues/, "issues"],
  [/\/check-runs$/, "checks"],
  [/\/status$/, "statuses"],
  [/^$/, "metadata"],
];

/** Asks at most `budget` times, and not at all after GitHub has rejected the token or asked for a pause. */
export function askers(github: GitHub, repo: string, budget: number): { ask: Ask; askAgain: AskAgain } {
  const limit = pLimit(AT_ONCE);
  let left = budget;
  let stopped: Unanswered | null = null;
  const askAgain: AskAgain = (path, params, shape, held) =>
    limit(async () => {
      if (stopped) throw stopped;
      if (left <= 0) throw new Unanswered(`the budget of ${budget} GitHub requests is spent; ask again to read on`);
      left--;
      const request = { signal: AbortSignal.timeout(TIMEOUT), retries: 0, ...(params.request as object) };
      const headers = held?.etag ? { "if-none-match": held.etag } : {};
      const response = await github
        .request(`GET /repos/{owner}/{repo}${path}`, { ...repoParams(repo), ...params, headers, request })
        .catch((error: unknown) => {
          if (held && statusOf(error) === 304) return null;
          const failure = explain(error, repo, path);
          if (failure.status === 429 || failure.status === 401) stopped = failure;
          if (!request.signal.aborted) throw failure;
          // Waiting as long for every other request would hold the reply for an hour.
          stopped = new Unanswered("GitHub did not answer in time; ask again later");
          throw stopped;
        });
      if (response) return { value: await shaped(response.data, shape, path), etag: response.headers.etag ?? null };
      // GitHub does not count an unchanged answer either.
      left++;
      return held as NonNullable<typeof held>;
    });
  return { askAgain, ask: async (path, params, shape) => (await askAgain(path, params, shape, undefined)).value };
}

async function shaped<T>(data: unknown, shape: z.ZodType<T>, path: string): Promise<T> {
  const parsed = await shape.safeParseAsync(data);
  if (parsed.success) return parsed.data;
  const place = parsed.error.issues[0]?.path.join(".") || "its top level";
  throw new Unanswered(`GitHub's answer to ${path || "the repository"} has an unexpected shape, at ${place}`);
}

function explain(error: unknown, repo: string, path: string): Unanswered {
  const status = statusOf(error);
  const needs = `the permission "${PERMISSIONS.find(([route]) => route.test(path))?.[1] ?? "contents"}: read"`;
  // A rate limit runs on the real clock, even in a replay.
  const failure = failureOf(error, Date.now());
  if (failure?.kind === "limited") {
    return new Unanswered(`GitHub's rate limit was reached (${status}); ask again after ${iso(failure.until)}`, 429);
  }
  if (!(error as { response?: unknown }).response) return new Unanswered("GitHub could not be reached");
  if (status === 401) return new Unanswered("GitHub rejected the token (401); it is wrong or has expired", status);
  if (status === 403) return new Unanswered(`GitHub refused (403); reading this needs ${needs} on ${repo}`, status);
  if (status === 404) return new Unanswered(`GitHub found nothing (404); check ${repo} and ${needs}`, status);
  return new Unanswered(`GitHub answered with an error (${status}); ask again later`, status);
}

/** For a `catch`: turns GitHub's failure into a value, and lets a fault of ours through. */
export function unanswered(error: unknown): Unanswered {
  if (error instanceof Unanswered) return error;
  throw error;
}

/** For a `catch`: another way to the same facts, for a server that lacks a route or a token that may not use it. */
export function ifRefused<T>(instead: () => T | Promise<T>): (error: unknown) => T | Promise<T> {
  return (error) => {
    const { status } = unanswered(error);
    if (status !== 403 && status !== 404) throw error;
    return instead();
  };
}

/** Asks under one deadline for all requests together. */
export function askWithin(ask: Ask, deadline: number): Ask {
  const signal = AbortSignal.timeout(deadline);
  return (path, params, shape) => ask(path, { ...params, request: { signal } }, shape);
}

/** The rows of up to `most` pages; `whole` is false if there may be more. */
export async function pagesOf<T>(
  ask: Ask,
  path: string,
  params: Record<string, unknown>,
  shape: z.ZodType<T[]>,
  most: number,
): Promise<{ rows: T[]; whole: boolean }> {
  const rows: T[] = [];
  for (let page = 1; page <= most; page++) {
    const more = await ask(path, { ...params, per_page: PAGE, page }, shape);
    rows.push(...more);
    if (more.length < PAGE) return { rows, whole: true };
  }
  return { rows, whole: false };
}
