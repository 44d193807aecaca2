import { randomBytes } from "node:crypto";
import type { Request, Result } from "../commands/command.ts";
import { apiUrl } from "../config/environment.ts";
import { readManifest } from "../config/manifest.ts";
import { InputError } from "../input/error.ts";
import type { REGISTER_FLAGS } from "./catalog/doctor.ts";
import type { TerminalContext } from "./context.ts";

export async function run(
  { flags: { url, org } }: Request<typeof REGISTER_FLAGS>,
  { terminal }: TerminalContext,
): Promise<Result> {
  if (!url)
    throw new InputError(
      "Say where GitHub will reach this server.",
      "register --url https://recovery.example.com --org ORG",
    );
  const { name, description, public: isPublic, default_permissions, default_events } = readManifest();
  const home = url.replace(/(\/api\/github\/webhooks)?\/?$/, "");
  const query = new URLSearchParams({
    // An app's name is unique across all of GitHub.
    name: (org ? `${org}-${name}` : name).slice(0, 34),
    description,
    url: home,
    public: String(isPublic),
    webhook_active: "true",
    webhook_url: `${home}/api/github/webhooks`,
    ...default_permissions,
  });
  for (const event of default_events) query.append("events[]", event);
  const site = apiUrl(terminal.env)
    .replace("://api.", "://")
    .replace(/\/api\/v3$/, "");
  const link = `${site}${org ? `/organizations/${org}` : ""}/settings/apps/new?${query}`;
  return { template: "register", value: { link, secret: randomBytes(32).toString("hex") } };
}
