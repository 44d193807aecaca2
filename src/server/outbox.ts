import { sourcesFor } from "../config/server.ts";
import { backOff, failureOf } from "../github/failure.ts";
import { type Bucket, bucket } from "../github/pace.ts";
import { statusOf } from "../github/repo.ts";
import { HOUR, MINUTE, SECOND } from "../input/duration.ts";
import { messageOf } from "../input/error.ts";
import { renderComment } from "../render/comment.ts";
import { nextPost, notePost, type PostLane, type QueuedPost, resumePosts, settlePost } from "../store/outbox.ts";
import { repositoryOf } from "../store/repositories.ts";
import { onlyScheduled } from "../store/schedule.ts";
import type { Core } from "./core.ts";
import { LONGEST_TRYING } from "./expire.ts";
import type { Installation, Installations } from "./installations.ts";
import { createLanes, type Lanes } from "./lanes.ts";
import { locate, relocate } from "./locate.ts";
import { pauseRefused } from "./pauses.ts";
import { send } from "./send.ts";

export type Outbox = ReturnType<typeof createOutbox>;

/** Sends the posts in the store. Each installation sends one at a time, as GitHub asks, and at its own pace. */
export function createOutbox(core: Core, installations: Installations, open: () => boolean) {
  const { store, write, config, now, log, metrics } = core;
  const senders = new Map<Installation, Lanes>();
  /** A repository's lanes move to another sender when the app is installed again, and two must not send one post. */
  const sending = new Set<string>();

  const allowances = new Map<number, Bucket>();

  function wake({ repoId, kind, lane }: PostLane): void {
    const installation = installations.get(repositoryOf(store, repoId).installation);
    const mayWrite = () => open() && now() >= installation.pausedUntil && installation.pace.allows(now());
    const lanes = senders.get(installation) ?? createLanes(core, { slots: 1, open: mayWrite, step });
    senders.set(installation, lanes);
    // All edits take one turn between them, and so do all reports, so that no reply queues behind a round.
    const group = kind === "in place" ? kind : onlyScheduled(store, lane) ? "scheduled" : `${repoId} ${kind}`;
    lanes.wake(group, lane);
  }

  async function step(lane: string): Promise<number | null> {
    if (sending.has(lane)) return now() + SECOND;
    const post = nextPost(store, lane);
    if (!post) return null;
    if (post.dueAt > now()) return post.dueAt;
    if (onlyScheduled(store, lane) && !takeAllowance(post)) return now() + MINUTE;
    sending.add(lane);
    try {
      await attempt(post).catch((error) => failed(post, error));
    } finally {
      sending.delete(lane);
    }
    return nextPost(store, lane) ? 0 : null;
  }

  /** GitHub allows 500 new comments an hour. The schedule may use 300 of them, and the rest stay for replies. */
  function takeAllowance({ repoId }: QueuedPost): boolean {
    const { installation } = repositoryOf(store, repoId);
    const allowance = allowances.get(installation) ?? bucket(100, 200, HOUR);
    allowances.set(installation, allowance);
    if (allowance.level(now()) < 1) return false;
    allowance.take(now());
    return true;
  }

  async function attempt(post: QueuedPost, moved = false): Promise<void> {
    const known = repositoryOf(store, post.repoId);
    const { access, pace } = installations.get(known.installation);
    const { github } = await access();
    const { name: repo } = await (moved ? relocate : locate)(core, github, known);
    const listed = sourcesFor(config, repo);
    const barred = post.sources.some((source) => !listed.includes(source));
    if (barred && post.kind !== "once") return giveUp(post, `a source no longer lists ${repo}`);
    const body = barred ? renderComment(post.marker, [{ template: "withheld", value: {} }]) : post.body;
    let safeAt: number | null;
    try {
      safeAt = await send(core, { github, repo, pace, login: installations.login }, post, body);
    } catch (error) {
      if (!moved && failureOf(error, now())?.kind === "moved") return attempt(post, true);
      throw error;
    }
    if (safeAt !== null) return write(() => notePost(store, { ...post, dueAt: safeAt }));
    await write(() => settlePost(store, post, now(), null));
    metrics.posts.inc({ kind: post.kind, result: barred ? "withheld" : "sent" });
    if (post.kind === "once") metrics.replySeconds.observe((now() - post.queuedAt) / SECOND);
    log.info(about(post), barred ? "withheld a post's evidence" : "posted");
  }

  async function failed(post: QueuedPost, err: unknown): Promise<void> {
    const failure = failureOf(err, now());
    const refused = failure?.kind === "final" || failure?.kind === "moved";
    // A 422 is about this one body, not about the issue.
    if (refused && statusOf(err) !== 422 && /^(?:status$|report:|digest:)/.test(post.marker)) {
      const issue = { repoId: post.repoId, repo: repositoryOf(store, post.repoId).name, number: post.number };
      await write(() => pauseRefused(core, issue, post.marker));
    }
    if (refused || now() - post.queuedAt > LONGEST_TRYING) return giveUp(post, messageOf(err));
    const dueAt = failure?.kind === "limited" ? failure.until : backOff(post.delays, now());
    await write(() => notePost(store, { ...post, dueAt, delays: post.delays + 1 }));
    metrics.posts.inc({ kind: post.kind, result: "delayed" });
    log.warn({ err, ...about(post) }, "put a post off");
  }

  async function giveUp(post: QueuedPost, reason: string): Promise<void> {
    await write(() => settlePost(store, post, now(), reason));
    metrics.posts.inc({ kind: post.kind, result: "given_up" });
    log.error({ reason, ...about(post) }, "gave up a post");
  }

  function about({ repoId, number, marker }: QueuedPost) {
    return { repo: repositoryOf(store, repoId).name, issue: number || undefined, marker };
  }

  for (const lane of resumePosts(store)) wake(lane);

  return {
    wake,
    tick(): void {
      for (const lanes of senders.values()) lanes.tick();
    },
    steps: () => [...senders.values()].flatMap((lanes) => lanes.steps()),
  };
}
