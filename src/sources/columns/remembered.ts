const MOST = 10_000;

/** A text of its own. A cell is a view of the chunk that it was cut from, and would keep all of that in memory. */
export function detached(text: string): string {
  return text.length < 13 ? text : Buffer.from(text).toString();
}

/** Makes one value for each text, so that a million rows share their few projects, hosts and builds. */
export function remembered<T>(make: (text: string) => T): (text: string) => T {
  const made = new Map<string, T>();
  return (text) => {
    const known = made.get(text);
    if (known !== undefined) return known;
    const own = detached(text);
    const value = make(own);
    if (made.size < MOST) made.set(own, value);
    return value;
  };
}
