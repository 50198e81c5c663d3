/** Files that satisfy these steps' outputs. */
export const filesFor = (steps) =>
  Object.fromEntries(
    steps
      .flatMap(({ outputs = [] }) => outputs)
      .map((output) => [
        output
          .replace(/^\.\//, "")
          .replace(/\{([^,}]*)[^}]*\}/g, "$1")
          .replace(/\*+|\?/g, "x")
          .replace(/\/$/, "/index.ts"),
        "Finished work\n",
      ]),
  );
