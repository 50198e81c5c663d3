import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { truthy } from "@actions/expressions/result";

const EMBEDDED = /\$\{\{(.*?)\}\}/gs;

const ALWAYS = { name: "always", minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(true) };

function evaluate(expression: string, contexts: object): data.ExpressionData {
  const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), [ALWAYS]).parse();
  return new Evaluator(
    tree,
    JSON.parse(JSON.stringify(contexts), data.reviver),
    new Map([["always", ALWAYS]]),
  ).evaluate();
}

/** A job's `if`, with or without its braces. A context or function that is not given throws. */
export const holds = (condition: string | boolean, contexts: object): boolean =>
  truthy(evaluate(String(condition).replace(EMBEDDED, "$1"), contexts));

export const interpolate = (text: string, contexts: object): string =>
  text.replace(EMBEDDED, (_, expression) => evaluate(expression, contexts).coerceString());
