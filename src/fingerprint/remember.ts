const LONGEST = 4000;
const MOST = 4096;

/** `derive`, with a bounded memory of its answers, since most failures repeat. */
export function remembering(derive: (text: string) => string): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    if (text.length > LONGEST) return derive(text);
    const remembered = known.get(text);
    if (remembered !== undefined) return remembered;
    if (known.size >= MOST) known.clear();
    const derived = derive(text);
    known.set(text, derived);
    return derived;
  };
}
