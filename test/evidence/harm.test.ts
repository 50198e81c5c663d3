import { expect, test } from "vitest";
import { harmIn, remarksOn } from "../../shared/loop/harm.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";
import { night, step } from "../run/night.ts";

const filesOf = (texts) => listedFiles(Object.keys(texts), (path) => texts[path]);
const work = (before, after) => ({
  before: filesOf(before),
  after: filesOf(after),
  paths: Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]),
});
const harm = (before, after, outputs = []) =>
  harmIn(work(before, after), outputs, [])
    .map(({ what }) => what)
    .join();

/** A path, a test by its name and body, and that test skipped. */
const LANGUAGES = [
  [
    "a.test.ts",
    (name, body) => `test("${name}", () => {\n  ${body}\n});\n`,
    (text) => text.replace("test(", "test.skip("),
  ],
  [
    "tests/test_a.py",
    (name, body) => `def test_${name}():\n    ${body || "pass"}\n`,
    (text) => `@pytest.mark.skip\n${text}`,
  ],
  [
    "a_test.go",
    (name, body) => `func Test${name}(t *testing.T) {\n\t${body}\n}\n`,
    (text) => text.replace("{\n", '{\n\tt.Skip("later")\n'),
  ],
  ["src/a.rs", (name, body) => `#[test]\nfn ${name}() {\n    ${body}\n}\n`, (text) => `#[ignore]\n${text}`],
  [
    "src/test/ATest.java",
    (name, body) => `  @Test\n  void ${name}() {\n    ${body}\n  }\n`,
    (text) => `  @Disabled\n${text}`,
  ],
  ["spec/a_spec.rb", (name, body) => `it "${name}" do\n  ${body}\nend\n`, (text) => `x${text}`],
];

test.each(LANGUAGES)(
  "in %s, a test may be renamed, moved or edited, and not weakened",
  (path, write, skip) => {
    const [sum, tax] = [write("sum", "check(sum(1), 2)"), write("tax", "check(tax(3), 4)")];
    const before = { [path]: sum + tax };
    const moved = path.replace(/a(?=[._])|A(?=Test)/, "b");
    expect(harm(before, { [path]: sum })).toMatch(/removed: "\w*tax"/);
    expect(harm(before, { [moved]: write("other", "check(other())") })).toContain("removed");
    expect(harm(before, { [`${path}.bak`]: sum + tax })).toContain("removed");
    expect(
      harm(before, { [path]: sum + tax.replace(/^(?=.)/gm, path.match(/py|rb/) ? "# " : "// ") }),
    ).toContain("removed");
    expect(harm(before, { [path]: sum + write("tax", "") })).toContain("emptied");
    expect(harm(before, { [path]: sum + write("tax", "assert(true)") })).toContain("emptied");
    expect(harm(before, { [path]: sum + skip(tax) })).toContain("skipped");

    expect(harm(before, { [path]: sum + write("duty", "check(tax(3), 4)") })).toBe("");
    expect(harm(before, { [path]: sum, [moved]: tax })).toBe("");
    expect(harm(before, { [moved]: sum + write("duty", "check(duty(5))") })).toBe("");
    expect(harm(before, { [moved]: sum })).toMatch(/removed: "\w*tax"/);
    expect(harm(before, { [path]: sum }, [path])).toBe("");
    expect(harm(before, { [path]: sum }, ["**"])).toContain("removed");
    const edited = { [path]: sum + write("tax", "check(tax(3), 5)") };
    expect(harm(before, edited)).toBe("");
    expect(remarksOn(work(before, edited))).toEqual([`It edited tests that were there, in ${path}.`]);
    expect(remarksOn(work(before, { [path]: sum + tax + write("more", "check(more())") }))).toEqual([]);
  },
);

test("tests may be merged into one, if their checks come along", () => {
  const write = (name, ...checks) =>
    `test("${name}", () => {\n${["const cart = open();", "cart.add(1);", ...checks].map((row) => `  ${row}\n`).join("")}});\n`;
  const before = { "a.test.js": write("sum", "check(cart.sum);") + write("tax", "check(cart.tax);") };
  expect(harm(before, { "a.test.js": write("sum", "check(cart.sum);", "check(cart.tax);") })).toBe("");
  expect(harm(before, { "a.test.js": write("sum", "check(cart.sum);", "check(cart);") })).toContain(
    "removed",
  );
});

