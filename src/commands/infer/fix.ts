import { listOf } from "../../evidence/phrases.ts";
import { askers, Unanswered, unanswered } from "../../github/ask.ts";
import type { GitHub } from "../../github/client.ts";
import { type Candidate, fixesOf, landingOf, type Place } from "../../github/fixes.ts";
import { fixOfPull } from "../../github/pulls.ts";
import { shortSha } from "../../github/shapes.ts";
import { MINUTE } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { shortTime } from "../../input/time.ts";
import type { Context } from "../context.ts";
import type { Flags } from "../evidence/defaults.ts";
import { type Inference, question } from "./inference.ts";

const BUDGET = 40;
const NAME_IT = "Name the fix with --pr or --commit, or give the time of a change of configuration with --at.";

type Code = Place & { github: GitHub };

/** Works out the fix, which is in `repo`, and when it went out. */
export async function inferFix(flags: Flags, github: GitHub, repo: string, context: Context): Promise<Inference> {
  const code = { github, repo, ask: askers(github, repo, BUDGET).ask };
  // A recorded rollout that names no build is a change of configuration, whatever the issue links to.
  const stated = flags.pr ?? flags.commit ?? flags.version ?? context.incident?.rollout;
  const named = stated ? { flags, inferred: [] } : await fromThread(flags, code, context);
  const timed = await withTime(named.flags, code, context);
  return { flags: timed.flags, inferred: [...named.inferred, ...timed.inferred] };
}

async function fromThread(flags: Flags, code: Code, context: Context): Promise<Inference> {
  const { thread, now } = context;
  const unchanged = { flags, inferred: [] };
  const ask = (text: string, answer: Flags = { at: now }) => {
    if (flags.at !== undefined) return unchanged;
    throw question(text, { ...flags, ...answer }, context);
  };
  if (!thread) return ask(`Say what the fix is. ${NAME_IT}`);
  if (thread.isPull && thread.repo.toLowerCase() === code.repo.toLowerCase()) {
    return { flags: { ...flags, pr: thread.number }, inferred: ["The fix is this pull request."] };
  }
  const issue = { repo: thread.repo, ask: askers(code.github, thread.repo, BUDGET).ask };
  const found = await fixesOf(issue, thread.number, code, now).catch(unanswered);
  if (found instanceof Unanswered) return ask(`I could not look for this issue's fix: ${found.message}. ${NAME_IT}`);
  const fix = found.at(-1);
  if (!fix) return ask(`No pull request or commit closed or references this issue. ${NAME_IT}`);
  const named = "pr" in fix ? { pr: fix.pr } : { commit: fix.commit };
  if (found.length > 1) {
    return ask(`Which is the fix: ${listOf(found.map(nameOf), 8)}? This checks the last of them.`, named);
  }
  if (flags.at !== undefined && (fix.at === null || fix.at > flags.at + MINUTE)) return unchanged;
  const inferred = [`The fix is ${nameOf(fix)}, which ${fix.how} this issue.`];
  if (flags.at !== undefined || fix.at === null) return { flags: { ...flags, ...named }, inferred };
  return {
    flags: { ...flags, ...named, at: fix.at },
    inferred: [...inferred, rolloutAt(fix.at, "pr" in fix ? "merged" : "pushed")],
  };
}

async function withTime(flags: Flags, { github, repo, ask }: Code, context: Context): Promise<Inference> {
  const { at, pr, commit, version } = flags;
  const unread = (cause: string) =>
    question(
      `I could not find when the fix went out: ${cause}. Give that time with --at.`,
      { ...flags, at: context.now },
      context,
    );
  if (pr !== undefined) {
    if (at !== undefined) return { flags, inferred: [] };
    const pull = await fixOfPull(github, repo, pr);
    if (pull.unread) throw unread(pull.unread);
    if (pull.mergedAt === null || pull.mergedAt > context.now + MINUTE) {
      const text = `Pull request ${pr} is not merged, so there is nothing to verify yet. Ask again once it is, or name another fix with --pr.`;
      throw question(text, flags, context);
    }
    return { flags: { ...flags, at: pull.mergedAt }, inferred: [rolloutAt(pull.mergedAt, "merged")] };
  }
  const ref = commit ?? version;
  if (ref === undefined || (commit && at !== undefined)) return { flags, inferred: [] };
  const landing = await landingOf(ask, ref).catch(unanswered);
  if (landing instanceof Unanswered) {
    if (at !== undefined) return { flags, inferred: [] };
    if (landing.status !== 404 && landing.status !== 422) throw unread(landing.message);
    throw new InputError(`${repo} has no ${commit ? "commit" : "tag"} ${ref} that I can read. ${NAME_IT}`);
  }
  return {
    flags: { commit: landing.commit, at: landing.at, ...flags },
    inferred: [
      ...(commit ? [] : [`The fix is commit ${shortSha(landing.commit)}, which ${ref} tags.`]),
      ...(at === undefined ? [rolloutAt(landing.at, landing.pr === null ? "committed" : "merged")] : []),
    ],
  };
}

function nameOf(fix: Candidate): string {
  return "pr" in fix ? `pull request ${fix.pr}` : `commit ${shortSha(fix.commit)}`;
}

function rolloutAt(at: number, event: string): string {
  return `The rollout is ${shortTime(at)}, when the fix was ${event}.`;
}
