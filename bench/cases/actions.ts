import { join } from "node:path";
import { main } from "../../src/cli/main.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { ENV, serveRepo, simulatedRepo } from "../../test/support/actions.ts";
import { seeded } from "../../test/support/random.ts";
import { figure, scratch } from "../measure.ts";

const ROLLOUT = Date.parse("2026-06-10T12:00:00Z");
const WINDOW = 2 * DAY;
const RERUN_PERIOD = 30 * DAY;
const NOW = ROLLOUT + WINDOW + HOUR;
const ERROR = "Error: connect ETIMEDOUT 10.0.0.7:443";

/** Five workflows on each push. CI fails for the day before the fix, and one run in fifty is re-run. */
function simulate(runsADay) {
  const [repo, random] = [simulatedRepo(), seeded(1)];
  for (let at = ROLLOUT - 60 * DAY + SECOND; at < NOW - 30 * MINUTE; at += (5 * DAY) / runsADay) {
    if (at > ROLLOUT && repo.pulls.length === 0) repo.pull(34, { at: ROLLOUT });
    repo.commit("Work", { at });
    for (const workflow of ["CI", "Docs", "Lint", "Release", "Scan"]) {
      const fails = workflow === "CI" && at >= ROLLOUT - DAY && at < ROLLOUT;
      const run = repo.run(workflow, at, fails ? { error: ERROR } : {});
      if (!fails && random() < 0.02) repo.rerun(run, at + 10 * MINUTE);
    }
  }
  serveRepo(repo);
  return repo;
}

/** The default branch, the workflows' names, the list of runs, and each attempt that the list hides. */
function fewest(runs, from, to, lookBack = RERUN_PERIOD) {
  const listed = runs.filter(({ created }) => created >= from - lookBack && created < to);
  const hidden = listed.flatMap(({ attempts }) => attempts.slice(0, -1)).filter(({ ended }) => ended > from);
  return 2 + Math.ceil(listed.length / 100) + hidden.length;
}

async function requestsOf(repo, words, store, now = NOW) {
  let [out, err] = ["", ""];
  repo.now = now;
  const terminal = { env: { ...ENV, RECOVERY_DB: store }, now: () => now, interactive: false };
  const all = [...words, "--repo", repo.name, "--json"];
  const status = await main(all, { ...terminal, out: (text) => (out += text), err: (text) => (err += text) });
  if (status !== 0 || JSON.parse(out).coverage.status !== "complete") throw new Error(`No full answer: ${err || out}`);
  const requests = repo.requests.splice(0);
  const history = requests.filter(
    ({ route, status, body }) => status !== 304 && (/attempts|logs/.test(route) || body.workflow_runs?.length),
  );
  return { all: requests.length, history: history.length, answer: JSON.parse(out) };
}

function against(name, made, least) {
  figure(name, `${made} requests for ${least}, ${(made / least).toFixed(2)}×`, "at most 1.2×", made <= 1.2 * least);
}

const windows = ["--at", iso(ROLLOUT), "--window", "48h"];
for (const runsADay of [100, 600]) {
  const repo = simulate(runsADay);
  const about = `${runsADay} runs a day`;
  const [from, to] = [ROLLOUT - WINDOW, ROLLOUT + WINDOW];
  let store = join(scratch(), "state.db");

  const first = await requestsOf(repo, ["compare", ...windows], store);
  against(`${about}, first compare`, first.all, fewest(repo.runs, from, to));
  figure(`${about}, the fewest if re-runs of older runs were ignored`, `${fewest(repo.runs, from, to, 0)} requests`);
  const again = await requestsOf(repo, ["compare", ...windows], store, NOW + HOUR);
  figure(`${about}, compare again`, `${again.history} of ${again.all} requests download history`, "0", !again.history);

  store = join(scratch(), "state.db");
  const verify = [
    "verify",
    ...windows,
    "--project",
    "CI",
    "--commit",
    repo.pulls[0].commit,
    "--since",
    iso(ROLLOUT - DAY),
  ];
  const own = repo.runs.filter(({ workflow }) => workflow.name === "CI");
  const failed = own.filter(({ attempts }) => attempts[0].conclusion === "failure").length;
  const heads = Math.ceil(own.filter(({ created }) => created > ROLLOUT).length / 100);
  // Back to the window before the incident; jobs and a log for each failure; one passing job; the heads; the runners.
  const least = fewest(own, ROLLOUT - DAY - WINDOW, NOW) + 2 * failed + 1 + heads + 1;
  against(`${about}, first verify`, (await requestsOf(repo, verify, store)).all, least);
  const later = await requestsOf(repo, verify, store, NOW + HOUR);
  figure(`${about}, verify again`, `${later.history} of ${later.all} requests download history`, "0", !later.history);

  repo.rerun(
    own.findLast(({ created }) => created < ROLLOUT - 20 * DAY),
    NOW + 2 * HOUR,
    { error: ERROR },
  );
  const { answer, history } = await requestsOf(repo, verify, store, NOW + 3 * HOUR);
  const noticed = answer.projects[0].failures[0].last_seen === iso(NOW + 2 * HOUR);
  figure(
    `${about}, a re-run of a 22-day-old run`,
    `${noticed ? "noticed" : "missed"}, in ${history} downloads`,
    "noticed",
    noticed,
  );
}
