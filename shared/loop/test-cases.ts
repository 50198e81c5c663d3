import { nameOf } from "../plan/files.ts";

// Tests are found by how they look, in the usual frameworks of the usual languages. Nothing is parsed or run.

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kts?|scala|cs|swift|dart|exs?|lua|c|cc|cpp|cxx|sh|bash|bats)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e)\//i;
const TEST_NAME = /^tests?[._-]|[._-](tests?|test-d|spec|cy)\.\w+$|[a-z\d](Tests?|Spec|IT)\.\w+$/;
const DATA_FOLDER = /(^|\/)(fixtures?|testdata|__snapshots__|node_modules|vendor)\//;

/** Whether its name alone says that a file is a test. */
export const isNamedAsTest = (path: string): boolean =>
  CODE.test(path) &&
  !DATA_FOLDER.test(path) &&
  (TEST_NAME.test(nameOf(path)) || (TEST_FOLDER.test(path) && /sh$/.test(path)));

/** Whether a file is there for the tests' sake. Go runs no other file as one. */
export const isTestCode = (path: string): boolean =>
  isNamedAsTest(path) ||
  (CODE.test(path) && TEST_FOLDER.test(path) && !DATA_FOLDER.test(path) && !path.endsWith(".go"));

/** Rust keeps tests beside the code. */
export const mayHoldTests = (path: string): boolean => isTestCode(path) || path.endsWith(".rs");

export interface TestCase {
  name: string;
  /** Its lines below the first, trimmed, without comments and bare brackets. */
  body: string[];
  skipped: boolean;
  /** It runs once for each row of a table. */
  tabular: boolean;
}

