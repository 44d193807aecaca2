import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { brokenNightly, ENV, NIGHTLY, serveRepo } from "../support/actions.ts";
import { startBot } from "../support/bot.ts";
import { recovery, recoveryJson } from "../support/terminal.ts";

const { broke, fixed, now, error } = NIGHTLY;

function inTerminal(repo, words, run = recoveryJson) {
  repo.now = now;
  serveRepo(repo);
  return run([...words, "--repo", repo.name], { env: ENV, now });
}

const verified = (repo, words = []) => inTerminal(repo, ["verify", "--pr", "34", ...words]);

/** The real server, on a GitHub that shows `repo`. `bend(path, query, answer)` may answer otherwise. */
async function botOn(repo, at = now, bend = (_path, _query, answer) => answer()) {
  const bot = await startBot({ now: at });
  const logs = createServer(({ url, headers }, response) => response.end(repo.log(url, headers.authorization)));
  await once(logs.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void logs.close());
  repo.logHost = `http://127.0.0.1:${logs.address().port}`;
  bot.github.route(
    /^GET \/repos\/acme\/ops\/(actions|compare|commits|pulls|git|tags|issues\/\d+(\/timeline)?$)/,
    ({ path, query }) => {
      repo.now = bot.clock.now;
      return bend(path, query, () => repo.answer(`${path}?${query}`));
    },
  );
  return bot;
}

/** The reply to a comment on issue 12. */
async function replyTo(repo, text = "/recovery verify", where = {}) {
  return (await (await botOn(repo)).ask(text, where)).replace(/[\\\u200b]/g, "");
}

test("an incident on Actions goes from a match, under watch, to its close", async () => {
  const bot = await botOn(brokenNightly(), fixed + HOUR);
  const [fingerprint] = /fp-\w+/.exec(await bot.ask(`/recovery match\n\`\`\`\n${error}\n\`\`\``));
  expect(await bot.ask("/recovery rollout --pr 34")).toContain("at May 27 20:40 UTC. The 14d window");
  expect(await bot.ask(`/recovery track ${fingerprint}`)).toContain("7 failures in Nightly");
  expect(await bot.ask("/recovery close")).toContain("Not closed");
  await bot.advance(15 * DAY);
  expect(bot.github.comments.at(-1).body).toMatch(/^<!-- recovery:report.*\n\*\*Nightly recovered/);
  expect(bot.github.comments.at(-1).body).toContain("**Next:** @writer: `/recovery close` ends the record.\n");
  expect(bot.github.comments.map(({ body }) => body).join()).not.toContain("landed");
  expect(await bot.ask("/recovery close")).toContain("as recovered");
});

test("a bare rollout is the merge of the issue's fix, and after that a change made now", async () => {
  const bot = await botOn(brokenNightly(), fixed + HOUR);
  expect(await bot.ask("/recovery rollout")).toContain("at May 27 20:40 UTC. The");
  expect(await bot.ask("/recovery rollout")).toContain("at May 27 21:40 UTC. The");
});

describe("on a GitHub that does less", () => {
  const lacking = (route) => (path, _, answer) => (route.test(path) ? [404, { message: "Not Found" }] : answer());
  const ignoring = (filter, value) => (_, query, answer) => {
    if (value) query.set(filter, value);
    else query.delete(filter);
    return answer();
  };
  const timelineWithout = (field) => (path, _, answer) => {
    const [status, body, headers] = answer();
    const bare = () => JSON.parse(JSON.stringify(body, (key, value) => (key === field ? undefined : value)));
    return [status, path.endsWith("/timeline") ? bare() : body, headers];
  };

  test.each([
    ["no list of workflows", lacking(/actions\/workflows/)],
    ["no runs by workflow", lacking(/workflows\/\d+\/runs/)],
    ["no jobs by attempt", lacking(/attempts\/\d+\/jobs/)],
    ["no branches, tags or checks", lacking(/\/(git\/|tags|check-runs|status$)/)],
    ["no pull requests by commit", lacking(/commits\/\w+\/pulls/), (repo) => `--commit ${repo.pulls[0].commit}`],
    ["no filter by branch", ignoring("branch")],
    ["no filter by time", ignoring("created", `${iso(0)}..${iso(now)}`)],
    ["no time of a merge in a timeline", timelineWithout("merged_at")],
  ])("the nightly has recovered with %s", async (_, bend, flags = () => "") => {
    const repo = Object.assign(brokenNightly(), { runNames: false });
    repo.run("Nightly", now - HOUR, { branch: "draft", error });
    const reply = await (await botOn(repo, now, bend)).ask(`/recovery verify ${flags(repo)}`);
    expect(reply).toContain("**Nightly recovered");
    expect(reply).toContain("7/10 → 0/10");
  });

  test("a newer run does not vouch for what retention may have deleted", async () => {
    const repo = brokenNightly();
    repo.runs = repo.runs.filter(({ created }) => created > broke);
    const bot = await botOn(repo, now, ignoring("created", `${iso(0)}..${iso(now)}`));
    expect(await bot.ask(`/recovery compare --at ${iso(fixed)} --window 14d`)).toContain("retention period");
  });
});

