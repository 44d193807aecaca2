import { choice, many, terminalOnly, time, toggle, word } from "../commands/flag.ts";

export const ISSUE = /^([\w.-]+\/[\w.-]+)#([1-9]\d*)$/;

export const CONFIG_FLAG = {
  config: terminalOnly(word("FILE", "the file that names the sources; RECOVERY_CONFIG otherwise")),
};

export const JSON_FLAG = { json: terminalOnly(toggle("print the result as JSON")) };

/** What the terminal adds to every command that a comment can give too. */
export const TERMINAL_FLAGS = {
  ...CONFIG_FLAG,
  repo: terminalOnly(
    word("OWNER/NAME", "the GitHub repository; needs GITHUB_TOKEN", {
      pattern: /^[\w.-]+\/[\w.-]+$/,
      example: "owner/name",
    }),
  ),
  column: terminalOnly(
    many(
      word("ROLE=FIELD", "where a file keeps a role", {
        pattern: /^[^=]+=./,
        example: "ROLE=FIELD, such as started=created_at",
      }),
    ),
  ),
  succeeded: terminalOnly(many(word("WORD", "an outcome word in a file that means succeeded"))),
  failed: terminalOnly(many(word("WORD", "an outcome word in a file that means failed"))),
  other: terminalOnly(many(word("WORD", "an outcome word in a file that means neither"))),
  zone: terminalOnly(word("ZONE", "the zone of times that name none; UTC otherwise")),
  "date-order": terminalOnly(choice("order of dates", ["dmy", "mdy"], "how a file means 01/02/2026")),
  "complete-to": terminalOnly(time("the time to which a file is complete; its last row otherwise")),
  now: terminalOnly(time("replay that moment: later rows and live readbacks are ignored")),
  post: terminalOnly(
    word("OWNER/NAME#N", "also post the reply on that issue", { pattern: ISSUE, example: "owner/name#12" }),
  ),
  ...JSON_FLAG,
};
