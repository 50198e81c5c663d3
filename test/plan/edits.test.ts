import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, parseDocument } from "yaml";
import { PLAN, project } from "../support/project.ts";
import { edited } from "./edited.ts";
import { hostileText, planLayout } from "./layouts.ts";

/** Each command: its words, the fields of its step that it may change, and what they must then hold. */
const CASES = {
  start: () => [["--force"], ["status", "owner", "hold"], { status: "in_progress" }],
  complete: (text) => [
    ["--force", `--summary=${text}`],
    ["status", "summary", "checkpoint", "hold", "waived", "evidence"],
    { status: "done" },
  ],
  save: (text) => [[`--done=${text}`], ["checkpoint", "status"], { checkpoint: { done: text } }],
  reopen: () => [[], ["status", "owner", "waived", "evidence"], {}],
  hold: (text) => [[`--reason=${text}`], ["status", "owner", "hold"], { hold: text }],
  release: () => [[], ["hold"], {}],
  cancel: () => [[], ["status"], { status: "canceled" }],
  "set-notes": (text) => [[`--notes=${text}`], ["notes"], { notes: text }],
  "set-outputs": () => [["*.md,src/{a,b}.ts"], ["outputs"], { outputs: ["*.md", "src/{a,b}.ts"] }],
  "set-deps": () => [["1:related"], ["deps"], { deps: [{ type: "related" }] }],
  "add-comment": (text) => [[`--text=${text}`], ["comments"], {}],
  add: (text) => [[`--notes=${text}`], [], {}],
  remove: () => [["--force"], [], {}],
  move: () => [["1"], [], {}],
};
/** They change with the status. */
const DAYS = ["started", "finished"];
/** What a command may change in the steps that depend on its own. */
const KNOCK_ON = { complete: ["status"], remove: ["deps"] };

const command = fc.tuple(fc.constantFrom(...Object.keys(CASES)), fc.nat(), hostileText);

