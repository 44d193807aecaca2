import { parseSettings, type Settings } from "../../config/settings.ts";
import type { GitHub } from "../../github/client.ts";
import { failureOf } from "../../github/failure.ts";
import { readSettings } from "../../github/settings.ts";
import { InputError } from "../../input/error.ts";
import type { Job } from "../../store/inbox.ts";
import { noteAbsence, type Repository } from "../../store/repositories.ts";
import type { Core } from "../core.ts";
import { learnDigest } from "../digests.ts";
import type { Tools } from "./kind.ts";

/** `problem` is why the settings could not be read; they are then the defaults. */
type Visit = { github: GitHub; repository: Repository; settings: Settings; problem: string | null };

/** A repository and its settings, for work that nobody typed. Null if the app is shut out of it, which pauses its schedule. */
export async function visit(core: Core, job: Job, tools: Tools): Promise<Visit | null> {
  const { store, write, now, log } = core;
  try {
    const { github, repository } = await tools.connect();
    const settings = await settingsOf(core, github, repository);
    if (settings instanceof InputError)
      return { github, repository, settings: parseSettings(""), problem: settings.message };
    return { github, repository, settings, problem: null };
  } catch (err) {
    if (failureOf(err, now())?.kind !== "final") throw err;
    const retryAt = await write(() => noteAbsence(store, job.repoId, now()));
    log.error({ err, job: job.key, until: retryAt && new Date(retryAt) }, "paused a repository's schedule");
    return null;
  }
}

/** A repository's present settings, or what is wrong with them. */
export async function settingsOf(core: Core, github: GitHub, { id, name }: Repository): Promise<Settings | InputError> {
  try {
    const settings = await readSettings(github, name);
    await learnDigest(core, id, settings);
    return settings;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
