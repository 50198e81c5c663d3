import fc from "fast-check";
import { expect, test } from "vitest";
import { findCommands, parseCommands } from "../../shared/commands/comment.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { COMMENT_COMMANDS } from "../../shared/commands/table.ts";
import { commentMarkerOf, formatBody, MAX_BODY, markComment, parseBody } from "../../shared/render/marker.ts";
import { synced } from "../support/hub.ts";
import { damaged, flood, noise, PIECES, SEEDED, unlessItHangs } from "./hostile.ts";

const WORDS = [
  "\n/project ",
  " 1 ",
  " cart ",
  " #2 ",
  " --force ",
  " --deps ",
  " --id ",
  " --plan ",
  "\nDone: ",
];
const command = fc
  .tuple(
    fc.constantFrom(...COMMENT_COMMANDS.map(({ name }) => name)),
    fc.constantFrom("", "1 "),
    noise([...PIECES, ...WORDS]),
  )
  .map(([name, step, rest]) => `/project ${name} ${step}${rest}`);

function understand(body) {
  try {
    parseCommands(findCommands(body));
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
  }
}

test("any comment is understood or refused", () => {
  fc.assert(fc.property(command, understand), { ...SEEDED, numRuns: SEEDED.numRuns * 10 });
});

test("any command gets one reply, and leaves a plan that can be mirrored", async () => {
  const shop = await synced([{ id: "cart", status: "in_progress" }, { id: "pay" }], { limits: false });
  const [start, { number }] = [shop.repo.head(), shop.tracking()];
  for (const body of fc.sample(command, { ...SEEDED, numRuns: SEEDED.numRuns / 8 })) {
    await shop.github.clock.sleep(8 * 86_400_000);
    shop.maintainer.push({}, { from: start, force: true });
    const replies = await shop.say(number, body);
    expect(replies, JSON.stringify(body)).toHaveLength(Math.min(1, findCommands(body).length));
    expect(shop.repo.issue(number).body).not.toContain("The plan is invalid");
  }
});

test.each([
  ["in a fence", "```\n/project status\n```"],
  ["indented", "Like so:\n\n    /project status"],
  ["in code that spans lines", "Write `this and\n/project status` there"],
  ["in a quotation that runs on", "> They wrote\n/project status"],
  ["in an HTML comment", "Hello <!--\n/project status\n-->"],
  ["in a pre element", "<pre>\n\n/project status\n</pre>"],
  ["behind a forged tag", "\uE0002\uE000\n```\n/project status\n```"],
])("a command %s is none, and one after it counts", (_, inert) => {
  expect(findCommands(`${inert}\n\n/project ready`)).toEqual([{ text: " ready", below: [] }]);
});

test("no flood of the greatest length hangs the grammar or the markers", () => {
  for (const piece of [...PIECES, "\n/project `", "\n<!-- stepsync:v1 {", "} -->"]) {
    const text = flood(piece, MAX_BODY - 30);
    unlessItHangs(() => {
      understand(`/project save ${text}`);
      understand(`/project save\n\n${text}`);
      expect(parseBody(`<!-- stepsync:v1 {${text}`).marker).toBeUndefined();
      expect(commentMarkerOf(`<!-- stepsync:v1 {"key":${text}} -->`)).toBeUndefined();
    });
  }
});

test("a marker gives back any text that was put in it, and hides it", () => {
  fc.assert(
    fc.property(noise(), noise(), (plan, id) => {
      const parts = {
        before: "Above\n",
        marker: { kind: "step", plan, id, by: "me" },
        content: "Text",
        after: "\nBelow",
      };
      const body = formatBody(parts);
      expect(parseBody(body)).toEqual(parts);
      expect(body.split("-->")).toHaveLength(3);
      expect(commentMarkerOf(markComment({ key: id, by: plan }, "Text"))).toEqual({ key: id, by: plan });
    }),
    SEEDED,
  );
});

test("however a body is damaged, writing it again keeps what is outside and settles", () => {
  const marker = { kind: "plan", plan: "shop", id: "", by: "me", children: { a: 2 } };
  const rewrite = (body) => formatBody({ ...parseBody(body), marker, content: "Text" });
  fc.assert(
    fc.property(damaged(rewrite("")), (body) => {
      const once = rewrite(`Above\n${body}\nBelow`);
      expect(once).toMatch(/Above.*Below/s);
      expect(parseBody(once).marker).toEqual(marker);
      expect(rewrite(once)).toBe(once);
    }),
    SEEDED,
  );
});
