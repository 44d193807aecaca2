import { generateKeyPairSync } from "node:crypto";
import { createEmulator } from "emulate";
import { freePort } from "../test/support/programs.ts";

export const REPO = "acme/ops";
const OPERATORS = ["day-shift", "night-shift"];

/** A local GitHub with one repository, two writers and the app installed. `env` points the server at it. */
export async function startGitHub() {
  const [port, botPort] = [await freePort(), await freePort()];
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const secret = crypto.randomUUID();
  const app = {
    app_id: 1,
    slug: "recovery",
    name: "recovery",
    private_key: key,
    permissions: { issues: "write", contents: "read", pull_requests: "write", metadata: "read" },
    events: ["issues", "issue_comment", "pull_request"],
    webhook_url: `http://127.0.0.1:${botPort}/api/github/webhooks`,
    webhook_secret: secret,
    installations: [{ installation_id: 1, account: "acme", repository_selection: "all" }],
  };
  const emulator = await createEmulator({
    service: "github",
    port,
    baseUrl: `http://127.0.0.1:${port}`,
    seed: {
      tokens: Object.fromEntries(OPERATORS.map((login) => [login, { login, scopes: ["repo"] }])),
      github: {
        users: OPERATORS.map((login) => ({ login })),
        orgs: [{ login: "acme", members: OPERATORS.map((login) => ({ login, role: "admin" })) }],
        repos: [{ owner: "acme", name: "ops", auto_init: true }],
        apps: [app],
      },
    },
  });

  async function call(login, method, path, body) {
    const headers = { authorization: `Bearer ${login}`, "content-type": "application/json" };
    const response = await fetch(`${emulator.url}/repos/${REPO}${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? null : response.json();
  }
  for (const login of OPERATORS) await call(OPERATORS[0], "PUT", `/collaborators/${login}`, { permission: "push" });

  return {
    env: { APP_ID: "1", PRIVATE_KEY: key, WEBHOOK_SECRET: secret, GITHUB_API_URL: emulator.url, PORT: String(botPort) },
    call,
    comments: (number) => call(OPERATORS[0], "GET", `/issues/${number}/comments?per_page=100`),
    close: () => emulator.close(),
  };
}
