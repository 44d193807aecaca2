import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Request, Result } from "../../commands/command.ts";
import { storePath } from "../../config/environment.ts";
import type { ServerConfig } from "../../config/server.ts";
import { countOf } from "../../evidence/phrases.ts";
import { bufferedKeep } from "../../store/kept.ts";
import { openStore, readStore } from "../../store/open.ts";
import type { TerminalContext } from "../context.ts";
import { checkApp } from "./app.ts";
import { attempt, type Check, ok } from "./check.ts";
import { checkSource } from "./sources.ts";

export async function run(_: Request, context: TerminalContext): Promise<Result> {
  const { terminal, now } = context;
  const path = storePath(terminal.env);
  let config: ServerConfig = { sources: {} };
  const checks = [
    ...(await attempt("configuration", "Correct the file; its sources were not checked.", () => {
      config = context.config;
      return [
        ok(
          "configuration",
          `${countOf(Object.keys(config.sources).length, "source")}, besides each repository's own Actions`,
        ),
      ];
    })),
    ...(await attempt("store", "Point RECOVERY_DB at a file that this user may write, or restore a backup.", () =>
      checkStore(path),
    )),
  ];
  const app = await checkApp(terminal.env, config, now);
  checks.push(...app.checks);

  // Doctor may run as another user than the server, so it must not be the one that makes the store.
  const keep = existsSync(path) ? context.keep : async () => bufferedKeep(openStore(":memory:"));
  for (const [name, source] of Object.entries(config.sources)) {
    const [repo = null] = source.repos;
    const github = async () => app.clients.get(repo?.toLowerCase() ?? "") ?? context.github();
    checks.push(
      ...(await attempt(name, "Correct its entry in the configuration.", () =>
        checkSource(name, source, { ...context, repo, github, keep }),
      )),
    );
  }
  const [problems = 0, warnings = 0] = ["problem", "warning"].map(
    (wanted) => checks.filter(({ status }) => status === wanted).length,
  );
  const answer =
    problems + warnings
      ? `${countOf(problems, "problem")} and ${countOf(warnings, "warning")}.`
      : "Everything is in order.";
  return { template: "doctor", value: { answer, checks }, failed: problems > 0 };
}

function checkStore(path: string): Check[] {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  accessSync(nearest, constants.W_OK);
  if (nearest !== path) return [ok("store", `${path} will be made at the first start`)];
  const store = readStore(path);
  const verdict = store.pragma("quick_check(1)", { simple: true });
  store.close();
  if (verdict !== "ok") throw new Error(`${path} is damaged: ${verdict}`);
  return [ok("store", `${path} is intact`)];
}
