import type { Line } from "../../shared/render/text.ts";

/** One thing that `doctor` looked at. Unless all is well, the text gives the cause and the fix. */
export interface Finding {
  level: "ok" | "warning" | "error";
  text: Line;
}

const finding =
  (level: Finding["level"]) =>
  (text: Line | string): Finding => ({ level, text: typeof text === "string" ? [text] : text });

export const fine = finding("ok");
export const doubt = finding("warning");
export const fault = finding("error");
