import { randomUUID } from "node:crypto";
import { issueLane } from "../../store/inbox.ts";
import { postOfComment, reopenPost } from "../../store/outbox.ts";
import { type MakeKind, NOTHING } from "./kind.ts";
import { commentWebhook, isBot, repositoryIn } from "./webhooks.ts";

/** Puts back a status comment or a summary that someone deleted or edited: it shows the record, and is not the record. */
export const restoreJobs: MakeKind<{ post: number }> = ({ store, now }) => ({
  events: ["issue_comment.deleted", "issue_comment.edited"],

  admit(payload) {
    const webhook = commentWebhook.parse(payload);
    const { action, repository, issue, comment, sender } = webhook;
    // Our own edits come back as webhooks, and two bots must not undo each other for ever. We never delete, though.
    const deletedAsUs = action === "deleted" && sender?.login === comment.user?.login;
    if (sender && isBot(sender) && !deletedAsUs) return [];
    const post = postOfComment(store, repository.id, issue.number, comment.id);
    if (post === null) return [];
    return [
      {
        key: `restore ${randomUUID()}`,
        repository: repositoryIn(webhook),
        lane: issueLane(repository.id, issue.number),
        at: now(),
        serial: 0,
        actor: null,
        payload: { post },
      },
    ];
  },

  run: async ({ payload }) => ({ ...NOTHING, also: () => reopenPost(store, payload.post, now()) }),
});
