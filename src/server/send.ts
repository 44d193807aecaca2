import type { GitHub } from "../github/client.ts";
import { findComment, findIssue } from "../github/comments.ts";
import { failureOf } from "../github/failure.ts";
import type { Pace } from "../github/pace.ts";
import { repoParams, statusOf } from "../github/repo.ts";
import { DAY, SECOND } from "../input/duration.ts";
import { notePost, type QueuedPost } from "../store/outbox.ts";
import type { Core } from "./core.ts";

/** GitHub ends a request after ten seconds. Until then, one whose answer was lost may still take effect. */
const IN_FLIGHT = 10 * SECOND;

type Destination = { github: GitHub; repo: string; pace: Pace; login: () => Promise<string> };

/**
 * Puts `body` on GitHub, once. It notes in `post` what it learns on the way, also when it throws. Gives null when the
 * body is there, or the time at which it will be safe to send.
 */
export async function send(core: Core, to: Destination, post: QueuedPost, body: string): Promise<number | null> {
  if (post.commentId !== null && (await edit(core, to, post, body))) return null;
  if (post.unclearAt !== null) {
    const lookedAt = core.now();
    const wanted = { author: await to.login(), body };
    const found = await (post.kind === "issue"
      ? findIssue(to.github, to.repo, post.queuedAt - DAY, wanted)
      : findComment(to.github, to.repo, post.number, wanted));
    if (found) {
      post.unclearAt = null;
      if (post.kind !== "in place") return null;
      post.commentId = found.id;
      if (found.body === body || (await edit(core, to, post, body))) return null;
    } else if (lookedAt < post.unclearAt + IN_FLIGHT) return post.unclearAt + IN_FLIGHT;
  }
  await create(core, to, post, body);
  return null;
}

/** False if the comment is gone. */
async function edit({ now }: Core, { github, repo, pace }: Destination, post: QueuedPost, body: string) {
  try {
    pace.spend("edit", now());
    await github.rest.issues.updateComment({ ...repoParams(repo), comment_id: Number(post.commentId), body });
    return true;
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    post.commentId = null;
    post.unclearAt ??= 0;
    return false;
  }
}

async function create(
  { store, write, now }: Core,
  { github, repo, pace }: Destination,
  post: QueuedPost,
  body: string,
) {
  const before = post.unclearAt;
  post.unclearAt = now();
  await write(() => notePost(store, post));
  pace.spend("create", now());
  try {
    const { data } = await (post.kind === "issue"
      ? github.rest.issues.create({ ...repoParams(repo), title: post.title, body })
      : github.rest.issues.createComment({ ...repoParams(repo), issue_number: post.number, body }));
    post.commentId = post.kind === "in place" ? data.id : null;
    post.unclearAt = null;
  } catch (error) {
    const kind = failureOf(error, now())?.kind;
    if (kind && kind !== "passing") post.unclearAt = before;
    throw error;
  }
}
