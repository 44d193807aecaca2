import fc from "fast-check";
import { expect, test } from "vitest";
import { TERMINAL_COMMANDS } from "../../src/cli/registry.ts";
import { VERIFY_FLAGS } from "../../src/commands/catalog/flags.ts";
import { spellFlags, spellLine } from "../../src/commands/parse.ts";
import { parseTyped } from "../../src/commands/parse-comment.ts";
import { COMMANDS } from "../../src/commands/registry.ts";
import { InputError } from "../../src/input/error.ts";

const now = Date.parse("2026-09-15T03:00:00Z");
const parse = (line) => parseTyped({ line, block: null }, now);

test("what a phone does to a command does not matter", () => {
  const { command, request } = parse(
    "Compare —Source fleet –project “my api” --at 20m ago --window=24H\u00a0--project ‘web’",
  );
  expect(command.name).toBe("compare");
  expect(request.flags).toEqual({
    source: "fleet",
    project: ["my api", "web"],
    at: now - 1_200_000,
    window: 86_400_000,
  });
});

test.each([
  ["comapre", "Did you mean compare?"],
  ["compare --windw 24h", "Did you mean --window?"],
  ["compare --align wek", "Did you mean week?"],
  ["exception ad beta", "Did you mean exception add?"],
  ["compare --at", "--at needs a value"],
  ["compare --at --window 24h", "--at needs a value"],
  ["compare --at 2026-02-30", "--at: "],
  ["compare --window 1h --window 2h", "given twice"],
  ["compare fleet", 'does not expect "fleet"'],
  ['compare --project "my api', "does not end"],
  ["compare --constructor x", "There is no flag"],
  [`compare ${"x".repeat(5000)}`, "over the limit"],
])("a mistake is named: %#", (line, message) => {
  expect(() => parse(line)).toThrow(message);
});

test("prose keeps its quotes and dashes", () => {
  expect(parse(`note don't run "deploy --force" — ask first`).request.args).toEqual([
    `don't run "deploy --force" — ask first`,
  ]);
  expect(parse("match git push --force failed --source fleet").request).toMatchObject({
    args: ["git push --force failed"],
    flags: { source: "fleet" },
  });
});

test("the parser for comments has no terminal verb or flag", () => {
  for (const { name, flags } of TERMINAL_COMMANDS) {
    const shared = COMMANDS.find((each) => each.name === name);
    if (!shared) expect(() => parse(name)).toThrow(/There is no command/);
    for (const [flag] of Object.entries(shared ? flags : {}).filter(
      ([key, { terminal }]) => terminal || !shared.flags[key],
    )) {
      if (shared.prose) expect(parse(`${name} x --${flag} y`).request.flags).toEqual({});
      else expect(() => parse(`${name} --${flag} y`)).toThrow(/There is no flag/);
    }
  }
});

test("each command's example parses as that command", () => {
  for (const { name, example } of COMMANDS) expect(parse(example).command.name).toBe(name);
});

test("the command that a reply prints parses back to the same request", () => {
  const text = fc.stringMatching(/^[ -~“”—é]{1,12}$/).filter((each) => each.trim() !== "");
  const flags = fc.record(
    {
      source: text,
      project: fc.array(text, { minLength: 1, maxLength: 3 }),
      at: fc.nat().map((seconds) => seconds * 1000),
      window: fc.integer({ min: 1, max: 1e6 }).map((seconds) => seconds * 1000),
      pr: fc.integer({ min: 1, max: 1e6 }),
    },
    { requiredKeys: [], noNullPrototype: true },
  );
  fc.assert(
    fc.property(flags, (given) => {
      expect(
        parse(spellLine("comment", ["verify", ...spellFlags(VERIFY_FLAGS, given)]).slice("/recovery ".length)).request
          .flags,
      ).toEqual(given);
    }),
    { numRuns: 1000, examples: [[{ project: ["--all", "--a b"] }]] },
  );
});

test("any line is a request or a clear error", () => {
  const piece = fc.oneof(
    fc.constantFrom("--at", "--", "-", "—project", '"', "“", "'", "=", "--pr", "now", "\\"),
    fc.string({ unit: "binary", maxLength: 5 }),
  );
  fc.assert(
    fc.property(fc.constantFrom(...COMMANDS.map(({ name }) => name)), fc.array(piece), (name, pieces) => {
      try {
        expect(parse(`${name} ${pieces.join(" ")}`).command.name).toBe(name);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 2000 },
  );
});