/** The `yaml` package's reading: the values, and the bytes of each field by `step/key`. */
function oracle(withMark) {
  const text = withMark.replace(/^\uFEFF/, "");
  const document = parseDocument(text);
  expect(document.errors).toEqual([]);
  const bytes = new Map();
  const note = (owner, map) => {
    for (const { key, value } of map.items) {
      const own = text.slice(key.range[0], (value ?? key).range[1]);
      bytes.set(`${owner}/${key.value}`, own.replace(/(\s*# kept \d+)*\s*$/, ""));
    }
  };
  note("", document.contents);
  for (const step of document.get("steps")?.items ?? []) note(step.get("id"), step);
  const trim = (_, value) => (typeof value === "string" ? value.trim() : value);
  return { bytes, steps: parse(text, trim).steps ?? [] };
}

const isJson = (text) => /^\uFEFF?\{\s*"/.test(text);
const comments = (text) => (text.match(/# kept \d+/g) ?? []).sort();

async function checkCommand(text, [name, pick, words]) {
  const before = oracle(text);
  const id = before.steps[pick % before.steps.length]?.id ?? "none";
  const [rest, mayChange, wanted] = CASES[name](words);
  const result = await edited(text, [name, name === "add" ? "New step" : id, ...rest]);
  if (result === undefined) return text;

  const after = oracle(result);
  const step = after.steps.find((each) => each.id === id);
  expect(after.steps.length - before.steps.length).toBe({ add: 1, remove: -1 }[name] ?? 0);
  if (name === "add") expect(after.steps.at(-1)).toMatchObject({ name: "New step", notes: words });
  else if (name === "remove") expect(step).toBeUndefined();
  else expect(step).toMatchObject(wanted);
  if (name === "move") expect(after.steps[0].id).toBe(id);
  if (name === "add-comment") expect(step.comments.at(-1).text).toBe(words);

  for (const [field, bytes] of before.bytes) {
    const [owner, key] = field.split("/");
    const free =
      owner === ""
        ? key === "steps" || (key === "sessions" && name === "save")
        : owner === id
          ? name === "remove" || mayChange.includes(DAYS.includes(key) ? "status" : key)
          : KNOCK_ON[name]?.includes(key);
    if (!free) expect(after.bytes.get(field), field).toBe(bytes);
  }
  if (name !== "remove") expect(comments(result)).toEqual(comments(text));
  expect(result.startsWith("\uFEFF")).toBe(text.startsWith("\uFEFF"));
  if (name !== "remove") expect(result.endsWith("\n")).toBe(text.endsWith("\n"));
  expect(result).not.toMatch(text.includes("\r\n") ? /(?<!\r)\n|\r(?!\n)/ : /\r/);
  if (isJson(text)) JSON.parse(result.replace(/^\uFEFF/, ""));
  return result;
}

test("any commands, in any layout, keep the plan valid and every other byte in place", async () => {
  const commands = fc.array(command, { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(planLayout, commands, async (layout, sequence) => {
    let text = layout;
    for (const each of sequence) text = await checkCommand(text, each);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) });
});

test.each([
  "  steps:\n  -   id:     a   \n      status: in_progress   \n      notes:    # kept 1\n      outputs:\n",
  "steps:\n- id: a\n  status: in_progress\n  checkpoint: {}\n  comments:\n  hold: ~\nsessions: [] # kept 1\n",
  "steps:\n- id: a\n  notes: runs on\n    to a second line\n  status:\n    in_progress\n  summary: 'and\n    here'\n",
  "steps:\n- id: a\n  status: in_progress\n  notes: |+\n    kept\n\n\n  summary: |2\n      far\n    near\n",
  "steps:\n- id: a\n  status: in_progress\n  summary: |\n  notes: >-\n\n  checkpoint:\n    done: |\n    notes:\n",
  "steps:\n- id: a\n  status: in_progress\n  checkpoint:\n    done:\n    - one\n    - two\n        # kept 1\n- id: b\n",
  "steps: [\n  {id: a, status: in_progress, hold: , outputs: [x,],},  # kept 1\n  {id: b},\n]\n",
  "steps:\n- id: a\n  status: in_progress\n  outputs: [\n    x,\n    y\n  ]  # kept 1\n  comments: Seen\n",
  "paths: &paths [x]\nsteps:\n- id: a\n  status: in_progress\n  outputs: *paths\n- id: b\n  outputs: *paths\n",
  "%YAML 1.2\n---\nsteps:\n\n# kept 1\n\n- id: a\n\n  status: in_progress\n  \n\n# kept 2\n- id: b\n\n\n",
])("every command can edit the hand-written %j", async (layout) => {
  for (const name of Object.keys(CASES))
    for (const words of ["one line", "two\nlines"]) await checkCommand(layout, [name, 0, words]);
});

const withCheckpoint = (done) =>
  `steps:\n  - id: a\n    status: in_progress\n    checkpoint:\n      done: ${done}\n      notes: n\n`;

test.each([
  ["|\n        old", "x\ny", "|\n        x\n        y"],
  ["|-  # why\n           old", "x", "|-  # why\n           x"],
  [">\n        old", "x", ">\n        x"],
  [">\n        old", "x\ny", "|\n        x\n        y"],
  ["'old'  # why", "x", "'x'  # why"],
])("saving over %j keeps its style", async (old, text, written) => {
  const repo = project({ [PLAN]: withCheckpoint(old) });
  await repo.run("save", "a", "--done", text);
  expect(repo.read().split("sessions:")[0]).toBe(withCheckpoint(written));
});

test("an edit that an anchor would carry into another step is refused", async () => {
  const text = "steps:\n  - &first {id: a, status: pending}\n  - <<: *first\n    id: b\n";
  const repo = project({ [PLAN]: text });
  expect(await repo.run("complete", "a")).toMatchObject({
    code: 1,
    err: expect.stringContaining(`${PLAN}:2`),
  });
  expect(repo.read()).toBe(text);
  await repo.run("complete", "b");
  expect(await repo.states()).toEqual({ a: "ready", b: "done" });
});
