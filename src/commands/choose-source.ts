import { ACTIONS, pickSource, sourcesFor } from "../config/server.ts";
import { SETTINGS_PATH } from "../config/settings.ts";
import { sameName } from "../incident/incident.ts";
import { InputError } from "../input/error.ts";
import { openSource } from "../sources/open.ts";
import type { Selection, Source } from "../sources/source.ts";
import type { Context } from "./context.ts";

type Chooser = Pick<Context, "config" | "settings" | "incident" | "place" | "repo">;

/** The source that a command means, among those that its repository may use. */
export function chooseSource(typed: string | undefined, { config, settings, incident, place, repo }: Chooser) {
  const listedFor = place === "comment" ? (repo ?? "") : null;
  const [only, ...others] = sourcesFor(config, repo).filter((name) => name !== ACTIONS);
  const name =
    typed ??
    incident?.source ??
    settings.source ??
    (others.length ? undefined : (only ?? (repo ? ACTIONS : undefined)));
  if (
    name !== undefined &&
    typed === undefined &&
    !sourcesFor(config, listedFor).some((each) => sameName(each, name))
  ) {
    throw new InputError(
      `${incident?.source ? "This incident" : SETTINGS_PATH} names the source "${name}", but the server has none of that name that lists this repository under repos. Correct either, or give --source.`,
    );
  }
  if (name !== undefined) return pickSource(config, name, listedFor);
  throw new InputError(
    only === undefined
      ? "Say where the history is: --source FILE, --repo owner/name for GitHub Actions, or --config FILE with --source NAME."
      : `Say which source to read with --source: ${sourcesFor(config, listedFor).join(", ")}.`,
  );
}

export function openChosen(
  typed: string | undefined,
  selection: Selection,
  context: Omit<Context, "source">,
): Promise<Source> {
  const { name, config } = chooseSource(typed, context);
  return openSource(name, config, context, selection);
}
