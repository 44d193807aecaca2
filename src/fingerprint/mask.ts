import { withoutFrames } from "./frames.ts";
import { remembering } from "./remember.ts";

/** Stands for whatever differs between two occurrences of one failure. */
export const ANY = "§";

const REASON_PHRASE =
  "Bad (?:Request|Gateway|credentials)|Unauthori[sz]ed|Payment Required|Forbidden|Not (?:Found|Acceptable|Implemented)|Method Not|Request (?:Time|Entity)|Conflict|Gone|Precondition|Payload Too|Unprocessable|Validation Failed|Too Many|API rate|Internal Server|Service (?:Temporarily )?Unavailable|Gateway Time|Overloaded|(?:Client |Server )?Error\\b|status\\b|response\\b";
const UNITS =
  "[kmgtp]i?b|bytes?|b|[nuµm]?s|(?:milli|micro|nano)?sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|[hm]|days?|weeks?|[ap]m|utc|gmt|[ecmp][sd]t|ces?t|z";
const CALENDAR =
  "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?";
const EXTENSIONS =
  "json|ya?ml|toml|xml|txt|log|lock|csv|md|conf|cfg|ini|sql|db|sock|tmp|zip|gz|tgz|tar|jar|png|jpg|pdf|html|css|[cm]?[jt]sx?|py|rb|go|rs|java|cpp|php|sh";

const CODE_NUMBER = `(?:0x[\\da-f]{1,8}|-?\\d{1,5}|\\d\\d[A-Z]\\d\\d|-?[1-4]\\d{9})(?![\\w/%-]|[.:,]\\d| (?:${UNITS})\\b)`;
const SEPARATOR = `(?: with| was| of| is| value)?\\\\?["']?[ :=(#[_]{1,3}["']?`;

/** Numbers that say which failure it is. After the vaguer words, a number that counts something is none. */
const CODES = new RegExp(
  [
    `(?:status|code|exit(?:ed)?|errno|signal|\\brc|sqlstate|hresult|http(?:/[\\d.]{1,3}"?)?)${SEPARATOR}${CODE_NUMBER}`,
    `(?:error|\\berr|returned|respon(?:se|ded)|failed with)${SEPARATOR}${CODE_NUMBER}(?! (?!from|on|in|at|for|wh|after|during)[a-z]| ---)`,
    `\\b[45]\\d\\d(?<![.:#/-]...)(?=[ :(-]{1,3}(?:${REASON_PHRASE}))`,
    "(?:(?<!expected[^:]{1,20})\\bgot|received|failed:?|\\w:) \\(?(?:40\\d|41\\d|42\\d|50[0-4]|52\\d)(?<!(?:id|pid|len|size|line|port|count|bytes|length|time|ms): ...)(?=\\)?(?:$|[.:;] | from| [[{]))",
  ].join("|"),
  "gi",
);

/** Levelling these first is cheap, and makes most occurrences of a failure one text, whose masking is remembered. */
const PLAIN_NUMBER = /\b(?:\d(?<!(?:ORA|utf|UTF|sha)-.)\w*|[a-f]{1,8}\d[\da-f]{4,}\b)/g;

