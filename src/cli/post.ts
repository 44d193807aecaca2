import { randomUUID } from "node:crypto";
import type { Result } from "../commands/command.ts";
import type { Context } from "../commands/context.ts";
import { sourcesFor } from "../config/server.ts";
import { repoParams } from "../github/repo.ts";
import { InputError, messageOf } from "../input/error.ts";
import { renderComment } from "../render/comment.ts";
import { ISSUE } from "./flags.ts";

/** Posts a result on `owner/name#N`, and gives the comment's address. */
export async function postResult(
  issue: string,
  result: Result,
  sources: Iterable<string>,
  context: Context,
): Promise<string> {
  const [, repo = "", number] = ISSUE.exec(issue) ?? [];
  const allowed = sourcesFor(context.config, repo);
  const barred = [...sources].find((name) => Object.hasOwn(context.config.sources, name) && !allowed.includes(name));
  if (barred)
    throw new InputError(
      `The source ${barred} does not list ${repo} under repos, so nothing was posted. Add it there.`,
    );
  const github = await context.github();
  if (!github) throw new InputError("--post needs GITHUB_TOKEN, with write access to the repository's issues.");
  const body = renderComment(`posted:${randomUUID()}`, [result]);
  try {
    return (await github.rest.issues.createComment({ ...repoParams(repo), issue_number: Number(number), body })).data
      .html_url;
  } catch (error) {
    throw new Error(
      `GitHub did not confirm the comment on ${issue}: ${messageOf(error)}. Look there before posting again.`,
    );
  }
}
