import { createHash } from "node:crypto";
import nock from "nock";
import { tokenClient } from "../../src/github/client.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { bufferedKeep } from "../../src/store/kept.ts";
import { openStore } from "../../src/store/open.ts";
import { ROUTES } from "./actions-routes.ts";

export const API = "https://api.github.example";
const LOGS = "https://logs.github.example";
export const TOKEN = ["ghp", "S1mul4t3d".repeat(4)].join("_");
export const ENV = { GITHUB_TOKEN: TOKEN, GITHUB_API_URL: API };

const sha1 = (text) => createHash("sha1").update(text).digest("hex");

export const memoryKeep = () => bufferedKeep(openStore(":memory:"));

/** A job's log as GitHub writes it, where the last word is only an exit code. */
function logOf(error, at = 0) {
  const lines = ["##[group]Run npm run build", "npm run build", "##[endgroup]", error];
  return [...lines, "##[error]Process completed with exit code 1."]
    .map((line) => `${iso(at).slice(0, -1)}.0000000Z ${line}\n`)
    .join("");
}

/** One repository as GitHub's REST API shows it. Its state is plain data, for a test to read and change. */
export function simulatedRepo(name = "acme/ops") {
  let lastId = 1000;
  const repo = {
    name,
    /** Nothing that starts later is shown, and what ends later is still running. */
    now: Number.POSITIVE_INFINITY,
    /** Whether each run has a name of its own, in place of its workflow's. */
    runNames: true,
    commits: new Map(),
    branches: {},
    tags: {},
    workflows: [],
    runs: [],
    pulls: [],
    issues: [],
    deployments: [],
    activity: [],
    /** Check runs as `{ name, conclusion }`, by commit. */
    checks: {},
    /** Commit statuses as `{ context, state }`, by commit. */
    statuses: {},
    /** With null, these two are refused. */
    runners: null,
    retentionDays: null,
    /** Every exchange so far, as `{ route, path, query, status, body }`. */
    requests: [],
    /** The `authorization` header of each request to the host that serves logs. */
    logTokens: [],
    logHost: LOGS,
    /** Asked about every request: `(path, query) => [status, body, headers]`, or nothing. */
    fault: (_path, _query) => null,

    commit(message, { on = "main", at = 0, merge } = {}) {
      const sha = sha1(`commit ${++lastId}`);
      repo.commits.set(sha, { sha, message, at, parents: [repo.branches[on], merge].filter(Boolean) });
      repo.branches[on] = sha;
      return sha;
    },
    /** Squashes a pull request into a branch, or with a null `at` leaves it open. */
    pull(number, { title = "Fix the build", at = 0, base = "main", body = "", by = "User" } = {}) {
      const commit = at === null ? sha1("test merge") : repo.commit(`${title} (#${number})`, { on: base, at });
      repo.pulls.push({ number, title, at, base, body, by, commit });
      return repo.pulls.at(-1);
    },
    /** Each event is `{ at }` with one of `pull`, `commit`, or `event` and perhaps a `commit`. */
    issue(number, { title = "The build is broken", body = "", at = 0, events = [] } = {}) {
      repo.issues.push({ number, title, body, at, events });
      return repo.issues.at(-1);
    },
    workflow(title, { file = `${title.toLowerCase().replaceAll(" ", "-")}.yml`, created = 0 } = {}) {
      repo.workflows.push({ id: ++lastId, name: title, path: `.github/workflows/${file}`, created });
      return repo.workflows.at(-1);
    },
    /** `error` fails the run, with that line in the log of its one job, unless `jobs` says more. */
    run(title, started, { branch = "main", head = repo.branches[branch], event = "push", fork = false, ...rest } = {}) {
      const workflow =
        repo.workflows.find((each) => each === title || each.name === title) ??
        repo.workflow(title, { created: started });
      repo.runs.push({
        id: ++lastId,
        workflow,
        created: started,
        branch,
        head: head ?? sha1(branch),
        event,
        fork,
        attempts: [],
      });
      return repo.rerun(repo.runs.at(-1), started, rest);
    },
    rerun(
      run,
      started,
      { error, conclusion = error ? "failure" : "success", ended = started + 5 * MINUTE, jobs } = {},
    ) {
      const made = (jobs ?? [{ name: "build", conclusion, error }]).map((job) => ({
        id: ++lastId,
        started,
        ended,
        ...job,
        conclusion: job.conclusion ?? (job.error ? "failure" : "success"),
      }));
      run.attempts.push({ started, ended, conclusion, jobs: made });
      return run;
    },

    /** The `[status, body, headers]` for a GET of `url`. */
    answer(url, etag = undefined) {
      const { pathname, searchParams: query } = new URL(url, API);
      const path = decodeURIComponent(pathname).replace(`/repos/${name}`, "");
      const [route, respond] = Object.entries(ROUTES).find(([each]) => patternOf(each).test(path)) ?? [];
      const found = respond?.(repo, query, ...patternOf(route).exec(path).slice(1));
      const [status, body, headers] = repo.fault(path, query) ?? found ?? [404, { message: "Not Found" }];
      const tag = `"${sha1(JSON.stringify(body ?? null))}"`;
      const unchanged = status === 200 && etag === tag;
      repo.requests.push({ route, path, query, status: unchanged ? 304 : status, body });
      return unchanged ? [304, undefined, {}] : [status, body, { etag: tag, ...headers }];
    },
    log(url, authorization) {
      repo.logTokens.push(authorization);
      const id = Number(/\/(\d+)\?/.exec(url)?.[1]);
      const job = repo.runs.flatMap((run) => run.attempts.flatMap(({ jobs }) => jobs)).find((each) => each.id === id);
      return job.log ?? logOf(job.error, job.started);
    },
    /** The paths of the answers with a body since the last call. */
    takeDownloads() {
      return repo.requests.splice(0).flatMap(({ path, status }) => (status === 304 ? [] : path));
    },
  };
  repo.commit("Start");
  return repo;
}

