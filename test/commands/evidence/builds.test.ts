import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { iso } from "../../../src/input/time.ts";
import { httpGet } from "../../../src/sources/http.ts";
import { configureFleet } from "../../support/fleet.ts";
import { NEW_VERSION, repaired } from "../../support/incident.ts";
import { dashboard, serving } from "../../support/serve.ts";
import { recoveryJson } from "../../support/terminal.ts";
import { NOW, ROLLOUT, story } from "./story.ts";

afterEach(() => nock.cleanAll());

async function statesOf(hosts, endpoints, flags = ["--version", NEW_VERSION], env = {}) {
  const config = configureFleet(story({ days: 1.5 }).folder, hosts, { endpoints });
  const { targets } = await recoveryJson(["builds", "--config", config, ...flags], { now: NOW, env });
  return Object.fromEntries(targets.map(({ name, state }) => [name, state]));
}

test("a build is read from /health, the served page, worker generations, or any endpoint", async () => {
  const page = await serving((request, response) =>
    response.writeHead(request.url === "/" ? 200 : 404).end(`<body data-detent-served-version="${NEW_VERSION}">`),
  );
  const plain = await serving((_, response) => response.end("1.9.0\n"));
  const states = await statesOf(
    {
      health: { db: "studio.db", dashboard: await dashboard({ version: "1.8.1", commit: "none" }) },
      page: { db: "studio.db", dashboard: page },
      recorded: { db: "laptop.db" },
      lost: { db: "lost.db" },
    },
    {
      nested: { url: `${await dashboard({ build: { tag: "v2.0.0" } })}/health`, version: "build.tag" },
      plain: { url: plain },
    },
  );
  expect(states).toEqual({
    health: "outdated",
    page: "running",
    recorded: "running",
    lost: "unknown",
    nested: "running",
    plain: "running",
  });
});

test("a readback that hangs or returns nonsense is that target's state, and hides no other", async () => {
  const hung = await serving(() => {});
  const trickling = await serving((_, response) => response.write("{"));
  const nonsense = await serving((_, response) => response.end('{"version": {"a": 1}, "commit": "<script>"}'));
  const states = await statesOf(
    { hung: { db: "studio.db", dashboard: hung }, fine: { db: "laptop.db" } },
    { trickling: { url: trickling }, nonsense: { url: nonsense } },
  );
  expect(states).toEqual({ hung: "offline", trickling: "offline", nonsense: "offline", fine: "running" });
});

test("a later version whose commit reverts the fix is outdated", async () => {
  const [fix, head] = ["a".repeat(40), "b".repeat(40)];
  const commits = [
    { sha: head, parents: [{ sha: fix }], commit: { message: `Revert "Fix"\n\nThis reverts commit ${fix}.` } },
  ];
  nock("https://github.test")
    .persist()
    .get(/\/repos\/acme\/ops\/compare\//)
    .reply(200, {
      status: "ahead",
      ahead_by: 1,
      behind_by: 0,
      total_commits: 1,
      commits,
      base_commit: { sha: fix, parents: [], commit: { message: "Fix" } },
      merge_base_commit: { sha: fix, parents: [], commit: { message: "Fix" } },
    });
  const hosts = { studio: { db: "studio.db", dashboard: await dashboard({ version: "v2.0.0", commit: head }) } };
  const flags = ["--version", NEW_VERSION, "--commit", fix, "--repo", "acme/ops"];
  expect(await statesOf(hosts, {}, flags, { GITHUB_TOKEN: "t", GITHUB_API_URL: "https://github.test" })).toEqual({
    studio: "outdated",
  });
});

test.each([
  ["Bot", "verified"],
  ["User", "pending"],
])(
  "a merge that Detent only observed is attributed by asking GitHub: by a %s, the path is %s",
  async (type, status) => {
    const pull = {
      title: "Work",
      state: "closed",
      merged_at: iso(NOW),
      merge_commit_sha: "a".repeat(40),
      merged_by: { type },
      base: { ref: "main" },
    };
    nock("https://github.test")
      .persist()
      .get(/\/repos\/acme\/api\/pulls\/\d+$/)
      .reply(200, pull);
    const { config } = story({
      projects: { api: (attempt) => ({ ...repaired(attempt), landing: "pull_request_merged" }) },
    });
    const env = { GITHUB_TOKEN: "t", GITHUB_API_URL: "https://github.test" };
    const { projects } = await recoveryJson(["verify", "--config", config, "--at", iso(ROLLOUT), "--window", "24h"], {
      now: NOW,
      env,
    });
    expect(projects[0].claims.path_verified.status).toBe(status);
  },
);

test("a token does not follow a redirect to another host, nor come back in an error", async () => {
  const reached = [];
  const elsewhere = await serving((request, response) => response.end(String(reached.push(request.headers))));
  const moved = await serving((_, response) => response.writeHead(302, { location: elsewhere }).end());
  await expect(httpGet(moved, { token: "sesame" })).rejects.toThrow("redirects to another host");
  expect(reached).toEqual([]);
  const echoing = await serving((request, response) => response.writeHead(401).end(request.headers.authorization));
  expect((await httpGet(echoing, { token: "sesame" })).text).toBe("Bearer [token]");
});
