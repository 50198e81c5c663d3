/** Pure code has asked for something that is not fetched yet. `settle` catches this. */
export class NotLoaded extends Error {
  readonly loader: Loader;

  constructor(loader: Loader) {
    super("A file was read outside settle().");
    this.loader = loader;
  }
}

/** Notes what pure code lacks, to fetch it all at once. */
export class Loader {
  readonly #wanted = new Map<string, () => Promise<void>>();
  #nextLoad: Promise<unknown> | undefined;

  want(key: string, fetch: () => Promise<void>): Loader {
    this.#wanted.set(key, fetch);
    return this;
  }

  /** Callers in one turn of the event loop share the work. */
  load(): Promise<unknown> {
    this.#nextLoad ??= Promise.resolve().then(() => {
      const fetches = [...this.#wanted.values()];
      this.#wanted.clear();
      this.#nextLoad = undefined;
      return Promise.all(fetches.map((fetch) => fetch()));
    });
    return this.#nextLoad;
  }
}
