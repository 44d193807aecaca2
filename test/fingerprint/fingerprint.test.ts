import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprint, readFingerprint } from "../../src/fingerprint/fingerprint.ts";
import { groupMessages } from "../../src/fingerprint/group.ts";

const java = (root, thrower, line) =>
  `java.lang.IllegalStateException: no pool\n\tat com.acme.${thrower}(Pool.java:${line})\n\tat com.acme.Caller${line}.run(Caller.java:9)\nCaused by: ${root}\n\tat java.base/java.net.Socket.connect(Socket.java:${line})\n\t... ${line} more`;
const python = (caller, line) =>
  `Traceback (most recent call last):\n  File "/srv/${caller}.py", line ${line}, in ${caller}\n    ${caller}()\n  File "/srv/db.py", line ${line}, in load\n    return row["id"]\nKeyError: 'id'`;

test.each([
  ['user "al" denied', 'user "al b" denied'],
  ["timed out after 1 minute", "timed out after 2m30.5s"],
  ["wrote 1.5 GiB of 2 GiB", "wrote 900kB of 1024 bytes"],
  ["Error: 1 test failed", "Error: 12 tests failed"],
  ["Mon, 14 Sep 2026 21:12:00 GMT lease lost", "2026-10-02T01:00:00.5+02:00 lease lost"],
  ["open C:\\Program Files\\Acme\\a.dll: denied", "open D:\\work\\b.txt: denied"],
  ["open \\\\files\\share\\a: denied", "open /var/lib/b: denied"],
  ["pod api-7d9f8b6c5-xkzqp evicted", "pod api-5c6b7f9d8-m2n4p evicted"],
  ["run abcdefab-cdef-4abc-8def-abcdefabcdef lost", "run 0673dd71-34c5-4fbb-86c4-40623fbe45b4 lost"],
  ["dial tcp [2001:db8::1]:443: refused", "dial tcp [2001:db8:0:0:abcd:ef:1:2]:80: refused"],
  ["dial tcp db.internal:5432: refused", "dial tcp 192.0.2.1:5433: refused"],
  ["acme/api#12 has no head", "acme/web#7 has no head"],
  ["main.go:12:3: undefined: x", "/src/app/main.go:140:9: undefined: x"],
  ["GET https://example.com/a/1?x=1 failed", "GET https://example.com/b failed"],
  [java("ConnectException", "Pool.take", 10), java("ConnectException", "Pool.take", 77)],
  ["mkdir /srv/données/été: denied", "mkdir /srv/a/b: denied"],
  ["No such file or directory: 'build'", "No such file or directory: 'dist'"],
  ["dial tcp [fe80::abcd]:80: refused", "dial tcp [2001:db8::1]:443: refused"],
  ["✕ adds an item (12 ms)", "✕ adds an item"],
  [
    "not ok 3 - job 1b2e8400-a2bb-4fd4 on worker-3 took 12 ms",
    "not ok 41 - job 550e8400-e29b-41d4 on worker-12 took 7 ms",
  ],
  ["#   Failed test at t/a.t line 12.", "#   Failed test at t/a.t line 404."],
  [python("main", 3), python("serve", 40)],
  ["Error: no at take (/a/b.js:1:2) at run (/a/c.js:3:4)", "Error: no\n    at take (C:\\b.js:9:9)"],
  [
    "panic: no\n\ngoroutine 1 [running]:\nmain.take(0x1)\n\t/a.go:1",
    "panic: no\n\ngoroutine 77 [running]:\nmain.take(0xc0)\n\t/b.go:9\nmain.main()",
  ],
])("%j and %j are one failure", (one, other) => {
  expect(fingerprint(one)).toBe(fingerprint(other));
});

