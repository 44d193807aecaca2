import { ANY } from "./mask.ts";

/** A shape's words, with `ANY` for each value. */
type Template = string[];

/** So many different words in one place, with all else equal, are values rather than wording. */
const MANY = 4;
/** Longer messages are compared by their start, which keeps the work linear. */
const MOST_WORDS = 60;
const ROUNDS = 3;

const CODE = /[！-～]+/g;
const DOTTED_NAME = /(?<![\w.-])[\w-]+(?:(?:\.[\w-]+){2,}|\.(?:com|net|org|edu|io|local|internal)\b)/g;
const NAMES_EVENT = /(?:Exception|Error|\.[A-Z]+_[A-Z_]+)$/;
const ASSIGNED = /(\w ?= ?)[^\s,;()[\]{}=]+(?![^\s,;()[\]{}]*=)/g;
const NAMED_THING = /^(?:user|username|account|host|interface|device|project|branch|queue|table|named?)$/i;
const LITERAL = /\b(?:true|false|null|nil|(?<=: ?)none)\b/gi;
const WORD = /(?:https?|file):\S*|[\p{L}_$][\p{L}\p{N}_$./-]*|[§=]/gu;

function templateOf(shape: string): Template {
  const loose = shape
    .slice(0, MOST_WORDS * 20)
    .replace(CODE, ANY)
    .replace(DOTTED_NAME, (name) => (NAMES_EVENT.test(name) ? name : ANY))
    .replace(ASSIGNED, `$1${ANY}`)
    .replace(LITERAL, ANY);
  const words = (loose.match(WORD) ?? []).map((word) => (word.includes(":") ? ANY : word));
  return collapsed(words.filter((word) => word !== "=")).slice(0, MOST_WORDS);
}

function collapsed(words: Template): Template {
  const single = words.filter((word, at) => word !== ANY || words[at - 1] !== ANY);
  // A list is the same message at any length: "ok § ok § ok §" is "ok §".
  const kept: Template = [];
  for (const word of single) {
    if (word === ANY && kept.at(-2) === ANY && kept.at(-1) === kept.at(-3)) kept.pop();
    else kept.push(word);
  }
  return kept;
}

/** Whether the words seen in one place of otherwise equal messages are values. */
function areValues(words: ReadonlySet<string>, template: Template, at: number, names: ReadonlySet<string>): boolean {
  const fixed = template.filter((word, index) => index !== at && word !== ANY).length;
  if (fixed < 2) return false;
  if (words.has(ANY) || [...words].every((word) => names.has(word))) return true;
  // A message's first word is its verb, and constants such as REMOTE_LAUNCH each name an event.
  if (at === 0 || [...words].every((word) => /^[A-Z]/.test(word))) return words.size >= 3 * MANY;
  if ([...words].filter((word) => /(?:ed|ing)$/.test(word)).length * 2 >= words.size) return false;
  return NAMED_THING.test(template[at - 1] ?? "") || words.size >= (fixed > 4 ? MANY - 1 : MANY);
}

/** Masks, in all templates at once, each place that holds values. At once, so that their order cannot matter. */
function generalised(templates: readonly Template[]): Template[] {
  const ids = new Map<string, number>();
  const idOf = (key: string) => ids.get(key) ?? ids.set(key, ids.size + 1).size;
  const seen = new Map<number, Set<string>>();
  const places = templates.map((template) => {
    // What stands before and after each word is numbered word by word, so a place costs the same in a long message.
    const before = [0];
    const after = [0];
    for (const [at, word] of template.entries()) {
      before.push(idOf(`${before[at]} ${word}`));
      after.push(idOf(`${after[at]} ${template[template.length - 1 - at]}`));
    }
    return template.map((word, at) => {
      const place = (before[at] ?? 0) * 2 ** 26 + (after[template.length - 1 - at] ?? 0);
      const words = seen.get(place) ?? new Set();
      seen.set(place, words.add(word));
      return words;
    });
  });
  const judgedWith = (names: ReadonlySet<string>) => {
    const judged = new Map<Set<string>, boolean>();
    for (const [index, template] of templates.entries()) {
      for (const [at, words] of (places[index] ?? []).entries())
        if (words.size > 1 && !judged.has(words)) judged.set(words, areValues(words, template, at, names));
    }
    return judged;
  };
  // A rare message shows too few words to judge by, but the same names stand in the common ones.
  const common = [...judgedWith(new Set())].filter(([words, values]) => values && words.size >= MANY);
  const judged = judgedWith(new Set(common.flatMap(([words]) => [...words])));
  return templates.map((template, index) =>
    collapsed(
      template.map((word, at) => {
        const words = places[index]?.[at];
        return words && judged.get(words) ? ANY : word;
      }),
    ),
  );
}

/** The family of each shape: its words with `ANY` for those that vary among `shapes`, in whatever order they come. */
export function familiesOf(shapes: Iterable<string>): Map<string, string> {
  const families = new Map([...new Set(shapes)].map((shape) => [shape, templateOf(shape).join(" ")]));
  for (let round = 0; round < ROUNDS; round++) {
    const distinct = [...new Set(families.values())];
    const wider = generalised(distinct.map((family) => family.split(" "))).map((words) => words.join(" "));
    if (wider.every((family, index) => family === distinct[index])) break;
    const renamed = new Map(distinct.map((family, index) => [family, wider[index] ?? family]));
    for (const [shape, family] of families) families.set(shape, renamed.get(family) ?? family);
  }
  return families;
}
