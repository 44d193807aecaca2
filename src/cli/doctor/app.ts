import { pino } from "pino";
import type { ProbotOctokit } from "probot";
import { appCredentials, listenAddress } from "../../config/app.ts";
import type { Environment } from "../../config/environment.ts";
import { readManifest } from "../../config/manifest.ts";
import { pickSource, type ServerConfig } from "../../config/server.ts";
import { SETTINGS_PATH } from "../../config/settings.ts";
import { countOf } from "../../evidence/phrases.ts";
import { type GitHub, tokenClient } from "../../github/client.ts";
import { repoParams, statusOf } from "../../github/repo.ts";
import { readSettings } from "../../github/settings.ts";
import { parseCadence } from "../../incident/cadence.ts";
import { createProbot } from "../../server/probot.ts";
import { attempt, type Check, ok, problem, warning } from "./check.ts";

/** Settings are read for this many repositories of an installation, besides those that a source lists. */
const MOST_REPOSITORIES = 30;

export type AppChecks = { checks: Check[]; clients: Map<string, GitHub> };

/** The app's credentials, registration, installations and repositories. `clients` reaches each repository found. */
export async function checkApp(env: Environment, config: ServerConfig, now: number): Promise<AppChecks> {
  const clients = new Map<string, GitHub>();
  if (!env.APP_ID && !env.PRIVATE_KEY && !env.PRIVATE_KEY_PATH && !env.WEBHOOK_SECRET) {
    return {
      clients,
      checks: [
        warning(
          "app",
          "no credentials are set, so only the terminal works",
          "To answer comments, start with recovery register.",
        ),
      ],
    };
  }
  const checks = await attempt(
    "app",
    "Check APP_ID, the private key, WEBHOOK_SECRET, GITHUB_API_URL and this machine's clock.",
    async () => {
      const credentials = appCredentials(env);
      listenAddress(env);
      const app = await (await createProbot(credentials, pino({ level: "silent" }))).auth();
      const { data } = await app.rest.apps.getAuthenticated();
      const { default_events } = readManifest();
      const unheard = default_events.filter((event) => !data?.events?.includes(event));
      const settings = "In the app's settings on GitHub, under Permissions & events,";
      const reach = async (installation_id: number) =>
        tokenClient(
          (await app.rest.apps.createInstallationAccessToken({ installation_id })).data.token,
          credentials.baseUrl,
        );
      return [
        ok("app", `signed in as ${data?.slug}`),
        permissions("permissions", data?.permissions, `${settings} grant them.`),
        unheard.length
          ? problem("events", `not subscribed to ${unheard.join(", ")}`, `${settings} subscribe to them.`)
          : ok("events", "all are subscribed"),
        ...(await attempt("webhook", "Make the webhook active in the app's settings on GitHub.", () => webhook(app))),
        ...(await attempt("installations", "Run doctor again once GitHub answers.", () =>
          installations(app, reach, clients),
        )),
        ...(await listedRepositories(app, reach, config, clients)),
      ];
    },
  );
  for (const [repo, github] of clients) {
    checks.push(
      ...(await attempt(repo, `Correct ${SETTINGS_PATH} on its default branch.`, () =>
        repositorySettings(github, repo, config, now),
      )),
    );
  }
  return { checks, clients };
}

function permissions(subject: string, granted: Record<string, string | undefined> | undefined, remedy: string): Check {
  const lacking = Object.entries(readManifest().default_permissions).filter(
    ([name, level]) => granted?.[name] !== level && granted?.[name] !== "write",
  );
  return lacking.length
    ? problem(subject, `lacks ${lacking.map(([name, level]) => `${name}: ${level}`).join(", ")}`, remedy)
    : ok(subject, "has every permission of app.yml");
}

async function webhook(app: ProbotOctokit): Promise<Check[]> {
  const { url = "", content_type } = (await app.rest.apps.getWebhookConfigForApp()).data;
  if (!url.endsWith("/api/github/webhooks") || content_type !== "json") {
    return [
      problem(
        "webhook",
        `GitHub sends ${content_type} to "${url}"`,
        "Set the webhook's address to this server's /api/github/webhooks, with JSON as its content.",
      ),
    ];
  }
  const [latest] = (await app.rest.apps.listWebhookDeliveries({ per_page: 1 })).data;
  if (!latest)
    return [
      warning("webhook", "GitHub has sent nothing yet", "Start the server, and comment /recovery help on an issue."),
    ];
  if (latest.status_code >= 200 && latest.status_code < 300) return [ok("webhook", "its latest delivery arrived")];
  const remedy = [400, 401].includes(latest.status_code)
    ? "Put the same WEBHOOK_SECRET here and in the app's settings."
    : `Start the server, and let GitHub reach ${url}.`;
  return [problem("webhook", `its latest delivery failed: ${latest.status}`, remedy)];
}

type Reach = (installation: number) => Promise<GitHub>;

async function installations(app: ProbotOctokit, reach: Reach, clients: Map<string, GitHub>): Promise<Check[]> {
  const all = await app.paginate(app.rest.apps.listInstallations, { per_page: 100 });
  if (all.length === 0)
    return [
      problem("installations", "the app is installed nowhere", 'Choose "Install App" in its settings on GitHub.'),
    ];
  const checks: Check[] = [];
  for (const { id, account, permissions: granted, suspended_at } of all) {
    const subject = `installation on ${account?.login}`;
    if (suspended_at) {
      checks.push(problem(subject, "it is suspended", "Have an owner unsuspend it."));
      continue;
    }
    checks.push(
      permissions(subject, granted, "Have an owner accept the app's new permissions, in the installation's settings."),
    );
    const github = await reach(id);
    const { data } = await github.rest.apps.listReposAccessibleToInstallation({ per_page: MOST_REPOSITORIES });
    for (const { full_name } of data.repositories) clients.set(full_name.toLowerCase(), github);
    const more = data.total_count - data.repositories.length;
    if (more > 0)
      checks.push(
        ok(subject, `the settings of ${countOf(more, "more repository", "more repositories")} were not read`),
      );
  }
  return checks;
}

async function listedRepositories(
  app: ProbotOctokit,
  reach: Reach,
  config: ServerConfig,
  clients: Map<string, GitHub>,
): Promise<Check[]> {
  const checks: Check[] = [];
  for (const repo of new Set(
    Object.values(config.sources).flatMap(({ repos }) => repos.map((name) => name.toLowerCase())),
  )) {
    if (clients.has(repo)) continue;
    const found = await attempt(repo, "Install the app there, or correct the source's repos.", async () => {
      const { data } = await app.rest.apps.getRepoInstallation(repoParams(repo)).catch((error) => {
        throw statusOf(error) === 404 ? new Error("a source lists it, but the app is not installed there") : error;
      });
      clients.set(repo, await reach(data.id));
      return [];
    });
    checks.push(...found);
  }
  return checks;
}

async function repositorySettings(github: GitHub, repo: string, config: ServerConfig, now: number): Promise<Check[]> {
  const { source, role, watch, digest } = await readSettings(github, repo);
  if (source) pickSource(config, source, repo);
  if (watch !== "off") parseCadence(watch, now);
  if (digest) parseCadence(digest.schedule, now, digest.zone);
  return [ok(repo, `its settings are valid; ${role} access may command`)];
}
