import { withoutFrames } from "./frames.ts";

/** Stands for whatever differs between two occurrences of one failure. */
export const ANY = "§";

const REASON_PHRASE =
  "Bad (?:Request|Gateway|credentials)|Unauthori[sz]ed|Payment Required|Forbidden|Not (?:Found|Acceptable|Implemented|Modified)|Method Not|Request (?:Time|Entity)|Conflict|Gone|Precondition|Payload Too|Unprocessable|Too Many|Internal Server|Service (?:Temporarily )?Unavailable|Gateway Time|(?:Client |Server )?Error\\b|status\\b|response\\b";
const UNITS =
  "[kmgtp]i?b(?:/s)?|bytes?|b|[nuµm]?s|(?:milli|micro|nano)?sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|[hm]|days?|weeks?|[ap]m|utc|gmt|[ecmp][sd]t|ces?t|z";
const CALENDAR =
  "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?";

/** Numbers that say which failure it is. */
const CODES = new RegExp(
  [
    `(?:status|code|exit(?:ed)?|errno|signal|error|\\berr|\\brc|returned|sqlstate|hresult|http(?:/[\\d.]{1,3})?|respon(?:se|ded)|failed with)(?: with| was| of| is| value)?["']?[ :=(#[]{1,3}["']?(?:0x[\\da-f]{1,8}|-?\\d{1,5}|\\d\\d[A-Z]\\d\\d|-?[1-4]\\d{9})(?![\\w/%-]|[.:,]\\d| (?:${UNITS})\\b)`,
    `\\b[45]\\d\\d(?=[ :(-]{1,3}(?:${REASON_PHRASE}))`,
    "(?:\\bgot|received|error \\w{1,20}:|failed:?) \\(?[45][0-3]\\d(?=\\)?(?:$|[.,:;] | from))",
  ].join("|"),
  "gi",
);

const QUOTED = /(?<![\w"'\\])(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|“[^“”\n]{0,200}”|‘[^‘’\n]{0,200}’)(?!\w)/g;
/** After these a quotation names the failure, and is no mere value. */
const NAMES_BEFORE =
  /(?:test|case|spec|scenario|suite|fail\w*|error|err|exception|message|msg|reason|cause|detail|code|type|status|signal|errno|module|named|package|crate|gem|property|reading|attribute|method|function|symbol|identifier|variable|member|class|column|relation|table|constraint|command|hook|task|target|step|job|check|option|argument|resolve|import|at)\\?["']?[ :=(]{0,3}$|\w: $|^\W*$/i;
const NAMES_AFTER = /^(?::\S|: ["{[\d]| (?:is not (?:defined|a )|undeclared|was not declared|object|failed|has no))/;
const NAMES_WITHIN = /^.(?:E[A-Z]{3,}|SIG[A-Z]+|Test\w+|test_\w+).$|\S \S+ \S+ \S|^.[A-Z]{3,7} \//;

const URL = /(?<![a-z])[a-z]{2,12}:\/\/(?:§@)?([\w.-]*)[^\s"'<>),]*/gi;
const WINDOWS_PATH =
  /(?:\b[A-Za-z]:|~|(?<![\w\\])\\)\\{1,2}(?:[^\s\\/:"'<>|]{1,80}(?: [^\s\\/:"'<>|]{1,40}){0,3}\\{1,2})*[^\s:"'<>|,;)]*/g;
const NAMED_VALUE =
  /((?:\b|_)(?:id|uuid|host|hostname|user|username|branch|ref|sha|pod|path|dir|file)(?:=|: (?=[\w-]+(?:$|[,;)]))))[^\s,;)\]}]+/gi;

/** A word that may be volatile: it has a digit or a slash, is long hex, or is a file with a line number. */
const SUSPECT =
  /(?<![\w.~@+$%/\\§-])(?:[A-Za-z_.~@+$%§-]*[\d/\\][\w.~@+$%/\\§-]*|[a-f]{7,}\b|[\w.-]+\.[a-z]{1,5}(?=[:(]\d)|~)/g;
const TEST_NAME = /^(?:[\w$]+\.)*(?:Test[A-Z_\d]|test[A-Z_\d]|\w+Tests?\b)[\w./$-]*$/;
const STABLE =
  /^(?:[A-Za-z_-]+\/[A-Za-z_-]+|(?:[A-Z]{1,4}|ORA-|SQLSTATE)\d{3,5}|[\w.$]*[a-z\d](?:Exception|Error)|(?:utf-?|sha-?|md|x|ipv|u?int|float|base|[iuf])(?:4|5|6|8|16|32|64|256|509|512)|s3|ec2|k8s|e2e)\.*$/;
const HEX = /^[\da-f]+$/i;

const DATE_WORDS = new RegExp(`\\b(?:(?:${CALENDAR})[ ,.-]{1,3}){1,2}§`, "g");
/** Masks that follow each other, with their units and the marks between, are one value: a time, an address, a list. */
const RUN = new RegExp(`§(?:[ :,;=#|*§-]{0,4}§| (?:${UNITS})\\b(?!=)|\\(§(?:,§)?\\))*`, "gi");

/** Full-width digits pass the later masks untouched. */
function protect(code: string): string {
  return code
    .replace(/\/[\d.]+/, "")
    .replace(/0x\w+|-?\d\w*/i, (number) =>
      number.replace(/./g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0)),
    );
}

function maskQuoted(quoted: string, at: number, text: string): string {
  const end = at + quoted.length;
  const names =
    NAMES_WITHIN.test(quoted) ||
    NAMES_AFTER.test(text.slice(end, end + 20)) ||
    NAMES_BEFORE.test(text.slice(Math.max(0, at - 16), at));
  return names ? `"${quoted.slice(1, -1)}"` : ANY;
}

function maskWord(word: string, at: number, text: string): string {
  if (word.charCodeAt(0) < 65 && word[0] !== "/" && word[0] !== ".") return ANY;
  if (word.length > 200) return ANY;
  if (STABLE.test(word)) return word.length > 6 && HEX.test(word) ? ANY : word;
  if (TEST_NAME.test(word) && !/\.[a-z]{1,5}$/.test(word)) return word.replace(/[\da-f]*\d[\da-f]{5,}|\d{4,}/g, ANY);
  // A runner that reports by file has no other name for the test.
  if (text.startsWith("FAIL", at - 5) && /[._](?:test|spec)\./.test(word)) return word.split(/[\\/]/).at(-1) ?? ANY;
  return ANY;
}

/** What stays of a redacted message once ids, times, paths, sizes and quoted values are masked. */
export function mask(redacted: string): string {
  let text = withoutFrames(redacted).replace(/\s{2,}|[^\S ]/g, " ");
  if (text.includes("[")) text = text.replace(/\[(?:redacted|email)\]/g, ANY);
  text = text.replace(CODES, protect).replace(QUOTED, maskQuoted);
  if (text.includes("://")) text = text.replace(URL, "url:$1");
  if (text.includes("\\")) text = text.replace(WINDOWS_PATH, ANY);
  return text
    .replace(NAMED_VALUE, `$1${ANY}`)
    .replace(SUSPECT, maskWord)
    .replace(DATE_WORDS, ANY)
    .replace(RUN, ANY)
    .trim();
}
