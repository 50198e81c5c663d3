import { synced } from "./hub.ts";

/** What a `hub` needs to stand for the App, which gives its verdicts as check runs. */
export function withApp(shop) {
  const { github, repo, maintainer } = shop;
  const asApp = () => ({ token: repo.installationToken(), checkRuns: true });
  const hear = (name) => shop.handle(github.webhooks.last(name), asApp());
  const checks = (ref) =>
    repo.checkRuns().filter(({ name, headSha }) => name === "stepsync" && headSha === repo.head(ref));
  let branches = 0;
  return {
    ...shop,
    asApp,
    hear,
    checks,
    conclusions: (ref) => checks(ref).map(({ conclusion }) => conclusion),
    /** Opens a pull request that closes these steps' issues. Nobody hears of it yet. */
    propose(files, closes = [], head = `topic-${++branches}`) {
      maintainer.push(files, { branch: head });
      const body = closes.map((id) => `Closes #${shop.step(id).number}`).join("\n");
      return { head, number: maintainer.openPull({ head, body }).number };
    },
  };
}

export const checked = async (steps, options = {}) => withApp(await synced(steps, options));
