import { findPlaces } from "../../shared/formats/discover.ts";
import { readSource } from "../../shared/formats/sources.ts";
import type { Files } from "../../shared/plan/files.ts";
import { globMatcher } from "../../shared/plan/glob.ts";
import { outputPath } from "../../shared/plan/outputs.ts";
import { UnreadableFile } from "../../shared/plan/problem.ts";
import { SETTINGS_PATH, type Settings } from "../../shared/plan/settings.ts";
import { code, line, type Span, series } from "../../shared/render/text.ts";

/** A line that offers the other tools' plans which the settings do not list yet, if there are any. */
export async function sourceOffer(files: Files, { sources }: Settings): Promise<Span[][]> {
  const listings = sources.map(({ path }) => globMatcher(outputPath(path)));
  const found: string[] = [];
  const wanted: string[] = [];
  for (const [pattern, paths] of findPlaces(files)) {
    const plans: string[] = [];
    for (const path of paths.filter((each) => !listings.some((lists) => lists(each))))
      if (await isPlan(files, path)) plans.push(path);
    found.push(...plans);
    wanted.push(...(plans.length > 1 && plans.length === paths.length ? [pattern] : plans));
  }
  if (found.length === 0) return [];
  const setting = code(`sources: ${JSON.stringify(wanted)}`);
  return [
    line`Found other tools' plans: ${series(found)}. To use them where they lie, add ${setting} to ${SETTINGS_PATH}.`,
  ];
}

/** Folders of plans also hold designs and notes. */
async function isPlan(files: Files, path: string): Promise<boolean> {
  try {
    await readSource(files, { path }, files.read(path) ?? "");
    return true;
  } catch (thrown) {
    if (thrown instanceof UnreadableFile) return false;
    throw thrown;
  }
}
