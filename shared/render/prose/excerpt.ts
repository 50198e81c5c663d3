import { shorten } from "../text.ts";

/** The start of a text, up to the end of a line where one is near. */
function startOf(text: string, most: number): string {
  const start = shorten(text, most);
  const lineEnd = start.lastIndexOf("\n");
  return lineEnd > most / 2 ? start.slice(0, lineEnd) : start;
}

/** Renders as much of a text as fits. It is cut before it is rendered, so that a cut leaves nothing open. */
export function fitted(text: string, most: number, render: (text: string, cut: boolean) => string): string {
  let room = most;
  for (;;) {
    const cut = text.length > room;
    const shown = render(cut ? startOf(text, room) : text, cut);
    if (shown.length <= most || room === 1) return shown;
    room = Math.max(1, Math.floor(Math.min(room, text.length) * Math.min(0.9, most / shown.length)));
  }
}
