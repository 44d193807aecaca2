import { expect, test } from "vitest";
import { trailOf } from "../../src/github/trail.ts";
import { serveRepo, simulatedRepo } from "../support/actions.ts";

const GREEN = [
  { name: "test", conclusion: "success" },
  { name: "docs", conclusion: "skipped" },
];

async function trail(repo, environments = []) {
  const { steps, warnings } = await trailOf(serveRepo(repo), repo.name, 7, environments);
  return {
    statuses: Object.fromEntries(steps.map(({ step, status }) => [step, status])),
    reasons: steps.map(({ reason }) => reason).join("\n"),
    warnings: warnings.join("\n"),
  };
}

/** v1.1 has shipped, v1.2 is cut, and the fix then lands on main. */
function releasing() {
  const repo = simulatedRepo();
  repo.tags["v1.1.0"] = repo.branches["release/v1.1"] = repo.commit("Old");
  repo.tags["v1.2.0-rc.1"] = repo.branches["release/v1.2"] = repo.commit("Feature");
  repo.activity.push({ ref: "refs/heads/release/v1.2", activity_type: "branch_creation", after: repo.branches.main });
  return { repo, fix: repo.pull(7).commit };
}

test("without releases, a trail is the merge and its checks", async () => {
  const repo = simulatedRepo();
  const { commit } = repo.pull(7);
  expect((await trail(repo)).statuses).toEqual({ merged: "verified", "suite green": "pending" });
  repo.checks[commit] = GREEN;
  expect(await trail(repo)).toMatchObject({ statuses: { "suite green": "verified" }, warnings: "" });
  repo.statuses = { [commit]: [{ context: "lint", state: "failure" }] };
  expect(await trail(repo)).toMatchObject({
    statuses: { "suite green": "refuted" },
    reasons: expect.stringContaining("lint"),
  });
  repo.commit(`Revert\n\nThis reverts commit ${commit}.`);
  expect((await trail(repo)).warnings).toContain("reverted on main");
});

test("an open pull request is pending, and an abandoned one refuted", async () => {
  const repo = simulatedRepo();
  const pull = repo.pull(7, { at: null });
  expect((await trail(repo)).statuses).toEqual({ merged: "pending" });
  pull.abandoned = true;
  expect((await trail(repo)).statuses).toEqual({ merged: "refuted" });
});

test("each step of a release claims only itself", async () => {
  const { repo, fix } = releasing();
  repo.checks[fix] = GREEN;
  repo.deployments.push({ id: 1, environment: "production", sha: repo.tags["v1.1.0"], state: "success", at: 0 });
  const done = async () => Object.values((await trail(repo, ["production"])).statuses).join(" ");
  expect(await done()).toBe("verified pending pending pending pending");
  expect((await trail(repo)).warnings).toMatch(
    /^release\/v1.2 is an unshipped release candidate: cherry-pick -x[^\n]+$/,
  );
  const pick = repo.commit(`Fix\n\n(cherry picked from commit ${fix})`, { on: "release/v1.2" });
  expect(await done()).toBe("verified verified pending pending pending");
  repo.checks[pick] = GREEN;
  expect(await done()).toBe("verified verified verified pending pending");
  repo.tags["v1.2.0"] = pick;
  expect(await done()).toBe("verified verified verified verified pending");
  repo.deployments.push({ id: 2, environment: "production", sha: pick, state: "success", at: 0 });
  expect(await done()).toBe("verified verified verified verified verified");
  expect((await trail(repo)).warnings).toBe("");
});

test("a second candidate is flagged, and holding the fix does not ship the first", async () => {
  const { repo } = releasing();
  repo.branches["release/v1.10"] = repo.branches.main;
  const { warnings, reasons } = await trail(repo);
  expect(reasons).toContain("release/v1.10");
  expect(warnings).toContain("release/v1.2 is an unshipped release candidate: cherry-pick -x");
  expect(warnings).toContain("release/v1.2 has competition: release/v1.10");
});

test.each([
  ["has followed main", (repo) => (repo.branches["release/v1.2"] = repo.branches.main)],
  ["main was merged into it", (repo) => repo.commit("Merge main", { on: "release/v1.2", merge: repo.branches.main })],
  ["force-pushed", (repo) => repo.activity.push({ ...repo.activity[0], activity_type: "force_push" })],
])("a candidate has moved: %s", async (how, move) => {
  const { repo } = releasing();
  move(repo);
  expect((await trail(repo)).warnings).toMatch(new RegExp(`release/v1.2 has moved: .*${how}`));
});

test("a step that cannot be read is unknown, and the others stand", async () => {
  const repo = simulatedRepo();
  repo.pull(7);
  repo.fault = (path) => (path.endsWith("/check-runs") ? [403, {}] : null);
  expect(await trail(repo)).toMatchObject({
    statuses: { merged: "verified", "suite green": "unknown" },
    reasons: expect.stringContaining("checks: read"),
  });
});