describe("a nightly that ran on weekdays and broke for eight days", () => {
  test("a bare verify finds the fix, the workflow and the window, and says so", async () => {
    const repo = brokenNightly();
    const reply = await replyTo(repo);
    expect(new Set(repo.logTokens)).toEqual(new Set([undefined]));
    expect(reply).toContain("Nightly recovered");
    expect(reply).toContain("The fix is pull request 34, which closed this issue.");
    expect(reply).toContain("first of 7 failures in a row");
    const command = /\/recovery verify .*/.exec(reply)[0];
    for (const flag of [
      "--project Nightly",
      `--at ${iso(fixed)}`,
      `--since ${iso(broke)}`,
      "--window 14d",
      "--pr 34",
    ]) {
      expect(command).toContain(flag);
    }
  });

  test("in the terminal, the pull request, its commit or a tag is enough", async () => {
    const repo = brokenNightly();
    const { commit } = repo.pulls[0];
    repo.tags["v2.0.1"] = commit;
    for (const fix of ["--pr 34", `--commit ${commit.slice(0, 7)}`, "--version v2.0.1"]) {
      expect(await inTerminal(repo, ["verify", ...fix.split(" ")])).toMatchObject({
        recovered: true,
        windows: { after: { from: iso(fixed) } },
        projects: [{ project: "Nightly", before: { failed: 7, attempts: 10 }, after: { failed: 0, attempts: 10 } }],
      });
    }
  });

  test.each([
    ["the failure returns", (at) => (at > now - DAY ? { error } : {}), "failure_gone"],
    ["a new failure replaces it", () => ({ error: "Error: Cannot find module 'left-pad'" }), "healthy"],
    [
      "the job is skipped",
      () => ({ jobs: [{ name: "build", conclusion: "skipped" }, { name: "notify" }] }),
      "path_verified",
    ],
    ["every run is cancelled", () => ({ conclusion: "cancelled" }), "healthy"],
    [
      "the fix is reverted",
      (at, repo) => void (at > now - DAY && repo.commit(`Revert\n\nThis reverts commit ${repo.pulls[0].commit}.`)),
      "installed",
    ],
  ])("it has not recovered when %s", async (_, fate, claim) => {
    const { recovered, projects } = await verified(brokenNightly({ fate }));
    expect(recovered).toBe(false);
    expect(projects[0].claims[claim].status).not.toBe("verified");
  });

  test("a re-run of an old head that fails again is no regression", async () => {
    const repo = brokenNightly();
    repo.rerun(
      repo.runs.findLast(({ attempts }) => attempts[0].conclusion === "failure"),
      fixed + HOUR,
      { error },
    );
    expect((await verified(repo)).projects).toMatchObject([
      { after: { failed: 1 }, claims: { failure_gone: { status: "verified" } } },
    ]);
  });

  test("a workflow that stayed broken is checked too", async () => {
    const repo = brokenNightly();
    for (let at = broke; at < now; at += DAY) repo.run("Docs", at, { error: "Error: Cannot find module 'left-pad'" });
    expect(await verified(repo)).toMatchObject({
      recovered: false,
      projects: [
        { project: "Docs", recovered: false },
        { project: "Nightly", recovered: true },
      ],
    });
  });

  test("what is given is kept, and windows given in full compare every workflow", async () => {
    const repo = brokenNightly();
    expect(await verified(repo, ["--window", "7d", "--project", "CI"])).toMatchObject({
      windows: { length: "7d" },
      projects: [{ project: "CI" }],
    });
    expect(await inTerminal(repo, ["compare", "--at", iso(fixed), "--window", "7d"])).toMatchObject({
      inferred: [],
      projects: [{ project: "CI" }, { project: "Nightly" }],
    });
  });
});

