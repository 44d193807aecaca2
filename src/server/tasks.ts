import { answerComment } from "../commands/answer.ts";
import { runDigest } from "../commands/digest.ts";
import { findCommands } from "../commands/find.ts";
import type { Outcome, Services } from "../commands/job.ts";
import { followPull } from "../commands/pull.ts";
import { runRound } from "../commands/round.ts";
import type { ServerConfig } from "../config/server.ts";
import type { Gap } from "../evidence/coverage.ts";
import { tokenClient } from "../github/client.ts";
import { statusOf } from "../github/repo.ts";
import { messageOf } from "../input/error.ts";
import { bufferedKeep, type KeptWrite } from "../store/kept.ts";
import { readStore, type Store } from "../store/open.ts";

/** What a job may run off the main thread: functions of plain data and `Services` that give plain data. */
const TASKS = { answerComment, findCommands, followPull, runDigest, runRound };

export type TaskName = keyof typeof TASKS;
export type TaskInput<N extends TaskName> = Parameters<(typeof TASKS)[N]>[0];
export type TaskOutput<N extends TaskName> = Awaited<ReturnType<(typeof TASKS)[N]>>;

export type Task = {
  name: TaskName;
  input: unknown;
  config: ServerConfig;
  storePath: string;
  baseUrl: string;
  token: string | null;
};

/** An error loses its own fields between threads, so those that say what it means travel as data. */
type Thrown = { message: string; stack?: string; status: number | null; response?: { headers?: object } };

export type Finished = { kept: KeptWrite[]; gaps: Gap[] } & ({ output: unknown } | { thrown: Thrown });

/** Runs a task in the calling thread. What it kept comes back even if it fails, so that nothing is downloaded twice. */
export async function runTask({ name, input, config, storePath, baseUrl, token }: Task): Promise<Finished> {
  let store: Store | undefined;
  let keep: ReturnType<typeof bufferedKeep> | undefined;
  const github = token === null ? null : tokenClient(token, baseUrl);
  const services: Services = {
    config,
    store: async () => (store ??= readStore(storePath)),
    async keep() {
      const opened = await services.store();
      keep ??= bufferedKeep(opened);
      return keep;
    },
    github: async () => github,
  };
  const task: (input: never, services: Services) => unknown = TASKS[name];
  const kept = () => keep?.takeWrites() ?? [];
  try {
    const output = await task(input as never, services);
    return { output, kept: kept(), gaps: (output as Pick<Outcome, "gaps">).gaps ?? [] };
  } catch (error) {
    const { stack, response } = Object(error) as Thrown;
    const thrown = { message: messageOf(error), stack, status: statusOf(error) };
    return { thrown: { ...thrown, response: { headers: { ...response?.headers } } }, kept: kept(), gaps: [] };
  } finally {
    store?.close();
  }
}
