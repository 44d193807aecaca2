import { generateKeyPairSync } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { readManifest } from "../../src/config/manifest.ts";
import { DAY } from "../../src/input/duration.ts";
import { NOW, story } from "../commands/evidence/story.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

afterEach(() => nock.cleanAll());

const { default_permissions: permissions, default_events: events } = readManifest();
const APP = {
  APP_ID: "7",
  PRIVATE_KEY: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  WEBHOOK_SECRET: "x".repeat(32),
  GITHUB_API_URL: "https://github.test",
};

function github(changes = {}) {
  const answers = {
    "/app": { slug: "recovery", permissions, events },
    "/app/hook/config": { url: "https://bot.test/api/github/webhooks", content_type: "json" },
    "/app/hook/deliveries": [{ status_code: 202 }],
    "/app/installations": [{ id: 1, account: { login: "acme" }, permissions }],
    "/installation/repositories": { total_count: 1, repositories: [{ full_name: "acme/ops" }] },
    ...changes,
  };
  const answer = (target) => answers[decodeURIComponent(target.split("?")[0])];
  nock("https://github.test")
    .persist()
    .post("/app/installations/1/access_tokens")
    .reply(201, { token: "t" })
    .get(/./)
    .reply((target) => (answer(target) ? [200, answer(target)] : [404, { message: "Not Found" }]));
}

async function doctor(config, env = APP, now = NOW) {
  const { status, out } = await recovery(["doctor", "--config", config, "--json"], { env, now });
  const findings = JSON.parse(out).checks.filter((check) => check.status !== "ok");
  for (const { remedy } of findings) expect(remedy).toBeTruthy();
  return { status, findings: findings.map(({ subject, finding }) => `${subject}: ${finding}`) };
}

test("a sound installation has no finding, and doctor makes no store", async () => {
  github();
  const RECOVERY_DB = join(scratch(), "new", "state.db");
  expect(await doctor(story().config, { ...APP, RECOVERY_DB })).toEqual({ status: 0, findings: [] });
  expect(existsSync(RECOVERY_DB)).toBe(false);
});

test("each fault of the app is found in one run", async () => {
  github({
    "/app": { slug: "recovery", permissions: { ...permissions, issues: "read" }, events: ["issues"] },
    "/app/hook/deliveries": [{ status_code: 400, status: "Invalid HTTP Response: 400" }],
    "/installation/repositories": { total_count: 1, repositories: [{ full_name: "acme/web" }] },
    "/repos/acme/web/contents/.github/recovery.yml": {
      type: "file",
      size: 20,
      content: btoa("role: write\nwindow: soon"),
    },
  });
  const { status, findings } = await doctor(story().config);
  expect(status).toBe(1);
  expect(findings).toEqual([
    "permissions: lacks issues: write",
    expect.stringMatching(/^events: not subscribed to issue_comment/),
    expect.stringMatching(/^webhook: its latest delivery failed/),
    "acme/ops: a source lists it, but the app is not installed there",
    expect.stringMatching(/^acme\/web: .*line 2: window/),
  ]);
});

test("a source's reach and freshness are checked without any credentials", async () => {
  const { config, folder } = story();
  rmSync(join(folder, "laptop.db"));
  const { status, findings } = await doctor(config, {}, NOW + DAY / 2);
  expect(status).toBe(1);
  expect(findings.join("\n")).toMatch(
    /^app: no credentials.*\nfleet, studio: a gap .*silent for 12 h\nfleet, laptop: .*does not exist.*\nfleet, build of studio: stale/,
  );
});

test("a broken configuration, store and key are each a finding", async () => {
  const [config, RECOVERY_DB] = ["recovery.yml", "state.db"].map((name) => join(scratch(), name));
  writeFileSync(config, "sources: 3");
  writeFileSync(RECOVERY_DB, "not a database ".repeat(100));
  const { findings } = await doctor(config, { ...APP, PRIVATE_KEY: "nonsense", RECOVERY_DB });
  expect(findings.map((finding) => finding.split(":")[0])).toEqual(["configuration", "store", "app"]);
});

test("register fills in app.yml, on GitHub and on an enterprise server", async () => {
  const linkWith = async (env) =>
    new URL((await recoveryJson(["register", "--url", "https://bot.test/", "--org", "acme"], { env })).link);
  const link = await linkWith({});
  expect(link.origin + link.pathname).toBe("https://github.com/organizations/acme/settings/apps/new");
  expect(Object.fromEntries(link.searchParams)).toMatchObject({
    ...permissions,
    webhook_url: "https://bot.test/api/github/webhooks",
    public: "false",
  });
  expect(link.searchParams.getAll("events[]")).toEqual(events);
  expect((await linkWith({ GITHUB_API_URL: "https://git.test/api/v3" })).origin).toBe("https://git.test");
});
