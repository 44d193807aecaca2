import type { Ask, AskAgain } from "../../github/ask.ts";
import type { Keep } from "../../store/kept.ts";

/** One command's way to one repository's Actions history. */
export type Api = {
  repo: string;
  now: number;
  replay: boolean;
  ask: Ask;
  askAgain: AskAgain;
  /** Logs have their own budget, so that a flood of failures cannot starve the counts. */
  askLog: Ask;
  keep: Keep;
  /** Starts every key in `keep`: two GitHub servers may hold repositories of one name. */
  prefix: string;
};

/** Downloads a thing that never changes only once. */
export async function once<T>({ keep, prefix }: Api, key: string, download: () => Promise<T>): Promise<T> {
  const kept = keep.get<T>(prefix + key);
  if (kept !== undefined) return kept;
  const value = await download();
  keep.put(prefix + key, value);
  return value;
}
