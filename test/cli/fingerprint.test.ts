import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/fingerprint/fingerprint.ts";
import { recovery, recoveryJson, scratch } from "../support/terminal.ts";

function saved(content, name = "input.txt") {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

test.each(["lost 1\n\nlost 2\n", "\ufefflost 1\r\n \r\nlost 2", "lost 1\r\rlost 2\r"])(
  "--lines gives one result for each line of %j",
  async (text) => {
    const { messages } = await recoveryJson(["fingerprint", "--lines", saved(text)]);
    expect(messages.map((each) => each.fingerprint)).toEqual([fingerprint("lost 9"), null, fingerprint("lost 9")]);
  },
);

test("prints the families of messages, and the cause of a log", async () => {
  const path = saved("status 400\nstatus 504\nfatal: disk is full\n");
  expect((await recovery(["fingerprint", "--lines", path])).out).toContain("3 lines in 2 families");
  expect((await recovery(["fingerprint", "--log", path])).out).toContain(
    `${fingerprint("fatal: disk is full")}: fatal: disk is full`,
  );
});

test.each([
  [() => [], "Give one of"],
  [() => ["--log", join(scratch(), "gone.log")], "there is no such file"],
  [() => ["--lines", scratch()], "it is a folder"],
  [() => ["--log", saved("PK", "logs.zip")], "Unpack it"],
  [() => ["--lines", saved(Buffer.from("lost 1\n", "utf16le"))], "Save it as UTF-8"],
])("refuses bad input %#", async (flags, message) => {
  expect(await recovery(["fingerprint", ...flags()])).toMatchObject({
    status: 2,
    err: expect.stringContaining(message),
  });
});
