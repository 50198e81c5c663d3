import { parseCommands } from "../../shared/commands/comment.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { Budget } from "../../shared/github/budget.ts";
import { GitHub } from "../../shared/github/client.ts";
import { GitHubError } from "../../shared/github/errors.ts";
import { runRemotely } from "../../shared/mirror/commands/remote.ts";
import { CATCH_UP, jobFor, mergeJobs } from "../../shared/mirror/job.ts";
import { reconcileFully } from "../../shared/mirror/passes.ts";
import { runJob } from "../../shared/mirror/run-job.ts";

const KILL_PERCENT = 2;
const patienceMs = 150_000;
const LOW_THRESHOLDS = { fewSteps: 0, overlap: 1 };

/** The App, the Action and the CLI, each running the real engine over a network that delays and kills. */
export class Hosts {
  #running = new Set();
  #app = { busy: false, waiting: undefined, budget: new Budget() };

  constructor(github, witness, { hosts, faults, cursors }) {
    this.github = github;
    this.witness = witness;
    this.hosts = hosts;
    this.options = { comment: true, patienceMs, thresholds: cursors ? LOW_THRESHOLDS : undefined };
    this.killing = faults.includes("killed");
  }

  /** Hands over the events that have happened. Each host has its own share of dropped deliveries. */
  deliver() {
    const { webhooks, faults } = this.github;
    for (const event of webhooks.take()) {
      for (const [index, host] of this.hosts.entries()) {
        if (host === "action" && !event.startsWorkflow) continue;
        if (host === "app" && event.sender === "stepsync[bot]") continue;
        if (index > 0 && faults.strike("webhook-dropped")) continue;
        if (!["push", "issues", "issue_comment", "pull_request"].includes(event.name)) continue;
        const asked = jobFor(event.name, event.workflowPayload);
        if (!asked?.mirror) continue;
        // The review of a push only reads, and would take a third of the time.
        const job = { ...asked, pushes: [], pulls: [] };
        if (host === "app") this.#enqueue(job);
        else this.#start({ token: "actions" }, (client) => runJob(client, job, this.options));
      }
    }
  }

  sync() {
    this.#start({ token: "write-developer" }, (client) =>
      reconcileFully(client, { ...this.options, whole: true }),
    );
  }

  /** `accepted` is called if the terminal would report a commit. */
  remote(text, accepted) {
    const [invocation] = parseCommands([{ text, below: [] }]);
    const context = { prefix: "stepsync", actor: () => "developer", today: "2026-01-01" };
    this.#start({ token: "write-developer" }, async (client) => {
      const { commit, pending } = await runRemotely(client, invocation, context, patienceMs);
      if (commit || pending) accepted();
      await reconcileFully(client, this.options);
    });
  }

  async idle() {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  /** A scheduled run, whose failure is the test's. */
  catchUp(token) {
    return runJob(this.#client({ token }), CATCH_UP, this.options);
  }

  /** A run that goes by the cursors, unless it is `whole`. It waits as long as it takes. */
  lookAgain(whole) {
    return reconcileFully(this.#client({ token: "actions" }), {
      ...this.options,
      patienceMs: Infinity,
      whole,
    });
  }

  /** One job at a time, merging those that wait. */
  #enqueue(job) {
    const app = this.#app;
    app.waiting = app.waiting ? mergeJobs(app.waiting, job) : job;
    if (app.busy) return;
    app.busy = true;
    let current = this.github.repo.installationToken();
    const token = async (refresh) => {
      if (refresh) current = this.github.repo.installationToken();
      return current;
    };
    const work = async (client) => {
      const next = app.waiting;
      app.waiting = undefined;
      await runJob(client, next, this.options);
    };
    this.#start({ token, budget: app.budget }, work, () => {
      app.busy = false;
      if (app.waiting) this.#enqueue(app.waiting);
    });
  }

  #start(account, work, ended = () => {}) {
    const process = new Promise((die) => work(this.#client(account, die)).then(die, die)).then((end) => {
      const explained = end instanceof GitHubError || end instanceof Refusal;
      if (end instanceof Error && !explained) this.witness.report(`A host crashed: ${end.stack}`);
      this.#running.delete(process);
      ended();
    });
    this.#running.add(process);
  }

  /** A host that is killed never hears again, whether or not its last request arrived. */
  #client(account, die?) {
    const { clock, faults, url } = this.github;
    let dead = false;
    const travel = async () => {
      await clock.sleep(20 + faults.below(200));
      dead ||= die !== undefined && this.killing && faults.below(100) < KILL_PERCENT;
      if (dead) await new Promise(() => die());
    };
    const fetch = async (address, init) => {
      await travel();
      try {
        return await this.witness.watch(init, () => this.github.fetch(address, init));
      } finally {
        await travel();
      }
    };
    return new GitHub({ repo: "acme/shop", apiUrl: url, clock, fetch, ...account });
  }
}
