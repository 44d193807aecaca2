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
    `(?:status|code|exit(?:ed|failure)?|errno|signal|\\brc|curl|websocket: close|sqlstate|hresult|http(?:/[\\d.]{1,3}"?)?)${SEPARATOR}${CODE_NUMBER}`,
    `(?:error|\\berr|returned|answered|respon(?:se|ded)|failed with)${SEPARATOR}${CODE_NUMBER}(?! (?!from|on|in|at|for|wh|after|during)[a-z]| ---)`,
    `\\b[45]\\d\\d(?<![.:#/-]...)(?=[ :(-]{1,3}(?:${REASON_PHRASE}))`,
    `\\b[45]\\d\\d(?<=\\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \\S{1,200} (?:[-=]> )?...)(?![\\w.]| (?:${UNITS})\\b)`,
    "(?:(?<!expected[^:]{1,20})\\bgot|received|failed:?|\\w:) \\(?(?:40\\d|41\\d|42\\d|50[0-4]|52\\d)(?<!(?:id|pid|len|size|line|port|count|bytes|length|time|ms): ...)(?=\\)?(?:$|[.:;] | from| [[{]))",
  ].join("|"),
  "gi",
);

/** Where test runners put the name of a failed test. The rest of such a line is masked like any other. */
const FAILED_TEST =
  /^[ \t]{0,20}(?:[●✕]|not ok \d+|rspec \S+ #|\[ +FAILED +\]|FAIL(?::(?= test)| in| +\S+ >)|# +Failed test|\d+\) test) \(?[^:(\n]{1,200}|^(?:test|----|FAILED|\d+\)) \S{1,200}::[^\s[]{1,200}|^[^:\n]{1,300} (?:\*\*\* )?FAILED(?<=(?: > .*|\*\*\* |^test .*)FAILED)/gm;
const ANY_TEST = /FAIL|[●✕]|not ok|rspec |Failed test|\) test |::/;
/** In a test's name, a word such as "parses_utf16" that is no id, path or file, and a status, as in "returns 404". */
const IN_NAME = new RegExp(
  `(?<![\\w./\\\\-])(?![\\w.]*(?:\\d{4}|(?=[a-f]{0,5}\\d)[\\da-f]{6}|[/-]|\\.(?:${EXTENSIONS})\\b))[A-Za-z_][\\w.]*|(?<=\\b(?:returns?|responds?|handles?|with|on|an?) )[2-5][0-2]\\d(?=$| (?:when|if|for|on|FAILED)\\b| $)`,
  "g",
);

/** Levelling these first is cheap, and makes most occurrences of a failure one text, whose masking is remembered. */
const PLAIN_NUMBER = /\b(?:\d(?<!(?:ORA|utf|UTF|sha)-.)\w*|[a-f]{1,8}\d[\da-f]{4,}\b)/g;

const QUOTED = /["'“‘](?<![\w"'\\].)(?:(?<=")[^"]{0,200}"|(?<=')[^']{0,200}'|(?<=[“‘])[^“”‘’]{0,200}[”’])(?!\w)/g;
/** After these a quotation names the failure, and is no mere value. */
const NAMES_BEFORE =
  /(?:test|case|spec|scenario|suite|fail\w*|error|err|exception|message|msg|reason|cause|detail|code|type|status|signal|errno|module|named|package|crate|gem|property|reading|attribute|method|function|symbol|identifier|variable|member|class|column|relation|table|constraint|command|hook|task|target|step|job|check|option|argument|resolve|import|\bat|find name)\\?["']?[ :=(]{0,3}$|(?<!user|id|name|path|file|directory|host|branch|title)\b: $|^\W*$/i;
/** After these a word with a digit is a name in the code, such as "boto3", and no id. */
const CODE_BEFORE = /(?:module(?: named)?|package|crate|gem|property|reading|attribute|method|function|symbol) $/i;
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

const IN_WORD = "\\wÀ-ԯ.~@+$%/\\\\§-";
/** A word that may be volatile: an address, one with a digit or a slash, long hex, a file's name, a host with a port. */
const SUSPECT = new RegExp(
  `(?<![${IN_WORD}])(?:[\\da-fA-F]{1,4}(?:(?:::?[\\da-fA-F]{1,4}){3,}|(?<=\\d)::[\\da-fA-F:]{1,19})(?![\\w.])|[A-Za-zÀ-ԯ_.~@+$%§-]*(?:[\\d/]|\\\\(?=\\w))[${IN_WORD}]*|[a-f]{7,}\\b|[\\w-]+(?:\\.[\\w-]+)*\\.(?:(?:${EXTENSIONS})(?![\\w(]|\\.\\w)|[a-z]+(?=:\\d|\\(\\d+,))|localhost|\\w+-(?=\\[\\d)|~)`,
  "g",
);
const TEST_NAME = /^(?:[\w$]+\.)*(?:Test[A-Z_\d]|test[A-Z_\d]|\w+Tests?\b)[\w./$-]*$/;
const TEST_FILE = /[._](?:test|spec)\.|^(?:t|tests?)\/[A-Za-z_/.-]+$/;
const STABLE =
  /^(?:(?!(?:src|lib|tmp|bin|build|dist|docs|tests?|origin|feature|fix)\/)[A-Za-z_]+\/[A-Za-z_]+|(?:[A-Z]{1,4}|ORA-|SQLSTATE)\d{3,5}|(?:ERR|E)_[A-Z\d_]+|[\w.$]*[a-z\d](?:Exception|Error)|(?:[Uu][Tt][Ff]-?|sha-?|md|x|ipv|u?int|float|base|[iuf])(?:4|5|6|8|16|32|64|128|256|509|512)|s3|ec2|k8s|e2e)\.*$/;
const HEX = /^[\da-f]+$/i;

const DATE_WORDS = new RegExp(`\\b(?:(?:${CALENDAR})[ ,.-]{1,3}){1,2}§`, "g");
/** Masks that follow each other, with their units and the marks between, are one value: a time, an address, a list. */
const RUN = new RegExp(`§(?:[ :,;=#|*-]{0,4}§|(?: |(?=µ))(?:${UNITS})\\b(?!=)|\\(§\\))+`, "gi");

/** Full-width digits pass the later masks untouched. */
function widen(number: string): string {
  return number.replace(/./g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));
}

function protectCode(code: string): string {
  return code.replace(/\/[\d.]+/, "").replace(/-?\d\w*$/, widen);
}

function protectTestNames(text: string): string {
  if (!ANY_TEST.test(text)) return text;
  return text.replace(FAILED_TEST, (name) => name.replace(IN_NAME, (word) => word.replace(/\d+/g, widen)));
}

function maskQuoted(quoted: string, at: number, text: string): string {
  const before = text.slice(Math.max(0, at - 16), at);
  if (CODE_BEFORE.test(before) && /^.[a-z_]+\d{1,2}[a-z_]*.$/i.test(quoted)) return quoted.replace(/\d+/, widen);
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
  if (TEST_FILE.test(word) && /FAIL:? $/.test(text.slice(Math.max(0, at - 6), at)))
    return word.split(/[\\/]/).at(-1) ?? ANY;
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
  const line = protectTestNames(withoutFrames(redacted)).replace(/\s{2,}|[^\S ]|\.{3,}(?![/\\])/g, " ");
  return maskValues(line.replace(CODES, protectCode).replace(PLAIN_NUMBER, "0"));
}
