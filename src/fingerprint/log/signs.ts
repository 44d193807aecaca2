/** A kind of line that points to a failure. */
export type Sign = {
  /** How surely it is the cause, from 0 to 10. */
  weight: number;
  pattern: RegExp;
  /** How many lines above it explain it. */
  above?: number;
  /** How many lines below it belong to its message, because it says too little alone. */
  below?: number;
  /** Tests run in any order, so the first of these in a log is not special. */
  unordered?: true;
  /** It ends a command at once, so one that much output follows was survived. */
  final?: true;
};

/** From this weight on, a sign is the cause wherever in the failed step it stands. */
export const SURE = 8.5;

function test(pattern: RegExp, more: Partial<Sign> = {}): Sign {
  return { weight: 9, pattern, unordered: true, ...more };
}

const STOPPED: Sign[] = [
  {
    weight: 10,
    above: 3,
    pattern:
      /^(?:No output has been received|The job exceeded the maximum|The log length has exceeded|Too long with no output)|has exceeded the maximum execution time|runner has received a shutdown signal|The action .* has timed out/,
  },
];

const TESTS: Sign[] = [
  test(/^--- FAIL: \S/, { above: 2 }), // Go
  test(/^(?:FAILED|ERROR) \S+(?:::|\.py\b)|^(?:FAIL|ERROR): \S+ \(\S+\)/), // pytest, unittest
  test(/^_{3,} (?!summary _)\S.* _{3,}$/, { weight: 8.5 }),
  test(/^rspec \S+ # |^cucumber \S+:\d+/),
  test(/^(?:\d+\) )?(?:Failure|Error):$/, { below: 1 }), // Minitest
  test(/^\d+\) (?:test |doctest |property |[\w\\]+::\w|(?:Failed|Error) : )/), // ExUnit, PHPUnit, NUnit
  test(/^● (?!Console|Deprecation|Validation W|Test suite failed)\S|^FAIL +\S+ > /), // Jest, Vitest
  test(/^● Test suite failed/, { below: 1 }),
  test(/^---- \S+ .*stdout ----$|^test \S+ .*\.\.\. FAILED$/), // Rust
  test(/^(?:\[ERROR\] )?\S+(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!/), // Surefire
  test(/^\S.* > .* FAILED$|\*\*\* FAILED \*\*\*|^\[error\] (?:Test \S+ failed|x )/), // Gradle, ScalaTest
  test(/^\S+:\d+: FAILED:$/, { below: 1 }), // Catch
  test(/^(?:FAIL|ERROR) in \(/), // clojure.test
  test(/^\[ +FAILED +\] [A-Za-z]|^\d+ - \S+ \((?:Failed|SEGFAULT|Timeout|.*abort.*)\)/, { above: 4 }), // GoogleTest, CTest
  test(/^# +Failed test\b|^not ok\b(?!.*# (?:TODO|SKIP))/), // TAP
  test(/^(?:Failed|X) \S+ \[.*s\]$|^Failed +[\w.]+\.\w+|\[FAIL\]$|^\[-\] \S/), // .NET, Pester
  test(/: error: -\[|^Test Case .* failed|(?:Test Failed|Error During Test) at \S/), // XCTest, Julia
  test(/^(?:[─-]+ )?(?:\d+\. )?(?:Failure|Error)(?::.*\(@| \(.*\.[Rr]:\d)/), // testthat
  test(/^(?:Failure|Error) (?:->|→) |^\[ +(?:ERROR|FAILED) +\] \S+ ?[@:]/, { below: 1 }), // Busted
  test(/\*failed\*$|^%%% .*(?:FAILED|==> )|\*\*\* FAILED \S/), // EUnit, Common Test
  test(/^\[(?:Fail|FAIL|FAILED)\] \S|^• Failure|^(?:Chrome|Firefox|PhantomJS|Headless).* FAILED$/), // Ginkgo, Karma
  test(/^\(\s*\d+\/\s*\d+\) \[.*\] \(X\)|^### (?:Failure|Error) in:|^\*\*\* Failed!/), // Vader, HUnit, QuickCheck
  test(/^[✕✗✘✖×⨯] (?!\d+ (?:problem|test|error|of))\S/, { weight: 7.5 }),
  {
    weight: 8.5,
    below: 2,
    pattern:
      /^(?:\[ERROR\] )?(?:Failures|Errors|Failed tests|Tests in error|Failing tests|Failed examples):|^[1-9]\d* failing$|^There (?:was|were) \d+ (?:failure|error)s?:|^Summary of all failing/,
  },
  test(
    /^(?:FAIL|FAILED|Failed|FAILURE)\b:? +(?!\(|in \d|to )\S|[ .:](?:FAIL|FAILED|\*\*\*Failed)\b(?: *\(.*\)| +[\d.]+ sec)?$|\[(?:FAIL|FAILED|err)\]/,
    {
      weight: 6.5,
    },
  ),
];

const DIAGNOSTICS: Sign[] = [
  { weight: 9, pattern: /^\S+:\d+:(?:\d+:|\d+-\d+:) error:(?: \[.*\])?$/, below: 2 }, // GHC
  { weight: 9, pattern: /[:(]\d+(?:[:,]\d+)*\)?(?: ?:| -) (?:fatal )?error(?: [A-Z]+\d+| ?\[.*\])?: / },
  {
    weight: 9,
    pattern:
      /^error\[E\d+\]|^\[ERROR\] \S+:\[\d+(?:,\d+)?\]|^\[(?:error|ERROR)\] \S+:\d+:|^e: \S+|^ERROR in \S|^❌|\berror [A-Z]{2,4}\d{4}:/,
  },
  {
    weight: 9,
    pattern:
      /^\*\* \(\w[\w.]*\) |^(?:PHP )?(?:Fatal|Parse) error: |^! (?:LaTeX|Package|Undefined|Missing|I can't|Font|Class)/,
  },
  {
    weight: 8.5,
    pattern:
      /undefined reference to|^Undefined symbols for|^ld: (?!warning)|cannot find -l|^CMake Error|^configure: error/,
  },
  {
    weight: 8.5,
    pattern: /^panic: |^fatal error: |panicked at |^WARNING: DATA RACE|(?:ERROR|WARNING|SUMMARY): \w+Sanitizer/,
  },
  { weight: 8, pattern: /^\* What went wrong:|^Error -{3,} \S/, below: 2 },
  { weight: 8, pattern: /^\d+:\d+ +(?:error|✖) +\S|^(?:ERROR: )?\S+\[\d+, \d+\]: |^ERROR: \S+:\d+/, above: 1 }, // ESLint, TSLint
  {
    weight: 7.5,
    pattern: /^\S+:\d+:(?:\d+:)? (?:\[?[CEFWRD]\d{3,4}\b|[CEFW]: )|^\S+: ?\d+(?::\d+)?:? MD\d{3}|^\d+ \| ERROR +\|/,
  },
  { weight: 7.5, pattern: /\^-*\^? SC\d{4}/, above: 2 },
  {
    weight: 7,
    pattern: /^(?:[\w./-]+: )?\S+\.(?:go|erl|hrl|lua|exs?|rb|vim|hs):\d+:(?:\d+:)? (?![Ww]arning|in |note)\S/,
  },
  {
    weight: 7.5,
    pattern:
      /^Diff in \S|would reformat|not (?:properly |correctly |go)?(?:formatted|fmt)|Code style issues|Imports are incorrectly|^\d+\. \[L\d+\]|^\* +(?:External link|internally linking|linking to|image) |^\[✖\]|^Issues :-\(/,
  },
  {
    weight: 7.5,
    pattern: /^\* checking .*\.\.\..* (?:ERROR|WARNING)$|^Warning, treated as error|^Problem \d+$/,
    below: 1,
  },
];

const INSTALLS: Sign[] = [
  {
    weight: 8,
    final: true,
    pattern:
      /^E: \S|No matching (?:distribution|version)|Could not find (?:a version|gem|compatible|a valid)|could not find compatible|Could not resolve dep|unresolved dependency|requirements could not be resolved|requires (?:Ruby|Python|php) |cannot find package|is not available \(for R|ERROR: dependenc|have unmet dependencies|^\[!\] |^npm (?:ERR!|error) (?:404|notarget|ERESOLVE|network|Cannot|Unexpected|`npm ci`|[Mm]issing)|Can't locate \S+ in @INC|^===> (?:Failed|Error|Compiling .* failed)|^cabal: |Unable to download/,
  },
  { weight: 8.5, pattern: /^\[ERROR\] (?:Failed to execute goal(?!.*(?:test failures|Compilation failure))|Plugin )/ },
];

const CRASHES: Sign[] = [
  {
    weight: 7.5,
    above: 1,
    pattern:
      /Segmentation fault|core dumped|\bKilled(?:$| {2})|[Oo]ut of memory|No space left on device|: command not found|is not recognized as|: not found$|Assertion .* failed/,
  },
  {
    weight: 7,
    above: 1,
    pattern:
      /^(?:Uncaught |Caused by: |Exception in thread ".*" |Unhandled [Ee]xception[.:] |E +)?(?:[\w$]+(?:\.|::))*[A-Z]\w*(?:Error|Exception|Failure|NotFound)\b(?: \[\w+\])?(?::|$| [^=(]*: )|\((?:\w+::)*\w+Error\)$|^Failure\/Error:|^E {3}\S/,
  },
  { weight: 7, pattern: /^##\[error\](?!Process completed|The process |The operation was)|^::error/ },
  { weight: 7, pattern: /^(?:rake aborted!|Error in .*:|Error:|error:|Error detected while processing .*)$/, below: 1 },
  {
    weight: 6.5,
    above: 1,
    pattern:
      /^(?:[\w./-]+: )?(?:error|fatal|Error|ERROR|FATAL|Fatal)(?: \w+)? ?[:!] *\S|^Error (?:in|response) |^error [A-Za-z@]|^curl: \(\d+\)|^E\d{2,3}: /,
  },
];

const HINTS: Sign[] = [
  {
    weight: 5.5,
    pattern:
      /No such file or directory|Permission denied|[Cc]onnection (?:refused|reset|timed out)|Could not resolve host|[Tt]imed out|[Cc]overage .*(?:below|not me|less than)|does not meet|Cannot find module|No rule to make target|syntax error/,
  },
  {
    weight: 5,
    pattern:
      / \w*(?:[Ee]rror|Exception): \S|^"(?:message|error)": "|^\[(?:ERROR|error|FATAL)\]:? +\S|^(?:[Ee]xpected|Assertion|assert)\b|^diff --git |^Traceback \(most/,
  },
  {
    weight: 4,
    pattern:
      /\b[1-9]\d* (?:\w+ )?(?:failed|failures?|errors?|offenses?|problems?)\b|\b(?:Failures|Errors|Failed): [1-9]/,
  },
  {
    weight: 3.5,
    pattern:
      /(?<![\w/.=-])(?:errors?|fail(?:s|ed|ure|ing)?|fatal|cannot|can't|could ?n[o']t|unable to|not found|invalid|missing|denied|unexpected|mismatch|abort(?:ed|ing)?|must|please (?:run|fix)|does not|out of date)(?![\w/-]|\.\w)/i,
  },
  { weight: 3, pattern: /^\S+:\d+(?::\d+)?:? |^\d+:\d+(?:-\d+:\d+)? +warning/ },
];

/** The first that matches a line is its sign. */
export const SIGNS: readonly Sign[] = [...STOPPED, ...TESTS, ...DIAGNOSTICS, ...INSTALLS, ...CRASHES, ...HINTS];

/** Lines that only pass a failure on, or advise. They follow every cause, and tell none from another. */
export const ECHO = new RegExp(
  [
    /^npm (?:ERR!|error)(?:$| (?:code|errno|syscall|path|Exit status|Failed at|This is|A complete|Test failed|If you|Make sure|Tell the|not with|There is|You can|Or if|Please|node|npm|argv|Linux|Darwin|command|Lifecycle|workspace|location| |\S+@\S+ \S+: `))/,
    /^(?:g?make(?:\[\d+\])?: (?:\*\*\* (?!No rule)|Leaving|Entering)|\S+:\d+: recipe for|ninja: build stopped|collect2: |clang: error: linker|cc1\w*: all warnings)/,
    /^error(?::? Command failed|: (?:[Cc]ould not compile|aborting due|test failed|build failed|script ".*" exited))|^info Visit|ELIFECYCLE/,
    /^\[ERROR\](?:$| +(?:->|To see|Re-run|For more|\[Help|Please refer|After correcting|mvn |COMPILATION ERROR))|BUILD FAIL|^FAILURE: Build|^\* (?:Try|Get more)|^(?:> )?Run with --|^> Task /,
    /^(?:Total time|Finished at|Final Memory):|^The command .* failed(?:\. Retrying| \d times)|^\[error\] (?:Total time|\(.*\) (?:Compilation failed|sbt\.))|^ERROR: InvocationError|: commands failed$/,
    /^(?:FAIL|FAILED|Failed|FAILURES!|Execution halted|exit status \d+|Done\. Your build .*|Your build has been stopped\.)$|^FAIL\t|^\(See full trace|^Tasks: TOP|^Check the details on how|^note: [Rr]un with/,
    /(?:exited with(?: code)?|non-zero (?:code:|exit status)) \d+\.?$|[Ee]xit code:? \d+\.?$|^##\[(?:group|debug|command|section)|^\[command\]/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** Lines that may hold alarming words while all is well. */
export const HARMLESS =
  /^(?:[✓✔√]|ok\b|PASS|--- (?:PASS|SKIP)|=== RUN|\[ +(?:OK|RUN) +\]|\$ |\++ \w|Download|Compiling|Installing|Fetching|Unpacking|Setting up|Get:\d|checking |-- (?:Looking|Performing)|npm (?:WARN|warn)|\[?(?:warn(?:ing)?|WARN(?:ING)?|DEBUG|debug)\b(?!: (?:DATA RACE|\w+Sanitizer)))|(?:\.\.\. ?ok|PASSED|SKIPPED|\bpassed \(.*\))(?: +\[ *\d+%\])?\.?$|^\D*\d+ \w+, 0 failures|Failures: 0, Errors: 0|; 0 failed|have been ignored|\(ignored\)$/;

export const FRAME =
  /^(?:at \S|from \S+:\d+|# \S+:\d+:in |\S+:\d+:in [`'][^']*'$|File ".*", line \d|#\d+ +(?:0x|\/)|\.\.\. \d+ more|\d+: +0x)/;
