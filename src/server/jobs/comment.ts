import { findCommands, mayHoldCommand } from "../../commands/find.ts";
import type { Outcome, Post, Typed } from "../../commands/job.ts";
import { parseSettings, type Settings } from "../../config/settings.ts";
import { reaches, roleOf } from "../../github/permissions.ts";
import { repoParams } from "../../github/repo.ts";
import { MINUTE } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { renderComment } from "../../render/comment.ts";
import { countByActor, issueLane, type Job } from "../../store/inbox.ts";
import { SETTLED_KEPT } from "../expire.ts";
import { wakeIssue } from "../pauses.ts";
import { type MakeKind, NOTHING, type Tools } from "./kind.ts";
import { pullLane, withLinks } from "./linked.ts";
import { type Commenter, strangerLimits } from "./strangers.ts";
import { settingsOf } from "./visit.ts";
import { commentWebhook, isBot, repositoryIn } from "./webhooks.ts";

const MOST_COMMANDS = 20;
const PER_USER = { comments: 60, minutes: 10 };
/** A longer comment is parsed on a thread, where a hostile one cannot hold up acknowledgements. */
const PARSED_AT_ONCE = { characters: 600, lines: 12 };
const DEFAULT_ROLE = parseSettings("").role;

type Comment = {
  id: number;
  author: string;
  association: string;
  number: number;
  isPull: boolean;
  /** Its commands, or a body that is still to be parsed. */
  text: Typed[] | string;
};

function reply({ payload: { id, number } }: Job<Comment>, template: string, value: object): Post {
  const marker = `reply:${id}`;
  return { kind: "once", number, marker, body: renderComment(marker, [{ template, value }]), sources: [] };
}

function commenter({ repoId, payload: { author, association } }: Job<Comment>): Commenter {
  return { repoId, login: author, association };
}

export const commentJobs: MakeKind<Comment> = (core) => {
  const { store, now, log, metrics } = core;
  const strangers = strangerLimits(now);

  function refuse(job: Job<Comment>, reason: string, ...posts: Post[]): Outcome {
    metrics.refusals.inc({ reason });
    log.info({ job: job.key, user: job.actor, reason, answered: posts.length > 0 }, "refused a command");
    return { records: [], posts };
  }

  /** The repository's settings if the author may command under them; otherwise the refusal. */
  async function authorise(job: Job<Comment>, { connect }: Tools): Promise<Settings | Outcome> {
    const who = commenter(job);
    if (!strangers.mayLookUp(who)) return refuse(job, "access");
    const { github, repository } = await connect();
    const [role, settings] = await Promise.all([
      roleOf(github, repository.name, who.login),
      settingsOf(core, github, repository),
    ]);
    // Under a broken file nobody commands, and those who could mend it are told why.
    const needed = settings instanceof InputError ? DEFAULT_ROLE : settings.role;
    if (!reaches(role, needed))
      return refuse(job, "access", ...(strangers.refuse(who) ? [reply(job, "refused", { needed })] : []));
    strangers.allow(who);
    if (settings instanceof InputError)
      return refuse(job, "settings", reply(job, "error", { message: settings.message }));
    return settings;
  }

  return {
    events: ["issue_comment.created"],

    admit(payload) {
      const webhook = commentWebhook.parse(payload);
      const { id, user, created_at: at, author_association: association = "NONE" } = webhook.comment;
      const body = webhook.comment.body ?? "";
      // A comment older than the inbox's memory may have been answered already.
      if (!user || isBot(user) || !mayHoldCommand(body) || at < now() - SETTLED_KEPT) return [];
      const short = body.length <= PARSED_AT_ONCE.characters && body.split(/\r\n?|\n/).length <= PARSED_AT_ONCE.lines;
      const text = short ? findCommands(body) : body;
      if (text.length === 0) return [];
      const { number, pull_request: pull } = webhook.issue;
      const repository = repositoryIn(webhook);
      return [
        {
          key: `comment ${repository.id} ${id}`,
          repository,
          lane: pull ? pullLane(store, repository.id, number) : issueLane(repository.id, number),
          at,
          serial: id,
          actor: user.login,
          payload: { id, author: user.login, association, number, isPull: Boolean(pull), text },
        },
      ];
    },

    async run(job, tools) {
      const { id, author, number, isPull, text } = job.payload;
      const recent = countByActor(store, job, job.at - PER_USER.minutes * MINUTE, PER_USER.comments + 2);
      if (recent > PER_USER.comments + 1) return refuse(job, "rate");
      // A long comment can be made to take many seconds to parse, so a stranger's access is checked first.
      const early = typeof text === "string" && !strangers.isKnown(commenter(job)) ? await authorise(job, tools) : null;
      if (early && "posts" in early && !strangers.isKnown(commenter(job))) return NOTHING;
      const commands = typeof text === "string" ? await tools.task("findCommands", text) : text;
      if (commands.length === 0) return NOTHING;

      const settings = early ?? (await authorise(job, tools));
      if ("posts" in settings) return settings;
      if (recent > PER_USER.comments) return refuse(job, "rate", reply(job, "too-many-comments", PER_USER));
      if (commands.length > MOST_COMMANDS)
        return refuse(job, "size", reply(job, "too-many-commands", { count: commands.length, most: MOST_COMMANDS }));

      const { github, repository } = await tools.connect();
      const { pace } = tools.installation;
      if (job.crashes + job.interruptions === 0 && pace.hasSpare(now())) {
        pace.spend("create", now());
        github.rest.reactions
          .createForIssueComment({ ...repoParams(repository.name), comment_id: id, content: "eyes" })
          .catch((err) => log.debug({ err, job: job.key }, "could not react"));
      }
      const thread = { repoId: repository.id, repo: repository.name, number, isPull };
      const outcome = await tools.task("answerComment", {
        thread,
        comment: { id, author, at: job.at },
        commands,
        settings,
        now: now(),
      });
      const decision = withLinks(core, outcome);
      // A command on a paused incident's issue shows that the issue is within reach again.
      const also = () => {
        if (!isPull) wakeIssue(core, thread);
        return decision.also?.() ?? [];
      };
      return { ...decision, also };
    },

    async setAside(job, reason, tools) {
      const settings = await authorise(job, tools);
      return "posts" in settings ? settings.posts : [reply(job, "set-aside", { reason, job: job.key })];
    },
  };
};
