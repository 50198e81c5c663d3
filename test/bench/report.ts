export const number = (value, digits = 0) =>
  Number.isFinite(value)
    ? value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })
    : "–";

export const code = (text) => `\`${text}\``;

export function printTable(title, head, rows) {
  const line = (cells) =>
    `| ${cells.map((cell) => (typeof cell === "number" ? number(cell) : cell)).join(" | ")} |`;
  console.log([`### ${title}`, "", ...[head, head.map(() => "---"), ...rows].map(line), ""].join("\n"));
}

const targets = [];

/** Notes a figure that should be at most `most`. */
export function target(what, measured, most, digits = 2) {
  const verdict = Number.isFinite(measured) ? (measured <= most ? "met" : "**missed**") : "not measured";
  targets.push([what, String(most), number(measured, digits), verdict]);
}

/** Notes the highest of several figures, by name. */
export function worstTarget(what, figures, most, digits = 2) {
  const [name, measured] = figures.reduce((worst, each) => (each[1] > worst[1] ? each : worst));
  target(`${what} (highest: ${name})`, measured, most, digits);
}

export function printTargets() {
  if (targets.length > 0) printTable("Targets", ["Figure", "At most", "Measured", "Result"], targets);
}
