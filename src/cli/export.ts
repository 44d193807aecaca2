import { existsSync } from "node:fs";
import type { Request, Result } from "../commands/command.ts";
import { storePath } from "../config/environment.ts";
import { describeEvent, describeException } from "../incident/describe.ts";
import { viewOf } from "../incident/view.ts";
import { InputError } from "../input/error.ts";
import { unknownName } from "../input/suggest.ts";
import { renderTemplate } from "../render/template.ts";
import { findIncident, listIncidents, loadEvents } from "../store/incidents.ts";
import type { EXPORT_FLAGS } from "./catalog/export.ts";
import type { TerminalContext } from "./context.ts";
import { ISSUE } from "./flags.ts";

const ISSUE_URL = /^https?:\/\/[^/]+\/([\w.-]+\/[\w.-]+)\/issues\/([1-9]\d*)(?:[/?#].*)?$/;

export async function run({ args, flags }: Request<typeof EXPORT_FLAGS>, context: TerminalContext): Promise<Result> {
  if (flags.html && flags.json) throw new InputError("--html and --json are two forms of the record. Choose one.");
  const typed = args.join(" ");
  const [, repo, number] = ISSUE.exec(typed) ?? ISSUE_URL.exec(typed) ?? [];
  if (!repo) throw new InputError("Name the incident's issue, like acme/ops#12, or give its address.");
  const path = storePath(context.terminal.env);
  if (!existsSync(path)) throw new InputError(`There is no store at ${path}. Point RECOVERY_DB at the server's.`);
  const store = await context.store();
  const found = findIncident(store, repo, Number(number));
  if (!found) {
    const known = listIncidents(store, repo).map(({ issue }) => `${issue.repo}#${issue.number}`);
    throw unknownName(`incident in ${path} named`, `${repo}#${number}`, known);
  }
  const { issue, incident } = found;
  const value = {
    issue_ref: `${issue.repo}#${issue.number}`,
    ...viewOf(incident),
    exceptions: incident.exceptions.map(describeException),
    events: loadEvents(store, issue).map(describeEvent),
  };
  const page =
    flags.html && renderTemplate("incident/page", { ...value, evidence: incident.verdict?.verification }, "page");
  return { template: "incident/export", value, raw: page && `${page}\n` };
}