test.each([
  ["status 400", "status 504"],
  ["exited with code 1", "exited with code 137"],
  ["HTTP/1.1 502", "HTTP/1.1 503"],
  ["POST https://example.com/a: 502 []", "POST https://example.com/a: 422 []"],
  ['{"status":429}', '{"status":529}'],
  ['{"error":{"type":"overloaded"}}', '{"error":{"type":"rate_limit"}}'],
  ["[Errno 2] open", "[Errno 13] open"],
  ["killed by signal 9", "killed by signal 15"],
  ["exit code 0xC0000005", "exit code 0xC0000135"],
  ["error TS2345: no", "error TS2322: no"],
  ["ORA-00942", "ORA-01017"],
  ["VM Started", "VM Paused"],
  ["--- FAIL: TestV1/a (0s)", "--- FAIL: TestV2/a (0s)"],
  ["FAILED tests/a.py::test_case_1", "FAILED tests/a.py::test_case_2"],
  ["test net::utf16_bom ... FAILED", "test net::ipv6_host ... FAILED"],
  ["[  FAILED  ] Http2.Settings", "[  FAILED  ] Http2.Priority"],
  ["OAuth2Spec > works() FAILED", "Base32Spec > works() FAILED"],
  ["● api › handles 404", "● api › handles 500"],
  ["FAIL: tests/unicode.sh", "FAIL: tests/width.sh"],
  ["No module named 'boto3'", "No module named 'urllib3'"],
  ["curl: (6) failed", "curl: (28) failed"],
  ["POST /v1/messages -> 429", "POST /v1/messages -> 500"],
  ["FAIL src/a.test.ts", "FAIL src/b.test.ts"],
  ['test "adds up" failed', 'test "rounds" failed'],
  ["Cannot find module 'pg'", "Cannot find module 'zod'"],
  ["接続が拒否されました", "ディスクがいっぱいです"],
  [java("ConnectException", "Pool.take", 10), java("UnknownHostException", "Pool.take", 10)],
  [java("ConnectException", "Pool.take", 10), java("ConnectException", "Cache.fill", 10)],
])("%j and %j are two failures", (one, other) => {
  expect(fingerprint(one)).not.toBe(fingerprint(other));
});

test("reads a fingerprint as a phone leaves it, and nothing else", () => {
  expect(["FP-7C1E42A90B", " `fp–7c1e42a90b`."].map(readFingerprint)).toEqual(["fp-7c1e42a90b", "fp-7c1e42a90b"]);
  expect(["fp-7c1e42", "fp-7c1e42a90bb", "7c1e42a90b", ""].map(readFingerprint)).toEqual([null, null, null, null]);
});

const FAMILIES = [
  ["push failed: status 400", "push failed: status 504"],
  ["session opened for user ana", "session opened for user bo"],
  ["red", "green", "blue", "plum"].map((pool) => `no slot in pool ${pool}`),
  ["lost 1 of peer 2", "lost 1 of peer unknown"],
  ["red", "plum"].map((pool) => `drained ${pool} by hand`),
  ["got intent.action.SCREEN_ON"],
  ["got intent.action.SCREEN_OFF"],
  ["VM Started"],
  ["VM Paused"],
  ...["started", "stopped", "paused", "resumed"].map((verb) => [`the worker has ${verb}`]),
];

test("families hold messages that differ in a value, and not those that differ in what happened", () => {
  const { messages } = groupMessages(FAMILIES.flat());
  const families = FAMILIES.map((texts) => [...new Set(messages.splice(0, texts.length).map(({ family }) => family))]);
  expect(families.flat()).toHaveLength(FAMILIES.length);
  expect(new Set(families.flat()).size).toBe(FAMILIES.length);
});

test("the order of messages changes no fingerprint and no family", () => {
  const message = fc.array(fc.constantFrom("a", "bb", "cc", "dd", "user", "7", "x:", "x"), { maxLength: 5 });
  fc.assert(
    fc.property(fc.array(message, { maxLength: 80, size: "max" }), (words) => {
      const texts = words.map((each) => each.join(" "));
      expect(groupMessages(texts.toReversed()).messages.reverse()).toEqual(groupMessages(texts).messages);
    }),
  );
});
