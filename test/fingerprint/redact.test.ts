import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { redact } from "../../src/fingerprint/redact.ts";

const body = (length, letters = "a1B2c3D4") => letters.repeat(length).slice(0, length);
const hex = (length) => body(length, "a1b2");

const TOKENS = [
  ...["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "glsa_", "glc_", "npm_", "pypi-AgE"],
  ...["dckr_pat_", "xoxb-", "xoxp-", "xapp-1-", "ya29.", "GOCSPX-", "sk-", "sk-ant-", "sk-proj-", "sk_live_"],
  ...["rk_test_", "whsec_", "hf_", "hvs.", "lin_api_", "ops_eyJ"],
]
  .map((start) => start + body(40))
  .concat([
    `rubygems_${hex(48)}`,
    `AKIA${body(16, "A1B2")}`,
    `ASIA${body(16, "A1B2")}`,
    `AIza${body(35)}`,
    `SG.${body(22)}.${body(43)}`,
    `shpat_${hex(32)}`,
    `dop_v1_${hex(64)}`,
    `AGE-SECRET-KEY-${body(59, "1A2B")}`,
    `eyJ${body(20)}.${body(30)}.${body(20)}`,
    ["-----BEGIN RSA PRIVATE", `KEY-----\n${body(64)}\n-----END RSA PRIVATE`, "KEY-----"].join(" "),
  ]);

test.each(TOKENS)("hides token %#, however it is set in the text", (token) => {
  expect(redact(`push with ${token} failed`)).toBe("push with [redacted] failed");
  expect(redact(`\x1b[31m${token}\x1b[0m`)).toBe("[redacted]");
  expect(redact(`{"log":"sent\\n${token}"}`)).toBe('{"log":"sent\\n[redacted]"}');
});

const SECRET = body(24);
const PLACES = [
  ["https://ci:S@example.com/a", "https://[redacted]@example.com/a"],
  ["postgres://app:p@S@db/app", "postgres://[redacted]@db/app"],
  ["GET https://example.com/a?sig=S&b=2: 503", "GET https://example.com/a?[redacted]: 503"],
  ["https://example.com/#code=S", "https://example.com/#[redacted]"],
  ["GET /files?sig=S failed", "GET /files?[redacted] failed"],
  ["https://hooks.slack.com/services/T0/B0/S", "https://hooks.slack.com/services/[redacted]"],
  ["https://discord.com/api/webhooks/1/S", "https://discord.com/api/webhooks/[redacted]"],
  ["Authorization: Basic S", "Authorization: Basic [redacted]"],
  ["authorization: S", "authorization: [redacted]"],
  ["sent Bearer S", "sent Bearer [redacted]"],
  ["Cookie: session=S; a=b", "Cookie: [redacted]"],
  ["curl -u ci:S example.com", "curl -u [redacted] example.com"],
  ["DB_PASSWORD=S make", "DB_PASSWORD=[redacted] make"],
  ['{"client_secret": "S and more"}', '{"client_secret": "[redacted]"}'],
  ['{\\"api_key\\":\\"S\\"}', '{\\"api_key\\":\\"[redacted]\\"}'],
  ["X-Api-Key: S", "X-Api-Key: [redacted]"],
  ["aws_secret_access_key = S", "aws_secret_access_key = [redacted]"],
  ["AccountKey=S==", "AccountKey=[redacted]"],
  ["login --password S --quiet", "login --password [redacted] --quiet"],
  ["mail ana.b+ci@example.co.uk now", "mail [email] now"],
  ["open /home/ana/work/x: denied", "open ~/work/x: denied"],
  ["file:///Users/ana/x and /root/.ssh", "file://~/x and ~/.ssh"],
  ["C:\\Users\\Ana B\\x and /mnt/c/Users/ana/y", "~\\x and ~/y"],
];

test.each(PLACES)("hides what is private in %s", (text, safe) => {
  expect(redact(text.replace(/\bS\b/, SECRET))).toBe(safe);
});

test.each([
  `@octocat fixed acme/api#12 in ${hex(40)}, v1.8.2, for fp-7c1e42a90b`,
  "session token ceiling exceeded: total_tokens=9 ceiling_tokens=5 fencing_token=12",
  "Unexpected token: } and the token: expired. Why? Nobody knows",
  "git@github.com:acme/api.git needs left-pad@1.3.0 and actions/checkout@v4",
  "https://example.com/home/page and the task-runner-with-a-very-long-name-of-many-words",
  "id-token: write",
])("leaves %s alone", (text) => {
  expect(redact(text)).toBe(text);
});

test("redacting again changes nothing, and never changes a fingerprint", () => {
  const parts = [
    ...PLACES.flatMap(([text]) => text.split(/(?=[ :=/@])/)),
    ...TOKENS.slice(0, 3),
    "\x1b",
    "[0m",
    '"',
    "\n",
  ];
  const texts = fc.array(fc.oneof(fc.constantFrom(...parts), fc.string({ maxLength: 3 })), { maxLength: 14 });
  fc.assert(
    fc.property(texts, (pieces) => {
      const safe = redact(pieces.join(""));
      expect(redact(safe)).toBe(safe);
      expect(fingerprint(safe)).toBe(fingerprint(pieces.join("")));
    }),
    { numRuns: 5000 },
  );
});
