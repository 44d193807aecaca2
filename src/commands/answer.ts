import { InputError } from "../input/error.ts";
import { type Part, renderComment } from "../render/comment.ts";
import { openChosen } from "./choose-source.ts";
import type { Context } from "./context.ts";
import type { CommentJob, Outcome, Services } from "./job.ts";
import { spellFlags, spellLine } from "./parse.ts";
import { parseTyped } from "./parse-comment.ts";
import { COMMANDS } from "./registry.ts";

/** Runs a comment's commands in order, and gives their one reply. Anything but bad input is thrown. */
export async function answerComment(job: CommentJob, services: Services): Promise<Outcome> {
  const sources = new Set<string>();
  const context: Context = {
    ...services,
    now: job.now,
    replay: false,
    repo: job.thread.repo,
    progress: () => {},
    place: "comment",
    actor: job.comment.author,
    thread: job.thread,
    incident: null,
    settings: job.settings,
    commands: COMMANDS,
    async source(name, selection = {}) {
      const source = await openChosen(name, selection, context);
      sources.add(source.name);
      return source;
    },
    spell: (words, declared, flags) => spellLine("comment", [...words, ...spellFlags(declared, flags)]),
  };
  const parts: Part[] = [];
  for (const typed of job.commands) {
    try {
      const { command, request } = parseTyped(typed, job.comment.at);
      const result = await (await command.load()).run(request, context);
      if (result) parts.push(result);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      parts.push({
        template: "error",
        value: { message: error.message, paste: error.paste && `/recovery ${error.paste}` },
      });
    }
  }
  const marker = `reply:${job.comment.id}`;
  const body = renderComment(marker, parts, job.settings.wording.footer);
  return { records: [], posts: [{ kind: "once", number: job.thread.number, marker, body, sources: [...sources] }] };
}
