interface Details {
  /** REST's `errors`, which then go with the message "Validation Failed". */
  errors?: { resource: string; code: string; field: string; message?: string }[];
  /** The limit that the client broke. */
  limit?: string;
  headers?: Record<string, string>;
  /** Where GraphQL words it differently. */
  graphqlMessage?: string;
}

/** GitHub says no: `status` is how REST puts it, and `type` how GraphQL does. */
export class Refusal extends Error {
  readonly status: number;
  readonly type: string;
  readonly details: Details;

  constructor(status: number, type: string, message: string, details: Details = {}) {
    super(message);
    this.status = status;
    this.type = type;
    this.details = details;
  }
}

/** GraphQL fails with no type and no cause, so that a client can learn what happened only by reading. */
export class UntypedRefusal extends Refusal {
  constructor() {
    super(500, "", "Something went wrong while executing your query.");
  }
}

/** GitHub has an answer to this, and the stand-in does not. */
export class Unimplemented extends Error {
  constructor(what: string) {
    super(`The stand-in does not implement ${what}.`);
  }
}

export const notFound = (graphqlMessage?: string): Refusal =>
  new Refusal(404, "NOT_FOUND", "Not Found", { graphqlMessage });

export const forbidden = (message: string): Refusal => new Refusal(403, "FORBIDDEN", message);

export const unprocessable = (message: string, details?: Details): Refusal =>
  new Refusal(422, "UNPROCESSABLE", message, details);

export const invalid = (resource: string, field: string, message: string, code = "custom"): Refusal =>
  unprocessable(message, { errors: [{ resource, field, code, message }] });

export function found<Value>(value: Value | undefined | null, graphqlMessage?: string): Value {
  if (value === undefined || value === null) throw notFound(graphqlMessage);
  return value;
}

const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

export function checkLength(resource: string, field: string, text: string, most: number): void {
  if (text.length <= most || [...text].length <= most) return;
  const message = `${capitalised(field)} is too long (maximum is ${most} characters)`;
  const errors = [{ resource, field, code: "custom", message }];
  throw unprocessable(message, { errors, limit: `${resource} ${field} length` });
}

export function checkPresent(resource: string, field: string, text: string): void {
  if (!text.trim()) throw invalid(resource, field, `${capitalised(field)} can't be blank`, "missing_field");
}
