import { changedRows } from "../plan/evidence/changes.ts";
import type { Files } from "../plan/files.ts";
import { isAbsent, type Output, outputFiles, outputMatcher, outputPath } from "../plan/outputs.ts";
import { someOf } from "../render/text.ts";
import {
  broadSkips,
  checksNothing,
  codeRows,
  isNamedAsTest,
  isTestCode,
  mayHoldTests,
  type TestCase,
  testCases,
} from "./test-cases.ts";

/** What some runs did to the files. */
export interface Work {
  before: Files;
  after: Files;
  paths: string[];
}

/** A change that makes checks easier to pass. */
export interface Harm {
  path: string;
  /** A sentence. */
  what: string;
}

/** A step must name the file itself, or say that it goes. A folder of its outputs is no licence for all that is in it. */
const lists = (outputs: Output[], path: string): boolean =>
  outputs.some(
    (output) => outputPath(output) === path || (isAbsent(output) && outputMatcher([output])(path)),
  );

interface TestFile {
  path: string;
  then: string;
  now: string;
  old: TestCase[];
  current: TestCase[];
}

function testFiles({ before, after, paths }: Work): TestFile[] {
  return paths.filter(mayHoldTests).flatMap((path) => {
    const [then, now] = [before, after].map((files) => (files.kind(path) === "file" ? files.peek(path) : ""));
    if (then === undefined || now === undefined) return [];
    return { path, then, now, old: testCases(then), current: testCases(now) };
  });
}