const QUOTED = /["'“‘](?<![\w"'\\].)(?:(?<=")[^"]{0,200}"|(?<=')[^']{0,200}'|(?<=[“‘])[^“”‘’]{0,200}[”’])(?!\w)/g;
/** After these a quotation names the failure, and is no mere value. */
const NAMES_BEFORE =
  /(?:test|case|spec|scenario|suite|fail\w*|error|err|exception|message|msg|reason|cause|detail|code|type|status|signal|errno|module|named|package|crate|gem|property|reading|attribute|method|function|symbol|identifier|variable|member|class|column|relation|table|constraint|command|hook|task|target|step|job|check|option|argument|resolve|import|\bat|find name)\\?["']?[ :=(]{0,3}$|(?<!user|id|name|path|file|host|branch|title)\b: $|^\W*$/i;
const NAMES_AFTER = /^(?::\S|: ["{[\d]| (?:is not (?:defined|a )|undeclared|was not declared|object|has no))/;
const NAMES_WITHIN = /^.(?:E[A-Z]{3,}|SIG[A-Z]+|Test\w+|test_\w+).$|^.[A-Z]{3,7} \//;
/** A sentence in quotes is a message, unless it is somebody's title or name. */
const SENTENCE = /\S \S+ \S+ \S/;
const TITLED = /(?:user|issue|title|item|name|file|branch|request)["']?[ :=]{1,2}$/i;

const URL = /:\/\/(?<=[a-z]...)(?:§@)?([\w.-]*)[^\s"'<>),]*/gi;
const WINDOWS_PATH =
  /(?:\b[A-Za-z]:|~|(?<![\w\\])\\)\\{1,2}(?:[^\s\\/:"'<>|]{1,80}(?: [^\s\\/:"'<>|]{1,40}){0,3}\\{1,2})*[^\s:"'<>|,;)]*/g;
const NAMED_VALUE =
  /((?:\b|_)(?:id|uuid|host|hostname|user|username|branch|ref|sha|pod|path|dir|file)(?:=|: (?=[\w-]+(?:$|[,;)]))|(?<=branch) (?=\w+[/-])))[^\s,;:)\]}]+/gi;

const IN_WORD = "\\w.~@+$%/\\\\§-";
/** A word that may be volatile: an address, one with a digit or a slash, long hex, a file's name, a host with a port. */
const SUSPECT = new RegExp(
  `(?<![${IN_WORD}])(?:[\\da-fA-F]{1,4}(?:::?[\\da-fA-F]{1,4}){3,}(?![\\w.])|[A-Za-z_.~@+$%§-]*(?:[\\d/]|\\\\(?=\\w))[${IN_WORD}]*|[a-f]{7,}\\b|[\\w-]+(?:\\.[\\w-]+)*\\.(?:(?:${EXTENSIONS})(?![\\w(]|\\.\\w)|[a-z]+(?=:\\d|\\(\\d+,))|localhost|\\w+-(?=\\[\\d)|~)`,
  "g",
);
const TEST_NAME = /^(?:[\w$]+\.)*(?:Test[A-Z_\d]|test[A-Z_\d]|\w+Tests?\b)[\w./$-]*$/;
const STABLE =
  /^(?:(?!(?:src|lib|tmp|bin|build|dist|docs|tests?|origin|feature|fix)\/)[A-Za-z_]+\/[A-Za-z_]+|(?:[A-Z]{1,4}|ORA-|SQLSTATE)\d{3,5}|(?:ERR|E)_[A-Z\d_]+|[\w.$]*[a-z\d](?:Exception|Error)|(?:[Uu][Tt][Ff]-?|sha-?|md|x|ipv|u?int|float|base|[iuf])(?:4|5|6|8|16|32|64|128|256|509|512)|s3|ec2|k8s|e2e)\.*$/;
const HEX = /^[\da-f]+$/i;

const DATE_WORDS = new RegExp(`\\b(?:(?:${CALENDAR})[ ,.-]{1,3}){1,2}§`, "g");
/** Masks that follow each other, with their units and the marks between, are one value: a time, an address, a list. */
const RUN = new RegExp(`§(?:[ :,;=#|*-]{0,4}§|(?: |(?=µ))(?:${UNITS})\\b(?!=)|\\(§\\))+`, "gi");

/** Full-width digits pass the later masks untouched. */
function protect(code: string): string {
  const widen = (char: string) => String.fromCharCode(char.charCodeAt(0) + 0xfee0);
  return code.replace(/\/[\d.]+/, "").replace(/-?\d\w*$/, (number) => number.replace(/./g, widen));
}

function maskQuoted(quoted: string, at: number, text: string): string {
  const before = text.slice(Math.max(0, at - 16), at);
  const names =
    NAMES_WITHIN.test(quoted) ||
    NAMES_AFTER.test(text.slice(at + quoted.length, at + quoted.length + 20)) ||
    NAMES_BEFORE.test(before) ||
    (SENTENCE.test(quoted) && !TITLED.test(before));
  return names ? `"${quoted.slice(1, -1)}"` : ANY;
}

function maskWord(word: string, at: number, text: string): string {
  if (word.charCodeAt(0) < 65 || word.length > 200) return ANY;
  if (STABLE.test(word)) return (word.length > 6 && HEX.test(word)) || text[at + word.length] === "#" ? ANY : word;
  if (word.includes("est") && TEST_NAME.test(word) && !/\.[a-z]{1,4}$/.test(word))
    return word.replace(/[\da-f]{6,}|\d{4,}/g, (id) => (/\d/.test(id) ? ANY : id));
  // A runner that reports by file has no other name for the test.
  if (text.startsWith("FAIL", at - 5) && /[._](?:test|spec)\./.test(word)) return word.split(/[\\/]/).at(-1) ?? ANY;
  return ANY;
}

const maskValues = remembering((levelled) => {
  let text = levelled.replace(/\[(?:redacted|email)\]/g, ANY).replace(QUOTED, maskQuoted);
  if (text.includes("://")) text = text.replace(URL, ":$1");
  if (text.includes("\\")) text = text.replace(WINDOWS_PATH, ANY);
  return text
    .replace(NAMED_VALUE, `$1${ANY}`)
    .replace(SUSPECT, maskWord)
    .replace(DATE_WORDS, ANY)
    .replace(RUN, ANY)
    .trim();
});

/** What stays of a redacted message once ids, times, paths, sizes and quoted values are masked. */
export function mask(redacted: string): string {
  const line = withoutFrames(redacted).replace(/\s{2,}|[^\S ]|\.{3,}(?![/\\])/g, " ");
  return maskValues(line.replace(CODES, protect).replace(PLAIN_NUMBER, "0"));
}
