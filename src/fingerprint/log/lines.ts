import { withoutEscapes } from "../redact.ts";

export type Line = {
  text: string;
  /** Without indentation and the tags that build tools put in front, and short enough for any pattern. */
  bare: string;
  red: boolean;
};

const LONGEST_SHOWN = 2000;
const LONGEST_READ = 300;
const MOST_LINES = 40_000;

/** The time that Actions and Jenkins put on each line, after the job and step that `gh run view --log` adds. */
const STAMP =
  /^(?:[^\t]{0,200}\t(?:UNKNOWN STEP\t|[^\t]{0,200}\t(?=\ufeff?\d{4}-)))?\ufeff?(?:\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z\]? ?)?/;
const FOLD_MARK = /travis_(?:fold|time):(?:start|end):[\w.:=,-]*|section_(?:start|end):\d+:[\w.-]*/g;
const TAG =
  /^(?:#\d+ \d+\.\d+ |\d{1,3}: (?! *0x)|\[\d\d:\d\d:\d\d\]:? |\[(?:info|INFO|java|javac|junit|exec|test)\](?: |$)|[\w-]+_\d +\| )\s*/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's code for red
const RED = /\x1b\[(?:\d{1,2};){0,2}(?:31|91|41)(?:;\d{1,2})?m/;
const CONTROLS = /[^\P{Cc}\t]|[\u2028\u2029\ufeff]/gu;
const KEY_BLOCK = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[\s\S]*?(?:-----END [A-Z0-9 ]{1,50}-----|\n\s?\n|$)/g;

export function bareOf(text: string): string {
  return text.trimStart().replace(TAG, "").slice(0, LONGEST_READ);
}

function lineOf(raw: string): Line {
  const plain = withoutEscapes(raw.replace(STAMP, "")).replace(FOLD_MARK, "");
  // A progress bar redraws its line, and the screen shows the last drawing.
  const drawn = plain.includes("\r") ? (plain.split("\r").findLast((part) => part.trim()) ?? "") : plain;
  // Cutting inside a word could leave half a secret, which no rule would know.
  const cut = drawn.length > LONGEST_SHOWN ? drawn.slice(0, drawn.lastIndexOf(" ", LONGEST_SHOWN) + 1) : drawn;
  const text = cut.replace(CONTROLS, "").trimEnd();
  return { text, bare: bareOf(text), red: RED.test(raw) };
}

/** The lines of a log as a person saw them, without the empty ones. */
export function linesOf(log: string): Line[] {
  const raw = log.replace(KEY_BLOCK, "[redacted]").split(log.includes("\n") ? /\n+/ : /\r+/);
  if (raw.length > MOST_LINES) raw.splice(MOST_LINES / 4, raw.length - MOST_LINES);
  return raw.map(lineOf).filter(({ bare }) => bare);
}

/** Actions prints a step's script and environment before running it; an `echo "error"` there never ran. */
export function withoutEchoedScripts(lines: readonly Line[]): Line[] {
  const kept: Line[] = [];
  let echoed: Line[] | null = null;
  for (const line of lines) {
    if (line.bare.startsWith("##[endgroup]")) echoed = null;
    else (echoed ?? kept).push(line);
    if (line.bare.startsWith("##[group]Run ")) echoed ??= [];
  }
  return kept.concat(echoed ?? []);
}
