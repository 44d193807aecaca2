/** "a", "a and b", "a, b, c and 4 more". */
export function listOf(names: readonly string[], most = 3): string {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return shown.length < 2 ? (shown[0] ?? "") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export function whole(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${whole(count)} ${Math.round(count) === 1 ? noun : plural}`;
}
