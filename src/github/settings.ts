import { parseSettings, SETTINGS_PATH, type Settings } from "../config/settings.ts";
import { InputError } from "../input/error.ts";
import type { GitHub } from "./client.ts";
import { failureOf } from "./failure.ts";
import { repoParams, statusOf } from "./repo.ts";

/** The settings are parsed on the server's main thread, and a real file is a few hundred bytes. */
const LARGEST_FILE = 16_384;

/** A repository's settings, from its default branch. Only a missing file means the defaults; a bad one is an InputError. */
export async function readSettings(github: GitHub, repo: string): Promise<Settings> {
  const found = await github.rest.repos.getContent({ ...repoParams(repo), path: SETTINGS_PATH }).catch((error) => {
    if (statusOf(error) === 404) return null;
    if (statusOf(error) !== 403 || failureOf(error, 0)?.kind !== "final") throw error;
    throw new InputError(`I may not read ${SETTINGS_PATH}. Give the app read access to this repository's contents.`);
  });
  if (!found) return parseSettings("");
  const { data } = found;
  if (Array.isArray(data) || data.type !== "file") throw new InputError(`${SETTINGS_PATH} must be a file.`);
  if (data.size > LARGEST_FILE) throw new InputError(`${SETTINGS_PATH} is over the limit of ${LARGEST_FILE} bytes.`);
  return parseSettings(new TextDecoder().decode(Buffer.from(data.content, "base64")));
}
