import { expect, test } from "vitest";
import { deploymentReadbacks } from "../../src/github/deployments.ts";
import { serveRepo, simulatedRepo } from "../support/actions.ts";

test("the last successful deployment is staged, never running", async () => {
  const repo = simulatedRepo();
  const [old, next] = [repo.commit("Old"), repo.commit("Next")];
  repo.deployments.push(
    { id: 1, environment: "production", sha: old, ref: "v1.2.0", state: "success", at: 60_000 },
    { id: 2, environment: "production", sha: next, state: "failure", at: 120_000 },
    { id: 3, environment: "staging", sha: next, state: "inactive", at: 120_000 },
  );
  const [production, staging] = await deploymentReadbacks(serveRepo(repo), repo.name, ["production", "staging"]);
  expect(production).toMatchObject({ running: null, staged: { version: "v1.2.0", commit: old }, observed: 60_000 });
  expect(production.detail).toContain("failure");
  expect(staging).toMatchObject({ answer: "unasked", running: null, staged: null });
});

test("a refusal names the permission, and says nothing of the environment itself", async () => {
  const repo = simulatedRepo();
  repo.fault = () => [403, {}];
  expect(await deploymentReadbacks(serveRepo(repo), repo.name, ["production"])).toMatchObject([
    { target: "production", answer: "unasked", detail: expect.stringContaining("deployments: read") },
  ]);
});
