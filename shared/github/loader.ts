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
  readonly #underWay = new Map<string, Promise<void>>();
  #nextLoad: Promise<unknown> | undefined;

  want(key: string, fetch: () => Promise<void>): Loader {
    this.#wanted.set(key, fetch);
    return this;
  }

  /** Callers share the work, in one turn of the event loop and with what is under way. */
  load(): Promise<unknown> {
    this.#nextLoad ??= Promise.resolve().then(() => {
      const fetches = [...this.#wanted].map(([key, fetch]) => this.#once(key, fetch));
      this.#wanted.clear();
      this.#nextLoad = undefined;
      return Promise.all(fetches);
    });
    return this.#nextLoad;
  }

  #once(key: string, fetch: () => Promise<void>): Promise<void> {
    const fetching = this.#underWay.get(key) ?? fetch().finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, fetching);
    return fetching;
  }
}
