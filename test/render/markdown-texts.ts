import fc from "fast-check";
import { noise, PIECES } from "../fuzz/hostile.ts";

/** Notes as a person writes them. */
export const NOTES = `## Goal

Take **card payments**, as [the design](docs/pay.md) and [Stripe's guide][guide] say. Ask @ana; this fixes #2.

- [x] Install it with \`npm i @scope/pkg\`
- [ ] Return a Result<Receipt>, and tell @ben about [refunds](./docs/refunds.md#partial)

| Card | Fee |
| --- | --- |
| Visa \\| Amex | 1.4% |

\`\`\`ts
@Injectable()
class Till {
    // Closes #2 <!-- not hidden -->
}
\`\`\`

![The flow](docs/flow.png)

<details><summary>Why not PayPal?</summary>

See https://www.npmjs.com/package/@scope/pkg or write to pay@example.com.

</details>

[guide]: https://example.com/guide "The guide"
`;

/** What acts on GitHub, and markup that could hide it from a parser or reach past its section. */
export const LIVE_PIECES = [
  ...[
    "@ana",
    " @ana ",
    "`@ana`",
    "@org/team",
    "&#64;",
    "&commat;",
    "&#x40",
    "ana",
    "a@b.co",
    "\u200B",
    "&lt;",
  ],
  ...["Closes #1", "fixes", "Clo", "ses", ": ", " #1", " GH-1", " acme/shop#1", "&#115;", "&num;1"],
  ...[" https://github.com/acme/shop/issues/1", "http://a.co/", "www.a.co", "\n/project cancel 1\n"],
  ...["<!-- /stepsync -->", "<!-- /stepsync notes -->", "\n<!-- stepsync:notes -->\n", "<!-- a -->", "<!--"],
  '\n<!-- stepsync:v1 {"kind":"plan","plan":"a","id":"","by":"me"} -->\n',
  ...[
    "<details>",
    "</details>",
    "<div>",
    "</div>",
    "<b>",
    "</b>",
    "<code>",
    "</code>",
    "</pre>",
    "<h1>",
    "</h1>",
  ],
  ...[
    "<table>",
    "</table>",
    "<tr><td>",
    "</td></tr>",
    "</blockquote>",
    "<script>",
    "<textarea>",
    "<br>",
    ">",
  ],
  ...['<a href="a.md">', "</a>", "<ul><li>", "</li></ul>", "<p>", "</p>", "<http://a.co/`>"],
  ...[
    "\n[a]: b\n",
    "\n[!NOTE]: b\n",
    "\n[ours]: b 'c'\n",
    "[a]",
    "[b][a]",
    "](a.md)",
    "](",
    ")",
    "]:",
    ' "`"',
  ],
  ...[
    "\n[^1]: ",
    "[^1]",
    "\n    ",
    "\n  ",
    "\n> ",
    "\n- ",
    "\n1. ",
    "\n\t",
    "\r\n",
    "\n```",
    "\n~~~",
    "\n## ",
  ],
  ...["\n|-|\n", "\n-|-\n", "a|b", "\\|", "\n:-", "~~", "_", "$"],
];

export const markdownText = fc.oneof(
  noise(LIVE_PIECES.filter((piece) => !/[@<&[]/.test(piece))),
  noise([...PIECES, ...LIVE_PIECES]),
  noise([...LIVE_PIECES, "`", "\n", "\n\n"]),
);
