const HIDDEN = "[redacted]";

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what it removes
const ESCAPES = /\x1b(?:\[[0-?]{0,40}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][A-Z0-9]|[=>78M])?/g;

/** Tokens that their issuers made recognisable: how one starts, and the rest of it. */
const TOKENS: [start: string, rest: string][] = [
  ["gh[pousr]_", "[\\w.-]{19,}\\w"],
  ["github_pat_", "\\w{20,}"],
  ["gl(?:pat|rt|dt|ptt|cbt)-", "[\\w.-]{19,}\\w"],
  ["gl(?:sa|c)_", "[\\w+/=]{30,}"],
  ["npm_", "[A-Za-z0-9]{36,}"],
  ["pypi-AgE", "[\\w-]{30,}"],
  ["rubygems_", "[a-f0-9]{48}"],
  ["dckr_[po]at_", "[\\w-]{20,}"],
  ["xox[abeoprs]-", "[\\w-]{10,}"],
  ["xapp-\\d-", "[\\w-]{10,}"],
  ["A[KS]IA", "[A-Z0-9]{16}\\b"],
  ["AIza", "[\\w-]{35}"],
  ["ya29\\.", "[\\w.-]{19,}\\w"],
  ["GOCSPX-", "[\\w-]{20,}"],
  ["sk-", "(?:(?:ant|proj|svcacct|admin|or)-[\\w-]{20,}|[A-Za-z0-9]{32,})"],
  ["[sr]k_(?:live|test)_", "\\w{16,}"],
  ["whsec_", "[\\w+/=]{20,}"],
  ["SG\\.", "[\\w-]{16,40}\\.[\\w-]{16,}"],
  ["shp(?:at|ca|pa|ss)_", "[a-fA-F0-9]{32,}"],
  ["hf_", "[A-Za-z0-9]{30,}"],
  ["hv[sb]\\.", "[\\w-]{24,}"],
  ["do[opr]_v1_", "[a-f0-9]{64}"],
  ["lin_api_", "\\w{32,}"],
  ["ops_eyJ", "[\\w+/=-]{30,}"],
  ["AGE-SECRET-KEY-", "[A-Z0-9]{40,}"],
  ["eyJ", "[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*"],
];

const SECRET_NAME =
  "pass(?:word|wd|phrase)|[_;]pwd|_pass|secret|token|credentials?|(?:api|access|account|private|secret|signing|master)[_-]?key|secret_key_base|_auth";
