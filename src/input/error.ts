/** Something that the user can put right. The message names the cause and the remedy. */
export class InputError extends Error {
  /** A corrected command to paste, without the program's name. */
  readonly paste: string | null;

  constructor(message: string, paste: string | null = null) {
    super(message);
    this.paste = paste;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
