import { expect, test } from "vitest";
import { fixOfPull, mergersOf } from "../../src/github/pulls.ts";
import { InputError } from "../../src/input/error.ts";
import { memoryKeep, serveRepo, simulatedRepo } from "../support/actions.ts";

test("a pull request has a commit only once it is merged", async () => {
  const repo = simulatedRepo();
  const { commit } = repo.pull(1, { at: 5000 });
  repo.pull(2, { at: null });
  const github = serveRepo(repo);
  expect(await fixOfPull(github, repo.name, 1)).toEqual({ commit, mergedAt: 5000, title: "Fix the build" });
  expect(await fixOfPull(github, repo.name, 2)).toMatchObject({ commit: null, mergedAt: null });
  await expect(fixOfPull(github, repo.name, 3)).rejects.toThrow(InputError);
  repo.fault = () => [403, {}];
  expect(await fixOfPull(github, repo.name, 1)).toMatchObject({
    commit: null,
    unread: expect.stringContaining("pull_requests: read"),
  });
});

test("a bot's merge is autonomous, a person's is an operator's, and the rest are left out", async () => {
  const repo = simulatedRepo();
  repo.pull(1, { by: "Bot" });
  repo.pull(2);
  repo.pull(3, { at: null });
  const [github, keep] = [serveRepo(repo), memoryKeep()];
  const pulls = [1, 1, 2, 3, 4].map((number) => ({ repo: repo.name, number }));
  const wanted = { "acme/ops#1": "autonomous", "acme/ops#2": "operator" };
  expect(Object.fromEntries(await mergersOf(github, pulls, keep))).toEqual(wanted);
  expect(repo.takeDownloads()).toHaveLength(4);
  expect(Object.fromEntries(await mergersOf(github, pulls, keep))).toEqual(wanted);
  expect(repo.takeDownloads()).toEqual(["/pulls/3", "/pulls/4"]);
});

test("mergers are asked within a budget, and the next command asks for the rest", async () => {
  const repo = simulatedRepo();
  const pulls = Array.from({ length: 230 }, (_, at) => ({ repo: repo.name, number: repo.pull(at + 1).number }));
  const [github, keep] = [serveRepo(repo), memoryKeep()];
  expect((await mergersOf(github, pulls, keep)).size).toBe(200);
  expect((await mergersOf(github, pulls, keep)).size).toBe(230);
  expect(repo.requests).toHaveLength(230);
});
