import { messageOf } from "../../input/error.ts";
import { badLine, LONGEST_ROW, linesIn, type Parser } from "./text.ts";

const DEEPEST = 64;
const [QUOTE, BACKSLASH, NEWLINE, COMMA, COLON] = [34, 92, 10, 44, 58];

/** Is told each value, and may ask for an array's or object's members instead by returning "enter". */
export type Visitor = {
  value: (value: unknown, line: number, key: string | null) => "enter" | undefined;
  /** An array or object that is entered unread, as one that is too long to hold must be. */
  unseen: (line: number, key: string | null, oversized: boolean) => void;
  leave: () => void;
};

type Open = { closer: string; line: number; wants: "first" | "next" | "colon" | "value" | "comma"; key: string | null };

/**
 * Splits a stream of JSON documents into values that fit in memory. It only finds where a value ends: `JSON.parse`
 * reads it, several times faster than a streaming parser would.
 */
export function jsonValues(file: string, visitor: Visitor): Parser {
  const opened: Open[] = [];
  let [text, at, line] = ["", 0, 1];
  let flat = true;
  const invalid = (why: string, where = line) =>
    badLine(file, where, `this is not valid JSON (${why}). Correct it, or export the file again.`);

  /** Just past the value that begins at `at`; -1 if the text ends first. */
  function endOfValue(): number {
    const [source, length] = [text, text.length];
    let depth = 0;
    for (let index = at; index < length; index++) {
      const code = source.charCodeAt(index);
      if (code === QUOTE) {
        for (index++; index < length; index++) {
          const inner = source.charCodeAt(index);
          if (inner === QUOTE) break;
          if (inner === BACKSLASH) index++;
          else if (inner === NEWLINE) throw invalid("a string is not closed", line + linesIn(source, at, index));
        }
        if (depth === 0 && index < length) return index + 1;
      } else if ((code | 32) === 123) {
        if (++depth + opened.length > DEEPEST) throw badLine(file, line, TOO_DEEP);
      } else if ((code | 32) === 125) {
        if (--depth <= 0) return depth === 0 ? index + 1 : index;
      } else if (depth === 0 && (code <= 32 || code === COMMA || code === COLON)) return index;
    }
    return -1;
  }

  function parsed(end: number): unknown {
    try {
      return JSON.parse(text.slice(at, end));
    } catch (error) {
      const [, why = "", position = 0] = /^(.*?)(?:,| in JSON at position (\d+)|$)/s.exec(messageOf(error)) ?? [];
      throw invalid(why, line + linesIn(text, at, at + Number(position)));
    }
  }

  /** Most rows nest nothing, and so end at their first brace. After one wrong guess, every end is searched for. */
  function flatObject(): { value: unknown; end: number } | null {
    const end = flat && text[at] === "{" ? text.indexOf("}", at) + 1 : 0;
    if (end === 0 || end - at > LONGEST_ROW) return null;
    try {
      return { value: JSON.parse(text.slice(at, end)), end };
    } catch {
      flat = false;
      return null;
    }
  }

  function enter(): void {
    flat = true;
    opened.push({ closer: text[at++] === "[" ? "]" : "}", line, wants: "first", key: null });
  }

  /** Reads the key or value at `at`; false if more text is needed. */
  function member(parent: Open | undefined): boolean {
    const isKey = parent?.closer === "}" && parent.wants !== "value";
    if (isKey && text[at] !== '"')
      throw invalid(`the object that begins on line ${parent.line} lacks a name or its end`);
    const guessed = flatObject();
    const end = guessed?.end ?? endOfValue();
    if (end === at) throw invalid(`"${text[at]}" stands where a value should`);
    if ((end < 0 ? text.length : end) - at > LONGEST_ROW) {
      if (text[at] !== "[" && text[at] !== "{") throw badLine(file, line, TOO_LONG);
      visitor.unseen(line, parent?.key ?? null, true);
      enter();
    } else if (end < 0) return false;
    else if (!parent && text[at] === "[" && /^\[\s*\{/.test(text.slice(at, end))) {
      // A list of rows is read row by row, so that a fault is told with its own line.
      visitor.unseen(line, null, false);
      enter();
    } else {
      const value = guessed?.value ?? parsed(end);
      if (isKey) parent.key = String(value);
      if (!isKey && visitor.value(value, line, parent?.key ?? null) === "enter") enter();
      else {
        // A copy, or the search for a line break would run to the end of a file that has none.
        line += linesIn(text.slice(at, end));
        at = end;
      }
    }
    if (parent) parent.wants = isKey ? "colon" : "comma";
    return true;
  }

  function advance(): void {
    while (at < text.length) {
      const [parent, next] = [opened.at(-1), text[at]];
      if (next === "\n") line++;
      else if (next === " " || next === "\t") {
        // Between tokens.
      } else if (!parent && (next === "#" || next === "/" || next === "`")) {
        // A comment or a code fence between documents.
        const end = text.indexOf("\n", at);
        if (end < 0 && text.length - at > LONGEST_ROW) throw badLine(file, line, TOO_LONG);
        if (end < 0) return;
        at = end - 1;
      } else if (parent && next === parent.closer && (parent.wants === "first" || parent.wants === "comma")) {
        opened.pop();
        visitor.leave();
      } else if (parent?.wants === "comma" && next === ",") parent.wants = "next";
      else if (parent?.wants === "colon" && next === ":") parent.wants = "value";
      else if (parent?.wants === "comma" || parent?.wants === "colon") throw invalid(`a ${parent.wants} is missing`);
      else if (member(parent)) continue;
      else return;
      at++;
    }
  }

  return {
    write(more) {
      text = text.slice(at) + more;
      at = 0;
      advance();
    },
    end() {
      if (opened.length === 0 && /^(?:$|#|\/\/|```)/.test(text.slice(at))) return null;
      if (opened.length === 0 && line > 1 && !text.includes("\n", at)) return line;
      throw invalid("the file ends before this value does", at < text.length ? line : opened.at(-1)?.line);
    },
  };
}

const TOO_DEEP = `values are nested beyond the limit of ${DEEPEST} levels. Export flatter rows.`;
export const TOO_LONG = "the row is longer than the limit of 1 MB. Export it without its long fields.";
