import type { Line } from "./lines.ts";

/** The lines of a command that failed. `to` is where the CI system says so, or the log's length. */
export type Step = { from: number; to: number };

const FAILED =
  /^(?:.*" (?:failed and )?exited with [1-9]\d*(?: during [\w ]*)?\.$|(?:##\[error\]|Error: )(?:Process completed with exit code|The process .* failed with exit code|\w+(?:\.exe)? exited with code|The operation was canceled)|ERROR: Job failed|Exited with code|Command exited with code|ERROR: script returned exit code|Build step .* marked build as failure|No output has been received|The job exceeded the maximum|The log length has exceeded)/;
const PASSED = /" exited with 0\.$/;
const BEGUN = new RegExp(`^##\\[group\\]Run |${PASSED.source}`);
const CLEANUP =
  /^(?:Post job cleanup|Cleaning up orphan processes|Done\. Your build exited|Uploading artifacts for failed)/;

/** Where a command of Travis began, which it quotes when the command ends. */
function typedAt(lines: readonly Line[], from: number, to: number): number {
  const quoted = /^The command "(?:eval )?(.{1,30}?)(?: ?"|$|(?<=.{30}))/.exec(lines[to]?.bare ?? "")?.[1];
  for (let at = to - 1; quoted && at >= from; at--) if (lines[at]?.bare.startsWith(`$ ${quoted}`)) return at + 1;
  return from;
}

/** The commands that failed, in order. A log that names none is one step, up to its cleanup. */
export function failedSteps(lines: readonly Line[]): Step[] {
  const steps: Step[] = [];
  let from = 0;
  for (const [at, line] of lines.entries()) {
    if (BEGUN.test(line.text)) from = at + 1;
    else if (endsStep(line)) {
      steps.push({ from: typedAt(lines, from, at), to: at });
      from = at + 1;
    }
  }
  if (steps.length > 0) return steps;
  // An action that fails by itself leaves only its annotation.
  const annotated = lines.findLastIndex(({ bare }) => bare.startsWith("##[error]"));
  if (annotated >= 0)
    return [{ from: lines.findLastIndex(({ bare }, at) => at < annotated && BEGUN.test(bare)) + 1, to: annotated + 1 }];
  const cleanup = lines.findIndex(({ bare }) => CLEANUP.test(bare));
  const to = cleanup > 0 ? cleanup : lines.length;
  // Travis names no command that ends the shell, nor a deployment; either follows the last one that passed.
  const passed = lines.findLastIndex(({ text }, at) => at < to - 1 && PASSED.test(text));
  return [{ from: passed + 1, to }];
}

export function endsStep(line: Line | undefined): boolean {
  return line !== undefined && FAILED.test(line.text);
}
