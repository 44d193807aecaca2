import { parseComing } from "../../incident/coming.ts";
import { iso } from "../../input/time.ts";
import { type Flag, issueNumber, login, many, phrase, word } from "../flag.ts";
import { COMPARE_FLAGS, FIX_FLAGS, SCOPE_FLAGS, SINCE_FLAG } from "./flags.ts";

const due: Flag<number> = {
  value: "T",
  about: "when to remind its owner, such as 6h or tomorrow 09:00",
  spaces: true,
  parse: (text, { now }) => parseComing(text, now),
  format: iso,
};

export const OPEN_FLAGS = { ...SCOPE_FLAGS, ...SINCE_FLAG, owner: login("who owns it; you otherwise") };
export const ROLLOUT_FLAGS = { ...COMPARE_FLAGS, ...FIX_FLAGS };
export const TRACK_FLAGS = { source: SCOPE_FLAGS.source };
export const DUTY_FLAGS = {
  owner: login("who must act"),
  next: phrase("the next action"),
  trigger: phrase("when to act: a time, a host being online, an item landing, or anything else"),
  due,
};
export const EXCEPTION_FLAGS = { ...DUTY_FLAGS, project: many(word("P", "a project whose claims it answers for")) };
export const REASON_FLAG = { reason: phrase("why, for the record") };
export const WATCH_FLAGS = { zone: word("ZONE", "the time zone of a cron expression; UTC otherwise") };
export const HANDOFF_FLAGS = { pr: issueNumber("a pull request to keep the summary on") };
