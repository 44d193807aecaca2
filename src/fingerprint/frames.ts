/** One frame of the JVM, .NET or V8, on its own line or flattened into one. Its group is the function. */
const AT_FRAME =
  /\sat (?:async |new )?(?:([\w$.<>/`[\]@-]{1,300})(?: \[as \w{1,80}\])?(?:\([^()\n]{0,300}\)(?: ~?\[[^\]\n]{0,200}\]| in [^\n]{1,300}?:line \d+)?| \((?:[^()\n]{1,300}:\d+|<anonymous>|native|index \d+)\))|[^\s()]{0,300}[a-z>]:\d+:\d+)|\s\.\.\. \d+ (?:more|common frames omitted)/g;
const PYTHON_FRAME = /\sFile "[^"\n]{1,400}", line \d+, in (\S{1,200})(?:\r?\n {4}[^\n]*)*/g;
const RUBY_FRAME = /\sfrom \S{1,400}:\d+:in [`']([^'\n]{1,200})'/g;
const GO_DUMP = /\sgoroutine \d+ \[[^\]\n]{1,80}\]:[\s\S]*/;
const GO_CALL = /\s(?!runtime[./]|testing\.|panic\()([\w./-]{1,200}\.(?:\(\*?\w{1,80}\)\.)?[\w.]{1,100})\(/;
const ANY_FRAME = /\sat \S+(?: \S+)? ?\(|:\d+:(?:\d|in )|", line \d|goroutine \d/;

/** Replaces each run of frames by the name in its first or last one. */
function fold(text: string, frame: RegExp, innermost: "first" | "last"): string {
  const kept: string[] = [];
  let end = 0;
  for (const found of text.matchAll(frame)) {
    const between = text.slice(end, found.index);
    const name = ` ${found[1]?.split("/").at(-1) ?? ""} `;
    if (kept.length === 0 || between.trim()) kept.push(between, name);
    else if (innermost === "last") kept[kept.length - 1] = name;
    end = found.index + found[0].length;
  }
  return kept.join("") + text.slice(end);
}

/**
 * Keeps of each stack trace only the function that threw. Its callers change with the route taken and with every
 * upgrade, while each message of a chain of causes stays.
 */
export function withoutFrames(text: string): string {
  if (!ANY_FRAME.test(text)) return text;
  const folded = fold(fold(fold(text, AT_FRAME, "first"), RUBY_FRAME, "first"), PYTHON_FRAME, "last");
  return folded.replace(GO_DUMP, (dump) => ` ${GO_CALL.exec(dump)?.[1]?.split("/").at(-1) ?? ""}`);
}
