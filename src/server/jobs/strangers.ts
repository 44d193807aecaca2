import { type Bucket, bucket } from "../../github/pace.ts";
import { HOUR } from "../../input/duration.ts";

const MOST_REMEMBERED = 10_000;

/** A relationship is no proof of access, and a private member shows none; but no stranger has one of these. */
const INSIDERS = ["OWNER", "MEMBER", "COLLABORATOR"];

export type Commenter = { repoId: number; login: string; association: string };

/** Forgets the least recently used, so that a crowd cannot fill the memory. */
function remembered<T>(make: () => T): (key: string) => T {
  const values = new Map<string, T>();
  return (key) => {
    const value = values.get(key) ?? make();
    values.delete(key);
    values.set(key, value);
    if (values.size > MOST_REMEMBERED) values.delete(values.keys().next().value ?? "");
    return value;
  };
}

/** Bounds the lookups and the replies that people without access can cause. */
export function strangerLimits(now: () => number) {
  const users = remembered(() => ({ lookups: bucket(5, 12, HOUR), replies: bucket(1, 1, HOUR), allowed: false }));
  const repos = remembered(() => ({ lookups: bucket(100, 100, HOUR), replies: bucket(5, 5, HOUR) }));
  const limitsOf = ({ repoId, login }: Commenter) => [users(`${repoId} ${login}`), repos(`${repoId}`)] as const;
  const holds = (tokens: Bucket) => tokens.level(now()) >= 1;
  const isKnown = (who: Commenter) => INSIDERS.includes(who.association) || limitsOf(who)[0].allowed;
  return {
    isKnown,
    mayLookUp(who: Commenter): boolean {
      const [user, repo] = limitsOf(who);
      return holds(user.lookups) && (holds(repo.lookups) || isKnown(who));
    },
    allow(who: Commenter): void {
      limitsOf(who)[0].allowed = true;
    },
    /** Counts a refusal, and says whether it may be answered. */
    refuse(who: Commenter): boolean {
      const [user, repo] = limitsOf(who);
      user.allowed = false;
      for (const { lookups } of [user, repo]) if (holds(lookups)) lookups.take(now());
      if (!holds(user.replies) || !holds(repo.replies)) return false;
      for (const { replies } of [user, repo]) replies.take(now());
      return true;
    },
  };
}
