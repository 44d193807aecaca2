import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { causeOfLog } from "../../src/fingerprint/log/cause.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

/** What each tool prints. The cause is the line that starts with », and each N differs between runs. */
const OUTPUTS = {
  go: "=== RUN   TestLease\n»--- FAIL: TestLease (0.Ns)\n    lease_test.go:N: wanted a lease\nFAIL\nFAIL\tacme/api\t0.Ns",
  pytest:
    "____ test_sum ____\nE   assert 1 == 2\n»FAILED tests/test_a.py::test_sum - assert 1 == 2\n== 1 failed in N.1s ==",
  python:
    "Traceback (most recent call last):\n  File \"a.py\", line N, in <module>\n    import yaml\n»ModuleNotFoundError: No module named 'yaml'",
  rspec:
    "Failures:\n  1) Cart adds\n     Failure/Error: expect(a).to eq 2\nN examples, 1 failure\n»rspec ./spec/cart_spec.rb:N # Cart adds",
  minitest: "  1) Failure:\n»CartTest#test_adds [test/cart_test.rb:N]:\nExpected: 2\nN runs, 1 failures",
  jest: "FAIL src/cart.test.js\n»  ● cart › adds\n    expect(received).toBe(expected)\nTests: 1 failed, N passed\nnpm ERR! Test failed.",
  mocha: "  N passing (Nms)\n  1 failing\n  1) Cart\n»       adds an item:\n     AssertionError: expected 1 to equal 2",
  eslint:
    "/src/a.js\n»  N:7  error  'x' is never used  no-unused-vars\n✖ 1 problem (1 error, 0 warnings)\nnpm ERR! code ELIFECYCLE",
  tsc: "»src/a.ts(N,5): error TS2322: Type 'string' is not assignable to type 'number'.",
  rust: "»error[E0308]: mismatched types\n --> src/a.rs:N:5\nerror: aborting due to previous error\nerror: could not compile `a`",
  gcc: "»src/a.c:N:3: error: unknown type name 'pool'\nmake[1]: *** [a.o] Error 1\nmake: *** [all] Error 2",
  linker: "»a.c:(.text+0xN): undefined reference to `take'\ncollect2: error: ld returned 1 exit status",
  csharp: "»Cart.cs(N,9): error CS0103: The name 'x' does not exist [/src/a.csproj]\n    1 Error(s)",
  phpunit: "There was 1 failure:\n»1) Acme\\CartTest::testAdds\nFailed asserting that 1 is 2.\nFAILURES!",
  ghc: "src/A.hs:N:5: error:\n»    Variable not in scope: take2\n   |",
  exunit: "»  1) test adds (CartTest)\n     test/cart_test.exs:N\n     Assertion with == failed\nN tests, 1 failure",
  eunit: "»cart_tests: adds_test...*failed*\nin function cart:add/2\n  Failed: 1.  Skipped: 0.  Passed: N.",
  sbt: "»[info] - should add *** FAILED *** (N milliseconds)\n[info]   1 did not equal 2\n[error] Total time: N s",
  clojure: "»FAIL in (adds) (cart_test.clj:N)\nexpected: (= 1 2)\n1 failures, 0 errors.",
  perl: "»#   Failed test 'adds'\n#   at t/cart.t line N.\nt/cart.t .. Dubious, test returned 1\nResult: FAIL",
  busted: "Failure → spec/cart_spec.lua @ N\n»cart adds\nspec/cart_spec.lua:N: Expected objects to be equal.",
  testthat:
    "»── 1. Failure: adds (@test-cart.R#N) ──\n1 not equal to 2.\nError: testthat unit tests failed\nExecution halted",
  xctest: "»/src/CartTests.m:N: error: -[CartTests testAdds] : (1) is not equal to (2)\n** TEST FAILED **",
  maven: "»[ERROR] /src/Cart.java:[N,5] cannot find symbol\n[INFO] BUILD FAILURE\n[ERROR] -> [Help 1]",
  gradle: "»CartTest > adds() FAILED\n* What went wrong:\nExecution failed for task ':test'.\nBUILD FAILED in Ns",
  tex: "»! Undefined control sequence.\nl.N \\cart\nNo pages of output.",
  shellcheck: "In a.sh line N:\necho $x\n»     ^-- SC2086: Double quote to prevent globbing",
  tox: "»app/a.py:N:1: F401 'os' imported but unused\n______ summary ______\nERROR:   lint: commands failed",
  julia: "»solves: Test Failed at /src/a.jl:N\n  Expression: a < b\nERROR: Package App errored during testing",
  catch: "/src/a.cpp:N: FAILED:\n»  CHECK( a == b )\ntest cases: N | 1 failed",
  shell: "»./ci.sh: line N: cart: command not found",
};

const NOISE = [
  "✓ reports an error",
  "warning: failed to load the cache",
  "Error: retrying the mirror",
  "cc -Werror -c error.c",
];
const filler = (count) => Array.from({ length: count }, (_, line) => `step ${line} is done`);

