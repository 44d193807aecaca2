import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { InputError, messageOf } from "../input/error.ts";
import { pickName } from "../input/suggest.ts";
import { actionsSource } from "./sources/actions.ts";
import { detentSource } from "./sources/detent.ts";
import { withPathsFrom } from "./sources/fields.ts";
import { fileSource } from "./sources/file.ts";
import { hubSource } from "./sources/hub.ts";
import { postgresSource } from "./sources/postgres.ts";
import { prometheusSource } from "./sources/prometheus.ts";
import { parseYaml } from "./yaml.ts";

/** The source that every repository has: its own workflow runs. */
export const ACTIONS = "actions";

const source = z.discriminatedUnion(
  "type",
  [detentSource, hubSource, actionsSource, fileSource, prometheusSource, postgresSource],
  { error: "needs a type: detent, detent-hub, github-actions, file, prometheus or postgres" },
);

export const serverConfig = z.strictObject({
  sources: z
    .record(z.string().regex(/^\w[\w.-]*$/), source)
    .refine((sources) => !(ACTIONS in sources), `cannot redefine "${ACTIONS}", which is each repository's own runs`)
    .default({}),
});

export type SourceConfig = z.infer<typeof source>;
export type ServerConfig = z.infer<typeof serverConfig>;

/** Without a path there are no sources but `actions`. */
export function loadConfig(path: string | undefined): ServerConfig {
  if (!path) return { sources: {} };
  let text: string;
  try {
    text = readFileSync(path, "utf8");
  } catch (error) {
    throw new InputError(`Cannot read the configuration: ${messageOf(error)}. Check --config or RECOVERY_CONFIG.`);
  }
  return withPathsFrom(dirname(resolve(path)), () => parseYaml(text, serverConfig, path));
}

/** The sources whose evidence a repository may ask for and hold; with null, as in the terminal, all of them. */
export function sourcesFor(config: ServerConfig, repo: string | null): string[] {
  const listed = Object.entries(config.sources).filter(
    ([, { repos }]) => repo === null || repos.some((each) => each.toLowerCase() === repo.toLowerCase()),
  );
  return [...listed.map(([name]) => name), ACTIONS];
}

/** A source that is not listed for the repository is answered exactly as one that does not exist. */
export function pickSource(
  config: ServerConfig,
  typed: string,
  repo: string | null,
): { name: string; config: SourceConfig } {
  const name = pickName(repo === null ? "source" : "source for this repository named", typed, sourcesFor(config, repo));
  return { name, config: config.sources[name] ?? actionsSource.parse({ type: "github-actions" }) };
}
