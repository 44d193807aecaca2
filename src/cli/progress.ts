import type { Terminal } from "./context.ts";

const QUIET_START = 500;
const REDRAW = 100;

/** One line on standard error that says what a long read is doing. Quick commands and pipes get none. */
export function progressOn(terminal: Terminal): { show: (doing: string) => void; clear: () => void } {
  let due = performance.now() + QUIET_START;
  let drawn = false;
  return {
    show(doing) {
      if (!terminal.interactive || performance.now() < due) return;
      due = performance.now() + REDRAW;
      drawn = true;
      terminal.err(`\r\x1b[K${doing.replace(/\p{Cc}/gu, " ").slice(0, 78)}…`);
    },
    clear() {
      if (drawn) terminal.err("\r\x1b[K");
    },
  };
}
