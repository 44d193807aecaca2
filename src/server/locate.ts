import type { GitHub } from "../github/client.ts";
import { repoParams } from "../github/repo.ts";
import { MINUTE } from "../input/duration.ts";
import { type Repository, recordRepository } from "../store/repositories.ts";
import type { Core } from "./core.ts";

const NAME_TRUSTED = MINUTE;

/** The repository under its present name. A name not seen lately is checked, since another repository may have it now. */
export function locate(core: Core, github: GitHub, known: Repository): Promise<Repository> {
  return core.now() - known.seenAt < NAME_TRUSTED ? Promise.resolve(known) : relocate(core, github, known);
}

export async function relocate({ store, write, now }: Core, github: GitHub, known: Repository): Promise<Repository> {
  // GitHub redirects from an old name until it is used again.
  let { data } = await github.rest.repos.get(repoParams(known.name));
  if (data.id !== known.id) ({ data } = await github.request("GET /repositories/{id}", { id: known.id }));
  const present = { ...known, name: data.full_name, seenAt: Math.max(now(), known.seenAt) };
  await write(() => recordRepository(store, present));
  return present;
}