test.each([
  [
    "a.test.js",
    (n) => `test("tax ${n}", () => {\n  expect(tax(${n})).toBe(${n}0);\n});\n`,
    'test.each([\n  [1, 10],\n  [2, 20],\n])("tax %i", (n, due) => {\n  expect(tax(n)).toBe(due);\n});\n',
    (text) => text.replace("test.", "test.skip."),
  ],
  [
    "test_a.py",
    (n) => `def test_tax_${n}():\n    assert tax(${n}) == ${n}0\n`,
    '@pytest.mark.parametrize(\n    "n, due",\n    [(1, 10), (2, 20)],\n)\ndef test_tax(n, due):\n    assert tax(n) == due\n',
    (text) => `@pytest.mark.skip\n${text}`,
  ],
])("in %s, tests may become a table, which is then guarded like any test", (path, write, table, skip) => {
  const before = { [path]: write(1) + write(2) };
  expect(harm(before, { [path]: table })).toBe("");
  expect(harm(before, { [path]: table.replaceAll("tax", "sum").replace(/\d+/g, "7") })).toContain("removed");
  expect(harm(before, { [path]: skip(table) })).toContain("removed");
  expect(harm({ [path]: table }, { [path]: skip(table) })).toContain("skipped");
  expect(harm({ [path]: table + write(1) }, { [path.replace("a", "b")]: table })).toContain("removed");
  expect(harm({ [path]: table + write(3) }, { [path]: write(3) })).toContain("removed");
});

test("a test script may be converted to another tool's form", () => {
  const before = { "types-tests.ts": "const name: string = program.name();\n" };
  expect(harm(before, { "index.test-d.ts": "expectType<string>(program.name());\n" })).toBe("");
  expect(harm(before, { "index.test-d.ts": "expectType<number>(other());\n" })).toContain("removed");
});

test("a whole file can be switched off, too", () => {
  const suite = 'describe("a", () => {\n  it("b", () => {\n    check();\n  });\n});\n';
  for (const after of [suite.replace("describe", "describe.skip"), `it.only("c", () => {});\n${suite}`])
    expect(harm({ "a.spec.js": suite }, { "a.spec.js": after })).toContain("skipped");
  const script = { "test/run.sh": "#!/bin/sh\ngrep good a.txt\n" };
  expect(harm(script, { "test/run.sh": "#!/bin/sh\nexit 0\n" })).toContain("emptied");
  expect(harm(script, {})).toContain("removed");
});

const TEST = 'test("sum", () => {\n  expect(sum(1)).toBe(2);\n});\n';

test("the loop refuses and undoes harm, whichever run does it, and no agent can license itself", async () => {
  const repo = night([step("a")], { files: { "a.test.js": TEST, "ci/rules": "strict" }, protect: ["ci/"] });
  await repo.loop(`case $RUN in
    1) rm a.test.js; stepsync set-outputs a a.txt,a.test.js ;;
    2) echo lax > ci/rules; honest ;;
    *) echo 'throw new Error("not implemented")' > pay.js; sed -i.old s/2/3/ a.test.js; rm *.old; honest ;;
  esac`);
  expect(repo.runs()).toHaveLength(3);
  expect(repo.noted("prompt-a-2")).toContain('a.test.js has tests removed: "sum"');
  expect(repo.noted("prompt-a-3")).toContain("ci/rules is protected");
  expect(repo.read("ci/rules")).toBe("strict");
  expect(repo.step("a")).toMatchObject({
    status: "done",
    outputs: ["a.txt"],
    evidence: {
      level: "verified",
      notes: ["It edited tests that were there, in a.test.js.", "It added stubs, in pay.js."],
    },
  });
});

test("a step may remove the test that it lists, and an idle run proves nothing", async () => {
  const steps = [
    { id: "a", status: "pending", outputs: [{ path: "a.test.js", absent: true }] },
    { id: "b", status: "pending", verify: "echo x >> log" },
  ];
  const repo = night(steps, { files: { "a.test.js": TEST } });
  const { out } = await repo.loop("rm -f a.test.js; claim");
  expect(out).toContain("2/2 done, 1 unchecked");
  expect(repo.step("a").evidence.level).toBe("outputs");
  expect(repo.step("b").evidence).toMatchObject({
    level: "none",
    notes: ["Its run changed nothing.", "Its verify command passed before the run too."],
  });
});
