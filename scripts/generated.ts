import * as z from "zod";
import { TERMINAL_FLAGS } from "../src/cli/flags.ts";
import { TERMINAL_COMMANDS } from "../src/cli/registry.ts";
import { describeCommand } from "../src/commands/help.ts";
import { COMMANDS } from "../src/commands/registry.ts";
import { serverConfig } from "../src/config/server.ts";
import { repoSettings } from "../src/config/settings.ts";

const cell = (text) => text.replaceAll("|", "\\|");

function flagTable(flags) {
  const rows = flags.map(
    ({ usage, about, terminal }) => `| \`${cell(usage)}\` | ${cell(about)}${terminal ? " (terminal only)" : ""} |`,
  );
  return rows.length ? `| Flag | Meaning |\n| --- | --- |\n${rows.join("\n")}\n\n` : "";
}

function section(command, place) {
  const { name, summary, flags } = describeCommand(command, "terminal");
  const { usage, example } = describeCommand(command, place);
  const own = flags.map((flag) => ({ ...flag, terminal: flag.terminal && place === "comment" }));
  return `### ${name}\n\n\`${usage}\`: ${summary}.\n\n${flagTable(own)}\`\`\`\n${example}\n\`\`\`\n`;
}

function commandsPage() {
  const sections = (commands, place) => commands.map((each) => section(each, place)).join("\n");
  const shared = describeCommand({ name: "", flags: TERMINAL_FLAGS }, "terminal").flags.map((flag) => ({
    ...flag,
    terminal: false,
  }));
  return `# Commands

<!-- Generated from the command registry by \`npm run generate\`. -->

One grammar serves comments (\`/recovery compare …\`) and the terminal (\`recovery compare …\`).

- A command starts a line. An edit, a bot's comment, a quotation and a code block are never commands. Capitals, curly quotes and dashes from a phone do not matter.
- Writers may command, unless the repository's [settings](configuration.md) say otherwise.
- On an incident, its source, projects, rollout and fingerprints are the defaults. A bare \`/recovery\` is \`status\`.
- A time \`T\` is \`2026-09-14T21:12:00Z\`, \`2026-09-14 21:12 UTC\`, \`Sep 14 21:12\`, \`02:40\` (the latest one), \`20m ago\` or \`now\`. A length \`W\` is \`90m\`, \`24h\` or \`7d\`. \`…\` marks a flag that may be repeated.
- The terminal exits with 0 when it answered, whatever the verdict; 2 on bad input; 1 on any other failure.

## In comments and the terminal

${sections(
  COMMANDS.filter(({ onIssue }) => !onIssue),
  "comment",
)}
## On an incident's issue

${sections(
  COMMANDS.filter(({ onIssue }) => onIssue),
  "comment",
)}
## In the terminal only

There \`--source\` may also be a path: a Detent database, or an [export](sources/file.md). Commands that read a source also take these flags:

${flagTable(shared)}${sections(
  TERMINAL_COMMANDS.filter(({ name }) => !COMMANDS.some((each) => each.name === name)),
  "terminal",
)}`;
}

function schema(title, shape) {
  return `${JSON.stringify({ title, ...z.toJSONSchema(shape, { io: "input", target: "draft-7" }) }, null, 2)}\n`;
}

/** The files that follow from the source, by path. A test fails when one is out of date. */
export const GENERATED = {
  "docs/commands.md": commandsPage(),
  "schemas/server.schema.json": schema("recovery-evidence: the server's sources", serverConfig),
  "schemas/repository.schema.json": schema("recovery-evidence: .github/recovery.yml", repoSettings),
};
