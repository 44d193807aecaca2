import { layoutOf } from "../columns/roles.ts";
import type { Collector } from "./collector.ts";
import { jsonValues, TOO_LONG } from "./json-values.ts";
import { badLine, type Parser } from "./text.ts";

/** Fields beyond these are not looked at for a role. */
const MOST_FIELDS = 1000;

const LISTS = /^(?:data|rows|items|records|results|runs|jobs|attempts)$/i;

type Fields = Record<string, unknown>;

/** A list, page or index that is being read member by member. */
type Wrapper = { line: number; oversized: boolean; keys: string[]; rowsBefore: number };

/** Finds the rows in JSON: one per line, or in arrays, pages and objects keyed by id, however these are joined. */
export function jsonParser(file: string, into: Collector): Parser {
  const columns = new Map<string, number>();
  const wrappers: Wrapper[] = [];
  let rows = 0;
  let passedOver: Fields | undefined;
  let rowKeys: string[] = [];

  /** How many of the start and the outcome these fields give. */
  function rolesIn(keys: string[]): number {
    const { started, outcome } = layoutOf(keys, into.named);
    return Number(started !== undefined) + Number(outcome !== undefined);
  }

  function isRow(value: Fields): boolean {
    if (rowKeys.length > 0 && rowKeys.every((key) => value[key] !== undefined)) return true;
    if (Array.isArray(value) && value.some(isFields) && value.every(isFields)) return false;
    const keys = Object.keys(value);
    const { started, outcome } = layoutOf(keys, into.named);
    const [start, result] = [keys[started?.column ?? -1], keys[outcome?.column ?? -1]];
    if (start === undefined || result === undefined) return false;
    // An export's envelope may have a time and a status of its own.
    if (keys.some((key) => LISTS.test(key) && Array.isArray(value[key]) && holdsRows(value[key]))) return false;
    if (Array.isArray(value)) return true;
    // A position counts the fields of a row, not the members of an index.
    if (isFields(value[start]) && started?.path.length === 0) return false;
    rowKeys = [start, result];
    return true;
  }

  function holdsRows(value: unknown): boolean {
    return isFields(value) && Object.values(value).some((each) => isFields(each) && (isRow(each) || holdsRows(each)));
  }

  function add(row: Fields, line: number): void {
    const cells: unknown[] = [];
    const known = columns.size;
    for (const key in row) {
      if (!columns.has(key) && columns.size < MOST_FIELDS) columns.set(key, columns.size);
      cells[columns.get(key) ?? MOST_FIELDS] = row[key];
    }
    if (columns.size > known) into.name([...columns.keys()].map((key) => (Array.isArray(row) ? "" : key)));
    rows++;
    into.add(cells, line);
  }

  function enter(line: number, key: string | null, oversized: boolean): "enter" {
    noteKey(key);
    wrappers.push({ line, oversized, keys: [], rowsBefore: rows });
    return "enter";
  }

  function noteKey(key: string | null): void {
    const keys = wrappers.at(-1)?.keys;
    if (key !== null && keys && keys.length < MOST_FIELDS) keys.push(key);
  }

  const values = jsonValues(file, {
    value(value, line, key) {
      if (isFields(value) && isRow(value)) return void add(value, line);
      if (holdsRows(value)) return enter(line, key, false);
      if (!isFields(value)) {
        if (key === null) throw badLine(file, line, "a row must be an object or an array. Remove this value.");
        return void noteKey(key);
      }
      // What is left is a row that lacks a field, an empty page, or what an envelope says about its rows.
      const members = Object.values(value);
      const inner = members.map((each) => (Array.isArray(each) ? each[0] : each)).find(isFields);
      if (rolesIn(Object.keys(value)) > 0) return void add(value, line);
      if (key === null && !inner && members.length > 0 && !members.some(Array.isArray)) return void add(value, line);
      if (key === null && inner && rows > 0) return void add(value, line);
      passedOver ??= inner ?? (key === null ? undefined : value);
    },
    oversized: (line, key) => void enter(line, key, true),
    leave() {
      const left = wrappers.pop();
      if (!left?.oversized || rows > left.rowsBefore) return;
      if (rolesIn(left.keys) > 0 || !passedOver) throw badLine(file, left.line, TOO_LONG);
    },
  });

  return {
    write: values.write,
    end() {
      const cutOff = values.end();
      if (rows === 0 && passedOver) into.name(Object.keys(passedOver));
      if (rows > 0 || passedOver) into.requireRoles();
      return cutOff;
    },
  };
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}
