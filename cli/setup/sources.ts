import { findSources } from "../../shared/formats/discover.ts";
import type { Files } from "../../shared/plan/files.ts";
import { SETTINGS_PATH, type Settings } from "../../shared/plan/settings.ts";
import { code, line, type Span, series } from "../../shared/render/text.ts";

/** A line that offers the other tools' plans which the settings do not list yet, if there are any. */
export function sourceOffer(files: Files, { sources }: Settings): Span[][] {
  const found = findSources(files).filter((path) => !sources.some((each) => each.path === path));
  if (found.length === 0) return [];
  const setting = code(`sources: ${JSON.stringify(found)}`);
  return [
    line`Found other tools' plans: ${series(found)}. To use them where they lie, add ${setting} to ${SETTINGS_PATH}.`,
  ];
}
