import type { ServerConfig } from "../config/server.ts";
import type { Settings } from "../config/settings.ts";
import type { Incident } from "../incident/incident.ts";
import type { Place } from "../render/escape.ts";
import type { Selection, Source, Surroundings } from "../sources/source.ts";
import type { Store } from "../store/open.ts";
import type { Command } from "./command.ts";
import type { FlagSet, FlagsOf } from "./flag.ts";
import type { Thread } from "./job.ts";

export type Context = Surroundings & {
  place: Place;
  /** Who typed the command; null in the terminal and on a schedule. */
  actor: string | null;
  thread: Thread | null;
  incident: Incident | null;
  config: ServerConfig;
  settings: Settings;
  /** The commands of this place. */
  commands: readonly Command<never>[];
  /** For reading only: what a command changes, it returns. */
  store: () => Promise<Store>;
  /** Opens a source that may be used here. Without a name: the incident's, the repository's default, or the only choice. */
  source: (name: string | undefined, selection?: Selection) => Promise<Source>;
  /** The whole command line that makes this request again. */
  spell: <F extends FlagSet>(words: string[], declared: F, flags: FlagsOf<F>) => string;
};
