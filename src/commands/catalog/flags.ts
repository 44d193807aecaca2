import { ALIGNS } from "../../evidence/windows.ts";
import { choice, duration, issueNumber, many, time, word } from "../flag.ts";

export const SCOPE_FLAGS = {
  source: word("S", "the source of history"),
  project: many(word("P", "a project to include; all by default")),
  branch: word("B", "in GitHub Actions, the branch; the default branch otherwise"),
  job: many(word("J", "in GitHub Actions, a job to count in place of whole runs")),
};

export const WINDOW_FLAGS = {
  at: time("when the rollout began"),
  until: time("when a gradual rollout ended"),
  window: duration("the length of each window, such as 24h; fitted to the incident otherwise"),
  align: choice("alignment", ALIGNS, "move the before window back to the same clock hours"),
};

export const SINCE_FLAG = { since: time("when the incident began") };

export const FIX_FLAGS = {
  version: word("V", "the first version that holds the fix"),
  commit: word("SHA", "the fix's commit", { pattern: /^[0-9a-f]{7,64}$/i, example: "a commit: 7 or more hex digits" }),
  pr: issueNumber("the fix's pull request"),
};

export const COMPARE_FLAGS = { ...SCOPE_FLAGS, ...WINDOW_FLAGS, ...SINCE_FLAG };

export const BUILDS_FLAGS = { ...SCOPE_FLAGS, ...FIX_FLAGS };

export const VERIFY_FLAGS = {
  ...COMPARE_FLAGS,
  ...FIX_FLAGS,
  fingerprint: many(word("F", "a failure to follow; each project's most frequent one otherwise")),
};
