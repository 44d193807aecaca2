import { parseSettings, type Settings } from "../../config/settings.ts";
import { failureOf } from "../../github/failure.ts";
import { readSettings } from "../../github/settings.ts";
import { InputError } from "../../input/error.ts";
import type { Job } from "../../store/inbox.ts";
import { noteAbsence, type Repository } from "../../store/repositories.ts";
import type { Core } from "../core.ts";
import type { Tools } from "./kind.ts";

/** `problem` is why the settings could not be read; they are then the defaults. */
type Visit = { repository: Repository; settings: Settings; problem: string | null };

/** A repository and its settings, for work that nobody typed. Null if the app is shut out of it, which pauses its schedule. */
export async function visit({ store, write, now, log }: Core, job: Job, tools: Tools): Promise<Visit | null> {
  try {
    const { github, repository } = await tools.connect();
    return await readSettings(github, repository.name).then(
      (settings) => ({ repository, settings, problem: null }),
      (error) => {
        if (!(error instanceof InputError)) throw error;
        return { repository, settings: parseSettings(""), problem: error.message };
      },
    );
  } catch (err) {
    if (failureOf(err, now())?.kind !== "final") throw err;
    const retryAt = await write(() => noteAbsence(store, job.repoId, now()));
    log.error({ err, job: job.key, until: retryAt && new Date(retryAt) }, "paused a repository's schedule");
    return null;
  }
}
