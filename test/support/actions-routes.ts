import { iso } from "../../src/input/time.ts";

const API = "https://api.github.example";
const REFUSED = [403, { message: "Resource not accessible by integration" }];

const ok = (body) => body && [200, body];

function page(rows, query) {
  const size = Math.min(100, Number(query.get("per_page") ?? 30));
  return rows.slice(size * (Number(query.get("page") ?? 1) - 1)).slice(0, size);
}

const begun = (repo, run) => run.attempts.filter(({ started }) => started <= repo.now);

function state(repo, { ended, conclusion }) {
  return ended > repo.now ? { status: "in_progress", conclusion: null } : { status: "completed", conclusion };
}

function shownRun(repo, run, number) {
  const attempt = run.attempts[number - 1];
  return {
    id: run.id,
    name: repo.runNames ? `A run-name of its own, ${run.id}` : run.workflow.name,
    run_attempt: number,
    workflow_id: run.workflow.id,
    path: run.workflow.path,
    event: run.event,
    ...state(repo, attempt),
    head_branch: run.branch,
    head_sha: run.head,
    created_at: iso(run.created),
    run_started_at: iso(attempt.started),
    updated_at: iso(attempt.ended > repo.now ? attempt.started : attempt.ended),
    repository: { full_name: repo.name },
    head_repository: { full_name: run.fork ? "someone/fork" : repo.name },
  };
}

function listRuns(repo, query, workflow) {
  const created = query.get("created") ?? "<=9999";
  const [from, to] = created.startsWith("<=") ? [0, Date.parse(created.slice(2))] : created.split("..").map(Date.parse);
  const runs = repo.runs
    .filter((run) => run.created >= from && run.created <= Math.min(to, repo.now))
    .filter(
      (run) => run.branch === (query.get("branch") ?? run.branch) && run.workflow.id === +(workflow ?? run.workflow.id),
    )
    .sort((a, b) => b.created - a.created || b.id - a.id);
  const shown = page(runs.slice(0, 1000), query).map((run) => shownRun(repo, run, begun(repo, run).length));
  return ok({ total_count: Math.min(runs.length, 2500), workflow_runs: shown });
}

function resolve(repo, ref) {
  return repo.branches[ref] ?? repo.tags[ref] ?? [...repo.commits.keys()].find((sha) => sha.startsWith(ref));
}

function reachable(repo, head) {
  const seen = new Set([head]);
  for (const sha of seen) for (const parent of repo.commits.get(sha).parents) seen.add(parent);
  return seen;
}

function shownCommit({ sha, message, parents, at }) {
  return {
    sha,
    commit: { message, committer: { date: iso(at) } },
    parents: parents.map((parent) => ({ sha: parent })),
  };
}

function compare(repo, query, basehead) {
  const [base, head] = basehead.split("...").map((ref) => resolve(repo, ref));
  if (!base || !head) return null;
  const [had, has] = [reachable(repo, base), reachable(repo, head)];
  const commits = [...repo.commits.values()].filter(({ sha }) => has.has(sha) && !had.has(sha));
  const behind = [...had].filter((sha) => !has.has(sha)).length;
  return ok({
    status: commits.length ? (behind ? "diverged" : "ahead") : behind ? "behind" : "identical",
    behind_by: behind,
    total_commits: commits.length,
    base_commit: shownCommit(repo.commits.get(base)),
    commits: page(commits, query).map(shownCommit),
  });
}

function shownPull({ number, title, at, base, commit, abandoned }) {
  const state = at === null && !abandoned ? "open" : "closed";
  return {
    number,
    title,
    state,
    merged_at: at === null ? null : iso(at),
    merge_commit_sha: commit,
    base: { ref: base },
  };
}

function shownEvent(repo, { at, pull, commit, event = "referenced", from = repo.name }) {
  const url = `${API}/repos/${from}`;
  if (!pull)
    return {
      event,
      created_at: iso(at),
      commit_id: commit ?? null,
      commit_url: commit ? `${url}/commits/${commit}` : null,
    };
  const { number, state, merged_at } = shownPull(pull);
  const issue = { number, state, body: pull.body, repository_url: url, pull_request: { merged_at } };
  return { event: "cross-referenced", created_at: iso(at), source: { issue } };
}

const byNumber = (rows, number) => rows.find((each) => each.number === +number);
const byId = (rows, id) => rows.find((each) => each.id === +id);