function patternOf(route) {
  return new RegExp(`^${route.replace(/\{(basehead|ref)\}$/, "(.+)").replace(/\{\w+\}/g, "([^/]+)")}$`);
}

/** Serves a repository at `API` and its logs at `LOGS`, in place of any served before. Gives a client. */
export function serveRepo(repo) {
  nock.cleanAll();
  nock(API)
    .persist()
    .get(/./)
    .reply(function (url) {
      const [status, body, headers] = repo.answer(url, this.req.headers["if-none-match"]);
      return [
        status,
        body === undefined ? "" : JSON.stringify(body),
        { "content-type": "application/json", ...headers },
      ];
    });
  nock(LOGS)
    .persist()
    .get(/./)
    .reply(function (url) {
      return [200, repo.log(url, this.req.headers.authorization), { "content-type": "text/plain" }];
    });
  return tokenClient(TOKEN, API);
}

export const NIGHTLY = {
  broke: Date.parse("2026-05-19T06:00:00Z"),
  fixed: Date.parse("2026-05-27T20:40:00Z"),
  now: Date.parse("2026-06-15T12:00:00Z"),
  error: "src/index.ts(4,10): error TS2305: Module './compiler' has no exported member 'render'.",
};

/**
 * A nightly that runs on weekdays and breaks for eight days, beside a CI that stays green. Pull request 34 closes
 * issue 12. `fate(at, repo)` may give a later nightly other options.
 */
export function brokenNightly({ fate = (_at, _repo) => ({}) } = {}) {
  const { broke, fixed, now, error } = NIGHTLY;
  const repo = simulatedRepo();
  const issue = repo.issue(12, { title: "The nightly fails", at: broke + 5 * HOUR });
  for (let at = broke - 70 * DAY; at < now; at += DAY) {
    if (at > fixed && repo.pulls.length === 0) {
      const pull = repo.pull(34, { at: fixed, body: "Fixes #12" });
      issue.events.push({ at: fixed - HOUR, pull }, { at: fixed + SECOND, event: "closed" });
      repo.run("CI", fixed + 3 * SECOND);
    }
    if ([0, 6].includes(new Date(at).getUTCDay())) continue;
    const outcome = at > fixed ? fate(at, repo) : at >= broke ? { error } : {};
    repo.run("Nightly", at, { event: "schedule", ...outcome });
    if (at + 5 * HOUR > now) continue;
    repo.commit(`Work of ${iso(at).slice(0, 10)}`, { at: at + 4 * HOUR });
    repo.run("CI", at + 4 * HOUR);
  }
  return repo;
}
