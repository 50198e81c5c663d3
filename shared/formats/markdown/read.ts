import { type Input, notAPlan, type Reading } from "../reading.ts";
import { isAutonomous, readAutonomous } from "./autonomous.ts";
import { readChecklist } from "./checklist.ts";
import { parseOutline } from "./outline.ts";
import { isSpecKit, readSpecKit } from "./spec-kit.ts";

export function readMarkdown(input: Input): Reading {
  const { path, text, format } = input;
  const outline = parseOutline(text);
  if (outline.items.length === 0) throw notAPlan(input);
  if (format ? format === "autonomous" : isAutonomous(path, outline)) return readAutonomous(input, outline);
  if (format ? format === "spec-kit" : isSpecKit(outline)) return readSpecKit(input, outline);
  return readChecklist(input, outline);
}
