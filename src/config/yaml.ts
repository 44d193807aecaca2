import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { InputError, messageOf } from "../input/error.ts";

const MOST_CHARACTERS = 1_000_000;
const MOST_NESTING = 32;

/** Reads a configuration file, or throws an error that names the file, the line and the setting. */
export function parseYaml<S extends z.ZodType>(text: string, schema: S, file: string): z.infer<S> {
  if (text.length > MOST_CHARACTERS)
    throw new InputError(`${file} is over the limit of ${MOST_CHARACTERS} characters.`);
  if (nesting(text) > MOST_NESTING)
    throw new InputError(`${file} nests deeper than the limit of ${MOST_NESTING} levels.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
  const place = (offset: number) => `${file}, line ${lineCounter.linePos(offset).line}`;
  const [broken] = document.errors;
  if (broken) throw new InputError(`${place(broken.pos[0])} is not valid YAML: ${broken.message}.`);

  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw new InputError(`${file} is not valid YAML: ${messageOf(error)}.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  const offsetOf = (path: PropertyKey[]): number => {
    const parent = document.getIn(path.slice(0, -1), true);
    const key = isMap(parent) && parent.items.find((pair) => isScalar(pair.key) && pair.key.value === path.at(-1))?.key;
    const node = key || document.getIn(path, true);
    return (isNode(node) ? node.range?.[0] : undefined) ?? (path.length ? offsetOf(path.slice(0, -1)) : 0);
  };
  const problems = parsed.error.issues.slice(0, 5).map((issue) => {
    const stray = issue.code === "unrecognized_keys";
    const path = stray ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const problem = stray ? "there is no such setting" : issue.message.replace(/^Invalid \w+: /, "");
    return `${place(offsetOf(path))}: ${path.join(".") || "the file"}: ${problem}.`;
  });
  throw new InputError(`${problems.join(" ")} See docs/configuration.md.`);
}

/** An upper bound, taken before parsing because the parser recurses: open brackets, or indentation steps and dashes. */
function nesting(text: string): number {
  let deepest = 0;
  let brackets = 0;
  const indents: number[] = [];
  for (const line of text.split("\n")) {
    const indent = line.search(/\S/);
    if (indent < 0 || line[indent] === "#") continue;
    while ((indents.at(-1) ?? -1) >= indent) indents.pop();
    indents.push(indent);
    const level = indents.length + (/^[\s?-]*/.exec(line)?.[0].replace(/\s/g, "").length ?? 0);
    for (const [bracket] of line.matchAll(/[[\]{}]/g)) {
      brackets = "[{".includes(bracket) ? brackets + 1 : Math.max(0, brackets - 1);
      deepest = Math.max(deepest, level + brackets);
    }
    deepest = Math.max(deepest, level);
  }
  return deepest;
}