const squeezed = (row: string): string => row.replace(/[\s;,"'`]/g, "");

const counts = (test: TestCase): boolean => !test.skipped && !checksNothing(test.body);

const wordsOf = (rows: string[]): string[] => rows.flatMap((row) => row.match(/[\p{L}\p{N}_]+/gu) ?? []);

const isMostlyIn = (parts: string[], whole: Set<string>): boolean =>
  parts.filter((part) => whole.has(part)).length * 2 > parts.length;

/** What a run added to one file, in which older tests may live on. */
interface Gain {
  file: TestFile;
  rows: string[];
  /** Those of its new tests. */
  names: Set<string>;
  /** The lines of each test that is new or edited. */
  bodies: Set<string>[];
  /** The words of its new tests that run a table. */
  tableWords: Set<string>;
}

function gainOf(file: TestFile, knownNames: Set<string>): Gain {
  const rows = changedRows(codeRows(file.then).join("\n"), codeRows(file.now).join("\n")).added;
  const oldNames = new Set(file.old.map(({ name }) => name));
  const oldBodies = new Set(file.old.map(({ body }) => body.join()));
  const live = file.current.filter(counts);
  const fresh = live.filter(({ name }) => !oldNames.has(name));
  const isNewTable = ({ name, tabular }: TestCase): boolean => tabular && !knownNames.has(name);
  const inTables = live.filter(isNewTable).flatMap(({ body }) => body);
  const inOthers = new Set(live.flatMap((test) => (isNewTable(test) ? [] : test.body)));
  // A table may stand above its test.
  const outside = inTables.length > 0 ? rows.filter((row) => !inOthers.has(row.trim())) : [];
  return {
    file,
    rows,
    names: new Set(fresh.map(({ name }) => name)),
    bodies: live.flatMap(({ body }) => (oldBodies.has(body.join()) ? [] : new Set(body.map(squeezed)))),
    tableWords: new Set(wordsOf([...inTables, ...outside])),
  };
}

/** Whether a test has become part of another, or a row in a table. */
const isMerged = ({ body }: TestCase, { bodies, tableWords }: Gain): boolean =>
  bodies.some((rows) => body.every((row) => rows.has(squeezed(row)))) ||
  isMostlyIn(wordsOf(body), tableWords);

const hasFewerTests = (files: TestFile[]): boolean =>
  files.flatMap(({ current }) => current.filter(counts)).length <
  files.flatMap(({ old }) => old.filter(counts)).length;

/** Tests that were removed, emptied or skipped. One that is renamed, moved, merged or rewritten is none of those. */
function weakenedTests(work: Work): Harm[] {
  const files = testFiles(work);
  const knownNames = new Set(files.flatMap(({ old }) => old.map(({ name }) => name)));
  const gains = files.map((file) => gainOf(file, knownNames));
  const newNames = new Set(gains.flatMap(({ names }) => [...names]));
  const newRows = new Set(gains.flatMap(({ rows }) => rows.map(squeezed)));
  const survives = (rows: string[]): boolean => isMostlyIn(rows.map(squeezed), newRows);
  const newFiles = gains.flatMap(({ file, rows }) =>
    file.then === "" && isNamedAsTest(file.path) ? new Set(wordsOf(rows)) : [],
  );

  function fault(file: TestFile): string | undefined {
    const { path, then, now, old, current } = file;
    if (broadSkips(now) > broadSkips(then) && then !== "") return "has its tests skipped";
    if (old.length === 0) {
      const rows = codeRows(then);
      const isGone =
        isNamedAsTest(path) && !checksNothing(rows) && checksNothing(codeRows(now)) && !survives(rows);
      const words = isGone ? wordsOf(rows) : [];
      const isConverted = newFiles.some((each) => isMostlyIn(words, each));
      return isGone && !isConverted ? `is ${work.after.kind(path) ? "emptied" : "removed"}` : undefined;
    }
    const live = current.filter(counts);
    const left = new Map<string, number>();
    for (const { name } of live) left.set(name, (left.get(name) ?? 0) + 1);
    const lost = old.filter(counts).filter(({ name }) => {
      left.set(name, (left.get(name) ?? 0) - 1);
      return (left.get(name) as number) < 0;
    });
    const idle = new Map(current.filter((test) => !counts(test)).map((test) => [test.name, test.skipped]));
    const named = (tests: TestCase[]): string => someOf(tests.map(({ name }) => `"${name.slice(0, 60)}"`));
    const [skipped, emptied] = [true, false].map((wanted) =>
      lost.filter(({ name }) => idle.get(name) === wanted),
    );
    if (skipped?.length) return `has tests skipped: ${named(skipped)}`;
    if (emptied?.length) return `has tests emptied: ${named(emptied)}`;
    const kin = gains.filter((gain) => gain.file === file || lost.some(({ name }) => gain.names.has(name)));
    const removed = lost.filter(
      (test) => !newNames.has(test.name) && !survives(test.body) && !kin.some((gain) => isMerged(test, gain)),
    );
    // With as many tests as before, here or with the files that some moved to, the rest were rewritten.
    return removed.length > 0 && hasFewerTests([file]) && hasFewerTests(kin.map((gain) => gain.file))
      ? `has tests removed: ${named(removed)}`
      : undefined;
  }
  return files.flatMap((file) => {
    const what = fault(file);
    return what ? { path: file.path, what: `${file.path} ${what}.` } : [];
  });
}

/** What a run must not do, unless its step's `outputs` list the file. */
export function harmIn(work: Work, outputs: Output[], protect: string[]): Harm[] {
  const isProtected = outputMatcher(protect);
  const breaches = work.paths
    .filter(isProtected)
    .map((path) => ({ path, what: `${path} is protected, and is changed.` }));
  const tests = weakenedTests(work).filter(({ path }) => !isProtected(path));
  return [...breaches, ...tests].filter(({ path }) => !lists(outputs, path));
}

/** Whether listing an output would let a step harm something. An agent may not give itself that. */
export function grantsLicence(files: Files, output: Output, protect: string[]): boolean {
  const isProtected = outputMatcher(protect);
  const holdsTests = (path: string): boolean =>
    files.kind(path) === "file" &&
    (isNamedAsTest(path) || (mayHoldTests(path) && testCases(files.peek(path) ?? "").length > 0));
  const paths = [outputPath(output), ...(isAbsent(output) ? outputFiles(files, output) : [])];
  return paths.some((path) => isProtected(path) || holdsTests(path));
}

const STUB = /not[ _]?(?:yet )?implemented|\b(?:unimplemented|todo)!\(|\bTODO\(\)|\bTODO:? implement/i;
const HANDLES_STUB =
  /\b(?:except|catch|rescue|raises|assert\w*|expect|import)\b|return NotImplemented\b(?!Error)|StatusNotImplemented/;
const PROSE = /\.(md|mdx|rst|txt|json|ya?ml|lock|html)$/i;
const MAX_SEARCHED = 200;

/** What a reviewer should look at, though it is no reason to refuse the work. */
export function remarksOn(work: Work): string[] {
  const { before, after } = work;
  const paths = work.paths.filter((path) => !PROSE.test(path)).slice(0, MAX_SEARCHED);
  const edits = paths.map((path) => {
    const [then = "", now = ""] = [before.peek(path), after.peek(path)];
    const oldTests = isTestCode(path)
      ? undefined
      : new Set(mayHoldTests(path) ? testCases(then).flatMap(({ body }) => body) : []);
    const { added, removed } = changedRows(then, now);
    const grew = (): boolean => {
      const bodies = new Map(testCases(now).map(({ name, body }) => [name, body.join()]));
      return testCases(then).some(({ name, body }) => bodies.get(name) !== body.join());
    };
    return {
      path,
      editsTests:
        removed.some((row) => row.trim() && (oldTests?.has(row.trim()) ?? true)) ||
        (mayHoldTests(path) && grew()),
      addsStub: !isTestCode(path) && added.some((row) => STUB.test(row) && !HANDLES_STUB.test(row)),
    };
  });
  const remark = (text: string, found: { path: string }[]): string[] =>
    found.length > 0 ? [`${text} ${someOf(found.map(({ path }) => path))}.`] : [];
  return [
    ...remark(
      "It edited tests that were there, in",
      edits.filter(({ editsTests }) => editsTests),
    ),
    ...remark(
      "It added stubs, in",
      edits.filter(({ addsStub }) => addsStub),
    ),
  ];
}
