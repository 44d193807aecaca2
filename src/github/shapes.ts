import * as z from "zod";

/** One of GitHub's timestamps, as UTC milliseconds. */
export const instant = z.string().transform(Date.parse).pipe(z.number());

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}
