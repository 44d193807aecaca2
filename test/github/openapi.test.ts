import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { beforeAll, describe, expect, test } from "vitest";
import { askers } from "../../src/github/ask.ts";
import { deploymentReadbacks } from "../../src/github/deployments.ts";
import { fixesOf, landingOf, readIssue } from "../../src/github/fixes.ts";
import { trailOf } from "../../src/github/trail.ts";
import { DAY, HOUR } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { brokenNightly, ENV, NIGHTLY, serveRepo } from "../support/actions.ts";
import { ROUTES } from "../support/actions-routes.ts";
import { recovery } from "../support/terminal.ts";

const path = process.env.GITHUB_OPENAPI;
if (!path) console.warn("Skipped: checks against GitHub's API description. Set GITHUB_OPENAPI to api.github.com.json.");

const { broke, fixed, now } = NIGHTLY;

/** A repository that has a little of everything. */
function busyRepo() {
  const repo = brokenNightly();
  const { commit } = repo.pulls[0];
  for (const workflow of repo.workflows) workflow.created = 0;
  repo.rerun(
    repo.runs.findLast(({ event }) => event === "schedule"),
    now - HOUR,
  );
  repo.tags["v1.0.0"] = repo.branches["release/v1.1"] = commit;
  repo.activity.push({ ref: "refs/heads/release/v1.1", activity_type: "branch_creation", after: commit });
  repo.checks[commit] = [{ name: "test", conclusion: "success" }];
  repo.statuses[commit] = [{ context: "lint", state: "success" }];
  repo.deployments.push({ id: 1, environment: "production", sha: commit, state: "success", at: fixed });
  repo.issue(13, {
    events: [
      { at: broke, commit },
      { at: broke, event: "connected" },
      { at: fixed, event: "closed" },
    ],
  });
  const failed = repo.runs.find(({ attempts }) => attempts[0].conclusion === "failure");
  repo.fault = (path) => (path === `/actions/runs/${failed.id}/attempts/1/jobs` ? [404, {}] : null);
  return Object.assign(repo, { runners: [{ name: "arm", status: "online", version: "2.331.0" }], retentionDays: 90 });
}

/** Makes every kind of request, and gives all that came of them as text. */
async function useEverything(repo) {
  const github = serveRepo(repo);
  const place = { repo: repo.name, ask: askers(github, repo.name, 50).ask };
  const run = (...words) => recovery([...words, "--repo", repo.name, "--json"], { env: ENV, now });
  const results = await Promise.allSettled([
    run("verify", "--pr", "34"),
    run("compare", "--at", iso(broke - 69 * DAY), "--window", "7d", "--project", "CI"),
    trailOf(github, repo.name, 34, []),
    deploymentReadbacks(github, repo.name, ["production"]),
    ...[12, 13].map((number) => fixesOf(place, number, place, now)),
    landingOf(place.ask, "v1.0.0"),
    readIssue(place.ask, 12),
  ]);
  return JSON.stringify(results.map(({ value, reason }) => value ?? reason.message));
}

describe.skipIf(!path)("GitHub's API description", () => {
  let description = {};
  beforeAll(() => {
    description = JSON.parse(readFileSync(path, "utf8"));
  });

  const resolved = (node) =>
    node?.$ref
      ? node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], description)
      : node;
  const operationOf = (route) => description.paths[`/repos/{owner}/{repo}${route}`].get;
  const contentOf = (route) => resolved(operationOf(route).responses[200])?.content["application/json"];

  /** Fixtures hold only the fields that are read, so none is required; but each must exist, with its type. */
  function strictly(node, depth = 0) {
    const { type, enum: words, nullable, format, properties, items, anyOf = resolved(node).oneOf } = resolved(node);
    if (depth > 5) return {};
    if (anyOf) return { anyOf: anyOf.map((each) => strictly(each, depth + 1)) };
    const fields = Object.entries(properties ?? {}).map(([name, each]) => [name, strictly(each, depth + 1)]);
    return {
      ...(type && { type: nullable ? [type, "null"] : type }),
      ...(words && { enum: [...new Set(nullable ? [...words, null] : words)] }),
      ...(format === "date-time" && { pattern: "^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ$" }),
      ...(items && { items: strictly(items, depth + 1) }),
      ...(properties && { properties: Object.fromEntries(fields), additionalProperties: false }),
    };
  }

  test("has every path and parameter that is used, and every field of the simulated answers", async () => {
    const repo = busyRepo();
    await useEverything(repo);
    expect(new Set(repo.requests.map(({ route }) => route))).toEqual(new Set(Object.keys(ROUTES)));
    const ajv = new Ajv({ strict: false });
    for (const route of Object.keys(ROUTES)) {
      const { parameters, responses } = operationOf(route);
      const fits = ajv.compile(contentOf(route) ? strictly(contentOf(route).schema) : {});
      for (const { query, status, body } of repo.requests.filter(
        (each) => each.route === route && each.status !== 304,
      )) {
        expect(parameters.map((each) => resolved(each).name)).toEqual(expect.arrayContaining([...query.keys()]));
        expect(responses, route).toHaveProperty(String(status));
        expect(fits(body) || ajv.errorsText(fits.errors), route).toBe(true);
      }
    }
  });

  test.each(Object.keys(ROUTES).filter((route) => !route.endsWith("/logs")))(
    "has an example for %j that is understood",
    async (route) => {
      const repo = busyRepo();
      const example = resolved(Object.values(contentOf(route).examples)[0]).value;
      const value = example.$ref ? resolved(example).value : example;
      const { answer } = repo;
      repo.answer = (url) => {
        const simulated = answer(url);
        return repo.requests.at(-1).route === route ? [200, value] : simulated;
      };
      expect(await useEverything(repo)).not.toContain("unexpected shape");
    },
  );
});
