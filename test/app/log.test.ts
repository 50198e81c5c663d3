import { expect, test } from "vitest";
import { describeError } from "../../app/log.ts";

test.each(['No step "marmalade"', ""])(
  "an error that says %j is logged with its stack, and no quotation",
  (message) => {
    const logged = JSON.stringify(describeError(new Error(message)));
    expect(logged).toContain("log.test.ts");
    expect(logged).not.toContain("marmalade");
  },
);
