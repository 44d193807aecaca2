import type { Settings } from "../../config/settings.ts";
import type { Incident } from "../../incident/incident.ts";
import { openChosen } from "../choose-source.ts";
import type { Context } from "../context.ts";
import type { Services, Thread } from "../job.ts";
import { spellFlags, spellLine } from "../parse.ts";
import { COMMANDS } from "../registry.ts";

type Occasion = { thread: Thread; incident: Incident | null; actor: string | null; settings: Settings; now: number };

/** The context of a command or a scheduled check on GitHub. Each source that it opens is added to `opened`. */
export function botContext(occasion: Occasion, services: Services, opened = new Set<string>()): Context {
  const context: Context = {
    ...services,
    ...occasion,
    replay: false,
    repo: occasion.thread.repo,
    progress: () => {},
    place: "comment",
    commands: COMMANDS,
    async source(name, selection = {}) {
      const source = await openChosen(name, selection, context);
      opened.add(source.name);
      return source;
    },
    spell: (words, declared, flags) => spellLine("comment", [...words, ...spellFlags(declared, flags)]),
  };
  return context;
}