const DECLARATIONS = [
  /^(?:await |Deno\.)?[xf]?(?:it|test|specify|scenario|testWidgets|TEST_CASE|@test)(?:\.\w+)*(?:\(.*\))?[( ] ?(["'`])(?<name>.*?)\1/,
  /^(?:async )?def (?<name>test\w*)/,
  /^func (?:\(.*?\) )?(?<name>(?:Test|Fuzz|test)\w*)\(/,
  /^(?:public )?(?:function|void) (?<name>test\w*) ?\(/,
  /^(?:TYPED_)?TEST(?:_[FP])?\((?<name>[^)]*)\)/,
];
const ANNOTATION =
  /^(?:@(?:Test|ParameterizedTest)\b|#\[(?:\w+::)?(?:test|rstest|Test)\b|\[(?:Fact|Theory|Test|TestMethod)\b)/;
const ATTRIBUTE = /^(?:@|#\[|\[[A-Z])/;
const COMMENT = /^(?:\/\/|#(?![[!])|--|\*(?: |$))/;

const RUNS_TABLE =
  /^@(?:\w+\.)*(?:parametrize|parameterized|ParameterizedTest)\b|^#\[(?:test_)?case\b|^\[(?:Theory|TestCase)\b|^(?:it|test)\.(?:each|for)\b|^for\b|\.(?:each|forEach)\b/;

const SKIPPED_ABOVE =
  /^(?:@(?:\w+\.)*(?:skip|xfail|expectedFailure|Disabled|Ignore)\b|@(?:\w+\.)*skip[iI]f\((?:True|1)\b|#\[ignore\b|\[Ignore\b|\[\w+\(Skip)/;
const SKIPPED_IN_LINE =
  /^x(?:it|test|specify)\b|^\w+(?:\.\w+)*\.(?:skip|todo|fails|failing|fixme)\b|\b(?:skip|todo): ?(?:true|["'])|\bDISABLED_/;
const SKIPS_AT_ONCE =
  /^(?:return;?$|(?:\w+\.)?(?:Skip(?:Now|f)?|skip|skipTest|pending)(?:$|[ (;])|\$this->markTest|GTEST_SKIP|raise .*SkipTest)/;
/** These switch off a whole group or file, or all but one test. */
const SKIPS_MANY =
  /^(?:x(?:describe|context)\b|(?:describe|context|suite)\.(?:skip|todo)\b|(?:describe|context|suite|it|test)\.only\b|f(?:describe|it)[( ]|pytestmark ?=.*\.skip\b|pytest\.skip\(|\/\/ ?(?:go:build|\+build) ignore|(?:process\.exit|sys\.exit)\(0?\)|exit 0$)/;

const indentOf = (row: string): number => row.search(/\S/);

/** The lines that do something. A test that is commented out is gone. */
export function codeRows(text: string): string[] {
  let inComment = false;
  return text.split(/\r?\n/).filter((row) => {
    const bare = row.trim();
    const hidden = inComment || bare.startsWith("/*");
    inComment = hidden && !bare.includes("*/");
    return !hidden && bare !== "" && bare.length < 2000 && !COMMENT.test(bare);
  });
}

/** The last line of a bracket that opens at the end of a line. */
function closingRow(rows: string[], opening: number): number {
  const indent = indentOf(rows[opening] as string);
  let last = opening;
  while (indentOf(rows[last + 1] ?? "") > indent) last++;
  return /^\s*[)\]}]/.test(rows[last + 1] ?? "") ? last + 1 : last;
}

function declaredName(row: string, above: string[]): string | undefined {
  for (const pattern of DECLARATIONS) {
    const name = pattern.exec(row)?.groups?.name;
    if (name !== undefined) return name;
  }
  const own = row.replace(/^(?:@\w+(?:\([^)]*\))? |#?\[[^\]]*\] )+/, "");
  const isAnnotated = [...above, row].some((each) => ANNOTATION.test(each));
  return isAnnotated && !ATTRIBUTE.test(own) ? /(`[^`]+`|\b\w+) ?\(/.exec(own)?.[1] : undefined;
}

export function testCases(text: string): TestCase[] {
  const rows = codeRows(text);
  const cases: TestCase[] = [];
  let above: string[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] as string;
    let bare = row.trim();
    // A table may stand between a test's first line and its title.
    if (/^(?:it|test)[\w.]*\.(?:each|for)\(\[$/.test(bare)) {
      index = closingRow(rows, index);
      bare += rows[index]?.trim();
    }
    // A formatter may put a long title on the line below.
    if (/^(?:it|test)[\w.]*(?:\(.*\))?\($/.test(bare)) bare += rows[index + 1]?.trim() ?? "";
    const name = declaredName(bare, above);
    if (name === undefined) {
      const isAttribute = ATTRIBUTE.test(bare);
      above = isAttribute ? [...above.slice(-20), bare] : [];
      if (isAttribute && /[([{,]$/.test(bare)) index = closingRow(rows, index);
      continue;
    }
    const body: string[] = [];
    const continues = (next = ""): boolean =>
      indentOf(next) > indentOf(row) || /^\s*(?:\{$|\).*[:{]$)/.test(next);
    while (continues(rows[index + 1])) body.push((rows[++index] as string).trim());
    const inline = /(?:=> ?\{?|\) ?\{|\):) ?(.*\w.*)$/.exec(
      bare.slice(bare.indexOf(name) + name.length),
    )?.[1];
    const statements = [...(inline ? [inline] : []), ...body].filter((each) => /\w/.test(each));
    const skipped =
      SKIPPED_IN_LINE.test(bare.replace(/(["'`]).*?\1/, "")) ||
      [...above, bare].some((each) => SKIPPED_ABOVE.test(each)) ||
      SKIPS_AT_ONCE.test(statements[0] ?? "");
    const tabular = [...above, bare, ...statements].some((each) => RUNS_TABLE.test(each));
    cases.push({ name, body: statements, skipped, tabular });
    above = [];
  }
  return cases;
}

/** How many lines switch off more than one test. */
export function broadSkips(text: string): number {
  const rows = text.split(/\r?\n/);
  const skipsClass = (row: string, index: number): boolean =>
    SKIPPED_ABOVE.test(row) && rows.slice(index + 1, index + 3).some((next) => /^(?:\w+ )*class /.test(next));
  // An exit at the end of a script, or inside a condition, skips nothing.
  const isHarmless = (row: string, index: number): boolean =>
    /^\s*(?:exit|process|sys|pytest\.)/.test(row) &&
    (indentOf(row) > 0 ||
      !rows
        .slice(index + 1, index + 4)
        .join("")
        .trim());
  return rows.filter(
    (row, index) => (SKIPS_MANY.test(row.trim()) && !isHarmless(row, index)) || skipsClass(row, index),
  ).length;
}

const IDLE =
  /^(?:pass|return|true|exit 0|ok|#!.*|set -\w+|(?:self\.|t\.|\$this->)?(?:assert|expect|pass)[\w.!]*[ (]*(?:true|1)?(?:,? ?=* ?(?:true|1))?\)?(?:\.\w+\((?:true|1)?\))?)[\s;})]*$/i;

/** Whether some lines could never fail. */
export const checksNothing = (rows: string[]): boolean => rows.every((row) => IDLE.test(row.trim()));
