import type { ActionsConfig } from "../../config/sources/actions.ts";
import { askers } from "../../github/ask.ts";
import { InputError } from "../../input/error.ts";
import type { Query, Reader, Selection, Source, Surroundings } from "../source.ts";
import { datasetsOf } from "./reader.ts";
import { runnerReadbacks } from "./runners.ts";

// With the fix's lineage, these stay within GitHub's 900 requests a minute.
const HISTORY_BUDGET = 550;
const LOG_BUDGET = 200;
const RUNNERS_BUDGET = 10;

export async function openActions(
  name: string,
  config: ActionsConfig,
  around: Surroundings,
  selection: Selection,
): Promise<Source> {
  const { now, replay } = around;
  const repo = config.repo ?? around.repo;
  if (!repo) throw new InputError("Say whose workflow runs to read, with --repo owner/name.");
  const github = await around.github();
  if (!github) {
    throw new InputError(
      `Reading the workflow runs of ${repo} needs a token. Set GITHUB_TOKEN to one that may read Actions.`,
    );
  }
  const branch = selection.branch ?? config.branch;
  const open = async () => {
    const api = {
      repo,
      now,
      replay,
      ...askers(github, repo, HISTORY_BUDGET),
      askLog: askers(github, repo, LOG_BUDGET).ask,
      keep: await around.keep(),
      prefix: `actions/${github.request.endpoint.DEFAULTS.baseUrl}/${repo.toLowerCase()}/`,
    };
    return datasetsOf(api, { ...selection, ...(branch ? { branch } : {}) });
  };
  let opened: ReturnType<typeof open> | undefined;
  const datasets = () => {
    around.progress(`Reading the workflow runs of ${repo}`);
    opened ??= open();
    return opened;
  };
  const reader: Reader = {
    host: repo,
    read: {
      attempts: async (query: Query) => (await datasets()).attempts(query),
      receipts: async (query: Query) => (await datasets()).receipts(query),
    },
    readbacks: async () => (replay ? [] : runnerReadbacks({ ...askers(github, repo, RUNNERS_BUDGET), now })),
  };
  return {
    name,
    claims: ["installed", "failure_gone", "healthy", "path_verified"],
    stages: ["job"],
    readers: [reader],
  };
}
