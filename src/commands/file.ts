import { readFingerprint } from "../fingerprint/fingerprint.ts";
import { InputError } from "../input/error.ts";
import { renderComment } from "../render/comment.ts";
import type { Request, Result } from "./command.ts";
import type { Context } from "./context.ts";
import type { MATCH_FLAGS } from "./failure/flags.ts";
import { issueMarker } from "./failure/issues.ts";
import { lookUp } from "./failure/look-up.ts";

const LONGEST_TITLE = 120;
const LONGEST_TEXT = 8000;

function cut(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest).toWellFormed()}…` : text;
}

function titleOf(text: string, fingerprint: string): string {
  const line = cut(text.replace(/[\s\p{Cc}\p{Cf}]+/gu, " "), LONGEST_TITLE);
  return `${line.replace(/[@#](?=\w)/g, "$&\u200b")} (${fingerprint})`;
}

export async function run({ args, flags }: Request<typeof MATCH_FLAGS>, context: Context): Promise<Result> {
  const fingerprint = readFingerprint(args.join(" "));
  if (fingerprint === null) {
    throw new InputError(
      "file needs one fingerprint, such as fp-7c1e42a90b. To get a failure's fingerprint, give its message to match.",
    );
  }
  const found = await lookUp({ readings: [{ fingerprint, text: null }], pasted: null }, flags, context);
  const { text, issues, source } = found;
  const value = { ...found, filed: false, incident: context.thread?.number };
  if (text === null || issues.search !== "complete" || issues.found.length > 0) return { template: "file", value };

  // The outbox sends one post per repository and marker, which holds while GitHub's search index lags.
  const marker = issueMarker(fingerprint);
  const issue = { template: "filed-issue", value: { ...value, shown: cut(text, LONGEST_TEXT) } };
  const body = renderComment(marker, [issue], context.settings.wording.footer);
  const sources = [...new Set([source ?? [], context.incident?.source ?? []].flat())];
  return {
    template: "file",
    value: { ...value, filed: true },
    posts: [{ kind: "issue", title: titleOf(text, fingerprint), marker, body, sources }],
  };
}