describe("the fix is", () => {
  const timeline = (make) => {
    const repo = brokenNightly();
    repo.issues[0].events = make(repo, repo.pulls[0]);
    return repo;
  };
  const closed = { at: fixed + SECOND, event: "closed" };

  test.each([
    ["the commit that closed the issue", (_, { commit }) => [{ ...closed, commit }], /commit \w{7}, which closed/],
    [
      "the pull request that was linked by hand",
      () => [{ at: broke, event: "connected" }, closed],
      /pull request 34, which closed/,
    ],
    [
      "the one reference that promises to fix it",
      (repo, pull) =>
        [pull, repo.pull(35, { at: fixed + DAY, body: "See #12" })].map((each) => ({ at: fixed, pull: each })),
      /pull request 34, which references/,
    ],
    [
      "the one that was merged after the issue was reopened",
      (repo, pull) => [
        { at: broke, pull: repo.pull(30, { at: broke + DAY, body: "Fixes #12" }) },
        { at: broke + DAY, event: "closed" },
        { at: broke + 2 * DAY, event: "reopened" },
        { at: fixed, pull },
      ],
      /pull request 34, which references/,
    ],
  ])("%s", async (_, make, said) => {
    expect(await replyTo(timeline(make))).toMatch(said);
  });

  test("the pull request that is commented on", async () => {
    expect(await replyTo(brokenNightly(), "/recovery verify", { number: 34, isPull: true })).toContain(
      "Nightly recovered",
    );
  });

  test.each([
    ["nothing references the issue", () => [], /No pull request or commit[\s\S]*\/recovery verify --at /],
    [
      "only another repository does",
      (_, pull) => [{ at: fixed, pull, from: "someone/ops" }],
      /No pull request or commit/,
    ],
    [
      "several could be",
      (repo) => [35, 36].map((number) => ({ at: fixed, pull: repo.pull(number, { at: fixed + number * HOUR }) })),
      /pull request 35 and pull request 36[\s\S]*\/recovery verify --pr 36/,
    ],
    [
      "it is still open",
      (repo) => [{ at: fixed, pull: repo.pull(35, { at: null, body: "Closes #12" }) }],
      /35 is not merged[\s\S]*\/recovery verify --pr 35/,
    ],
  ])("asked for when %s", async (_, make, asked) => {
    expect(await replyTo(timeline(make))).toMatch(asked);
  });
});

test("a flaky workflow that the issue names is checked, though it was green at the fix", async () => {
  const repo = brokenNightly();
  repo.issues[0].title = "CI is flaky, and the nightly fails";
  repo.rerun(repo.run("CI", broke + HOUR, { error }), broke + 2 * HOUR);
  expect(await replyTo(repo)).toContain("--project Nightly --project CI");
});

test.each([
  [["verify"], "Name the fix with --pr or --commit"],
  [["verify", "--pr", "99"], "no pull request 99"],
  [["verify", "--commit", "abcdef1"], "no commit abcdef1"],
  [["verify", "--pr", "34", "--at", iso(broke - DAY)], "No workflow was failing"],
])("%j is bad input that says what to do", async (words, remedy) => {
  const { status, err } = await inTerminal(brokenNightly(), words, recovery);
  expect([status, err]).toEqual([2, expect.stringContaining(remedy)]);
});

test("runs that cannot be read are a gap, and a time when nothing failed compares every workflow", async () => {
  const repo = brokenNightly();
  const { projects } = await inTerminal(repo, ["compare", "--at", iso(broke - DAY)]);
  expect(projects).toMatchObject([{ project: "CI" }, { project: "Nightly" }]);
  repo.fault = (path) => (path === "/actions/runs" ? [403, {}] : null);
  expect(await verified(repo)).toMatchObject({ recovered: false, answer: expect.stringContaining("actions: read") });
});

test("without a token, the terminal asks for one", async () => {
  const { status, err } = await recovery(["verify", "--pr", "34", "--repo", "acme/ops"]);
  expect([status, err]).toEqual([2, expect.stringContaining("GITHUB_TOKEN")]);
});
