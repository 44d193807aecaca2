import { join } from "node:path";
import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { iso } from "../../src/input/time.ts";
import { NOW, ROLLOUT, story } from "../commands/evidence/story.ts";
import { recovery, recoveryJson } from "../support/terminal.ts";

afterEach(() => nock.cleanAll());

const fleet = story();

test.each([
  [["compare", "--source", "flet"], "Did you mean fleet?"],
  [["compare", "--project", "apu"], "Did you mean api?"],
  [["compare", "--source", "./nowhere.csv"], "There is no file ./nowhere.csv"],
  [["compare", "--at", "2099-01-01"], "is in the future"],
  [["compare", "--column", "started=1"], "--column describes a file"],
  [["compare", "--now", "1h ago", "--post", "acme/ops#1"], "--post cannot go with --now"],
  [["verify", "--pr", "7"], "--pr needs GitHub"],
  [["close"], "works on an incident's issue"],
])("bad input exits 2 with one line that names the cause: %j", async ([verb, ...flags], message) => {
  const { status, out, err } = await fleet.text(verb, ...flags);
  expect({ status, out }).toEqual({ status: 2, out: "" });
  expect(err).toContain(message);
  expect(err.trim()).not.toContain("\n");
});

test("help answers even when the configuration is broken", async () => {
  const { status, out } = await recovery(["compare", "--help"], { env: { RECOVERY_CONFIG: "nowhere.yml" } });
  expect(status).toBe(0);
  expect(out).toMatch(/--window W +the length of each window/);
});

test("--source may be the path of a Detent database, and the printed command gives the same answer", async () => {
  const first = await recoveryJson(
    ["compare", "--source", join(fleet.folder, "studio.db"), "--at", "30h", "ago", "--window", "1d"],
    { now: NOW },
  );
  expect(first).toMatchObject({ windows: { after: { from: iso(ROLLOUT) } }, projects: [{ verdict: "improved" }] });
  expect(await recoveryJson(first.command.split(" ").slice(1), { now: NOW })).toEqual(first);
});

test("--post sends the reply only to a repository that the source lists", async () => {
  const posted = [];
  nock("https://github.test")
    .post("/repos/acme/ops/issues/12/comments", ({ body }) => posted.push(body))
    .reply(201, { html_url: "https://github.test/c/1" });
  const env = { GITHUB_TOKEN: "t", GITHUB_API_URL: "https://github.test" };
  const post = (issue) =>
    recovery(
      [
        "compare",
        "--config",
        fleet.config,
        "--source",
        "fleet",
        "--at",
        iso(ROLLOUT),
        "--window",
        "24h",
        "--post",
        issue,
      ],
      { now: NOW, env },
    );
  expect(await post("acme/other#12")).toMatchObject({
    status: 2,
    err: expect.stringContaining("does not list acme/other"),
  });
  expect(await post("acme/ops#12")).toMatchObject({ status: 0, err: "Posted https://github.test/c/1\n" });
  expect(posted).toEqual([expect.stringContaining("**api improved.**")]);
});