const VALUE = `\\\\"[^"\\\\\\n]{1,4000}\\\\"|"(?:[^"\\\\\\n]|\\\\.){1,4000}"|'[^'\\n]{1,4000}'|["']?[^\\s"'\`]+`;
/** What stands after a secret's name without being one: a mask, a reference, or the words of an error. */
const NO_SECRET =
  /^\\?["']?(?:\[redacted\]|\*{3}|\$[{(A-Z]|[<[{]|(?:true|false|null|nil|none|undefined|read|write|not|no|is|the|a|an|invalid|missing|expired|required|empty|unset|failed|error|incorrect|permission|context|unexpected)\b\W*$)/i;

function hideValue(all: string, name: string, sign: string, value: string, at: number, text: string): string {
  if (NO_SECRET.test(value)) return all;
  const password = /pass|pwd/i.test(name);
  // "Unexpected token: }" and "fencing_token=12" are prose and a counter.
  const prose = !password && /^(?::?\s+|:)$/.test(sign) && !/[\w-]/.test(text[at - 1] ?? "") && /^[a-z]+$/i.test(name);
  if (prose && !/^(?=.*\d)\S{8}|^\S{20}/.test(value)) return all;
  if (!password && /^\W*\d{1,9}\W*$/.test(value)) return all;
  const quote = /^\\?["']/.exec(value)?.[0] ?? "";
  return `${name}${sign}${quote}${HIDDEN}${value.endsWith(quote) ? quote : ""}`;
}

type Rule = { hint: string; hide: (text: string) => string };

function rule(hint: string, pattern: RegExp, replacement: string): Rule {
  return { hint, hide: (text) => text.replace(pattern, replacement) };
}

const NAMED = new RegExp(`(${SECRET_NAME})(\\\\?["']?[ \\t]{0,8}(?:=>|:=|=(?!=)|:(?!:))[ \\t]{0,8})(${VALUE})`, "gi");
const FLAGGED = new RegExp(`(--[a-z-]{0,30}(?:password|token|secret|api-key))( )(?!-)(${VALUE})`, "g");

/** Each pattern starts at a fixed text or at a word's first letter, which keeps it linear. */
const RULES: Rule[] = [
  rule(
    "-----BEGIN",
    /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z0-9 ]{1,50}-----|$)/g,
    HIDDEN,
  ),
  rule(
    `\\b(?:${TOKENS.map(([start]) => start).join("|")})`,
    new RegExp(
      `(?:(?<![A-Za-z0-9])(?<![\\w-](?=eyJ))|(?<=\\\\n|%[0-9A-F]{2}))(?:${TOKENS.map((parts) => parts.join("")).join("|")})`,
      "g",
    ),
    HIDDEN,
  ),
  rule("://", /(:\/\/)(?!git@)(?:[^\s/:@"'<>]{0,200}:[^\s/"<>]{1,2000}|[^\s/:@"'<>]{1,2000})@/g, `$1${HIDDEN}@`),
  rule(
    "hooks",
    /(hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/[\w/-]+/g,
    `$1/${HIDDEN}`,
  ),
  {
    hint: "\\?\\S|#\\w+=",
    hide: (text) =>
      text.replace(/(?::\/\/|(?<![^\s"'(=])\/)[^\s"'<>`]+/g, (url) =>
        url.replace(url[0] === ":" ? /(\?|#(?=\w+=)).*[^).,;:]/ : /(\?)[\w.%-]+=(?:.*[^).,;:])?/, `$1${HIDDEN}`),
      ),
  },
  rule(
    "authorization|bearer",
    /(authorization\\?["']?[ \t]?[:=][ \t]?\\?["'[]{0,2}(?:basic|bearer|token|digest|negotiate) |\bbearer (?=[\w.~+/-]{20}|[a-z]{0,19}\d))[\w.~+/=-]{6,}/gi,
    `$1${HIDDEN}`,
  ),
  rule(
    "authorization",
    /(authorization\\?["']?[ \t]?[:=][ \t]?\\?["']?)(?=[a-z]{0,40}\d)[\w.~+/=-]{16,}/gi,
    `$1${HIDDEN}`,
  ),
  rule("cookie", /(\bcookie["']?: ?["']?)[\w.-]{1,100}=[^\n"']+/gi, `$1${HIDDEN}`),
  rule("curl", /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?)[^\s:"']{1,100}:[^\s"']+/g, `$1${HIDDEN}`),
  { hint: SECRET_NAME, hide: (text) => text.replace(NAMED, hideValue).replace(FLAGGED, hideValue) },
  rule(
    "@",
    /(?<![\w.%+-])(?!git@)[\w.%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}(?!(?:png|svg|jpg|js|ts|service)\b)[a-z]{2,24}\b/gi,
    "[email]",
  ),
  rule(
    "users[\\\\/]",
    /(?:\b[a-z]:|\/mnt\/[a-z]|(?<![\w~])\/[a-z])[\\/]{1,2}Users[\\/]{1,2}(?:[^\s\\/:"'<>]{1,40}(?: [^\s\\/:"'<>]{1,40}){1,2}(?=\\)|[^\s\\/:"'<>,;)]+)/gi,
    "~",
  ),
];

const HOME_HINT = "/home/|/users/|/root";
const HOME =
  /(?:(?<![\w.~\]-])|(?<=\s-[IL]|\\n))(?:(?:\/var|\/usr|\/export)?\/(?:home|Users)\/[^\s\\/:"'`<>,;)\]]+|\/root(?![\w.-]))/g;
/** Where hosted CI services build. These folders are the same for everyone, and name nobody. */
const CI_FOLDER = "/(?:home|Users)/(?:travis|circleci|appveyor|(?:runner|vsts)/work)/";

export function withoutEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPES, "") : text;
}

function redacting(home: RegExp): (text: string) => string {
  const hinted = [...RULES, rule(HOME_HINT, home, "~")].map(({ hint, hide }) => ({
    hint: new RegExp(hint.replace("\\b", ""), "i"),
    hide,
  }));
  const anyHint = new RegExp(hinted.map(({ hint }) => hint.source).join("|"), "i");
  return (text) => {
    let safe = withoutEscapes(text);
    // Hiding one thing can uncover the start of another that was glued to it.
    for (let pass = 0; pass < 8 && anyHint.test(safe); pass++) {
      const before = safe;
      for (const { hint, hide } of hinted) if (hint.test(safe)) safe = hide(safe);
      if (safe === before) break;
    }
    return safe;
  };
}

/** The text without secrets, home paths, emails, URL queries and terminal escapes. */
export const redact = redacting(HOME);

/** For lines that are only printed, so that they can be found in their log: as `redact`, but a CI's folder stays. */
export const redactPrinted = redacting(new RegExp(`(?!${CI_FOLDER})${HOME.source}`, "g"));
