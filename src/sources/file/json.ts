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
      const column = columns.get(key) ?? columns.size;
      if (column === columns.size && column < MOST_FIELDS) columns.set(key, column);
      cells[column] = row[key];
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

  /** An object that neither is nor holds a row: an empty page, what an envelope says, or a row that lacks a field. */
  function leftOver(value: Fields, line: number, key: string | null): void {
    const [keys, members] = [Object.keys(value), Object.values(value)];
    const hasRole = rolesIn(keys) > 0;
    const isEmpty = (each: string) => Array.isArray(value[each]) && value[each].length === 0;
    if (keys.length === 0 || keys.some((each) => isEmpty(each) && (!hasRole || LISTS.test(each)))) return;
    const listed = members.every(isFields) ? members : members.filter(Array.isArray);
    const inner = listed.map((each) => (Array.isArray(each) ? each[0] : each)).find(isFields);
    const standsAsRow = key === null ? hasRole || rows > 0 || !inner : hasRole && /\d/.test(key);
    if (standsAsRow) add(value, line);
    else passedOver ??= inner ?? value;
  }

  const values = jsonValues(file, {
    value(value, line, key) {
      const parent = wrappers.at(-1);
      if (isFields(value) && isRow(value)) add(value, line);
      else if (holdsRows(value)) return enter(line, key, false);
      else if (isFields(value)) leftOver(value, line, key);
      else if (key !== null) noteKey(key);
      else if (parent?.oversized && parent.rowsBefore === rows) throw badLine(file, parent.line, TOO_LONG);
      else throw badLine(file, line, "a row must be an object or an array. Remove this value.");
    },
    unseen: enter,
    leave() {
      const left = wrappers.pop();
      // An object too long to hold is entered on trust, and may turn out to have been a row.
      if (!left?.oversized || left.keys.some((key) => LISTS.test(key))) return;
      if (rolesIn(left.keys) > (rows > left.rowsBefore ? 1 : 0)) throw badLine(file, left.line, TOO_LONG);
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