const FORMS = {
  travis: (lines) =>
    [
      "fatal: no tags yet",
      "travis_fold:start:a\r\x1b[0K$ make ci",
      ...lines.map((line) => `10%\r\x1b[31m${line}\x1b[0m`),
      'travis_time:end:1:start=1,finish=2\r\x1b[0K\x1b[31;1mThe command "make ci" exited with 1.\x1b[0m',
      "error: could not upload coverage",
      ...filler(30),
    ].join("\r\n"),
  actions: (lines) =>
    ["##[group]Run make ci", 'echo "error: never printed"', "##[endgroup]", ...lines]
      .concat("##[error]Process completed with exit code 1.", "Post job cleanup.", "fatal: no config", filler(30))
      .map((line) => `test\tRun make ci\t2026-09-14T21:12:00.1234567Z ${line}`)
      .join("\n"),
};

const logOf = (form, output, run) =>
  FORMS[form]([
    ...NOISE,
    ...filler(40 + run),
    ...output
      .replace("»", "")
      .replace(/N(?![a-rt-zA-Z])(?<![A-Z]N)/g, run)
      .split("\n"),
  ]);

test.each(Object.entries(OUTPUTS))("finds the cause in the output of %s, the same in any run", async (_, output) => {
  const found = await causeOfLog([logOf("travis", output, 12)]);
  const wanted = /»(.*)/.exec(output)[1].replace(/N(?![a-rt-zA-Z])(?<![A-Z]N)/g, "12");
  expect(found.cause).toContain(wanted.replace("[info]", "").trim());
  expect(found.excerpt).toContain(wanted);
  expect(found.excerpt.split("\n").length).toBeLessThanOrEqual(20);
  expect(found.fingerprint).toBe(fingerprint(found.cause));
  expect((await causeOfLog([logOf("actions", output, 345)])).fingerprint).toBe(found.fingerprint);
});

test("the order in which tests failed makes no difference", async () => {
  const failed = ["--- FAIL: TestA (1s)", "--- FAIL: TestB (1s)"];
  const [one, other] = await Promise.all(
    [failed, failed.toReversed()].map((lines) => causeOfLog([FORMS.actions(lines)])),
  );
  expect(one.fingerprint).toBe(other.fingerprint);
});

test("a step that fails in unknown words is told by its last ones", async () => {
  const last = "the changelog has no entry for this release";
  expect((await causeOfLog([FORMS.actions([...filler(9), last])])).cause).toBe(last);
  const travis = `$ ./check\n${last}\nThe command "./check" failed and exited with 1 during .`;
  expect((await causeOfLog([travis])).cause).toBe(last);
  expect((await causeOfLog([logOf("actions", last, 1)])).excerpt).toContain(last);
});

test("unknown words amid routine lines are in the excerpt", async () => {
  const odd = "Misspelled in the guide: recieve";
  expect((await causeOfLog([FORMS.actions([...filler(40), odd, ...filler(300)])])).excerpt).toContain(odd);
});

test("a failed installation that the step survived is not its cause", async () => {
  const last = "Error: the schema is out of date";
  const log = FORMS.actions(["E: Unable to locate package extras", ...filler(60), last, ...filler(45)]);
  expect((await causeOfLog([log])).cause).toBe(last);
});

test("a deployment that fails after every command passed is the cause", async () => {
  const log =
    'not ok 1 - retried\nThe command "make ci" exited with 0.\nfatal: Authentication failed\nfailed to deploy';
  expect((await causeOfLog([log])).cause).toBe("fatal: Authentication failed");
});

test("only the terminal's excerpt keeps a CI's own folder, and it keeps nothing private", async () => {
  const log = "/home/runner/work/a.c:1:2: error: no /home/ana/b.h for password=hunter22\n";
  const path = join(scratch(), "build.log");
  writeFileSync(path, log);
  const printed = await recoveryJson(["fingerprint", "--log", path]);
  expect(printed.excerpt).toBe("/home/runner/work/a.c:1:2: error: no ~/b.h for password=[redacted]");
  const kept = await causeOfLog([log]);
  expect(kept).toEqual({ ...printed, excerpt: "~/work/a.c:1:2: error: no ~/b.h for password=[redacted]" });
});

test.each(["--log", "--lines"])("%s refuses UTF-16, as PowerShell saves it", async (flag) => {
  const path = join(scratch(), "build.log");
  writeFileSync(path, "\ufefferror: no such target\r\n", "utf16le");
  expect((await recovery(["fingerprint", flag, path])).err).toContain("Save it as UTF-8");
});

test("a silent step is told by its command, and a log without a failure has no cause", async () => {
  expect((await causeOfLog([FORMS.actions([])])).cause).toBe("Run make ci");
  expect(await causeOfLog([filler(5).join("\n")])).toEqual({ excerpt: null, cause: null, fingerprint: null });
});

test("finds a cause megabytes before the end, in bytes cut anywhere, and redacts it", async () => {
  const bytes = Buffer.from(FORMS.actions(["● café › mails ana@example.com", ...filler(60_000)]));
  async function* pieces() {
    for (let at = 0; at < bytes.length; at += at < 400 ? 1 : 50_001)
      yield bytes.subarray(at, at + (at < 400 ? 1 : 50_001));
  }
  const { cause, excerpt } = await causeOfLog(pieces());
  expect(cause).toBe("● café › mails [email]");
  expect(excerpt).not.toContain("ana@");
});