function listJobs(repo, query, id, wanted) {
  const jobs = byId(repo.runs, id).attempts.flatMap((attempt, at) =>
    wanted(at + 1) ? attempt.jobs.map((job) => ({ ...job, attempt: at + 1 })) : [],
  );
  const shown = page(jobs, query).map((job) => ({
    id: job.id,
    run_attempt: job.attempt,
    name: job.name,
    ...state(repo, job),
    created_at: iso(job.started),
    started_at: iso(job.started),
    completed_at: job.ended > repo.now ? null : iso(job.ended),
    steps: [{ name: job.step ?? "Run npm run build", conclusion: job.conclusion }],
  }));
  return ok({ total_count: jobs.length, jobs: shown });
}

/** What a simulated repository answers, by the path that GitHub's API description gives under /repos/{owner}/{repo}. */
export const ROUTES = {
  "": (repo) => ok({ full_name: repo.name, default_branch: "main" }),
  "/actions/workflows": (repo, query) =>
    ok({
      total_count: repo.workflows.length,
      workflows: page(repo.workflows, query).map(({ id, name, path, created }) => ({
        id,
        name,
        path,
        created_at: iso(created),
      })),
    }),
  "/actions/runs": listRuns,
  "/actions/workflows/{workflow_id}/runs": listRuns,
  "/actions/runs/{run_id}/attempts/{attempt_number}": (repo, _, id, number) =>
    ok(shownRun(repo, byId(repo.runs, id), +number)),
  "/actions/runs/{run_id}/attempts/{attempt_number}/jobs": (repo, query, id, number) =>
    listJobs(repo, query, id, (attempt) => attempt === +number),
  "/actions/runs/{run_id}/jobs": (repo, query, id) => listJobs(repo, query, id, () => true),
  "/actions/jobs/{job_id}/logs": (repo, _, id) => [302, undefined, { location: `${repo.logHost}/${id}?sig=once` }],
  "/actions/runners": ({ runners }, query) =>
    runners ? ok({ total_count: runners.length, runners: page(runners, query) }) : REFUSED,
  "/actions/permissions/artifact-and-log-retention": ({ retentionDays }) =>
    retentionDays ? ok({ days: retentionDays }) : REFUSED,
  "/compare/{basehead}": compare,
  "/commits/{commit_sha}/pulls": (repo, _, sha) => ok(repo.pulls.filter(({ commit }) => commit === sha).map(shownPull)),
  "/commits/{ref}/check-runs": (repo, query, sha) => ok({ check_runs: page(repo.checks[sha] ?? [], query) }),
  "/commits/{ref}/status": (repo, _, sha) => ok({ statuses: repo.statuses[sha] ?? [] }),
  "/commits/{ref}": (repo, _, ref) =>
    resolve(repo, ref) ? ok(shownCommit(repo.commits.get(resolve(repo, ref)))) : [422, { message: "No commit found" }],
  "/pulls": (repo, query) => ok(page(repo.pulls.toReversed(), query).map(shownPull)),
  "/pulls/{pull_number}"(repo, _, number) {
    const pull = byNumber(repo.pulls, number);
    return ok(pull && { ...shownPull(pull), merged_by: pull.at === null ? null : { type: pull.by } });
  },
  "/issues/{issue_number}"(repo, _, number) {
    const issue = byNumber(repo.issues, number);
    return ok(issue && { title: issue.title, body: issue.body, created_at: iso(issue.at) });
  },
  "/issues/{issue_number}/timeline": (repo, query, number) =>
    ok(page(byNumber(repo.issues, number)?.events ?? [], query).map((event) => shownEvent(repo, event))),
  "/git/matching-refs/{ref}": (repo, _, start) =>
    ok(
      Object.entries(repo.branches)
        .filter(([branch]) => `heads/${branch}`.startsWith(start))
        .map(([branch, sha]) => ({ ref: `refs/heads/${branch}`, object: { sha } })),
    ),
  "/tags": (repo, query) =>
    ok(page(Object.entries(repo.tags).reverse(), query).map(([name, sha]) => ({ name, commit: { sha } }))),
  "/activity": (repo, query) => ok(repo.activity.filter(({ ref }) => ref === query.get("ref"))),
  "/deployments": (repo, query) =>
    ok(
      page(repo.deployments.filter(({ environment }) => environment === query.get("environment")).reverse(), query).map(
        ({ id, sha, ref = "main" }) => ({ id, sha, ref }),
      ),
    ),
  "/deployments/{deployment_id}/statuses"(repo, _, id) {
    const { state, at } = byId(repo.deployments, id);
    return ok(state ? [{ state, created_at: iso(at) }] : []);
  },
};
